//! The diff as a stage of a workspace, and the labels that come of it.

use std::collections::HashMap;

use litlabel_core::{ChangeKind, Descriptor, Host, HostSource, Label, LabelHost, NewDescriptor, Release, Ui};
use litlabel_store::{Artifact, Counts, Fingerprint, Key, Kind, Outcome, StoreError, Summary, Table, Workspace};

use crate::compare;

/// Raised when the same releases would give another diff.
const DIFF_VERSION: u32 = 1;

/// The release that `release` is compared with by default: the latest one before it.
pub fn previous_release(workspace: &Workspace, release: Release) -> Result<Release, StoreError> {
    let releases = workspace.list(Kind::Mesh)?.into_iter().filter_map(|artifact| match artifact.key() {
        Key::Mesh(other) if *other < release => Some(*other),
        _ => None,
    });
    Ok(releases.max().unwrap_or(Release(release.0 - 1)))
}

/// Stores the diff from `old` to `new`, as `new`'s. Its count `old_supplementary` is 0 where the older
/// release has no supp file, so that promoted records may have been missed.
pub fn diff_releases(workspace: &Workspace, old: Release, new: Release) -> Result<Outcome, StoreError> {
    let after = with_descriptors(workspace, new)?;
    let before = with_descriptors(workspace, old)?;
    let fingerprint = Fingerprint::of(&(DIFF_VERSION, old, before.fingerprint(), after.fingerprint()));
    workspace.ensure(Key::Diff(new), &fingerprint, |draft| {
        let shard = draft.shard::<StoreError>(&fingerprint, "", |shard| {
            let (old, new) = rayon::join(|| before.rows(), || after.rows());
            let supplementary = before.rows()?;
            let diff = compare(&old?, &supplementary, &new?);
            shard.count("old_supplementary", supplementary.len());
            for (name, kind) in [
                ("new", ChangeKind::New),
                ("deleted", ChangeKind::Deleted),
                ("renamed", ChangeKind::Renamed),
                ("moved", ChangeKind::Moved),
            ] {
                shard.count(name, diff.changes.iter().filter(|change| change.kind == kind).count());
            }
            shard.count("links", diff.hosts.len());
            shard.count("unresolved_links", diff.hosts.iter().filter(|link| link.host_ui.is_none()).count());
            shard.write(&diff.changes)?;
            shard.write(&diff.new_descriptors)?;
            shard.write(&diff.hosts)
        })?;
        let summary = Summary::new(fingerprint.clone())
            .with("old", old)
            .made_from([before.as_source(), after.as_source()])
            .counting(Counts::total([&shard]));
        draft.publish(vec![shard], summary)
    })
}

/// A release of which only the supp or qual file was imported is not there yet.
pub(crate) fn with_descriptors(workspace: &Workspace, release: Release) -> Result<Artifact, StoreError> {
    let artifact = workspace.get(&Key::Mesh(release))?;
    if artifact.parts(Descriptor::NAME).next().is_none() {
        return Err(StoreError::NoDescriptors(release));
    }
    Ok(artifact)
}

/// The new descriptors of a release whose diff is stored, in the order of their UIs.
pub fn new_labels(workspace: &Workspace, release: Release) -> Result<Vec<Label>, StoreError> {
    let diff = workspace.get(&Key::Diff(release))?;
    let mut links = HashMap::<Ui, Vec<Host>>::new();
    for link in diff.rows::<Host>()? {
        links.entry(link.ui.clone()).or_default().push(link);
    }
    let descriptors = workspace.get(&Key::Mesh(release))?.rows::<Descriptor>()?;
    let descriptors: HashMap<_, _> = descriptors.iter().map(|descriptor| (&descriptor.ui, descriptor)).collect();
    let labels = diff.rows::<NewDescriptor>()?.into_iter().filter_map(|new| {
        let mut label = label(descriptors.get(&new.ui)?, links.remove(&new.ui).unwrap_or_default());
        label.has_ground_truth = new.has_ground_truth;
        for host in &mut label.hosts {
            if let Some(current) = descriptors.get(&host.ui) {
                (host.name, host.terms) = (current.name.clone(), current.terms.clone());
            }
        }
        Some(label)
    });
    Ok(labels.collect())
}

/// A descriptor as a label with these links.
pub(crate) fn label(descriptor: &Descriptor, links: Vec<Host>) -> Label {
    let mut label = Label {
        id: descriptor.ui.to_string(),
        name: descriptor.name.clone(),
        definition: descriptor.scope_note.clone(),
        terms: descriptor.terms.clone(),
        abbreviations: descriptor.abbreviations.clone(),
        ..Label::default()
    };
    for link in links {
        label.records.extend(link.supplementary_ui.filter(|record| !label.records.contains(record)));
        let Some((ui, name)) = link.host_ui.zip(link.host_name) else { continue };
        let place = label.hosts.iter().position(|host| host.ui == ui).unwrap_or_else(|| {
            label.hosts.push(LabelHost { ui, terms: vec![name.clone()], name, ..LabelHost::default() });
            label.hosts.len() - 1
        });
        label.hosts[place]
            .replaced_qualifiers
            .extend(link.qualifier.filter(|_| link.source == HostSource::EntryCombination));
    }
    label
}
