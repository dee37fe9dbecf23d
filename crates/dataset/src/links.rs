//! What ties each article to each label, by a polars join on its indexing.

use std::cmp::Reverse;

use litlabel_core::Document;
use litlabel_store::{IndexEntry, Tie, TieRule, Ties};
use polars::prelude::{DataFrame, DataFrameJoinOps, PolarsResult, df};

const JOIN_COLUMNS: [&str; 2] = ["field", "value"];

/// An article, by its record, and a label, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub record: u32,
    pub label: u32,
    pub tie: Tie,
}

pub(crate) struct Rules {
    rules: Vec<TieRule>,
    /// Each rule's entry, with its index in the column `rule`.
    frame: DataFrame,
}

impl Rules {
    pub fn new(ties: &Ties) -> PolarsResult<Self> {
        let rules = ties.rules();
        let entries: Vec<_> = rules.iter().map(|rule| rule.entry.clone()).collect();
        let indexes = (0..rules.len() as u32).collect();
        let frame = frame_of(&entries, "rule", indexes)?;
        Ok(Self { rules, frame })
    }

    /// The strongest link of each article and label that have any tie, in order.
    pub fn apply(&self, articles: &[Document]) -> PolarsResult<Vec<Link>> {
        let mut entries = Vec::new();
        let mut records = Vec::new();
        for article in articles {
            entries.extend(IndexEntry::all_of(article));
            records.resize(entries.len(), article.record);
        }
        if entries.is_empty() || self.rules.is_empty() {
            return Ok(Vec::new());
        }
        let articles = frame_of(&entries, "record", records)?;
        let joined = articles.inner_join(&self.frame, JOIN_COLUMNS, JOIN_COLUMNS)?;

        let records = joined["record"].u32()?.into_no_null_iter();
        let rules = joined["rule"].u32()?.into_no_null_iter();
        let mut links = Vec::new();
        for (record, rule) in records.zip(rules) {
            let rule = &self.rules[rule as usize];
            links.push(Link {
                record,
                label: rule.label as u32,
                tie: rule.tie,
            });
        }
        links.sort_unstable_by_key(|link| (link.record, link.label, Reverse(link.tie)));
        links.dedup_by_key(|link| (link.record, link.label));
        Ok(links)
    }
}

/// The [`JOIN_COLUMNS`], and a column that says what each entry belongs to.
fn frame_of(entries: &[IndexEntry], owner: &str, owners: Vec<u32>) -> PolarsResult<DataFrame> {
    let fields: Vec<_> = entries.iter().map(|entry| entry.field).collect();
    let values: Vec<_> = entries.iter().map(|entry| entry.value.as_str()).collect();
    df!("field" => fields, "value" => values, owner => owners)
}
