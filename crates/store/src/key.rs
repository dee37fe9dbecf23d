//! The names of artifacts, and the folders that they map to.

use std::{fmt, path::PathBuf};

use litlabel_core::{Advice, Release};
use serde::{Deserialize, Serialize};

use crate::Fingerprint;

const LONGEST_FOLDER_NAME: usize = 80;
const FOLDER_HASH_DIGITS: usize = 12;

/// Names one artifact in a workspace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are the names that users gave")]
pub enum Key {
    /// A release's descriptors, supplementary records and qualifiers.
    Mesh(Release),
    /// A release's changes, new descriptors and hosts.
    Diff(Release),
    /// Imported articles.
    Corpus(String),
    /// The UIs of the headings that a corpus gives by name.
    Headings(String),
    /// A user's own labels.
    Vocabulary(String),
    /// Training and test sets.
    Dataset(String),
    /// The articles to judge for each of some labels.
    Candidates { corpus: String, labels: String },
    /// Sentences with their vectors.
    Sentences { model: String, corpus: String },
    /// The vectors of labels' names and definitions, under one model.
    Phrases(String),
    /// Scores and thresholds.
    Run(String),
    /// What curators decided about a corpus's articles.
    Verdicts(String),
}

/// A [`Key`] without its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "see `Key`")]
pub enum Kind {
    Mesh,
    Diff,
    Corpus,
    Headings,
    Vocabulary,
    Dataset,
    Candidates,
    Sentences,
    Phrases,
    Run,
    Verdicts,
}

impl Kind {
    /// In the order in which data flows.
    pub(crate) const ALL: [Self; 11] = [
        Self::Mesh,
        Self::Diff,
        Self::Corpus,
        Self::Headings,
        Self::Vocabulary,
        Self::Dataset,
        Self::Candidates,
        Self::Sentences,
        Self::Phrases,
        Self::Run,
        Self::Verdicts,
    ];

    /// Whether its artifacts only save time: a job that needs them makes them again.
    pub(crate) fn is_cache(self) -> bool {
        matches!(self, Self::Sentences | Self::Phrases | Self::Candidates)
    }

    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Mesh => "mesh",
            Self::Diff => "diffs",
            Self::Corpus => "corpora",
            Self::Headings => "headings",
            Self::Vocabulary => "vocabularies",
            Self::Dataset => "datasets",
            Self::Candidates => "candidates",
            Self::Sentences => "sentences",
            Self::Phrases => "phrases",
            Self::Run => "runs",
            Self::Verdicts => "verdicts",
        }
    }

    /// The columns that hold a key's names in each of its parts, so that a part explains itself.
    pub(crate) fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Mesh | Self::Diff => &["release"],
            Self::Corpus | Self::Headings | Self::Verdicts => &["corpus"],
            Self::Vocabulary => &["vocabulary"],
            Self::Dataset => &["dataset"],
            Self::Candidates => &["corpus", "labels"],
            Self::Sentences => &["model", "corpus"],
            Self::Phrases => &["model"],
            Self::Run => &["run"],
        }
    }
}

impl Key {
    /// The kind of artifact that this names.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Mesh(_) => Kind::Mesh,
            Self::Diff(_) => Kind::Diff,
            Self::Corpus(_) => Kind::Corpus,
            Self::Headings(_) => Kind::Headings,
            Self::Vocabulary(_) => Kind::Vocabulary,
            Self::Dataset(_) => Kind::Dataset,
            Self::Candidates { .. } => Kind::Candidates,
            Self::Sentences { .. } => Kind::Sentences,
            Self::Phrases(_) => Kind::Phrases,
            Self::Run(_) => Kind::Run,
            Self::Verdicts(_) => Kind::Verdicts,
        }
    }

    /// The name of a corpus, a vocabulary, a dataset or a run.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Corpus(name) | Self::Vocabulary(name) | Self::Dataset(name) | Self::Run(name) => {
                Some(name)
            }
            _ => None,
        }
    }

    /// The release, if this names one of MeSH.
    pub fn mesh_release(&self) -> Option<Release> {
        match self {
            Self::Mesh(release) => Some(*release),
            _ => None,
        }
    }

    /// The values of [`Kind::columns`].
    pub(crate) fn names(&self) -> Vec<String> {
        match self {
            Self::Mesh(release) | Self::Diff(release) => vec![release.to_string()],
            Self::Corpus(name)
            | Self::Headings(name)
            | Self::Vocabulary(name)
            | Self::Dataset(name)
            | Self::Phrases(name)
            | Self::Verdicts(name)
            | Self::Run(name) => vec![name.clone()],
            Self::Candidates { corpus, labels } => vec![corpus.clone(), labels.clone()],
            Self::Sentences { model, corpus } => vec![model.clone(), corpus.clone()],
        }
    }

    /// A plain name is its own folder. Any other is reduced to safe characters, with a hash that
    /// keeps it apart from its neighbours, also on file systems that ignore letter case.
    pub(crate) fn folder(&self) -> PathBuf {
        let names = self.names();
        let joined = names.join(".");
        let safe = |c: char| {
            if c.is_ascii_alphanumeric() || c == '_' {
                c.to_ascii_lowercase()
            } else {
                '-'
            }
        };
        let mut folder: String = joined.chars().map(safe).take(LONGEST_FOLDER_NAME).collect();
        if folder != joined || folder.is_empty() {
            let hash = Fingerprint::of(&names);
            folder = format!("{folder}.{}", &hash.as_str()[..FOLDER_HASH_DIGITS]);
        }
        PathBuf::from(self.kind().folder()).join(folder)
    }

    /// What to do when the artifact is missing.
    pub(crate) fn how_to_make(&self) -> Advice {
        match self {
            Self::Mesh(release) => Advice::ImportMesh(Some(*release)),
            Self::Diff(release) => Advice::CompareReleases(*release),
            Self::Corpus(_) | Self::Headings(_) => Advice::ImportArticles,
            Self::Vocabulary(_) => Advice::ImportLabels,
            Self::Dataset(_) => Advice::DrawDataset(None),
            Self::Verdicts(_) => Advice::StartReview,
            Self::Sentences { .. } => Advice::Embed,
            Self::Candidates { .. } | Self::Phrases(_) => Advice::Backfill,
            Self::Run(_) => Advice::ChooseRun,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mesh(release) => write!(f, "MeSH {release}"),
            Self::Diff(release) => write!(f, "diff for {release}"),
            Self::Corpus(name) => write!(f, "corpus `{name}`"),
            Self::Headings(name) => write!(f, "resolved headings of corpus `{name}`"),
            Self::Vocabulary(name) => write!(f, "labels `{name}`"),
            Self::Dataset(name) => write!(f, "dataset `{name}`"),
            Self::Candidates { corpus, labels } => {
                write!(f, "candidates for {labels} in corpus `{corpus}`")
            }
            Self::Sentences { model, corpus } => {
                write!(f, "sentences of corpus `{corpus}` under {model}")
            }
            Self::Phrases(model) => write!(f, "label vectors under {model}"),
            Self::Verdicts(name) => write!(f, "verdicts on corpus `{name}`"),
            Self::Run(name) => write!(f, "run `{name}`"),
        }
    }
}
