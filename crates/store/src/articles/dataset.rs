//! A published dataset, and its examples joined with their text.

use std::collections::{HashMap, HashSet};

use litlabel_core::{DocId, Document, Example, Role, SetKind};
use serde::{Deserialize, Serialize};

use super::corpus::Corpus;
use crate::{
    error::StoreError,
    key::Key,
    tables::dataset::{DatasetCard, DatasetSet},
    workspace::{artifact::Artifact, lookup::Workspace},
};

/// Rows are handed on in groups of about this many, since each holds a whole abstract.
const GROUP_ROWS: usize = 8192;

/// A dataset, with the corpus that it was drawn from.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Its tables.
    pub artifact: Artifact,
    /// Its description.
    pub card: DatasetCard,
    /// Its articles.
    pub corpus: Corpus,
}

/// An example as it is exported: flat, and complete without any other table.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs, reason = "see `Example` and `Document`")]
pub struct FlatExample {
    pub label: String,
    pub name: String,
    pub ratio: String,
    pub split: SetKind,
    pub role: Role,
    pub gold: Option<bool>,
    pub doc_id: DocId,
    pub year: Option<i32>,
    pub title: Option<String>,
    #[serde(rename = "abstract")]
    pub abstract_text: Option<String>,
}

impl Dataset {
    /// Opens the dataset of that name.
    pub fn open(workspace: &Workspace, name: &str) -> Result<Self, StoreError> {
        let artifact = workspace.get(&Key::Dataset(name.into()))?;
        let card = artifact
            .rows::<DatasetCard>()?
            .pop()
            .ok_or_else(|| StoreError::damaged(&artifact.folder, "it has no card"))?;
        Ok(Self {
            corpus: Corpus::open(workspace, &card.corpus)?,
            artifact,
            card,
        })
    }

    /// Whether the corpus still has all the files that it was drawn from.
    pub fn has_its_articles(&self) -> Result<bool, StoreError> {
        let sources: HashSet<_> = self
            .corpus
            .parts()
            .iter()
            .map(|part| &part.source)
            .collect();
        let examples = self.artifact.rows::<Example>()?;
        Ok(examples.iter().all(|row| sources.contains(&row.source)))
    }

    /// Hands every example to `read`, in the corpus's order, with the text that it had when it was drawn.
    pub fn flatten<E: From<StoreError>>(
        &self,
        mut read: impl FnMut(Vec<FlatExample>) -> Result<(), E>,
    ) -> Result<(), E> {
        let names: HashMap<_, _> = self
            .artifact
            .rows::<DatasetSet>()?
            .into_iter()
            .map(|set| (set.label, set.name))
            .collect();
        let mut examples = self.artifact.rows::<Example>()?;
        examples.sort_by(|a, b| (&a.source, a.record).cmp(&(&b.source, b.record)));
        for part in self.corpus.parts() {
            let before = |record| {
                examples.partition_point(|row| (&row.source, row.record) < (&part.source, record))
            };
            let examples = &examples[before(part.records.start)..before(part.records.end)];
            if examples.is_empty() {
                continue;
            }
            let documents = self.corpus.artifact().read::<Document>(&part.part)?;
            for examples in examples.chunks(GROUP_ROWS) {
                let flat = |example: &Example| {
                    let document = &documents[(example.record - part.records.start) as usize];
                    FlatExample {
                        label: example.label.clone(),
                        name: names.get(&example.label).cloned().unwrap_or_default(),
                        ratio: example.ratio.clone(),
                        split: example.split,
                        role: example.role,
                        gold: example.gold,
                        doc_id: example.doc_id.clone(),
                        year: document.year,
                        title: document.title.clone(),
                        abstract_text: document.abstract_text.clone(),
                    }
                };
                read(examples.iter().map(flat).collect())?;
            }
        }
        Ok(())
    }
}
