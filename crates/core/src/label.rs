//! What a method may know about the thing it looks for.

use serde::{Deserialize, Serialize};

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
    /// Whether NLM moves old annotations over to it.
    pub has_ground_truth: bool,
}

/// An old descriptor whose articles are candidates for a [`Label`], or a broader term of a user's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct LabelHost {
    /// Its identifier; for a broader term, its name.
    pub ui: Ui,
    /// Its name, as in the label's release if it is still there.
    pub name: String,
    /// Its synonyms, the name among them.
    pub terms: Vec<String>,
    /// The qualifiers with which it is now to be indexed as the label.
    pub replaced_qualifiers: Vec<String>,
}

/// An entry of a user's own vocabulary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OwnLabel {
    /// Its name, by which predictions refer to it.
    pub name: String,
    /// The user's identifier for it.
    pub id: Option<String>,
    /// Other names.
    pub synonyms: Vec<String>,
    /// What it means.
    pub definition: Option<String>,
    /// The names of the terms that it is a kind of.
    pub broader: Vec<String>,
}

impl From<OwnLabel> for Label {
    fn from(own: OwnLabel) -> Self {
        let host = |name: String| LabelHost {
            ui: name.as_str().into(),
            terms: vec![name.clone()],
            name,
            ..LabelHost::default()
        };
        Self {
            id: own.name.clone(),
            terms: [own.name.clone()].into_iter().chain(own.synonyms).collect(),
            name: own.name,
            definition: own.definition,
            hosts: own.broader.into_iter().map(host).collect(),
            ..Self::default()
        }
    }
}
