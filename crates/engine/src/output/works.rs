//! A run that is older than a merge has a row for each record, where its corpus now has one work.

use std::collections::HashSet;

use litlabel_store::{Corpus, Prediction};

/// Keeps each label's first row of a work, which is its best, and gives it the work's id.
pub(crate) fn one_row_per_work(mut rows: Vec<Prediction>, corpus: &Corpus) -> Vec<Prediction> {
    let mut seen = HashSet::new();
    rows.retain_mut(|row| {
        row.doc_id = corpus.aliases().resolve(&row.doc_id).clone();
        seen.insert((row.label.clone(), row.doc_id.clone()))
    });
    rows
}
