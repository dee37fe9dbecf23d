//! What a dataset is to hold.

use litlabel_core::{Ratio, Release};
use litlabel_store::Provenance;
use serde::Serialize;

/// The settings of a dataset.
#[derive(Clone, Debug, Serialize)]
pub struct DatasetRecipe {
    /// The name to store it under.
    pub name: String,
    /// Articles from before this year are for training, the others for testing.
    pub release: Release,
    /// One training set per ratio.
    pub ratios: Vec<Ratio>,
    /// The most candidates in a training set.
    pub candidates: usize,
    /// The most positives in a test set.
    pub positives: usize,
    /// Decides which articles are drawn.
    pub seed: u64,
    /// Leave out articles that were indexed by machine alone.
    pub skip_automated: bool,
    /// The releases' files, for the card.
    pub mesh_files: Vec<String>,
    /// Recorded with the dataset.
    #[serde(skip)]
    pub provenance: Provenance,
}

/// How many articles there were to draw from.
#[derive(Clone, Copy)]
pub(crate) struct Population {
    pub before_release: usize,
    pub since_release: usize,
}
