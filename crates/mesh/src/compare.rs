//! The difference between two releases. Only the UI identifies a descriptor: names change, and tree
//! numbers pass to other descriptors.

use std::collections::BTreeSet;

use litlabel_core::{Change, ChangeKind, Descriptor, Host, NewDescriptor, Supplementary, Ui};

use crate::{
    lookup::Lookup,
    origin::{OriginTracer, Provenance},
};

/// Everything that changed from one release to another, in the order of UIs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    /// New, deleted, renamed and moved descriptors.
    pub changes: Vec<Change>,
    /// The new ones, with their origins.
    pub new_descriptors: Vec<NewDescriptor>,
    /// Their links to the older release.
    pub hosts: Vec<Host>,
}

/// Compares two releases. The older one's supplementary records show which of them were promoted.
pub fn compare(
    old: &[Descriptor],
    old_supplementary: &[Supplementary],
    new: &[Descriptor],
) -> Diff {
    let (old, new) = rayon::join(|| Lookup::new(old), || Lookup::new(new));
    let mut diff = Diff::default();
    let all_uis: BTreeSet<_> = old.by_ui.keys().chain(new.by_ui.keys()).collect();
    for ui in all_uis {
        diff.changes.extend(changes(ui, old.get(ui), new.get(ui)));
    }

    let added: Vec<_> = new
        .by_ui
        .values()
        .copied()
        .filter(|descriptor| !old.contains(&descriptor.ui))
        .collect();
    let tracer = OriginTracer::new(&old, old_supplementary, &new, &added);
    for descriptor in added {
        let Provenance { origin, links } = tracer.trace(descriptor);
        diff.new_descriptors.push(NewDescriptor {
            ui: descriptor.ui.clone(),
            name: descriptor.name.clone(),
            origin,
            has_ground_truth: origin.has_ground_truth(),
        });
        diff.hosts.extend(links);
    }
    diff
}

/// What happened to the descriptor of one UI.
fn changes(ui: &Ui, before: Option<&Descriptor>, after: Option<&Descriptor>) -> Vec<Change> {
    let name = |descriptor: &Descriptor| descriptor.name.clone();
    let tree_numbers = |descriptor: &Descriptor| descriptor.tree_numbers.clone();
    let change = |kind| Change {
        ui: ui.clone(),
        kind,
        old_name: before.map(name),
        new_name: after.map(name),
        old_tree_numbers: before.map(tree_numbers).unwrap_or_default(),
        new_tree_numbers: after.map(tree_numbers).unwrap_or_default(),
    };
    change_kinds(before, after)
        .into_iter()
        .map(change)
        .collect()
}

fn change_kinds(before: Option<&Descriptor>, after: Option<&Descriptor>) -> Vec<ChangeKind> {
    let Some(before) = before else {
        return vec![ChangeKind::New];
    };
    let Some(after) = after else {
        return vec![ChangeKind::Deleted];
    };
    let mut kinds = Vec::new();
    if before.name != after.name {
        kinds.push(ChangeKind::Renamed);
    }
    if BTreeSet::from_iter(&before.tree_numbers) != BTreeSet::from_iter(&after.tree_numbers) {
        kinds.push(ChangeKind::Moved);
    }
    kinds
}
