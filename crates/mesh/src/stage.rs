//! The diff as a stage of a workspace, and the labels that come of it.

use std::collections::{HashMap, HashSet};

use litlabel_core::{
    ChangeKind, Descriptor, Host, HostSource, Label, LabelHost, NewDescriptor, Release, Ui,
};
use litlabel_store::{
    Artifact, Counts, Fingerprint, Key, Kind, Outcome, StoreError, Summary, Table, Workspace,
};
use serde::Deserialize;

use crate::{MeshError, Thesaurus, compare};

/// Raised when the same releases would give another diff.
const DIFF_VERSION: u32 = 1;

/// The release that `release` is compared with by default: the latest one before it.
pub fn previous_release(workspace: &Workspace, release: Release) -> Result<Release, StoreError> {
    let releases = workspace
        .list(Kind::Mesh)?
        .into_iter()
        .filter_map(|artifact| match artifact.key() {
            Key::Mesh(other) if *other < release => Some(*other),
            _ => None,
        });
    Ok(releases.max().unwrap_or(Release(release.0 - 1)))
}

/// Stores the diff from `old` to `new`, as `new`'s. Its count `old_supplementary` is 0 where the older
/// release has no supp file, so that promoted records may have been missed.
pub fn diff_releases(
    workspace: &Workspace,
    old: Release,
    new: Release,
) -> Result<Outcome, StoreError> {
    let after = with_descriptors(workspace, new)?;
    let before = with_descriptors(workspace, old)?;
    let fingerprint =
        Fingerprint::of(&(DIFF_VERSION, old, before.fingerprint(), after.fingerprint()));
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
                shard.count(
                    name,
                    diff.changes
                        .iter()
                        .filter(|change| change.kind == kind)
                        .count(),
                );
            }
            shard.count("links", diff.hosts.len());
            shard.count(
                "unresolved_links",
                diff.hosts
                    .iter()
                    .filter(|link| link.host_ui.is_none())
                    .count(),
            );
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
pub(crate) fn with_descriptors(
    workspace: &Workspace,
    release: Release,
) -> Result<Artifact, StoreError> {
    let artifact = workspace.get(&Key::Mesh(release))?;
    if artifact.parts(Descriptor::NAME).next().is_none() {
        return Err(StoreError::NoDescriptors(release));
    }
    Ok(artifact)
}

/// The new descriptors of a release whose diff is stored, in the order of their UIs.
pub fn new_labels(workspace: &Workspace, release: Release) -> Result<Vec<Label>, MeshError> {
    let diff = workspace.get(&Key::Diff(release))?;
    let mut links = HashMap::<Ui, Vec<Host>>::new();
    for link in diff.rows::<Host>()? {
        links.entry(link.ui.clone()).or_default().push(link);
    }
    let thesaurus = Thesaurus::read(workspace, release)?;
    let since = diff
        .parameter("old")
        .and_then(|year| year.parse().ok())
        .unwrap_or(Release(release.0 - 1));
    let first_releases = first_releases(workspace, since, release)?;
    let new_descriptors = diff.rows::<NewDescriptor>()?;

    let mut labels = Vec::new();
    for new in &new_descriptors {
        let Some(descriptor) = thesaurus.get(new.ui.as_str()) else {
            continue;
        };
        let mut label = label(descriptor, links.remove(&new.ui).unwrap_or_default());
        label.has_ground_truth = new.has_ground_truth;
        let first_seen = first_releases.get(&new.ui).unwrap_or(&release).0;
        let recorded = descriptor
            .introduced
            .filter(|&year| since.0 < year && year <= first_seen);
        label.introduced = Some(recorded.unwrap_or(first_seen));
        for host in &mut label.hosts {
            if let Some(current) = thesaurus.get(host.ui.as_str()) {
                host.name = current.name.clone();
                host.terms = current.terms.clone();
            }
        }
        labels.push(label);
    }
    let new_uis: HashSet<_> = new_descriptors.iter().map(|new| &new.ui).collect();
    thesaurus.add_relatives(&mut labels, |ui| new_uis.contains(ui))?;
    Ok(labels)
}

/// Of the imported releases between two others, the first that has each descriptor.
fn first_releases(
    workspace: &Workspace,
    since: Release,
    until: Release,
) -> Result<HashMap<Ui, Release>, StoreError> {
    #[derive(Deserialize)]
    struct Row {
        ui: Ui,
    }

    let mut first = HashMap::new();
    for artifact in workspace.list(Kind::Mesh)? {
        let &Key::Mesh(release) = artifact.key() else {
            continue;
        };
        if since < release && release < until {
            for row in artifact.columns::<Row>(Descriptor::NAME)? {
                first.entry(row.ui).or_insert(release);
            }
        }
    }
    Ok(first)
}

/// A descriptor as a label with these links.
fn label(descriptor: &Descriptor, links: Vec<Host>) -> Label {
    let mut label = Label::from(descriptor);
    for link in links {
        label.records.extend(
            link.supplementary_ui
                .filter(|record| !label.records.contains(record)),
        );
        let Some((ui, name)) = link.host_ui.zip(link.host_name) else {
            continue;
        };
        let place = label
            .hosts
            .iter()
            .position(|host| host.ui == ui)
            .unwrap_or_else(|| {
                label.hosts.push(LabelHost {
                    ui,
                    terms: vec![name.clone()],
                    name,
                    ..LabelHost::default()
                });
                label.hosts.len() - 1
            });
        label.hosts[place].replaced_qualifiers.extend(
            link.qualifier
                .filter(|_| link.source == HostSource::EntryCombination),
        );
    }
    label
}
