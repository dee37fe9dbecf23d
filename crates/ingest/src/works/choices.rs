//! What a user has said about merging. It is stored with the corpus, and holds through later imports.

use std::collections::BTreeMap;

use litlabel_store::{Artifact, MergeDecision, StoreError, Summary, Table};
use serde::Serialize;

const MERGING: &str = "merging";
const OFF: &str = "off";

/// A user's choices for one corpus.
#[derive(Clone, Debug, Default, Serialize)]
pub struct MergeChoices {
    /// Whether records are merged only where the user has joined them.
    pub is_off: bool,
    /// See [`MergeDecision`]. By the records' source, and then their number.
    groups: BTreeMap<String, BTreeMap<u32, u32>>,
}

impl MergeChoices {
    /// Those of a corpus, if it exists. A damaged file of choices is an error until it is deleted.
    pub fn stored_in(corpus: Option<&Artifact>) -> Result<Self, StoreError> {
        let mut choices = Self::default();
        let Some(corpus) = corpus else {
            return Ok(choices);
        };
        choices.is_off = corpus.parameter(MERGING) == Some(OFF);
        for part in corpus.parts(MergeDecision::NAME) {
            if corpus.path(part).exists() {
                for row in corpus.read::<MergeDecision>(part)? {
                    let of_source = choices.groups.entry(row.source).or_default();
                    of_source.insert(row.record, row.decided_group);
                }
            }
        }
        Ok(choices)
    }

    /// Says that these records, each a source and a number, are one work, and no record of another group is.
    pub fn make_group<'a>(&mut self, records: impl IntoIterator<Item = (&'a str, u32)>) {
        let last = self.rows().map(|row| row.decided_group).max();
        let group = last.map_or(0, |last| last + 1);
        for (source, record) in records {
            let of_source = self.groups.entry(source.into()).or_default();
            of_source.insert(record, group);
        }
    }

    pub(super) fn group_of(&self, source: &str, record: u32) -> Option<u32> {
        self.groups.get(source)?.get(&record).copied()
    }

    pub(super) fn concerns(&self, source: &str) -> bool {
        self.groups.contains_key(source)
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = MergeDecision> {
        self.groups.iter().flat_map(|(source, groups)| {
            groups.iter().map(|(&record, &group)| MergeDecision {
                source: source.clone(),
                record,
                decided_group: group,
            })
        })
    }

    pub(super) fn recorded_in(&self, summary: Summary) -> Summary {
        if self.is_off {
            summary.with(MERGING, OFF)
        } else {
            summary
        }
    }
}
