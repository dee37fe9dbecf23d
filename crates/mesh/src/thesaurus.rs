//! One release as a tree, and the descriptors that stand around a label in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::{Descriptor, Label, Relative, Release, Ui, terms::add_longer_terms};
use litlabel_store::{StoreError, Workspace};

use crate::{MeshError, stage::with_descriptors};

/// Of a descriptor with more siblings, the new ones and then the oldest are kept.
const MOST_SIBLINGS: usize = 40;
/// A relative is known by its first terms.
const MOST_TERMS_OF_RELATIVE: usize = 12;

/// A release's descriptors, with their places in the tree.
#[derive(Debug)]
pub struct Thesaurus {
    descriptors: Vec<Descriptor>,
    by_ui: HashMap<Ui, usize>,
    /// Since 2026 a tree number can have several owners.
    by_place: BTreeMap<String, Vec<usize>>,
}

fn places_above(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    descriptor
        .tree_numbers
        .iter()
        .filter_map(|place| Some(place.rsplit_once('.')?.0))
}

impl Thesaurus {
    /// Reads an imported release.
    pub fn read(workspace: &Workspace, release: Release) -> Result<Self, StoreError> {
        Ok(Self::new(with_descriptors(workspace, release)?.rows()?))
    }

    pub(crate) fn new(descriptors: Vec<Descriptor>) -> Self {
        let mut by_ui = HashMap::new();
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for (index, descriptor) in descriptors.iter().enumerate() {
            by_ui.insert(descriptor.ui.clone(), index);
            for place in &descriptor.tree_numbers {
                by_place.entry(place.clone()).or_default().push(index);
            }
        }
        Self {
            descriptors,
            by_ui,
            by_place,
        }
    }

    pub(crate) fn descriptors(&self) -> &[Descriptor] {
        &self.descriptors
    }

    pub(crate) fn get(&self, ui: &str) -> Option<&Descriptor> {
        self.by_ui.get(ui).map(|&index| &self.descriptors[index])
    }

    pub(crate) fn parents<'a>(
        &'a self,
        descriptor: &'a Descriptor,
    ) -> impl Iterator<Item = &'a Descriptor> {
        let owners = places_above(descriptor)
            .filter_map(|place| self.by_place.get(place))
            .flatten();
        owners.map(|&index| &self.descriptors[index])
    }

    /// What a search for the descriptor takes in besides it.
    pub(crate) fn descendants(&self, descriptor: &Descriptor) -> Vec<&Descriptor> {
        self.below(
            descriptor.tree_numbers.iter().map(String::as_str),
            usize::MAX,
            &descriptor.ui,
        )
    }

    /// The descriptors up to `depth` levels below some places, each once and without `own`.
    fn below<'a>(
        &self,
        places: impl Iterator<Item = &'a str>,
        depth: usize,
        own: &Ui,
    ) -> Vec<&Descriptor> {
        let mut found = BTreeSet::<usize>::new();
        for place in places {
            // `/` is the character after `.`.
            for (lower, owners) in self
                .by_place
                .range(format!("{place}.")..format!("{place}/"))
            {
                if lower[place.len()..].matches('.').count() <= depth {
                    found.extend(owners);
                }
            }
        }
        found
            .into_iter()
            .map(|index| &self.descriptors[index])
            .filter(|other| other.ui != *own)
            .collect()
    }

    /// Fills in each label's narrower descriptors, its siblings, and the longer terms that hold one of its own.
    pub(crate) fn add_relatives(
        &self,
        labels: &mut [Label],
        is_new: impl Fn(&Ui) -> bool,
    ) -> Result<(), MeshError> {
        let relative = |other: &Descriptor| Relative {
            ui: other.ui.clone(),
            terms: other
                .terms
                .iter()
                .take(MOST_TERMS_OF_RELATIVE)
                .cloned()
                .collect(),
            is_new: is_new(&other.ui),
        };
        for label in labels.iter_mut() {
            let Some(descriptor) = self.get(&label.id) else {
                continue;
            };
            label.narrower = self
                .descendants(descriptor)
                .into_iter()
                .map(relative)
                .collect();

            let mut siblings = self.below(places_above(descriptor), 1, &descriptor.ui);
            siblings.retain(|sibling| label.hosts.iter().all(|host| host.ui != sibling.ui));
            siblings.sort_by_key(|sibling| {
                (!is_new(&sibling.ui), sibling.ui.as_str().len(), &sibling.ui)
            });
            label.siblings = siblings
                .into_iter()
                .take(MOST_SIBLINGS)
                .map(relative)
                .collect();
        }
        let terms = self
            .descriptors
            .iter()
            .flat_map(|descriptor| &descriptor.terms);
        Ok(add_longer_terms(
            labels,
            &terms.map(String::as_str).collect::<Vec<_>>(),
        )?)
    }
}
