//! The names of artifacts, and the folders that they map to.

use std::{fmt, path::PathBuf};

use litlabel_core::Release;
use serde::{Deserialize, Serialize};

use crate::Fingerprint;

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
        let mut folder: String = joined.chars().map(safe).take(80).collect();
        if folder != joined || folder.is_empty() {
            folder = format!("{folder}.{}", &Fingerprint::of(&names).as_str()[..12]);
        }
        PathBuf::from(self.kind().folder()).join(folder)
    }

    pub(crate) fn how_to_make(&self) -> String {
        match self {
            Self::Mesh(year) => format!("import it with `litlabel import mesh --release {year} desc{year}.gz`"),
            Self::Diff(year) => format!("run `litlabel diff {} {year}`", year.0 - 1),
            Self::Corpus(_) | Self::Headings(_) => {
                "choose one with `--corpus NAME`, or import articles with `litlabel import articles FILE`".into()
            }
            Self::Vocabulary(_) => "import one with `litlabel import labels FILE --name NAME`".into(),
            Self::Dataset(_) => "make one with `litlabel dataset YEAR`".into(),
            Self::Verdicts(_) => "begin with `litlabel review export`".into(),
            Self::Sentences { .. } => "run `litlabel embed`".into(),
            Self::Candidates { .. } | Self::Phrases(_) => "run `litlabel backfill YEAR`".into(),
            Self::Run(_) => "choose one with `--run NAME`, or make one with `litlabel backfill YEAR`".into(),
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
