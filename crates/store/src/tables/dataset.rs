//! The tables that describe a dataset. Its rows are [`litlabel_core::Example`]s.

use litlabel_core::{Release, SetKind};
use serde::{Deserialize, Serialize};

/// The size of one of a label's sets. Every label has all its rows, also for sets that are empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetSet {
    /// The label's id.
    pub label: String,
    /// The label's name.
    pub name: String,
    /// The ratio of `own` to `others`.
    pub ratio: String,
    /// The kind of set.
    pub split: SetKind,
    /// The candidates of a training set, or the positives of a test set.
    pub own: u64,
    /// The background, or the negatives.
    pub others: u64,
    /// How many are known to deserve the label.
    pub gold_positives: u64,
    /// Why the set is smaller than was asked for.
    pub reason: Option<String>,
}

/// A dataset's description.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetCard {
    /// The corpus that it was drawn from.
    pub corpus: String,
    /// The release whose new descriptors are its labels.
    pub release: Release,
    /// The seed of the draw.
    pub seed: u64,
    /// Its sources and counts, in Markdown.
    pub card: String,
}
