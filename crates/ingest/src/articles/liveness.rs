//! Decides which record of each article is live.
//!
//! For one (PMID, Version) the last word counts, be it a record or a deletion; of the versions left,
//! the highest is live. Imported parts are never rewritten: the other records are listed instead.

use std::cmp::Reverse;

use litlabel_core::{Deletion, Document, Progress, Unit};
use litlabel_store::{Draft, Fingerprint, Shard, StoreError, Superseded, Table};
use rayon::prelude::*;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_128;

/// Articles are shared out among passes by a hash of their id, so memory stays near 250 MB.
const ENTRIES_PER_PASS: u64 = 4 << 20;

/// The `input` of the one shard of a corpus that is not an imported file.
const INDEX: &str = "";

#[derive(Deserialize)]
struct Identity {
    record: u32,
    doc_id: String,
    version: u32,
    /// Empty for a deletion, which has no such column.
    #[serde(default)]
    major: Vec<bool>,
}

/// Sorts by article, then from the highest version, then from the last word.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    id: [u8; 16],
    version: Reverse<u32>,
    /// The file, the record, and whether it is an article: a deletion precedes the article of its number.
    place: Reverse<(u32, u32, bool)>,
    indexed: bool,
}

pub(super) fn is_index(shard: &Shard) -> bool {
    shard.input == INDEX
}

/// The shard that lists the superseded records of `files`, and counts the live ones.
pub(super) fn index(
    draft: &Draft<'_>,
    key: &Fingerprint,
    files: &[Shard],
    progress: &dyn Progress,
) -> Result<Shard, StoreError> {
    draft.shard(key, INDEX, |shard| {
        let parts: Vec<_> = (0..)
            .zip(files)
            .flat_map(|(file, shard)| shard.parts.iter().map(move |part| (file, part)))
            .filter(|(_, part)| [Document::NAME, Deletion::NAME].contains(&part.table.as_str()))
            .collect();
        let rows: u64 = parts.iter().map(|(_, part)| part.rows).sum();
        let passes = rows.div_ceil(ENTRIES_PER_PASS);
        progress.start("Applying revisions", rows * passes, Unit::Items("records"));

        let mut superseded = shard.table()?;
        for pass in 0..passes {
            let entries = parts.par_iter().map(|&(file, part)| {
                let rows = draft.read::<Identity>(part)?;
                progress.advance(part.rows);
                let entries = rows.into_iter().filter_map(|row| {
                    let id = xxh3_128(row.doc_id.as_bytes());
                    (id as u64 % passes == pass).then(|| Entry {
                        id: id.to_le_bytes(),
                        version: Reverse(row.version),
                        place: Reverse((file, row.record, part.table == Document::NAME)),
                        indexed: !row.major.is_empty(),
                    })
                });
                Ok(entries.collect::<Vec<_>>())
            });
            let mut entries: Vec<_> = entries
                .collect::<Result<Vec<_>, StoreError>>()?
                .into_iter()
                .flatten()
                .collect();
            entries.par_sort_unstable();

            let (mut live, mut live_indexed) = (0, 0);
            for article in entries.chunk_by(|a, b| a.id == b.id) {
                let mut last_words = article
                    .chunk_by(|a, b| a.version == b.version)
                    .map(|version| &version[0]);
                let winner = last_words.find(|entry| entry.place.0.2);
                live += usize::from(winner.is_some());
                live_indexed += usize::from(winner.is_some_and(|entry| entry.indexed));
                for loser in article
                    .iter()
                    .filter(|&entry| entry.place.0.2 && Some(entry) != winner)
                {
                    let (file, record, _) = loser.place.0;
                    superseded.push(&Superseded {
                        source: files[file as usize].key.as_str().into(),
                        record,
                    })?;
                }
            }
            shard.count("live", live);
            shard.count("live_indexed", live_indexed);
        }
        superseded.finish()
    })
}
