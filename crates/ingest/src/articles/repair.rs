//! Tells an import that repairs a corpus from one that changes it.
//!
//! A user whose corpus has lost a part imports its file again. That file must keep its place, or a baseline file
//! would undo its own updates. But the process that publishes may never see the damage, because a task of a job
//! array, or a run that was killed, has already made the part again. So whoever finds damage leaves a marker: an
//! empty shard, which the draft remembers until it is published.

use std::{fs, io};

use litlabel_store::{Artifact, Draft, Fingerprint, StoreError};

/// Whether damage has been found since the corpus was last published.
pub(super) fn is_under_way(draft: &Draft<'_>) -> bool {
    draft
        .published()
        .is_some_and(|corpus| draft.finished(&marker_key(corpus)).is_some())
}

/// Begins a repair if any part of the corpus is missing or has the wrong size. This reads no part.
pub(super) fn begin_if_parts_are_missing(draft: &Draft<'_>) -> Result<(), StoreError> {
    match draft.published() {
        Some(corpus) if corpus.check_present().is_err() => begin(draft, corpus),
        _ => Ok(()),
    }
}

/// Verifies the published shard with this key, if there is one. A part with a wrong checksum begins a repair, and is
/// removed, since the draft would reuse any file of the right size.
pub(super) fn remove_damaged_parts(draft: &Draft<'_>, key: &Fingerprint) -> Result<(), StoreError> {
    let Some(corpus) = draft.published() else {
        return Ok(());
    };
    let Some(shard) = corpus.shards().iter().find(|shard| shard.key == *key) else {
        return Ok(());
    };
    for part in &shard.parts {
        let Err(damage) = corpus.verify(part) else {
            continue;
        };
        begin(draft, corpus)?;
        match fs::remove_file(corpus.path(part)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(damage),
            _ => {}
        }
    }
    Ok(())
}

fn begin(draft: &Draft<'_>, corpus: &Artifact) -> Result<(), StoreError> {
    draft.shard::<StoreError>(&marker_key(corpus), "repair", |_| Ok(()))?;
    Ok(())
}

fn marker_key(corpus: &Artifact) -> Fingerprint {
    Fingerprint::of(&("repair", corpus.fingerprint()))
}
