//! What a comparison of two releases finds.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Ui;

/// One way in which a descriptor differs from the release before.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The descriptor.
    pub ui: Ui,
    /// What happened to it.
    pub kind: ChangeKind,
    /// Its name in the older release.
    pub old_name: Option<String>,
    /// Its name in the newer release.
    pub new_name: Option<String>,
    /// Its places in the older tree.
    pub old_tree_numbers: Vec<String>,
    /// Its places in the newer tree.
    pub new_tree_numbers: Vec<String>,
}

/// The kinds of [`Change`]. A descriptor can be both renamed and moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// Its UI is only in the newer release.
    New,
    /// Its UI is only in the older release.
    Deleted,
    /// It has another name.
    Renamed,
    /// It has another set of tree numbers.
    Moved,
}

/// A descriptor that the release before did not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewDescriptor {
    /// Its identifier.
    pub ui: Ui,
    /// Its name.
    pub name: String,
    /// Where it came from.
    pub origin: Origin,
    /// Whether NLM moves old annotations over to it.
    pub has_ground_truth: bool,
}

/// Where a new descriptor came from. The first that fits applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It was a concept or an entry term of an old descriptor.
    PromotedConcept,
    /// It was a supplementary record.
    PromotedSupplementary,
    /// It was a descriptor with a qualifier.
    EntryCombination,
    /// It is one of several that replace a deleted descriptor.
    Split,
    /// Its record names the headings that were used before.
    PreviouslyIndexed,
    /// Nothing ties it to the older release but its place in the tree.
    BrandNew,
}

impl Origin {
    /// All origins, in the order in which they are tried.
    pub const ALL: [Self; 6] = [
        Self::PromotedConcept,
        Self::PromotedSupplementary,
        Self::EntryCombination,
        Self::Split,
        Self::PreviouslyIndexed,
        Self::BrandNew,
    ];

    /// Whether NLM moves old annotations over to descriptors of this origin.
    pub fn has_ground_truth(self) -> bool {
        matches!(
            self,
            Self::PromotedSupplementary | Self::EntryCombination | Self::Split
        )
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A link from a new descriptor to an old one under which its topic used to be indexed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    /// The new descriptor.
    pub ui: Ui,
    /// The old descriptor; none where the text names nothing in the older release.
    pub host_ui: Option<Ui>,
    /// The old descriptor's name in the older release.
    pub host_name: Option<String>,
    /// How the link was found.
    pub source: HostSource,
    /// The text or identifier that gave the link.
    pub raw: String,
    /// The qualifier that went with the host, by name.
    pub qualifier: Option<String>,
    /// The first year in which the host was used for the topic.
    pub start_year: Option<i32>,
    /// The last such year.
    pub end_year: Option<i32>,
    /// The supplementary record that was promoted.
    pub supplementary_ui: Option<Ui>,
}

/// How a [`Host`] was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostSource {
    /// It owned one of the new descriptor's concepts, or had its name as an entry term.
    Concept,
    /// The promoted supplementary record mapped to it.
    Supplementary,
    /// With a qualifier, it is now to be indexed as the new descriptor.
    EntryCombination,
    /// It was deleted in favour of several descriptors.
    Split,
    /// The new descriptor's previous indexing names it.
    PreviousIndexing,
    /// It is the nearest old ancestor in the tree; used only where nothing else gives a host.
    Parent,
}
