//! Workspace format 1 had no specs. It kept the words of the command that made a run or a dataset,
//! such as `["backfill", "2019", "--model=tiny"]`. This reads them. An option that was left out gets
//! the present default, as it would if the command were typed again.

use std::str::FromStr;

use litlabel_core::{Release, SetKind};

use super::{
    dataset::DatasetSpec,
    method::{MethodSpec, ModelSpec},
    names::default_name,
    runs::{BackfillSpec, BacktestSpec, ClassifyInput, ClassifySpec, LabelSource},
};

/// A word that no command of format 1 had.
pub(super) struct Unreadable;

/// The name under which a year is kept, since it was given without one.
const YEAR: &str = "";

struct RecordedOption {
    name: String,
    /// Empty for a switch.
    value: String,
}

pub(super) struct RecordedCommand {
    pub name: String,
    options: Vec<RecordedOption>,
}

impl RecordedCommand {
    pub fn parse(json: &str) -> Option<Self> {
        let words: Vec<String> = serde_json::from_str(json).ok()?;
        let (command, arguments) = words.split_first()?;
        let mut options = Vec::new();
        for word in arguments {
            let (name, value) = match word.strip_prefix("--") {
                Some(option) => option.split_once('=').unwrap_or((option, "")),
                None => (YEAR, word.as_str()),
            };
            options.push(RecordedOption {
                name: name.into(),
                value: value.into(),
            });
        }
        Some(Self {
            name: command.clone(),
            options,
        })
    }

    pub fn backfill(&self) -> Result<BackfillSpec, Unreadable> {
        Ok(BackfillSpec {
            labels: self.labels()?,
            only: self.all("label")?,
            corpus: self.get("corpus")?.unwrap_or_else(default_name),
            run: self.get("run")?.unwrap_or_else(default_name),
            include_later: self.has("include-later"),
            gold: self.get("gold")?,
            method: self.method()?,
        })
    }

    pub fn classify(&self) -> Result<ClassifySpec, Unreadable> {
        let input = match self.get("dataset")? {
            Some(dataset) => ClassifyInput::Dataset {
                dataset,
                split: self.get("split")?.unwrap_or(SetKind::Test),
                ratio: self.get("ratio")?,
            },
            None => ClassifyInput::Corpus {
                corpus: self.get("corpus")?.unwrap_or_else(default_name),
                labels: self.labels()?,
                train: self.get("train")?,
                gold: self.get("gold")?,
            },
        };
        Ok(ClassifySpec {
            input,
            run: self.get("run")?.unwrap_or_else(default_name),
            method: self.method()?,
        })
    }

    pub fn backtest(&self) -> Result<BacktestSpec, Unreadable> {
        let usual = BacktestSpec::default();
        Ok(BacktestSpec {
            corpus: self.get("corpus")?.unwrap_or(usual.corpus),
            release: self.get("release")?,
            descriptors: self.get("descriptors")?.unwrap_or(usual.descriptors),
            run: self.get("run")?.unwrap_or(usual.run),
            method: self.method()?,
        })
    }

    pub fn dataset(&self) -> Result<DatasetSpec, Unreadable> {
        let usual = DatasetSpec::new(self.get(YEAR)?.ok_or(Unreadable)?);
        let ratios = self.all("ratio")?;
        Ok(DatasetSpec {
            release: usual.release,
            since: self.get("since")?,
            corpus: self.get("corpus")?.unwrap_or(usual.corpus),
            ratios: if ratios.is_empty() {
                usual.ratios
            } else {
                ratios
            },
            candidates: self.get("candidates")?.unwrap_or(usual.candidates),
            positives: self.get("positives")?.unwrap_or(usual.positives),
            seed: self.get("seed")?.unwrap_or(usual.seed),
            human_only: self.has("human-only"),
            name: self.get("name")?,
        })
    }

    fn labels(&self) -> Result<LabelSource, Unreadable> {
        match self.get::<Release>(YEAR)? {
            Some(release) => Ok(LabelSource::Mesh {
                release,
                since: self.get("since")?,
            }),
            None => Ok(LabelSource::Vocabulary(
                self.get("labels")?.unwrap_or_else(default_name),
            )),
        }
    }

    fn method(&self) -> Result<MethodSpec, Unreadable> {
        let usual = MethodSpec::default();
        let min_precision = match self.get::<String>("min-precision")? {
            Some(text) => Some(MethodSpec::parse_share(&text).map_err(|_| Unreadable)?),
            None => None,
        };
        Ok(MethodSpec {
            method: self.get("method")?.unwrap_or(usual.method),
            threshold: self.get("threshold")?,
            min_precision,
            window: self.get("window")?.unwrap_or(usual.window),
            weak_threshold: self.get("weak-threshold")?.unwrap_or(usual.weak_threshold),
            budget: self.get("budget")?.unwrap_or(usual.budget),
            refit: false,
            dry_run: false,
            model: ModelSpec {
                name: self.get("model")?.unwrap_or(usual.model.name),
                folder: None,
                pooling: self.get("pooling")?,
                lowercase: self.get("lowercase")?,
                precision: self.get("precision")?,
                device: self.get("device")?.unwrap_or(usual.model.device),
            },
        })
    }

    fn has(&self, name: &str) -> bool {
        self.options.iter().any(|option| option.name == name)
    }

    fn get<T: FromStr>(&self, name: &str) -> Result<Option<T>, Unreadable> {
        Ok(self.all(name)?.pop())
    }

    fn all<T: FromStr>(&self, name: &str) -> Result<Vec<T>, Unreadable> {
        self.options
            .iter()
            .filter(|option| option.name == name)
            .map(|option| option.value.parse().map_err(|_| Unreadable))
            .collect()
    }
}
