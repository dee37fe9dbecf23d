//! The records of a MeSH release, reduced to what litlabel uses.

use serde::{Deserialize, Serialize};

use crate::Ui;

/// A main heading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Descriptor {
    /// Stays the same when the name changes.
    pub ui: Ui,
    /// The preferred name, often inverted: `Brain Injuries, Traumatic`.
    pub name: String,
    /// The definition of the preferred concept.
    pub scope_note: Option<String>,
    /// Every entry term of every concept, the name among them.
    pub terms: Vec<String>,
    /// Those terms that MeSH marks as abbreviations or acronyms.
    pub abbreviations: Vec<String>,
    /// Places in the tree. A few descriptors have none.
    pub tree_numbers: Vec<String>,
    /// Concept UIs, the preferred one first. A concept keeps its UI when it changes record.
    pub concepts: Vec<Ui>,
    /// Free text such as `Minerals (1966-2018)`.
    pub previous_indexing: Vec<String>,
    /// The note for searchers.
    pub public_note: Option<String>,
    /// The note for indexers.
    pub history_note: Option<String>,
    /// Qualified forms of this descriptor that another one replaces.
    pub entry_combinations: Vec<EntryCombination>,
    /// The year in which it entered MeSH, where its record says.
    pub introduced: Option<i32>,
}

/// The rule that `descriptor/qualifier` is to be indexed as `replacement`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryCombination {
    /// The descriptor of the pair.
    pub descriptor: Ui,
    /// The qualifier of the pair, by name.
    pub qualifier: String,
    /// The descriptor to use instead.
    pub replacement: Ui,
}

/// A supplementary concept record: a substance, disease, protocol or organism without a descriptor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Supplementary {
    /// A `C` number.
    pub ui: Ui,
    /// The preferred name.
    pub name: String,
    /// Every entry term, the name among them.
    pub terms: Vec<String>,
    /// Concept UIs, the preferred one first.
    pub concepts: Vec<Ui>,
    /// The headings that an article gets with this record.
    pub mapped_to: Vec<MappedHeading>,
}

/// A heading that a supplementary record maps to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MappedHeading {
    /// The descriptor.
    pub descriptor: Ui,
    /// The qualifier, by name.
    pub qualifier: Option<String>,
}

/// A subheading, such as `injuries`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Qualifier {
    /// A `Q` number.
    pub ui: Ui,
    /// The name, by which the other tables refer to it.
    pub name: String,
    /// The definition.
    pub scope_note: Option<String>,
}
