//! Old descriptors that can stand in for new ones.

use std::collections::{HashMap, HashSet};

use litlabel_core::{Descriptor, Label, LabelHost, Release};
use litlabel_store::{StoreError, Workspace};

use crate::{
    stage::{label, with_descriptors},
    vocabulary::Vocabulary,
};

/// A release's leaves that are in use, each with its most used parent for a host.
/// `uses` is how many articles carry each UI.
pub fn leaf_labels(
    workspace: &Workspace,
    release: Release,
    uses: &HashMap<String, u64>,
) -> Result<Vec<Label>, StoreError> {
    let descriptors = with_descriptors(workspace, release)?.rows::<Descriptor>()?;
    let vocabulary = Vocabulary::new(&descriptors);
    let inner: HashSet<_> = descriptors.iter().flat_map(places_above).collect();
    let used = |descriptor: &Descriptor| uses.get(descriptor.ui.as_str()).copied().unwrap_or(0);
    let is_leaf = |descriptor: &Descriptor| descriptor.tree_numbers.iter().all(|place| !inner.contains(place.as_str()));

    let leaves = vocabulary.by_ui.values().filter(|descriptor| used(descriptor) > 0 && is_leaf(descriptor));
    let labels = leaves.filter_map(|leaf| {
        let parents = places_above(leaf).flat_map(|place| vocabulary.at(place));
        let parent = parents.max_by_key(|parent| (used(parent), &parent.ui))?;
        let host = LabelHost {
            ui: parent.ui.clone(),
            name: parent.name.clone(),
            terms: parent.terms.clone(),
            ..LabelHost::default()
        };
        Some(Label { hosts: vec![host], ..label(leaf, Vec::new()) })
    });
    Ok(labels.collect())
}

fn places_above(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    descriptor.tree_numbers.iter().filter_map(|place| Some(place.rsplit_once('.')?.0))
}
