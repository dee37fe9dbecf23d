//! What in a workspace is out of date, and what can be freed.

use std::{collections::HashSet, fs, path::PathBuf};

use crate::{
    Artifact, Key, Kind, StoreError, Workspace,
    artifact::MANIFEST,
    draft::{RECEIPT, is_part_name},
    files::PARTIAL,
};

impl Workspace {
    /// The first of an artifact's sources that has changed since, or is out of date itself.
    pub fn changed_source(&self, artifact: &Artifact) -> Result<Option<Key>, StoreError> {
        // Data flows one way, which also keeps a forged manifest from leading in a circle.
        for (key, then) in artifact
            .summary()
            .sources
            .iter()
            .filter(|(key, _)| key < artifact.key())
        {
            match self.find(key)? {
                Some(now) if now.fingerprint() == then && self.changed_source(&now)?.is_none() => {}
                _ => return Ok(Some(key.clone())),
            }
        }
        Ok(None)
    }

    /// The files that no manifest lists and, with `cache`, those of embeddings and candidates, each with its size.
    /// Only files named as litlabel names them count, and none in the folders of verdicts.
    pub fn dispensable(&self, cache: bool) -> Result<Vec<(PathBuf, u64)>, StoreError> {
        let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let mut found = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Verdicts) {
            let whole = cache && matches!(kind, Kind::Sentences | Kind::Phrases | Kind::Candidates);
            for folder in entries(self.root.join(kind.folder()))
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            {
                let artifact = if whole {
                    None
                } else {
                    Artifact::load(folder.path())?
                };
                let shards = artifact.iter().flat_map(Artifact::shards);
                let listed: HashSet<_> = shards
                    .flat_map(|shard| &shard.parts)
                    .map(|part| part.file.as_str())
                    .collect();
                for file in entries(folder.path()) {
                    let name = file.file_name().to_string_lossy().into_owned();
                    let unlisted = is_part_name(&name) && !listed.contains(name.as_str());
                    if unlisted
                        || name.starts_with(RECEIPT)
                        || name.starts_with(PARTIAL)
                        || (whole && name == MANIFEST)
                    {
                        found.push((file.path(), file.metadata().map_or(0, |found| found.len())));
                    }
                }
            }
        }
        // Manifests go first, so that an interruption leaves none that lists a missing part.
        found.sort_by_key(|(path, _)| !path.ends_with(MANIFEST));
        Ok(found)
    }

    /// Removes what is [`Self::dispensable`], and returns it.
    pub fn clean(&self, cache: bool) -> Result<Vec<(PathBuf, u64)>, StoreError> {
        if !self.writable {
            return Err(StoreError::ReadOnly(self.root.clone()));
        }
        let _alone = self
            .exclude_readers()
            .ok_or_else(|| StoreError::BeingRead(self.root.clone()))?;
        let files = self.dispensable(cache)?;
        for (path, _) in &files {
            fs::remove_file(path).map_err(StoreError::io("remove", path))?;
            // It goes only once it is empty.
            let _ = path.parent().map(fs::remove_dir);
        }
        Ok(files)
    }
}
