//! Finds the pairs that are worth comparing, in time that grows with the number of records alone.
//!
//! Records share a *block* if they have the same DOI, the same start or end of the title, or the same
//! year, volume and page. Within a block, each is compared with its neighbours in the order of titles.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use rayon::prelude::*;

use super::{citation::Citation, record::Record};

const TITLE_BYTES: usize = 30;
const NEIGHBOURS: usize = 12;

/// The hashes that name a citation's blocks.
pub(super) fn blocks_of(citation: &Citation) -> Vec<u64> {
    let mut blocks = Vec::new();
    let title = citation.title.as_bytes();
    if !title.is_empty() {
        blocks.push(hash_of(("start", &title[..title.len().min(TITLE_BYTES)])));
        blocks.push(hash_of((
            "end",
            &title[title.len().saturating_sub(TITLE_BYTES)..],
        )));
    }
    blocks.extend(citation.doi.as_ref().map(hash_of));
    if let (Some(year), Some(volume), Some(page)) =
        (citation.year, &citation.volume, &citation.first_page)
    {
        blocks.push(hash_of((year, volume, page)));
    }
    blocks
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Pairs of indexes, each once and with the lesser first.
pub(super) fn pairs_to_compare(records: &[Record]) -> Vec<[usize; 2]> {
    let mut entries = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let blocks: BTreeSet<_> = blocks_of(&record.citation).into_iter().collect();
        entries.extend(blocks.into_iter().map(|block| (block, index)));
    }
    entries.par_sort_unstable_by_key(|&(block, index)| {
        let citation = &records[index].citation;
        (
            block,
            &citation.title,
            citation.year,
            &citation.first_page,
            &citation.first_author,
            index,
        )
    });

    let mut pairs = Vec::new();
    for block in entries.chunk_by(|a, b| a.0 == b.0) {
        for (place, &(_, one)) in block.iter().enumerate() {
            for &(_, other) in block[place + 1..].iter().take(NEIGHBOURS) {
                pairs.push([one.min(other), one.max(other)]);
            }
        }
    }
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}
