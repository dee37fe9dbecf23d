//! The difference between two releases. Only the UI identifies a descriptor: names change, and tree
//! numbers pass to other descriptors.

use std::collections::BTreeSet;

use litlabel_core::{Change, ChangeKind, Descriptor, Host, NewDescriptor, Supplementary};

use crate::{origin::Tracer, vocabulary::Vocabulary};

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
    let (old, new) = rayon::join(|| Vocabulary::new(old), || Vocabulary::new(new));
    let mut diff = Diff::default();
    for ui in old
        .by_ui
        .keys()
        .chain(new.by_ui.keys())
        .collect::<BTreeSet<_>>()
    {
        let (before, after) = (old.get(ui), new.get(ui));
        diff.changes
            .extend(kinds(before, after).into_iter().map(|kind| {
                Change {
                    ui: (*ui).clone(),
                    kind,
                    old_name: before.map(|descriptor| descriptor.name.clone()),
                    new_name: after.map(|descriptor| descriptor.name.clone()),
                    old_tree_numbers: before
                        .map(|descriptor| descriptor.tree_numbers.clone())
                        .unwrap_or_default(),
                    new_tree_numbers: after
                        .map(|descriptor| descriptor.tree_numbers.clone())
                        .unwrap_or_default(),
                }
            }));
    }

    let added: Vec<_> = new
        .by_ui
        .values()
        .copied()
        .filter(|descriptor| old.get(&descriptor.ui).is_none())
        .collect();
    let tracer = Tracer::new(&old, old_supplementary, &new, &added);
    for descriptor in added {
        let (origin, mut hosts) = tracer.trace(descriptor);
        let (ui, name) = (descriptor.ui.clone(), descriptor.name.clone());
        diff.new_descriptors.push(NewDescriptor {
            ui,
            name,
            origin,
            has_ground_truth: origin.has_ground_truth(),
        });
        diff.hosts.append(&mut hosts);
    }
    diff
}

fn kinds(before: Option<&Descriptor>, after: Option<&Descriptor>) -> Vec<ChangeKind> {
    let Some(before) = before else {
        return vec![ChangeKind::New];
    };
    let Some(after) = after else {
        return vec![ChangeKind::Deleted];
    };
    let [old_places, new_places] =
        [before, after].map(|descriptor| BTreeSet::from_iter(&descriptor.tree_numbers));
    let renamed = (before.name != after.name).then_some(ChangeKind::Renamed);
    renamed
        .into_iter()
        .chain((old_places != new_places).then_some(ChangeKind::Moved))
        .collect()
}
