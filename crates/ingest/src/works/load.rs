//! Chooses the records that merging must hold in memory.
//!
//! These are all that are not anchored, and of the anchored ones only those that share an id or a block
//! with another. So a few exports can join all of PubMed.

use std::collections::{BTreeMap, HashSet};

use litlabel_core::{DocId, Document, IdKind, Progress, Ui, Unit};
use litlabel_store::{Counts, Draft, Part, Shard, StoreError, Table};
use rayon::prelude::*;
use serde::Deserialize;

use super::{
    blocks::blocks_of,
    choices::MergeChoices,
    citation::Citation,
    headings::{Vocabulary, may_be_list_of_headings},
    record::{Origin, Position, Record, UNANCHORED, UNREAD_HEADINGS, content_hash, is_anchored},
    revisions::Revisions,
};

#[derive(Default)]
pub(super) struct Loaded {
    /// In the order of their content's hash.
    pub records: Vec<Record>,
    /// How often each name occurs that no file's shard has counted.
    pub heading_uses: BTreeMap<String, u64>,
}

/// The columns by which an anchored record can be found to share something with a loaded one.
#[derive(Deserialize)]
struct KeyColumns {
    doc_id: DocId,
    id_kind: Option<IdKind>,
    doi: Option<String>,
    title: Option<String>,
    year: Option<i32>,
    volume: Option<String>,
    pages: Option<String>,
    record: u32,
}

pub(super) fn records(
    draft: &Draft<'_>,
    files: &[Shard],
    revisions: &Revisions,
    vocabulary: &Vocabulary,
    choices: &MergeChoices,
    progress: &dyn Progress,
) -> Result<Loaded, StoreError> {
    let mut loader = Loader {
        draft,
        revisions,
        vocabulary,
        choices,
        progress,
        loaded: Loaded::default(),
    };
    // A file of format 1 has no such count. Its articles are merged only with those of a later file.
    let is_of_format_1 = |shard: &Shard| !shard.counts.has(UNANCHORED);
    if files.iter().all(is_of_format_1) {
        return Ok(loader.loaded);
    }
    progress.start(
        "Reading citations",
        Counts::total(files).get("records"),
        Unit::Items("records"),
    );
    for (file, shard) in (0..).zip(files) {
        let must_be_read = shard.counts.get(UNANCHORED) + shard.counts.get(UNREAD_HEADINGS) > 0;
        if must_be_read || choices.concerns(shard.key.as_str()) {
            for part in shard.parts_of(Document::NAME) {
                loader.load(file, shard, part, |document| !is_anchored(document))?;
            }
        } else if is_of_format_1(shard) {
            for part in shard.parts_of(Document::NAME) {
                loader.load_where(file, shard, part, |row| row.doc_id.pmid().is_none())?;
            }
        }
    }

    let mut blocks = HashSet::new();
    let mut pmids = HashSet::new();
    let mut is_loaded = HashSet::new();
    for record in &loader.loaded.records {
        is_loaded.insert(record.position);
        pmids.extend(record.pmid.clone());
        if record.pmid.is_none() {
            blocks.extend(blocks_of(&record.citation));
        }
    }
    if !is_loaded.is_empty() || revisions.has_shared_ids() {
        for (file, shard) in (0..).zip(files) {
            let is_wanted = |row: &KeyColumns| {
                let id = row.doc_id.as_str();
                let shares_a_block = || {
                    blocks_of(&row.citation())
                        .iter()
                        .any(|block| blocks.contains(block))
                };
                !is_loaded.contains(&Position {
                    file,
                    record: row.record,
                }) && (revisions.is_shared(id)
                    || pmids.contains(id)
                    || (!blocks.is_empty() && shares_a_block()))
            };
            for part in shard.parts_of(Document::NAME) {
                loader.load_where(file, shard, part, is_wanted)?;
            }
        }
    }
    let mut loaded = loader.loaded;
    loaded
        .records
        .sort_by_key(|record| (record.content_hash, record.position));
    Ok(loaded)
}

impl KeyColumns {
    fn citation(&self) -> Citation {
        Citation::of(&Document {
            id_kind: self.id_kind,
            doi: self.doi.clone(),
            title: self.title.clone(),
            year: self.year,
            volume: self.volume.clone(),
            pages: self.pages.clone(),
            ..Document::new(self.doc_id.clone())
        })
    }
}

struct Loader<'a> {
    draft: &'a Draft<'a>,
    revisions: &'a Revisions,
    vocabulary: &'a Vocabulary,
    choices: &'a MergeChoices,
    progress: &'a dyn Progress,
    loaded: Loaded,
}

impl Loader<'_> {
    /// Loads the wanted records of a part, those that gain headings, and those that the user has
    /// decided on. It is called once for a part at most.
    fn load(
        &mut self,
        file: u32,
        shard: &Shard,
        part: &Part,
        is_wanted: impl Fn(&Document) -> bool,
    ) -> Result<(), StoreError> {
        self.progress.check()?;
        let mut chosen = Vec::new();
        for mut document in self.draft.read::<Document>(part)? {
            let has_headings = document.headings.is_some();
            let is_uncounted = may_be_list_of_headings(&document);
            let has_new_headings = self.vocabulary.find_headings(&mut document);
            if is_uncounted || has_new_headings {
                for name in document
                    .headings
                    .iter()
                    .flatten()
                    .filter(|key| !Ui::is_well_formed(key))
                {
                    *self.loaded.heading_uses.entry(name.clone()).or_default() += 1;
                }
            }
            let is_decided = self
                .choices
                .group_of(&document.source, document.record)
                .is_some();
            if is_wanted(&document) || has_new_headings || is_decided {
                chosen.push(ChosenRecord {
                    document,
                    has_headings,
                    has_new_headings,
                });
            }
        }
        self.progress.advance(part.rows);
        self.keep(file, shard, chosen);
        Ok(())
    }

    /// Reads the part's text only if some record of it is wanted.
    fn load_where(
        &mut self,
        file: u32,
        shard: &Shard,
        part: &Part,
        is_wanted: impl Fn(&KeyColumns) -> bool + Sync,
    ) -> Result<(), StoreError> {
        self.progress.check()?;
        let rows = self.draft.read::<KeyColumns>(part)?;
        let wanted: HashSet<u32> = rows
            .par_iter()
            .filter(|row| is_wanted(row))
            .map(|row| row.record)
            .collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let mut chosen = Vec::new();
        for document in self.draft.read::<Document>(part)? {
            if wanted.contains(&document.record) {
                chosen.push(ChosenRecord {
                    has_headings: document.headings.is_some(),
                    has_new_headings: false,
                    document,
                });
            }
        }
        self.keep(file, shard, chosen);
        Ok(())
    }

    fn keep(&mut self, file: u32, shard: &Shard, chosen: Vec<ChosenRecord>) {
        let choices = self.choices;
        let revisions = self.revisions;
        let live_record = |chosen: ChosenRecord| {
            let document = chosen.document;
            let position = Position {
                file,
                record: document.record,
            };
            (!revisions.is_superseded(position)).then(|| Record {
                position,
                file_name: shard.input.clone(),
                origin: Origin::of(&document),
                citation: Citation::of(&document),
                content_hash: content_hash(&document, &shard.input),
                decided_group: choices.group_of(&document.source, document.record),
                has_headings: chosen.has_headings,
                has_new_headings: chosen.has_new_headings,
                id_kind: document.id_kind,
                id: document.doc_id,
                pmid: document.pmid,
            })
        };
        self.loaded
            .records
            .par_extend(chosen.into_par_iter().filter_map(live_record));
    }
}

/// See [`Record`].
struct ChosenRecord {
    document: Document,
    has_headings: bool,
    has_new_headings: bool,
}
