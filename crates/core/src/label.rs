//! What a method may know about the thing it looks for.

use serde::{Deserialize, Serialize};

use crate::{Descriptor, Document, Ui};

/// A descriptor, or an entry of another vocabulary, to find articles for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Label {
    /// The descriptor's UI for MeSH, else the label's own name.
    pub id: String,
    /// [`Self::MESH`], or the name of the user's vocabulary. No method reads it.
    #[serde(skip)]
    pub vocabulary: Option<String>,
    /// The user's identifier for it, which outlasts a change of name. No method reads it.
    #[serde(skip)]
    pub own_id: Option<String>,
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
    /// Its places in MeSH's tree.
    pub tree_numbers: Vec<String>,
    /// The year from which indexers could give it.
    pub introduced: Option<i32>,
    /// The descriptors below it.
    pub narrower: Vec<Relative>,
    /// The descriptors that share a parent with it.
    pub siblings: Vec<Relative>,
    /// Longer terms that contain one of its own, as `Moss Animals` contains `Moss`. Inside them, its
    /// term means something else. So does an inverted term's order: `School Nursing` for `Schools, Nursing`.
    pub longer_terms: Vec<String>,
}

impl Label {
    /// The vocabulary of every descriptor.
    pub const MESH: &str = "MeSH";
    /// The branch of MeSH's tree that says what an article is, and not what it is about.
    pub const PUBLICATION_TYPES: char = 'V';

    /// Whether articles carry it among their publication types.
    pub fn is_publication_type(&self) -> bool {
        self.tree_numbers
            .iter()
            .any(|place| place.starts_with(Self::PUBLICATION_TYPES))
    }

    /// Whether the article's indexers could have given it, so that their choice is its gold label.
    pub fn was_known_for(&self, document: &Document) -> bool {
        let indexed = document.indexed_year.or(document.year);
        let (Some(introduced), Some(indexed)) = (self.introduced, indexed) else {
            return false;
        };
        document.headings.is_some() && indexed >= introduced
    }
}

/// A descriptor near a [`Label`] in the tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Relative {
    /// Its identifier.
    pub ui: Ui,
    /// Its first terms, the name among them.
    pub terms: Vec<String>,
    /// Whether it is as new as the label, so that earlier articles lack it too.
    pub is_new: bool,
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

impl From<&Descriptor> for Label {
    fn from(descriptor: &Descriptor) -> Self {
        Self {
            id: descriptor.ui.to_string(),
            vocabulary: Some(Self::MESH.into()),
            name: descriptor.name.clone(),
            definition: descriptor.scope_note.clone(),
            terms: descriptor.terms.clone(),
            abbreviations: descriptor.abbreviations.clone(),
            tree_numbers: descriptor.tree_numbers.clone(),
            ..Self::default()
        }
    }
}

impl From<&Descriptor> for LabelHost {
    fn from(descriptor: &Descriptor) -> Self {
        Self {
            ui: descriptor.ui.clone(),
            name: descriptor.name.clone(),
            terms: descriptor.terms.clone(),
            replaced_qualifiers: Vec::new(),
        }
    }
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
            own_id: own.id,
            terms: [own.name.clone()].into_iter().chain(own.synonyms).collect(),
            name: own.name,
            definition: own.definition,
            hosts: own.broader.into_iter().map(host).collect(),
            ..Self::default()
        }
    }
}
