//! The tables beside a corpus's articles. The articles themselves are [`litlabel_core::Document`]s.

use litlabel_core::Ui;
use serde::{Deserialize, Serialize};

/// A row of `documents` that a revision, a higher version or a deletion has replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Superseded {
    /// See [`litlabel_core::Document::source`].
    pub source: String,
    /// See [`litlabel_core::Document::record`].
    pub record: u32,
}

/// A name that an imported file gives without a UI.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadingUse {
    /// The name as given.
    pub name: String,
    /// Whether it stands among the substances and supplementary records, not the headings.
    pub supplementary: bool,
    /// How often the file gives it.
    pub uses: u64,
}

/// What a name in a corpus stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadingLink {
    /// The name as given.
    pub name: String,
    /// Whether it stands among the substances and supplementary records, not the headings.
    pub supplementary: bool,
    /// Its record; none if no imported release knows the name.
    pub ui: Option<Ui>,
    /// How often the corpus's files give it.
    pub uses: u64,
}

/// An article to judge for a label. Its shard names the part of the corpus that holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// See [`litlabel_core::Document::record`].
    pub record: u32,
    /// The label's id.
    pub label: String,
}
