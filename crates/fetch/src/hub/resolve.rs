//! From a model's name to a folder that has all its files.

use std::{fs, path::PathBuf};

use litlabel_core::{Advice, Progress};

use super::{
    cache::{ModelCache, Snapshot},
    remote::{RemoteModel, is_plain_name},
};
use crate::{Address, error::Cause};

const HUB_URL: &str = "https://huggingface.co";

const CONFIG: &str = "config.json";
/// A model must have one file of each group. The first is preferred.
const REQUIRED: [&[&str]; 3] = [
    &[CONFIG],
    &["tokenizer.json", "vocab.txt"],
    &["model.safetensors", "pytorch_model.bin"],
];
const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
/// Files that change the vectors where they exist.
const OPTIONAL: [&str; 4] = [
    "sentence_bert_config.json",
    "tokenizer_config.json",
    MODULES,
    POOLING,
];

/// A model that could not be had.
#[derive(Debug, thiserror::Error)]
#[error("cannot get the model {model}\n  {problem}")]
pub struct HubError {
    model: String,
    problem: String,
    advice: Advice,
}

impl HubError {
    /// The next step.
    pub fn advice(&self) -> Option<Advice> {
        Some(self.advice.clone())
    }
}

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
    /// looks one up, usually in the environment.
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
            token: token.map(|token| token.trim().to_owned()),
            offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
        }
    }

    /// The cache's folder for a model such as `owner/name`, after downloading what it lacks.
    pub fn model_folder(&self, model: &str, progress: &dyn Progress) -> Result<PathBuf, HubError> {
        let failure = |problem: String, advice| HubError {
            model: model.into(),
            problem,
            advice,
        };
        if model.split('/').count() > 2 || !model.split('/').all(is_plain_name) {
            let problem = "it is neither a folder nor the name of a model on the hub";
            return Err(failure(problem.into(), Advice::CheckModelName));
        }

        let cache = ModelCache::new(&self.cache, model);
        let cached = cache.current();
        let missing = cached.as_ref().map_or(Some(CONFIG), first_missing);
        match (cached, missing) {
            (Some(snapshot), None) if self.offline || knows_optional_files(&snapshot) => {
                return Ok(snapshot.folder);
            }
            (_, Some(file)) if self.offline => {
                let problem = format!("its {file} is not in the cache");
                return Err(failure(problem, Advice::GoOnlineForModel));
            }
            _ => {}
        }

        let snapshot = self.download(model, &cache, progress).map_err(|cause| {
            let advice = match cause {
                Cause::Denied(_) => Advice::CheckModelName,
                _ => Advice::CheckHubConnection,
            };
            failure(cause.to_string(), advice)
        })?;
        match snapshot {
            Download::Complete(snapshot) => Ok(snapshot.folder),
            Download::HubLacks(file) => {
                let problem = format!("the hub has no {file} under that name");
                Err(failure(problem, Advice::CheckModelName))
            }
        }
    }

    /// Completes the latest commit. The cache moves on to it only once it is whole.
    fn download(
        &self,
        model: &str,
        cache: &ModelCache,
        progress: &dyn Progress,
    ) -> Result<Download, Cause> {
        let endpoint: Address = self
            .endpoint
            .parse()
            .map_err(|problem| Cause::Final(format!("cannot use the hub's address: {problem}")))?;
        let address = endpoint.below(model);
        let remote = RemoteModel::new(&address, self.token.clone(), &cache.blobs(), progress)?;
        let Some(config) = remote.describe(CONFIG)? else {
            return Ok(Download::HubLacks(CONFIG));
        };

        let snapshot = cache.snapshot(&config.commit);
        for file in OPTIONAL {
            if is_wanted(file, &snapshot) {
                add_first_of(&[file], &remote, &snapshot)?;
            }
        }
        for files in REQUIRED {
            if !add_first_of(files, &remote, &snapshot)? {
                return Ok(Download::HubLacks(files[0]));
            }
        }
        cache
            .make_current(&snapshot)
            .map_err(Cause::disk(&snapshot.folder))?;
        Ok(Download::Complete(snapshot))
    }
}

enum Download {
    Complete(Snapshot),
    HubLacks(&'static str),
}

fn first_missing(snapshot: &Snapshot) -> Option<&'static str> {
    let is_missing = |files: &&[&str]| !files.iter().any(|file| snapshot.has(file));
    REQUIRED.into_iter().find(is_missing).map(|files| files[0])
}

/// Only a model that lists its modules has a pooling of its own.
fn is_wanted(file: &str, snapshot: &Snapshot) -> bool {
    file != POOLING || snapshot.has(MODULES)
}

fn knows_optional_files(snapshot: &Snapshot) -> bool {
    OPTIONAL.into_iter().all(|file| {
        !is_wanted(file, snapshot) || snapshot.has(file) || snapshot.is_known_to_lack(file)
    })
}

/// Whether the snapshot now has one of these files.
fn add_first_of(
    files: &[&str],
    remote: &RemoteModel<'_>,
    snapshot: &Snapshot,
) -> Result<bool, Cause> {
    if files.iter().any(|file| snapshot.has(file)) {
        return Ok(true);
    }
    for name in files {
        let on_disk = Cause::disk(&snapshot.folder);
        let Some(file) = remote.describe(name)? else {
            snapshot.note_absence(name).map_err(on_disk)?;
            continue;
        };
        if file.commit != snapshot.commit {
            return Err(Cause::Final("it changed during the download".into()));
        }
        let blob = remote.download(&file)?;
        snapshot.add(name, &blob).map_err(on_disk)?;
        return Ok(true);
    }
    Ok(false)
}
