//! The articles that a run's budgets have paid to embed.
//!
//! A label profits from the articles that other labels pay for. The run keeps this list, so that a
//! label which is redone alone sees the same vectors as it did among the others.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::Document;
use litlabel_store::Embedded;

/// Records, by their imported file.
#[derive(Clone, Debug, Default)]
pub(crate) struct EmbeddedRecords(BTreeMap<String, BTreeSet<u32>>);

impl EmbeddedRecords {
    pub fn add(&mut self, rows: Vec<Embedded>) {
        for row in rows {
            self.0.entry(row.source).or_default().insert(row.record);
        }
    }

    pub fn contains(&self, document: &Document) -> bool {
        let records = self.0.get(&document.source);
        records.is_some_and(|records| records.contains(&document.record))
    }

    pub fn rows(&self) -> impl Iterator<Item = Embedded> {
        self.0.iter().flat_map(|(source, records)| {
            records.iter().map(|&record| Embedded {
                source: source.clone(),
                record,
            })
        })
    }
}
