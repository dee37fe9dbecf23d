//! The spec that a run or a dataset was made by, as its manifest holds it.

use std::path::Path;

use litlabel_store::Artifact;
use serde::{Deserialize, Serialize};

use super::{
    dataset::DatasetSpec,
    format_1::RecordedCommand,
    method::MethodSpec,
    runs::{BackfillSpec, BacktestSpec, ClassifyInput, ClassifySpec, LabelSource},
    train::TrainSpec,
};

/// The parameter in which format 1 kept a command's words.
const COMMAND: &str = "command";

/// A job that makes a run or a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "see each spec")]
pub enum Spec {
    Backfill(BackfillSpec),
    Classify(ClassifySpec),
    Backtest(BacktestSpec),
    Dataset(DatasetSpec),
    Train(TrainSpec),
}

impl Spec {
    /// None if the artifact has none that this build can read. `root` is its workspace.
    pub(crate) fn of(artifact: &Artifact, root: &Path) -> Option<Self> {
        let mut spec = match &artifact.summary().spec {
            Some(stored) => Self::deserialize(stored).ok()?,
            None => Self::from_format_1(artifact.parameter(COMMAND)?)?,
        };
        let is_format_1 = artifact.summary().spec.is_none();
        // Format 1 kept only the relative path, and a model may have moved along with its workspace.
        if let Some(MethodSpec { model, .. }) = spec.method_mut()
            && model
                .folder
                .as_ref()
                .map_or(is_format_1, |folder| !folder.is_dir())
        {
            let beside_workspace = std::path::absolute(root).ok()?.with_file_name(&model.name);
            if beside_workspace.is_dir() {
                model.folder = Some(beside_workspace);
            }
        }
        Some(spec)
    }

    /// Names the releases that the run was made from, where the user left that to the default. The
    /// default moves when another release is imported.
    pub(crate) fn with_releases_of(mut self, run: &Artifact) -> Self {
        let mut sources = run.summary().sources.iter();
        let oldest = sources.find_map(|source| source.key.mesh_release());
        let left_open = match &mut self {
            Self::Backtest(spec) => &mut spec.release,
            Self::Backfill(BackfillSpec {
                labels: LabelSource::Mesh { since, .. },
                ..
            })
            | Self::Classify(ClassifySpec {
                input:
                    ClassifyInput::Corpus {
                        labels: LabelSource::Mesh { since, .. },
                        ..
                    },
                ..
            }) => since,
            _ => return self,
        };
        *left_open = left_open.or(oldest);
        self
    }

    /// Its method, if it makes a run without training.
    pub(crate) fn method_mut(&mut self) -> Option<&mut MethodSpec> {
        match self {
            Self::Backfill(spec) => Some(&mut spec.method),
            Self::Classify(spec) => Some(&mut spec.method),
            Self::Backtest(spec) => Some(&mut spec.method),
            Self::Dataset(_) | Self::Train(_) => None,
        }
    }

    fn from_format_1(words: &str) -> Option<Self> {
        let command = RecordedCommand::parse(words)?;
        let spec = match command.name.as_str() {
            "backfill" => command.backfill().map(Self::Backfill),
            "classify" => command.classify().map(Self::Classify),
            "backtest" => command.backtest().map(Self::Backtest),
            "dataset" => command.dataset().map(Self::Dataset),
            _ => return None,
        };
        spec.ok()
    }
}

#[cfg(test)]
mod tests {
    use litlabel_classify::{Budget, Method, Rule};
    use litlabel_core::{Release, SetKind};

    use super::*;
    use crate::spec::method::ModelSpec;

    fn recorded(line: &str) -> Option<Spec> {
        let words: Vec<_> = line.split(' ').collect();
        Spec::from_format_1(&serde_json::to_string(&words).unwrap())
    }

    #[test]
    fn a_command_of_format_1_becomes_its_spec() {
        let line = "backfill 2019 --since=2017 --corpus=c --run=a=b --method=lws --threshold=-0.5 \
                    --window=2 --budget=30% --refit --model=models/bio --lowercase=false";
        let expected = BackfillSpec {
            corpus: "c".into(),
            run: "a=b".into(),
            method: MethodSpec {
                method: Method::Lws,
                threshold: Some(Rule::Fixed(-0.5)),
                window: 2,
                budget: Budget::Share(0.3),
                model: ModelSpec {
                    name: "models/bio".into(),
                    lowercase: Some(false),
                    ..ModelSpec::default()
                },
                ..MethodSpec::default()
            },
            ..BackfillSpec::new(LabelSource::Mesh {
                release: Release(2019),
                since: Some(Release(2017)),
            })
        };
        assert_eq!(recorded(line), Some(Spec::Backfill(expected)));

        let expected = ClassifySpec {
            input: ClassifyInput::Dataset {
                dataset: "2019".into(),
                split: SetKind::TestHard,
                ratio: None,
            },
            run: "default".into(),
            method: MethodSpec {
                min_precision: Some(0.8),
                ..MethodSpec::default()
            },
        };
        assert_eq!(
            recorded("classify --dataset=2019 --split=test_hard --min-precision=80%"),
            Some(Spec::Classify(expected))
        );
        assert_eq!(recorded("backfill 2019 --method=unknown"), None);
        assert_eq!(recorded("export --out=anywhere"), None);
    }

    #[test]
    fn every_spec_comes_back_from_its_json() {
        for line in [
            "backfill --labels=mine --threshold=background:0.9 --pooling=cls --precision=f32",
            "classify 2019 --train=old --method=wsl-tfidf --weak-threshold=0.3 --budget=all",
            "backtest --release=2018 --descriptors=40",
            "dataset 2019 --ratio=1:5 --ratio=2:1 --human-only --seed=7",
        ] {
            let spec = recorded(line).unwrap();
            let json = serde_json::to_string(&spec).unwrap();
            assert_eq!(serde_json::from_str::<Spec>(&json).unwrap(), spec);
        }
    }
}
