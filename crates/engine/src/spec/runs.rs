//! The jobs that make a run without training.

use std::path::PathBuf;

use litlabel_core::{Ratio, Release, SetKind};
use serde::{Deserialize, Serialize};
use serde_with::{As, DisplayFromStr};

use super::{method::MethodSpec, names::default_name};

/// Where the labels to look for come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum LabelSource {
    /// The descriptors that a release of MeSH has, and an older one lacks.
    Mesh {
        /// The newer release.
        release: Release,
        /// The older release. None is the latest imported one before it.
        since: Option<Release>,
    },
    /// The user's own vocabulary of this name.
    Vocabulary(String),
}

impl LabelSource {
    /// The descriptors that are new in this release.
    pub fn release(release: Release) -> Self {
        Self::Mesh {
            release,
            since: None,
        }
    }
}

/// The main job: find the articles that deserve each label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BackfillSpec {
    /// What to look for.
    pub labels: LabelSource,
    /// Only these of them, by name or id. All if it is empty.
    #[serde(default)]
    pub only: Vec<String>,
    /// The articles to look in.
    #[serde(default = "default_name")]
    pub corpus: String,
    /// The name of the result. An earlier run of that name is replaced.
    #[serde(default = "default_name")]
    pub run: String,
    /// Whether `auto` also judges articles that NLM indexed when it had the descriptor.
    #[serde(default)]
    pub include_later: bool,
    /// A table of gold labels, for a threshold that is tuned on them.
    pub gold: Option<PathBuf>,
    /// How to judge.
    #[serde(default)]
    pub method: MethodSpec,
}

impl BackfillSpec {
    /// With the default corpus, run and method.
    pub fn new(labels: LabelSource) -> Self {
        Self {
            labels,
            only: Vec::new(),
            corpus: default_name(),
            run: default_name(),
            include_later: false,
            gold: None,
            method: MethodSpec::default(),
        }
    }
}

/// Run a method on given articles, and read none of their headings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassifySpec {
    /// The articles, and their labels.
    pub input: ClassifyInput,
    /// The name of the result. An earlier run of that name is replaced.
    #[serde(default = "default_name")]
    pub run: String,
    /// How to judge.
    #[serde(default)]
    pub method: MethodSpec,
}

/// What a [`ClassifySpec`] judges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ClassifyInput {
    /// Every article of a corpus, for every label.
    Corpus {
        /// The corpus's name.
        corpus: String,
        /// What to look for.
        labels: LabelSource,
        /// Another corpus to draw training sets and the background from.
        train: Option<String>,
        /// See [`BackfillSpec::gold`].
        gold: Option<PathBuf>,
    },
    /// One split of a dataset.
    Dataset {
        /// The dataset's name.
        dataset: String,
        /// The split to judge.
        split: SetKind,
        /// Which of its training sets to learn from. None is the first.
        #[serde(default, with = "As::<Option<DisplayFromStr>>")]
        ratio: Option<Ratio>,
    },
}

/// Estimate a method's quality, by hiding old descriptors and finding them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BacktestSpec {
    /// The articles, with their headings.
    pub corpus: String,
    /// The release whose descriptors are hidden. None is the last but one, or the only one.
    pub release: Option<Release>,
    /// The most descriptors to hide.
    pub descriptors: u16,
    /// The name of the result. An earlier run of that name is replaced.
    pub run: String,
    /// The method to test.
    pub method: MethodSpec,
}

impl Default for BacktestSpec {
    fn default() -> Self {
        Self {
            corpus: default_name(),
            release: None,
            // About as many as two releases bring. With one's, F1 moves by some 0.04 between draws.
            descriptors: 800,
            run: "backtest".into(),
            method: MethodSpec::default(),
        }
    }
}
