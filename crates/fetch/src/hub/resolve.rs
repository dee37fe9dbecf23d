//! From a model's name to a folder that has all its files.

use std::{fs, path::PathBuf};

use litlabel_core::Progress;

use super::{
    cache::{ModelCache, Snapshot, is_plain_name},
    error::{HubError, HubProblem},
    model_files::{CONFIG, OPTIONAL, REQUIRED, first_missing, is_complete, must_ask_for},
    remote::RemoteModel,
};
use crate::{Address, error::Cause};

const HUB_URL: &str = "https://huggingface.co";

/// Where models come from, and where they are kept.
#[derive(Clone)]
pub struct Hub {
    /// The address of the hub, or of a mirror.
    pub endpoint: String,
    /// The folder of cached models.
    pub cache: PathBuf,
    /// For private models.
    pub token: Option<String>,
    /// Use the cache alone.
    pub offline: bool,
}

impl Hub {
    /// The settings that Hugging Face's own libraries take from `HF_HOME` and its like. `variable`
    /// looks one up, usually in the environment. Without `HF_TOKEN`, the token is read from the file
    /// in which those libraries save it.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let text = |name: &str| variable(name).filter(|value| !value.is_empty());
        let path = |name: &str| text(name).map(PathBuf::from);

        let user_home = path("HOME").or(path("USERPROFILE")).unwrap_or_default();
        let user_cache = path("XDG_CACHE_HOME").unwrap_or(user_home.join(".cache"));
        let home = path("HF_HOME").unwrap_or(user_cache.join("huggingface"));
        let token_file = path("HF_TOKEN_PATH").unwrap_or(home.join("token"));
        let token = text("HF_TOKEN").or_else(|| fs::read_to_string(token_file).ok());
        let offline = text("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            endpoint: text("HF_ENDPOINT").unwrap_or(HUB_URL.into()),
            cache: path("HF_HUB_CACHE")
                .or(path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or(home.join("hub")),
            token: token
                .map(|token| token.trim().to_owned())
                .filter(|token| !token.is_empty()),
            offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
        }
    }

    /// The cache's folder for a model such as `owner/name`, after downloading what it lacks.
    pub fn model_folder(&self, model: &str, progress: &dyn Progress) -> Result<PathBuf, HubError> {
        match self.resolve(model, progress) {
            Ok(snapshot) => Ok(snapshot.folder),
            Err(problem) => Err(HubError {
                model: model.into(),
                problem,
            }),
        }
    }

    fn resolve(&self, model: &str, progress: &dyn Progress) -> Result<Snapshot, HubProblem> {
        if !is_model_name(model) {
            return Err(HubProblem::InvalidName);
        }
        let cache = ModelCache::new(&self.cache, model);
        if self.offline {
            // The optional files are taken as they are, since nobody can be asked about them.
            let snapshot = cache.current().ok_or(HubProblem::NotCached(CONFIG))?;
            return match first_missing(&snapshot) {
                Some(file) => Err(HubProblem::NotCached(file)),
                None => Ok(snapshot),
            };
        }
        match cache.current() {
            Some(snapshot) if is_complete(&snapshot) => Ok(snapshot),
            _ => self.download(model, &cache, progress),
        }
    }

    /// Completes the snapshot of the latest commit. The cache moves on to it only once it is whole.
    fn download(
        &self,
        model: &str,
        cache: &ModelCache,
        progress: &dyn Progress,
    ) -> Result<Snapshot, HubProblem> {
        let endpoint: Address = self.endpoint.parse().map_err(|problem| {
            Cause::Permanent(format!("cannot use the hub's address: {problem}"))
        })?;
        let address = endpoint.below(model);
        let remote = RemoteModel::new(&address, self.token.clone(), &cache.blobs(), progress)?;
        let config = remote.describe(CONFIG)?;
        let latest_commit = config.ok_or(HubProblem::NotOnHub(CONFIG))?.commit;
        let snapshot = cache.snapshot(&latest_commit);

        for file in OPTIONAL {
            if must_ask_for(file, &snapshot) {
                add_if_on_hub(file, &remote, &snapshot)?;
            }
        }
        for group in REQUIRED {
            for file in group {
                if !snapshot.has_any(group) {
                    add_if_on_hub(file, &remote, &snapshot)?;
                }
            }
            if !snapshot.has_any(group) {
                return Err(HubProblem::NotOnHub(group[0]));
            }
        }
        cache.make_current(&snapshot)?;
        Ok(snapshot)
    }
}

/// A name is `owner/name`, or `name` alone for the hub's oldest models.
fn is_model_name(model: &str) -> bool {
    match model.split_once('/') {
        Some((owner, name)) => is_plain_name(owner) && is_plain_name(name),
        None => is_plain_name(model),
    }
}

/// Downloads a file into the snapshot, or records that the hub lacks it.
fn add_if_on_hub(
    name: &str,
    remote: &RemoteModel<'_>,
    snapshot: &Snapshot,
) -> Result<(), HubProblem> {
    let Some(file) = remote.describe(name)? else {
        return Ok(snapshot.record_absence(name)?);
    };
    if file.commit != snapshot.commit {
        return Err(HubProblem::Changed);
    }
    remote.download(&file)?;
    Ok(snapshot.add(name, &file.etag)?)
}
