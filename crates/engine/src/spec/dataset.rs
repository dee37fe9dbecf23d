//! The job that makes a dataset.

use litlabel_core::{Ratio, Release};
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use super::names::{DEFAULT_NAME, default_name};

/// Draw training and test sets for each new descriptor of a release.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DatasetSpec {
    /// The release.
    pub release: Release,
    /// The release to compare it with. None is the latest imported one before it.
    pub since: Option<Release>,
    /// The articles to draw from.
    pub corpus: String,
    /// Candidates to background, once for each training set.
    #[serde(with = "As::<Vec<DisplayFromStr>>")]
    pub ratios: Vec<Ratio>,
    /// The most candidates in a training set.
    pub candidates: u32,
    /// The most positives in a test set.
    pub positives: u32,
    /// Decides which articles are drawn.
    pub seed: u64,
    /// Whether to leave out articles that were indexed by machine alone.
    pub human_only: bool,
    /// The name of the result. None is the year, with the corpus if that is not the default.
    pub name: Option<String>,
}

impl DatasetSpec {
    /// With the default corpus and sizes.
    pub fn new(release: Release) -> Self {
        Self {
            release,
            since: None,
            corpus: default_name(),
            ratios: vec![Ratio { own: 1, others: 1 }, Ratio { own: 1, others: 3 }],
            candidates: 1000,
            positives: 1000,
            seed: 0,
            human_only: false,
            name: None,
        }
    }

    pub(crate) fn dataset_name(&self) -> String {
        match &self.name {
            Some(name) => name.clone(),
            None if self.corpus == DEFAULT_NAME => self.release.to_string(),
            None => format!("{}-{}", self.release, self.corpus),
        }
    }
}
