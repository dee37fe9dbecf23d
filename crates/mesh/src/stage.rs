//! Stores the diff of two releases in a workspace.

use litlabel_core::{ChangeKind, Descriptor, Release};
use litlabel_store::{
    Artifact, Counts, Fingerprint, Key, Kind, Outcome, ShardWriter, StoreError, Summary, Table,
    Workspace,
};

use crate::compare::{Diff, compare};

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
    Ok(releases.max().unwrap_or(year_before(release)))
}

pub(crate) fn year_before(release: Release) -> Release {
    Release(release.0.saturating_sub(1))
}

/// Stores the diff from `old` to `new`, as `new`'s. Its count `old_supplementary` is 0 where the older
/// release has no supp file, so that promoted records may have been missed.
pub fn diff_releases(
    workspace: &Workspace,
    old: Release,
    new: Release,
) -> Result<Outcome, StoreError> {
    let after = release_with_descriptors(workspace, new)?;
    let before = release_with_descriptors(workspace, old)?;
    let fingerprint =
        Fingerprint::of(&(DIFF_VERSION, old, before.fingerprint(), after.fingerprint()));
    workspace.ensure(Key::Diff(new), &fingerprint, |draft| {
        let shard = draft.shard::<StoreError>(&fingerprint, "", |shard| {
            let (old_descriptors, new_descriptors) = rayon::join(|| before.rows(), || after.rows());
            let supplementary = before.rows()?;
            let diff = compare(&old_descriptors?, &supplementary, &new_descriptors?);
            shard.count("old_supplementary", supplementary.len());
            write_diff(&diff, shard)
        })?;
        let summary = Summary::new(fingerprint.clone())
            .with("old", old)
            .made_from([before.as_source(), after.as_source()])
            .counting(Counts::total([&shard]));
        draft.publish(vec![shard], summary)
    })
}

fn write_diff(diff: &Diff, shard: &ShardWriter<'_>) -> Result<(), StoreError> {
    let count_changes = |kind| {
        diff.changes
            .iter()
            .filter(|change| change.kind == kind)
            .count()
    };
    shard.count("new", count_changes(ChangeKind::New));
    shard.count("deleted", count_changes(ChangeKind::Deleted));
    shard.count("renamed", count_changes(ChangeKind::Renamed));
    shard.count("moved", count_changes(ChangeKind::Moved));
    let unresolved = diff.hosts.iter().filter(|link| link.host_ui.is_none());
    shard.count("links", diff.hosts.len());
    shard.count("unresolved_links", unresolved.count());
    shard.write(&diff.changes)?;
    shard.write(&diff.new_descriptors)?;
    shard.write(&diff.hosts)
}

/// A release of which only the supp or qual file was imported is not there yet.
pub(crate) fn release_with_descriptors(
    workspace: &Workspace,
    release: Release,
) -> Result<Artifact, StoreError> {
    let artifact = workspace.get(&Key::Mesh(release))?;
    if artifact.parts(Descriptor::NAME).next().is_none() {
        return Err(StoreError::NoDescriptors(release));
    }
    Ok(artifact)
}
