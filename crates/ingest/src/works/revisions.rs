//! Applies PubMed's own updates and deletions.
//!
//! For one PMID and version, the latest record or deletion counts. Of the versions that are not deleted,
//! the highest is live. Records from other databases are left to the later steps.

use std::{cmp::Reverse, collections::HashSet};

use litlabel_core::{Deletion, Document, Progress, Unit};
use litlabel_store::{Draft, Part, Shard, StoreError, Table};
use rayon::prelude::*;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

use super::record::{Origin, Position};

/// Articles are shared out among passes by a hash of their id, so memory stays near 250 MB.
const REVISIONS_PER_PASS: u64 = 4 * 1024 * 1024;

/// The hash is kept as bytes, because a `u128` would add padding.
type IdHash = [u8; 16];

fn id_hash(id: &str) -> IdHash {
    xxh3_128(id.as_bytes()).to_le_bytes()
}

/// What PubMed's updates have done.
#[derive(Default)]
pub(super) struct Revisions {
    /// The records that are not live, in order.
    pub superseded: Vec<Position>,
    /// The records that have an earlier one of their PMID, in order.
    pub later_records: Vec<Position>,
    /// How many of the other records have headings.
    pub live_with_headings: u64,
    /// The ids that a record from another database shares with a further record or a deletion.
    shared_ids: HashSet<IdHash>,
    /// The ids of which every version is deleted.
    deleted_ids: HashSet<IdHash>,
}

impl Revisions {
    pub fn is_superseded(&self, position: Position) -> bool {
        self.superseded.binary_search(&position).is_ok()
    }

    pub fn has_shared_ids(&self) -> bool {
        !self.shared_ids.is_empty()
    }

    pub fn is_shared(&self, id: &str) -> bool {
        self.shared_ids.contains(&id_hash(id))
    }

    pub fn is_deleted(&self, pmid: &str) -> bool {
        self.deleted_ids.contains(&id_hash(pmid))
    }

    /// `entries` are all those with one id, sorted.
    fn add(&mut self, entries: &[Entry]) {
        let (of_exports, of_pubmed): (Vec<_>, Vec<_>) = entries
            .iter()
            .partition(|entry| entry.kind == EntryKind::Export);
        if !of_exports.is_empty() && entries.len() > 1 {
            self.shared_ids.insert(entries[0].id_hash);
        }
        let mut latest_of_each_version = of_pubmed
            .chunk_by(|a, b| a.version == b.version)
            .map(|entries| entries[0]);
        let live = latest_of_each_version.find(|entry| entry.kind == EntryKind::Record);
        if live.is_none() && !of_pubmed.is_empty() {
            self.deleted_ids.insert(entries[0].id_hash);
        }
        let with_headings = of_exports
            .iter()
            .chain(&live)
            .filter(|entry| entry.has_headings);
        self.live_with_headings += with_headings.count() as u64;

        let records = of_pubmed
            .iter()
            .filter(|entry| entry.kind == EntryKind::Record);
        let earliest = records.clone().map(|entry| entry.position.0).min();
        for &entry in records {
            if Some(entry) != live {
                self.superseded.push(entry.position.0);
            }
            if Some(entry.position.0) != earliest {
                self.later_records.push(entry.position.0);
            }
        }
    }
}

/// The columns that are read of a document or a deletion.
#[derive(Deserialize)]
struct EntryRow {
    record: u32,
    doc_id: String,
    version: u32,
    layout: Option<String>,
    /// It has an item for each heading, and is the cheapest such column to read. A deletion lacks it.
    #[serde(default)]
    major: Vec<bool>,
}

/// A record or a deletion. Entries sort by article, then from the highest version, then from the latest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id_hash: IdHash,
    version: Reverse<u32>,
    position: Reverse<Position>,
    kind: EntryKind,
    has_headings: bool,
}

/// A deletion has the number of the record that follows it. So it is the earlier, and sorts last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EntryKind {
    Record,
    /// A record that no update replaces.
    Export,
    Deletion,
}

/// A part that holds records or deletions.
struct FilePart<'a> {
    /// The index of its file in the corpus.
    file: u32,
    part: &'a Part,
}

pub(super) fn apply(
    draft: &Draft<'_>,
    files: &[Shard],
    progress: &dyn Progress,
) -> Result<Revisions, StoreError> {
    let mut parts = Vec::new();
    for (file, shard) in (0..).zip(files) {
        let with_entries = shard
            .parts_of(Document::NAME)
            .chain(shard.parts_of(Deletion::NAME));
        parts.extend(with_entries.map(|part| FilePart { file, part }));
    }
    let rows: u64 = parts.iter().map(|source| source.part.rows).sum();
    let passes = rows.div_ceil(REVISIONS_PER_PASS);
    progress.start("Applying revisions", rows * passes, Unit::Items("records"));

    let mut revisions = Revisions::default();
    for pass in 0..passes {
        let is_in_pass = |hash: IdHash| u128::from_le_bytes(hash) as u64 % passes == pass;
        let read_part = |source: &FilePart<'_>| {
            progress.check()?;
            let entries = read_entries(draft, source, is_in_pass);
            progress.advance(source.part.rows);
            entries
        };
        let by_part: Vec<_> = parts.par_iter().map(read_part).collect::<Result<_, _>>()?;
        let mut entries: Vec<_> = by_part.into_iter().flatten().collect();
        entries.par_sort_unstable();
        for with_one_id in entries.chunk_by(|a, b| a.id_hash == b.id_hash) {
            revisions.add(with_one_id);
        }
    }
    revisions.superseded.sort_unstable();
    revisions.later_records.sort_unstable();
    Ok(revisions)
}

fn read_entries(
    draft: &Draft<'_>,
    source: &FilePart<'_>,
    is_wanted: impl Fn(IdHash) -> bool,
) -> Result<Vec<Entry>, StoreError> {
    let mut entries = Vec::new();
    for row in draft.read::<EntryRow>(source.part)? {
        let id_hash = id_hash(&row.doc_id);
        if !is_wanted(id_hash) {
            continue;
        }
        let kind = if source.part.table == Deletion::NAME {
            EntryKind::Deletion
        } else if Origin::of_layout(row.layout.as_deref()).is_revised_by_id() {
            EntryKind::Record
        } else {
            EntryKind::Export
        };
        entries.push(Entry {
            id_hash,
            version: Reverse(row.version),
            position: Reverse(Position {
                file: source.file,
                record: row.record,
            }),
            kind,
            has_headings: !row.major.is_empty(),
        });
    }
    Ok(entries)
}
