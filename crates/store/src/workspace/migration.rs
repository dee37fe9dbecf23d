//! From format 1 to format 2.
//!
//! Each artifact is migrated on its own, by publishing it again, and readers take both formats. So
//! the migration can be killed at any point, and the next writer goes on with what is left.
//! Fingerprints stay, and no articles, vectors or scores are rewritten.

use std::{collections::HashMap, fs};

use litlabel_core::{Label, OwnLabel, Ui};

use super::{
    artifact::Artifact,
    draft::Draft,
    lookup::{Access, Workspace},
    manifest::{Shard, Source, Summary},
};
use crate::{
    disk::{
        atomic::write_atomically,
        json::FORMAT_VERSION,
        locks::{Lock, VERDICTS_LOCK},
        names::{MANIFEST, entries, is_part_name, name_of},
    },
    error::StoreError,
    key::{Key, Kind},
    results::verdict_log::VerdictLog,
    tables::{run::Threshold, table::Table, verdicts::Verdict},
};

/// The folder, beside the verdicts, that keeps their files as format 1 had them.
const OLD_VERDICTS: &str = "format-1";

/// A damaged artifact is left as it is: the job that needs it names the damage.
pub(crate) fn migrate(workspace: &Workspace) -> Result<(), StoreError> {
    let vocabularies = Vocabularies::read(workspace)?;
    for kind in Kind::ALL {
        for artifact in readable_artifacts(workspace, kind)? {
            if artifact.format_version == FORMAT_VERSION {
                continue;
            }
            let migrated = if kind == Kind::Verdicts {
                migrate_verdicts(workspace, &artifact, &vocabularies)
            } else {
                migrate_artifact(workspace, &artifact, &vocabularies)
            };
            match migrated {
                Err(StoreError::Damaged { .. }) => {}
                other => other?,
            }
        }
    }
    Ok(())
}

fn readable_artifacts(workspace: &Workspace, kind: Kind) -> Result<Vec<Artifact>, StoreError> {
    let mut artifacts = Vec::new();
    for folder in workspace.folders_of(kind)? {
        match Artifact::load(folder.clone()) {
            Ok(Some(artifact)) if folder.ends_with(artifact.key().folder()) => {
                artifacts.push(artifact);
            }
            Ok(_) | Err(StoreError::Damaged { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(artifacts)
}

/// The users' vocabularies by name, each with its labels' ids by their names.
struct Vocabularies(HashMap<String, HashMap<String, Option<String>>>);

impl Vocabularies {
    fn read(workspace: &Workspace) -> Result<Self, StoreError> {
        let mut vocabularies = HashMap::new();
        for artifact in readable_artifacts(workspace, Kind::Vocabulary)? {
            if let Some(name) = artifact.key().name()
                && let Ok(labels) = artifact.rows::<OwnLabel>()
            {
                let ids = labels.into_iter().map(|label| (label.name, label.id));
                vocabularies.insert(name.to_owned(), ids.collect());
            }
        }
        Ok(Self(vocabularies))
    }

    fn own_id(&self, vocabulary: &str, label: &str) -> Option<String> {
        self.0.get(vocabulary)?.get(label)?.clone()
    }

    /// None where several have the label. Its old verdicts then go on counting for all of them.
    fn only_home_of(&self, label: &str) -> Option<&str> {
        let mut homes: Vec<&str> = Vec::new();
        for (name, labels) in &self.0 {
            if labels.contains_key(label) {
                homes.push(name);
            }
        }
        if Ui::is_well_formed(label) {
            homes.push(Label::MESH);
        }
        match homes[..] {
            [home] => Some(home),
            _ => None,
        }
    }
}

fn migrate_artifact(
    workspace: &Workspace,
    artifact: &Artifact,
    vocabularies: &Vocabularies,
) -> Result<(), StoreError> {
    let draft = workspace.draft(artifact.key().clone())?;
    let mut shards = artifact.shards().to_vec();
    if let Some(vocabulary) = vocabulary_of(artifact) {
        for shard in &mut shards {
            name_vocabulary(&draft, shard, vocabulary, vocabularies)?;
        }
    }
    let summary = Summary {
        sources: Vec::new(),
        ..artifact.summary().clone()
    };
    let mut sources = Vec::new();
    for source in &artifact.summary().sources {
        sources.extend(releases_in_place_of_diff(workspace, source));
    }
    draft.publish(shards, summary.made_from(sources))?;
    Ok(())
}

/// Where a run's labels come from. None for a trained model's.
fn vocabulary_of(run: &Artifact) -> Option<&str> {
    let sources = &run.summary().sources;
    sources.iter().find_map(|source| match &source.key {
        Key::Vocabulary(name) => Some(name.as_str()),
        Key::Mesh(_) | Key::Diff(_) | Key::Dataset(_) => Some(Label::MESH),
        _ => None,
    })
}

/// Rewrites the shard's thresholds, if it has any, with their vocabulary and their labels' own ids.
fn name_vocabulary(
    draft: &Draft<'_>,
    shard: &mut Shard,
    vocabulary: &str,
    vocabularies: &Vocabularies,
) -> Result<(), StoreError> {
    let mut thresholds = draft.rows::<Threshold>(shard)?;
    for row in &mut thresholds {
        row.vocabulary = Some(vocabulary.into());
        row.label_id = vocabularies.own_id(vocabulary, &row.label);
    }
    let writer = draft.shard_writer();
    writer.write(&thresholds)?;
    let rewritten = writer.finish(&shard.key, &shard.input);
    shard.parts.retain(|part| part.table != Threshold::NAME);
    shard.parts.extend(rewritten.parts);
    Ok(())
}

/// A release has only one stored diff, which a job with another older release replaces. So a run
/// now names the two releases instead. One whose diff has changed already stays out of date.
fn releases_in_place_of_diff(workspace: &Workspace, source: &Source) -> Vec<Source> {
    if source.key.kind() == Kind::Diff
        && let Ok(Some(diff)) = workspace.find(&source.key)
        && *diff.fingerprint() == source.fingerprint
    {
        return diff.summary().sources.clone();
    }
    vec![source.clone()]
}

fn migrate_verdicts(
    workspace: &Workspace,
    artifact: &Artifact,
    vocabularies: &Vocabularies,
) -> Result<(), StoreError> {
    let Key::Verdicts(corpus) = artifact.key() else {
        return Ok(());
    };
    let mut verdicts = artifact.rows::<Verdict>()?;
    for verdict in &mut verdicts {
        if let Some(vocabulary) = vocabularies.only_home_of(&verdict.label) {
            verdict.label_id = vocabularies.own_id(vocabulary, &verdict.label);
            verdict.vocabulary = Some(vocabulary.into());
        }
    }
    keep_old_files(artifact)?;
    let for_verdicts = Workspace {
        root: workspace.root.clone(),
        access: Access::Verdicts,
        _lock: Some(Lock::exclusive(&workspace.root.join(VERDICTS_LOCK))?),
    };
    VerdictLog::without_history(&for_verdicts, corpus, verdicts).publish()
}

/// Format 1 had no history but its replaced files, so all of them are kept.
fn keep_old_files(verdicts: &Artifact) -> Result<(), StoreError> {
    for entry in entries(&verdicts.folder) {
        let name = name_of(&entry);
        if name == MANIFEST || is_part_name(&name) {
            let path = entry.path();
            let bytes = fs::read(&path).map_err(StoreError::io("read", &path))?;
            write_atomically(&verdicts.folder.join(OLD_VERDICTS).join(name), &bytes)?;
        }
    }
    Ok(())
}
