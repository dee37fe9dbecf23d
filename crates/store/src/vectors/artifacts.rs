//! One model's artifacts of vectors, which grow by a shard at a time.
//!
//! Each shard is published at once, so an interrupted job keeps nearly all its work.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use litlabel_core::{Encoder, SPLITTER_VERSION};

use super::{cache::MODEL_FINGERPRINT, rows::vector_batch};
use crate::{
    error::StoreError,
    fingerprint::Fingerprint,
    key::{Key, Kind},
    tables::table::Table,
    workspace::{
        artifact::Artifact,
        counts::Counts,
        draft::Draft,
        lookup::Workspace,
        manifest::{Part, Shard, Summary},
    },
};

/// So many digits of a model's fingerprint tell its variants apart.
const VARIANT_DIGITS: usize = 8;

pub(crate) struct VectorArtifacts<'a> {
    workspace: &'a Workspace,
    encoder: &'a dyn Encoder,
    /// The model's name in the workspace.
    pub name: String,
    /// Changes when a sentence or its vector could.
    pub fingerprint: Fingerprint,
    /// The shards of the artifacts that have been opened, published or not.
    shards: BTreeMap<Key, Vec<Shard>>,
}

impl<'a> VectorArtifacts<'a> {
    pub fn new(workspace: &'a Workspace, encoder: &'a dyn Encoder) -> Result<Self, StoreError> {
        Ok(Self {
            workspace,
            encoder,
            name: stored_name(workspace, encoder)?,
            fingerprint: Fingerprint::of(&(encoder.fingerprint(), SPLITTER_VERSION)),
            shards: BTreeMap::new(),
        })
    }

    pub fn folder(&self, key: &Key) -> PathBuf {
        self.workspace.root.join(key.folder())
    }

    /// Takes up the shards that tasks have left, and drops those that are of no use. Returns whether
    /// that changed the artifact, which it can only the first time.
    pub fn open(&mut self, key: &Key) -> Result<bool, StoreError> {
        if self.shards.contains_key(key) {
            return Ok(false);
        }
        let draft = self.workspace.draft(key.clone())?;
        let published = draft.published().map_or(&[][..], Artifact::shards).to_vec();
        let mut shards = [published.clone(), draft.receipts()].concat();
        let mut seen = HashSet::new();
        shards.retain(|shard| {
            shard.input.ends_with(self.fingerprint.as_str())
                && draft.is_present(shard)
                && seen.insert(shard.key.clone())
        });
        let is_changed = shards != published;
        if is_changed {
            self.publish(draft, &shards)?;
        }
        self.shards.insert(key.clone(), shards);
        Ok(is_changed)
    }

    /// The parts of an open artifact that hold texts from `origin`: the id of a part of a corpus, or
    /// nothing for phrases.
    pub fn parts(&self, key: &Key, origin: &str) -> Vec<Part> {
        let input = self.shard_input(origin);
        let shards = self.shards[key].iter().filter(|shard| shard.input == input);
        shards.flat_map(|shard| shard.parts.clone()).collect()
    }

    /// Adds rows to an open artifact, with their texts' vectors. Returns the new parts.
    pub fn append<T: Table>(
        &mut self,
        key: &Key,
        origin: &str,
        rows: &[T],
        texts: &[&str],
        values: Vec<f32>,
    ) -> Result<Vec<Part>, StoreError> {
        let draft = self.workspace.draft(key.clone())?;
        let shard_key = Fingerprint::of(&(&self.fingerprint, origin, rows));
        let shard = draft.shard(&shard_key, &self.shard_input(origin), |shard| {
            shard.count("texts", rows.len());
            shard.write_batch::<T>(&vector_batch(rows, texts, values)?)
        })?;
        let parts = shard.parts.clone();
        self.shards.entry(key.clone()).or_default().push(shard);
        self.publish(draft, &self.shards[key])?;
        Ok(parts)
    }

    /// A shard's input names the model too, since a receipt has no manifest to do so.
    fn shard_input(&self, origin: &str) -> String {
        format!("{origin} {}", self.fingerprint.as_str())
    }

    /// The workers of a job array leave only receipts.
    fn publish(&self, draft: Draft<'_>, shards: &[Shard]) -> Result<(), StoreError> {
        if self.workspace.is_parallel_worker() {
            return Ok(());
        }
        let summary = Summary::new(self.fingerprint.clone())
            .with(MODEL_FINGERPRINT, self.encoder.fingerprint())
            .with("width", self.encoder.width())
            .counting(Counts::total(shards));
        draft.publish(shards.to_vec(), summary)?;
        Ok(())
    }
}

/// The first vectors of a model are stored under its plain name. Those of another precision, pooling
/// or version of it get a name of their own, so that none replaces another.
fn stored_name(workspace: &Workspace, encoder: &dyn Encoder) -> Result<String, StoreError> {
    let hash = Fingerprint::of(&encoder.fingerprint());
    let plain = encoder.name();
    let variant = format!("{plain} (variant {})", &hash.as_str()[..VARIANT_DIGITS]);
    for kind in [Kind::Phrases, Kind::Sentences] {
        for artifact in workspace.list(kind)? {
            let (Key::Phrases(name) | Key::Sentences { model: name, .. }) = artifact.key() else {
                continue;
            };
            let is_own = artifact.parameter(MODEL_FINGERPRINT) == Some(encoder.fingerprint());
            if *name == variant || (name == plain && !is_own) {
                return Ok(variant);
            }
        }
    }
    Ok(plain.into())
}
