//! One release's descriptors, looked up by UI, name, term, concept and place in the tree.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Descriptor, Ui};

pub(crate) struct Vocabulary<'a> {
    pub by_ui: BTreeMap<&'a Ui, &'a Descriptor>,
    by_name: HashMap<String, &'a Descriptor>,
    by_term: HashMap<String, &'a Descriptor>,
    by_concept: HashMap<&'a Ui, &'a Descriptor>,
    /// Since 2026 a tree number can have several owners.
    by_tree_number: HashMap<&'a str, Vec<&'a Descriptor>>,
}

/// Notes write names in capitals, and older ones write `&` for `and`.
pub(crate) fn fold(name: &str) -> String {
    name.trim().to_lowercase().replace(" & ", " and ")
}

impl<'a> Vocabulary<'a> {
    pub fn new(descriptors: &'a [Descriptor]) -> Self {
        let mut by_tree_number = HashMap::<_, Vec<_>>::new();
        for descriptor in descriptors {
            for number in &descriptor.tree_numbers {
                by_tree_number
                    .entry(number.as_str())
                    .or_default()
                    .push(descriptor);
            }
        }
        Self {
            by_ui: descriptors.iter().map(|d| (&d.ui, d)).collect(),
            by_name: descriptors.iter().map(|d| (fold(&d.name), d)).collect(),
            by_term: descriptors
                .iter()
                .flat_map(|d| d.terms.iter().map(move |term| (fold(term), d)))
                .collect(),
            by_concept: descriptors
                .iter()
                .flat_map(|d| d.concepts.iter().map(move |concept| (concept, d)))
                .collect(),
            by_tree_number,
        }
    }

    pub fn get(&self, ui: &Ui) -> Option<&'a Descriptor> {
        self.by_ui.get(ui).copied()
    }

    pub fn named(&self, name: &str) -> Option<&'a Descriptor> {
        self.by_name.get(&fold(name)).copied()
    }

    pub fn with_term(&self, term: &str) -> Option<&'a Descriptor> {
        self.by_term.get(&fold(term)).copied()
    }

    pub fn with_concept(&self, concept: &Ui) -> Option<&'a Descriptor> {
        self.by_concept.get(concept).copied()
    }

    pub fn at(&self, tree_number: &str) -> &[&'a Descriptor] {
        self.by_tree_number
            .get(tree_number)
            .map_or(&[], Vec::as_slice)
    }
}
