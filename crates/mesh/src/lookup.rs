//! One release's descriptors, looked up by UI, name, term, concept and place in the tree.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Descriptor, Ui};

#[derive(Default)]
pub(crate) struct Lookup<'a> {
    pub by_ui: BTreeMap<&'a Ui, &'a Descriptor>,
    by_name: HashMap<String, &'a Descriptor>,
    by_term: HashMap<String, &'a Descriptor>,
    by_concept: HashMap<&'a Ui, &'a Descriptor>,
    /// Since 2026 a tree number can have several owners.
    by_tree_number: HashMap<&'a str, Vec<&'a Descriptor>>,
}

/// The form in which names are compared. Notes write names in capitals, and older ones write `&` for `and`.
pub(crate) fn fold_name(name: &str) -> String {
    name.trim().to_lowercase().replace(" & ", " and ")
}

impl<'a> Lookup<'a> {
    pub fn new(descriptors: &'a [Descriptor]) -> Self {
        let mut lookup = Self::default();
        for descriptor in descriptors {
            lookup.by_ui.insert(&descriptor.ui, descriptor);
            lookup
                .by_name
                .insert(fold_name(&descriptor.name), descriptor);
            for term in &descriptor.terms {
                lookup.by_term.insert(fold_name(term), descriptor);
            }
            for concept in &descriptor.concepts {
                lookup.by_concept.insert(concept, descriptor);
            }
            for number in &descriptor.tree_numbers {
                let owners = lookup.by_tree_number.entry(number).or_default();
                owners.push(descriptor);
            }
        }
        lookup
    }

    pub fn contains(&self, ui: &Ui) -> bool {
        self.by_ui.contains_key(ui)
    }

    pub fn get(&self, ui: &Ui) -> Option<&'a Descriptor> {
        self.by_ui.get(ui).copied()
    }

    pub fn named(&self, name: &str) -> Option<&'a Descriptor> {
        self.by_name.get(&fold_name(name)).copied()
    }

    pub fn with_term(&self, term: &str) -> Option<&'a Descriptor> {
        self.by_term.get(&fold_name(term)).copied()
    }

    pub fn with_concept(&self, concept: &Ui) -> Option<&'a Descriptor> {
        self.by_concept.get(concept).copied()
    }

    pub fn with_tree_number(&self, tree_number: &str) -> &[&'a Descriptor] {
        self.by_tree_number
            .get(tree_number)
            .map_or(&[], Vec::as_slice)
    }
}
