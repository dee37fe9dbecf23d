//! What a method may know about the thing it looks for.

use serde::Serialize;

use crate::Ui;

/// A descriptor, or an entry of another vocabulary, to find articles for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Label {
    /// The descriptor's UI for MeSH, else the label's own name.
    pub id: String,
    /// The preferred name.
    pub name: String,
    /// The scope note or definition.
    pub definition: Option<String>,
    /// Synonyms, the name among them.
    pub terms: Vec<String>,
    /// Those terms that count only in their own letter case.
    pub abbreviations: Vec<String>,
    /// The old descriptors under which the topic used to be indexed.
    pub hosts: Vec<LabelHost>,
    /// The supplementary records that it was promoted from.
    pub records: Vec<Ui>,
}

/// An old descriptor whose articles are candidates for a [`Label`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelHost {
    /// Its identifier.
    pub ui: Ui,
    /// Its name.
    pub name: String,
}
