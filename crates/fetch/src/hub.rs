//! Models from the Hugging Face hub.
//!
//! The hub's client reads `HF_ENDPOINT`, `HF_HOME`, `HF_HUB_CACHE` and `HF_TOKEN` itself. A cached file
//! is used without asking the hub, so a model stays the same from run to run and works offline.

use std::{error::Error, path::PathBuf, sync::mpsc, time::Duration};

use hf_hub::{
    HFClient, HFError, HFRepositorySync, RepoTypeModel,
    progress::{DownloadEvent, ProgressEvent, ProgressHandler},
};
use litlabel_core::{Progress, Unit};

/// Files that change the vectors where they exist.
const OPTIONAL: [&str; 3] = [
    "sentence_bert_config.json",
    "tokenizer_config.json",
    "modules.json",
];
const POOLING: &str = "1_Pooling/config.json";
const TOKENIZERS: [&str; 2] = ["tokenizer.json", "vocab.txt"];
const WEIGHTS: [&str; 2] = ["model.safetensors", "pytorch_model.bin"];

/// A model that could not be had.
#[derive(Debug, thiserror::Error)]
#[error("cannot get the model {model}\n  {problem}\n  help: {help}")]
pub struct HubError {
    model: String,
    problem: String,
    help: &'static str,
}

/// Access to the hub.
#[derive(Clone, Debug, Default)]
pub struct Hub {
    /// Use the cache alone, as `HF_HUB_OFFLINE` asks.
    pub offline: bool,
}

impl Hub {
    /// The cache's folder for a model such as `owner/name`, after downloading what it lacks.
    pub fn model_folder(&self, model: &str, progress: &dyn Progress) -> Result<PathBuf, HubError> {
        let fail = |problem: String, help| HubError {
            model: model.into(),
            problem,
            help,
        };
        let by_name = "check the name; a private model needs HF_TOKEN, and a local one the path of its folder";
        let valid = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        if model.split('/').count() > 2 || !model.split('/').all(valid) {
            return Err(fail(
                "it is neither a folder nor the name of a model on the hub".into(),
                by_name,
            ));
        }
        // A download moves the cache on to the model's latest commit, of which it may lack the files
        // that were found before. A second pass completes that one, and otherwise only reads the cache.
        match self.fetch(model, progress).and_then(|first| {
            if first.is_ok() {
                self.fetch(model, progress)
            } else {
                Ok(first)
            }
        }) {
            Ok(Ok(folder)) => Ok(folder),
            Ok(Err(file)) if self.offline => Err(fail(
                format!("its {file} is not in the cache"),
                "unset HF_HUB_OFFLINE, or give a folder",
            )),
            Ok(Err(file)) => Err(fail(
                format!("the hub has no {file} under that name"),
                by_name,
            )),
            Err(error @ HFError::Request { .. }) => Err(fail(
                with_causes(&error),
                "check the connection and HF_ENDPOINT, or give a folder with `--model`",
            )),
            Err(error) => Err(fail(with_causes(&error), by_name)),
        }
    }

    /// The inner error names a file that the model must have and does not.
    fn fetch(
        &self,
        model: &str,
        progress: &dyn Progress,
    ) -> Result<Result<PathBuf, &'static str>, HFError> {
        let http = reqwest::Client::builder()
            .user_agent(concat!("litlabel/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(Duration::from_secs(30))
            .read_timeout(Duration::from_secs(300));
        let client = HFClient::builder()
            .client(http.build()?)
            .retry_max_attempts(3)
            .build_sync()?;
        let (owner, name) = hf_hub::split_id(model);
        let repository = Repository {
            files: client.model(owner, name),
            offline: self.offline,
            progress,
        };

        let Some(config) = repository.first_of(&["config.json"])? else {
            return Ok(Err("config.json"));
        };
        let folder = config
            .parent()
            .expect("a cached file is in a snapshot")
            .to_owned();
        for file in OPTIONAL {
            repository.first_of(&[file])?;
        }
        if folder.join("modules.json").exists() {
            repository.first_of(&[POOLING])?;
        }
        for files in [TOKENIZERS, WEIGHTS] {
            if repository.first_of(&files)?.is_none() {
                return Ok(Err(files[0]));
            }
        }
        Ok(Ok(folder))
    }
}

struct Repository<'a> {
    files: HFRepositorySync<RepoTypeModel>,
    offline: bool,
    progress: &'a dyn Progress,
}

impl Repository<'_> {
    /// Any of these files that is cached, else the first that the hub has.
    fn first_of(&self, names: &[&str]) -> Result<Option<PathBuf>, HFError> {
        let mut unknown = Vec::new();
        for &name in names {
            match self
                .files
                .download_file()
                .filename(name)
                .local_files_only(true)
                .send()
            {
                Ok(path) => return Ok(Some(path)),
                Err(HFError::EntryNotFound { .. }) => {}
                Err(HFError::LocalEntryNotFound { .. }) => unknown.push(name),
                Err(error) => return Err(error),
            }
        }
        for name in unknown.into_iter().filter(|_| !self.offline) {
            match self.download(name) {
                Err(HFError::EntryNotFound { .. }) => {}
                other => return other.map(Some),
            }
        }
        Ok(None)
    }

    /// The client wants to own its progress handler, so its events come back through a channel.
    fn download(&self, name: &str) -> Result<PathBuf, HFError> {
        let (sender, events) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(|| self.report(name, events));
            let result = self
                .files
                .download_file()
                .filename(name)
                .progress(Relay(sender.clone()))
                .send();
            let _ = sender.send(None);
            result
        })
    }

    fn report(&self, name: &str, events: mpsc::Receiver<Option<DownloadEvent>>) {
        let mut reported = 0;
        for event in events.iter().map_while(|event| event) {
            let completed = match event {
                DownloadEvent::Start { total_bytes, .. } => {
                    self.progress
                        .start(&format!("Downloading {name}"), total_bytes, Unit::Bytes);
                    0
                }
                DownloadEvent::Progress { files } => {
                    files.iter().map(|file| file.bytes_completed).sum()
                }
                DownloadEvent::AggregateProgress {
                    bytes_completed, ..
                } => bytes_completed,
                DownloadEvent::Complete => 0,
            };
            self.progress.advance(completed.saturating_sub(reported));
            reported = reported.max(completed);
        }
    }
}

struct Relay(mpsc::Sender<Option<DownloadEvent>>);

impl ProgressHandler for Relay {
    fn on_progress(&self, event: &ProgressEvent) {
        if let ProgressEvent::Download(event) = event {
            let _ = self.0.send(Some(event.clone()));
        }
    }
}

fn with_causes(error: &dyn Error) -> String {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    root.map_or_else(|| error.to_string(), |root| format!("{error} ({root})"))
}
