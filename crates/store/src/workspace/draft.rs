//! Writing the next state of an artifact.
//!
//! Each finished shard leaves a receipt: a small file that describes it. By the receipts, a job that
//! failed, was cancelled or was killed finds its work again.

use std::{collections::HashSet, fs, path::PathBuf};

use serde::de::DeserializeOwned;

use super::{
    artifact::{Artifact, Outcome},
    lookup::{Access, Workspace},
    manifest::{Manifest, Part, Shard, Summary},
    part_reader::{check_present, read_rows},
    shard_writer::{Destination, ShardWriter},
};
use crate::{
    disk::{
        json::{FORMAT_VERSION, read_json, write_json},
        names::{
            MANIFEST, entries, is_part_name, is_partial_name, is_receipt_name, name_of,
            receipt_name,
        },
    },
    error::StoreError,
    fingerprint::Fingerprint,
    key::{Key, Kind},
    parquet_io::schema::fields_of,
    tables::table::Table,
};

impl Workspace {
    /// Begins the next state of an artifact.
    pub fn draft(&self, key: Key) -> Result<Draft<'_>, StoreError> {
        let is_verdicts = key.kind() == Kind::Verdicts;
        let root = match &self.access {
            Access::Preview(scratch) => scratch.path(),
            Access::Verdicts if is_verdicts => &self.root,
            Access::Write | Access::Task(_) if !is_verdicts => &self.root,
            _ => return Err(StoreError::ReadOnly(self.root.clone())),
        };
        let folder = root.join(key.folder());
        // A preview cannot reuse shards, whose parts lie in the real workspace.
        let published = self.find(&key)?.filter(|found| found.folder == folder);
        Ok(Draft {
            workspace: self,
            destination: Destination::new(key, folder),
            published,
        })
    }

    /// Calls `make` unless the artifact already has this fingerprint and all its parts.
    pub fn ensure<E: From<StoreError>>(
        &self,
        key: Key,
        fingerprint: &Fingerprint,
        make: impl FnOnce(Draft<'_>) -> Result<Artifact, E>,
    ) -> Result<Outcome, E> {
        if let Some(artifact) = self.find(&key)?
            && artifact.fingerprint() == fingerprint
            && artifact.check_present().is_ok()
        {
            return Ok(Outcome {
                artifact,
                unchanged: true,
            });
        }
        Ok(Outcome {
            artifact: make(self.draft(key)?)?,
            unchanged: false,
        })
    }

    /// Gives a published artifact another summary, and leaves its tables as they are.
    pub fn amend(&self, artifact: &Artifact, summary: Summary) -> Result<Artifact, StoreError> {
        if *artifact.summary() == summary {
            return Ok(artifact.clone());
        }
        let draft = self.draft(artifact.key().clone())?;
        draft.publish(artifact.shards().to_vec(), summary)
    }
}

/// An artifact's next state, invisible until it is published. Shards may be made in parallel.
///
/// Dropping it keeps the shards that have a receipt, and removes whatever else it wrote.
#[derive(Debug)]
pub struct Draft<'w> {
    workspace: &'w Workspace,
    destination: Destination,
    published: Option<Artifact>,
}

impl Draft<'_> {
    /// The state that this draft will replace.
    pub fn published(&self) -> Option<&Artifact> {
        self.published.as_ref()
    }

    /// The shard with this key: the published one, one with a receipt, or what `make` writes.
    pub fn shard<E: From<StoreError>>(
        &self,
        key: &Fingerprint,
        input: &str,
        make: impl FnOnce(&ShardWriter<'_>) -> Result<(), E>,
    ) -> Result<Shard, E> {
        if let Some(shard) = self.finished(key) {
            return Ok(shard);
        }
        let writer = self.shard_writer();
        make(&writer)?;
        let shard = writer.finish(key, input);
        let receipt = self.receipt_path(key);
        self.destination.note_creation(&receipt);
        write_json(&receipt, &shard)?;
        Ok(shard)
    }

    /// Begins a shard that leaves no receipt, because it is quick to make again.
    pub fn shard_writer(&self) -> ShardWriter<'_> {
        ShardWriter::new(&self.destination)
    }

    /// The shard with this key, if it need not be made.
    pub fn finished(&self, key: &Fingerprint) -> Option<Shard> {
        let mut published = self.published.iter().flat_map(Artifact::shards);
        if let Some(shard) = published.find(|shard| shard.key == *key && self.is_present(shard)) {
            return Some(shard.clone());
        }
        let receipt = read_json::<Shard>(&self.receipt_path(key)).ok()??;
        Some(receipt.content).filter(|shard| self.is_present(shard))
    }

    /// Whether all parts of one of this artifact's shards are there.
    pub fn is_present(&self, shard: &Shard) -> bool {
        check_present(&self.destination.folder, shard).is_ok()
    }

    /// Reads a part of one of this draft's shards, as [`Artifact::read`] does.
    pub fn read<Row: DeserializeOwned + Send>(&self, part: &Part) -> Result<Vec<Row>, StoreError> {
        read_rows(&self.destination.folder, part)
    }

    /// Reads all of a shard's rows of one table.
    pub fn rows<T: Table>(&self, shard: &Shard) -> Result<Vec<T>, StoreError> {
        let mut rows = Vec::new();
        for part in shard.parts_of(T::NAME) {
            rows.append(&mut self.read(part)?);
        }
        Ok(rows)
    }

    /// The shard with all of `T`'s present columns. Parts that an earlier release wrote with fewer are
    /// written again, since other programs cannot read a table whose files differ in their columns.
    pub fn with_all_columns<T: Table>(&self, shard: &Shard) -> Result<Shard, StoreError> {
        let columns = Some(fields_of::<T>().len());
        if shard.parts_of(T::NAME).all(|part| part.columns == columns) {
            return Ok(shard.clone());
        }
        let key = Fingerprint::of(&(&shard.key, columns));
        let rewritten = self.shard::<StoreError>(&key, &shard.input, |writer| {
            let mut table = writer.table::<T>()?;
            for part in shard.parts_of(T::NAME) {
                for row in self.read(part)? {
                    table.push(&row)?;
                }
            }
            table.finish()
        })?;
        let mut complete = shard.clone();
        complete.parts.retain(|part| part.table != T::NAME);
        complete.parts.extend(rewritten.parts);
        Ok(complete)
    }

    /// Makes these shards the artifact, in one step, and frees the files that it no longer needs.
    pub fn publish(self, shards: Vec<Shard>, summary: Summary) -> Result<Artifact, StoreError> {
        let Destination { key, folder, .. } = &self.destination;
        if self.workspace.is_parallel_worker() {
            return Err(StoreError::Unprepared(key.clone()));
        }
        let artifact = Artifact {
            folder: folder.clone(),
            manifest: Manifest {
                key: key.clone(),
                summary,
                shards,
            },
            format_version: FORMAT_VERSION,
        };
        // From here on the parts stay, even on failure: the manifest may be in place all the same.
        let created = self.destination.take_created();
        write_json(&folder.join(MANIFEST), &artifact.manifest)?;
        self.sweep(&artifact, &created.into_iter().collect());
        Ok(artifact)
    }

    /// Publishes unless the published state has the same fingerprint, sources and parts.
    pub fn publish_if_changed(
        self,
        shards: Vec<Shard>,
        summary: Summary,
    ) -> Result<Outcome, StoreError> {
        // Parts that were made again after damage are new files, and must not go with the draft.
        let is_repaired = self.destination.has_created_files();
        if let Some(old) = &self.published
            && *old.fingerprint() == summary.fingerprint
            && old.summary().sources == summary.sources
            && old.shards() == shards
            && !is_repaired
        {
            return Ok(Outcome {
                artifact: old.clone(),
                unchanged: true,
            });
        }
        Ok(Outcome {
            artifact: self.publish(shards, summary)?,
            unchanged: false,
        })
    }

    /// Removes all that this draft wrote, finished shards too. It is for a job that would fail again.
    pub fn discard(self) {
        // Another task may have written the same file, and count on it.
        if self.workspace.task().is_some() {
            return;
        }
        for path in self.destination.take_created() {
            let _ = fs::remove_file(path);
        }
    }

    /// The shards that have a receipt, in the order of their keys.
    pub(crate) fn receipts(&self) -> Vec<Shard> {
        let mut shards: Vec<Shard> = Vec::new();
        for entry in entries(&self.destination.folder) {
            if is_receipt_name(&name_of(&entry))
                && let Ok(Some(receipt)) = read_json(&entry.path())
            {
                shards.push(receipt.content);
            }
        }
        shards.sort_by(|a, b| a.key.as_str().cmp(b.key.as_str()));
        shards
    }

    fn receipt_path(&self, key: &Fingerprint) -> PathBuf {
        self.destination.folder.join(receipt_name(key))
    }

    /// Removes what `artifact` does not list. A file that cannot go now is taken by the next sweep.
    fn sweep(&self, artifact: &Artifact, created: &HashSet<PathBuf>) {
        let mut kept: HashSet<_> = artifact.all_parts().map(|part| &part.file).collect();
        // Nothing could make verdicts again, so their state before this one stays as a backup.
        if artifact.key().kind() == Kind::Verdicts {
            let replaced = self.published.iter().flat_map(Artifact::all_parts);
            kept.extend(replaced.map(|part| &part.file));
        }
        let has_no_readers = self.workspace.exclude_readers().is_some();
        for entry in entries(&self.destination.folder) {
            let name = name_of(&entry);
            // No reader can know a file that this draft created.
            let is_unread = has_no_readers || created.contains(&entry.path());
            let is_spare_part = is_part_name(&name) && !kept.contains(&name) && is_unread;
            if is_spare_part || is_receipt_name(&name) || is_partial_name(&name) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if self.workspace.task().is_some() {
            return;
        }
        let folder = &self.destination.folder;
        let created = self.destination.take_created();
        if !created.is_empty() {
            let mut finished = HashSet::new();
            for shard in self.receipts() {
                finished.insert(self.receipt_path(&shard.key));
                finished.extend(shard.parts.iter().map(|part| folder.join(&part.file)));
            }
            for path in created.iter().filter(|path| !finished.contains(*path)) {
                let _ = fs::remove_file(path);
            }
        }
        // The artifact's folder and its kind's go only if they are empty.
        for folder in folder.ancestors().take(2) {
            let _ = fs::remove_dir(folder);
        }
    }
}
