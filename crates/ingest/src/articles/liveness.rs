//! Decides which record of each article is live, which means that later stages see it.
//!
//! For one PMID and version, the latest record or deletion counts. Of the versions that are not deleted, the
//! highest is live. Imported parts are never rewritten: one more shard, the index, lists the superseded records.

use std::cmp::Reverse;

use litlabel_core::{Deletion, Document, Progress, Unit};
use litlabel_store::{Draft, Fingerprint, Part, Shard, StoreError, Superseded, Table};
use rayon::prelude::*;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

/// Articles are shared out among passes by a hash of their id, so memory stays near 250 MB.
const REVISIONS_PER_PASS: u64 = 4 * 1024 * 1024;

/// The index is the one shard of a corpus that has no file's name as its `input`.
const INDEX_INPUT: &str = "";

/// The columns that are read of a document or a deletion.
#[derive(Deserialize)]
struct RevisionRow {
    record: u32,
    doc_id: String,
    version: u32,
    /// It has an item for each heading, and is the cheapest such column to read. A deletion lacks it.
    #[serde(default)]
    major: Vec<bool>,
}

/// A record or a deletion. Revisions sort by article, then from the highest version, then from the latest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Revision {
    /// The hash is kept as bytes, because a `u128` would add padding.
    id_hash: [u8; 16],
    version: Reverse<u32>,
    position: Reverse<Position>,
    has_headings: bool,
}

impl Revision {
    fn position(&self) -> Position {
        self.position.0
    }

    fn is_record(&self) -> bool {
        self.position().kind == RevisionKind::Record
    }
}

/// Where a revision stands in the corpus. A later one is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    file: u32,
    record: u32,
    kind: RevisionKind,
}

/// A deletion has the number of the record that follows it, and so sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RevisionKind {
    Deletion,
    Record,
}

/// A part that holds records or deletions.
struct RevisionPart<'a> {
    /// The index of its file in the corpus.
    file: u32,
    kind: RevisionKind,
    part: &'a Part,
}

pub(super) fn is_index(shard: &Shard) -> bool {
    shard.input == INDEX_INPUT
}

/// Makes the shard that lists the superseded records of `files`, and counts the live ones.
pub(super) fn make_index(
    draft: &Draft<'_>,
    key: &Fingerprint,
    files: &[Shard],
    progress: &dyn Progress,
) -> Result<Shard, StoreError> {
    draft.shard(key, INDEX_INPUT, |shard| {
        let parts = revision_parts(files);
        let rows: u64 = parts.iter().map(|source| source.part.rows).sum();
        let passes = rows.div_ceil(REVISIONS_PER_PASS);
        progress.start("Applying revisions", rows * passes, Unit::Items("records"));

        let mut superseded = shard.table()?;
        for pass in 0..passes {
            let is_in_pass = |id_hash: u128| id_hash as u64 % passes == pass;
            let mut revisions = read_revisions(draft, &parts, is_in_pass, progress)?;
            revisions.par_sort_unstable();

            let mut live_count = 0;
            let mut live_indexed_count = 0;
            for article in revisions.chunk_by(|a, b| a.id_hash == b.id_hash) {
                let live = live_record(article);
                if let Some(live) = live {
                    live_count += 1;
                    live_indexed_count += usize::from(live.has_headings);
                }
                for revision in article {
                    if revision.is_record() && Some(revision) != live {
                        let position = revision.position();
                        superseded.push(&Superseded {
                            source: files[position.file as usize].key.as_str().into(),
                            record: position.record,
                        })?;
                    }
                }
            }
            shard.count("live", live_count);
            shard.count("live_indexed", live_indexed_count);
        }
        superseded.finish()
    })
}

fn revision_parts(files: &[Shard]) -> Vec<RevisionPart<'_>> {
    let mut parts = Vec::new();
    for (file, shard) in (0..).zip(files) {
        for part in &shard.parts {
            let kind = match part.table.as_str() {
                Document::NAME => RevisionKind::Record,
                Deletion::NAME => RevisionKind::Deletion,
                _ => continue,
            };
            parts.push(RevisionPart { file, kind, part });
        }
    }
    parts
}

/// Reads the revisions of the articles whose id has a wanted hash.
fn read_revisions(
    draft: &Draft<'_>,
    parts: &[RevisionPart<'_>],
    is_wanted: impl Fn(u128) -> bool + Sync,
    progress: &dyn Progress,
) -> Result<Vec<Revision>, StoreError> {
    let read_part = |source: &RevisionPart<'_>| {
        progress.check()?;
        let mut revisions = Vec::new();
        for row in draft.read::<RevisionRow>(source.part)? {
            let id_hash = xxh3_128(row.doc_id.as_bytes());
            if is_wanted(id_hash) {
                revisions.push(Revision {
                    id_hash: id_hash.to_le_bytes(),
                    version: Reverse(row.version),
                    position: Reverse(Position {
                        file: source.file,
                        record: row.record,
                        kind: source.kind,
                    }),
                    has_headings: !row.major.is_empty(),
                });
            }
        }
        progress.advance(source.part.rows);
        Ok(revisions)
    };
    let per_part = parts
        .par_iter()
        .map(read_part)
        .collect::<Result<Vec<_>, StoreError>>()?;
    Ok(per_part.into_iter().flatten().collect())
}

/// The live one among the sorted revisions of an article; none if every version is deleted.
fn live_record(article: &[Revision]) -> Option<&Revision> {
    let mut latest_of_each_version = article
        .chunk_by(|a, b| a.version == b.version)
        .map(|revisions| &revisions[0]);
    latest_of_each_version.find(|revision| revision.is_record())
}
