//! A corpus as the stages after import see it: live articles, one part at a time.

use std::collections::HashMap;

use litlabel_core::{Document, Ui};

use crate::{Artifact, Fingerprint, HeadingLink, Key, Part, StoreError, Superseded, Table, Workspace};

/// An imported corpus.
#[derive(Clone, Debug)]
pub struct Corpus {
    name: String,
    artifact: Artifact,
    parts: Vec<CorpusPart>,
}

/// Consecutive records of one imported file: the unit of work, whatever the number of workers.
#[derive(Clone, Debug)]
pub struct CorpusPart {
    /// The Parquet file.
    pub part: Part,
    /// The records in it that are not live, in order.
    pub superseded: Vec<u32>,
}

impl CorpusPart {
    /// Names the part for as long as the corpus holds it. Later stages' shards refer to it by this.
    pub fn id(&self) -> &str {
        &self.part.checksum
    }

    /// Changes when the part's live articles do.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(self.id(), &self.superseded))
    }

    /// Whether a record of this part is live.
    pub fn is_live(&self, record: u32) -> bool {
        self.superseded.binary_search(&record).is_err()
    }
}

impl Corpus {
    /// Opens the corpus of that name.
    pub fn open(workspace: &Workspace, name: &str) -> Result<Self, StoreError> {
        let artifact = workspace.get(&Key::Corpus(name.into()))?;
        let mut superseded = HashMap::<String, Vec<u32>>::new();
        for part in artifact.parts(Superseded::NAME) {
            for row in artifact.read::<Superseded>(part)? {
                superseded.entry(row.source).or_default().push(row.record);
            }
        }
        let mut parts = Vec::new();
        for shard in artifact.shards() {
            let mut records = superseded.remove(shard.key.as_str()).unwrap_or_default();
            records.sort_unstable();
            // A file's articles are numbered from 0 without gaps, across its parts.
            let mut end = 0;
            for part in shard.parts_of(Document::NAME) {
                end += part.rows;
                let own = records.partition_point(|&record| u64::from(record) < end);
                parts.push(CorpusPart { part: part.clone(), superseded: records.drain(..own).collect() });
            }
        }
        Ok(Self { name: name.into(), artifact, parts })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its tables.
    pub fn artifact(&self) -> &Artifact {
        &self.artifact
    }

    /// Its parts, in the order of import.
    pub fn parts(&self) -> &[CorpusPart] {
        &self.parts
    }

    /// The number of live articles.
    pub fn live(&self) -> u64 {
        self.artifact.counts().get("live")
    }

    /// The number of live articles that have MeSH headings.
    pub fn indexed(&self) -> u64 {
        self.artifact.counts().get("live_indexed")
    }

    /// A part's live articles, in the order of their records.
    pub fn documents(&self, part: &CorpusPart) -> Result<Vec<Document>, StoreError> {
        let mut documents = self.artifact.read::<Document>(&part.part)?;
        documents.retain(|document| part.is_live(document.record));
        Ok(documents)
    }
}

/// The UIs of the names that a corpus gives without one.
#[derive(Clone, Debug, Default)]
pub struct HeadingLinks {
    /// For [`Document::headings`].
    pub headings: HashMap<String, Ui>,
    /// For [`Document::supplementary`].
    pub supplementary: HashMap<String, Ui>,
}

impl HeadingLinks {
    /// Reads a [`Key::Headings`] artifact.
    pub fn read(artifact: &Artifact) -> Result<Self, StoreError> {
        let mut links = Self::default();
        for link in artifact.rows::<HeadingLink>()? {
            let names = if link.supplementary { &mut links.supplementary } else { &mut links.headings };
            names.extend(link.ui.map(|ui| (link.name, ui)));
        }
        Ok(links)
    }

    /// An article's headings, each as its UI or, if it has none, its name.
    pub fn headings_of<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = &'a str> {
        document.headings.iter().flatten().map(|key| self.headings.get(key).map_or(key.as_str(), Ui::as_str))
    }
}
