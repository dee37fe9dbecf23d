//! What the workspace holds, what in it is damaged or out of date, and what to run next.

use std::{fs, path::PathBuf};

use litlabel_core::{Progress, Release, Unit};
use litlabel_litmc::TrainedModel;
use litlabel_store::{
    Artifact, Counts, HIDDEN_FROM, Key, LEARNT_VERDICTS, Metric, Run, Score, StoreError, Table,
    Verdict, Workspace,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Observer,
    project::Project,
    spec::{
        names::DEFAULT_NAME,
        runs::{BackfillSpec, LabelSource},
        stored::Spec,
    },
    steps::labels::RELEASE,
};

/// Look through the workspace.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusSpec {
    /// Whether to check every file against its checksum, and not only its size.
    pub verify: bool,
}

/// The state of a workspace.
#[derive(Clone, Debug, Serialize)]
pub struct StatusReport {
    /// In the order in which data flows.
    pub artifacts: Vec<ArtifactStatus>,
    /// The trained models.
    pub models: Vec<ModelStatus>,
    /// Each damaged file.
    pub damage: Vec<Error>,
    /// The size of unfinished work and replaced parts.
    pub spare_bytes: u64,
    /// What would bring everything up to date or, if it is, what usually comes next.
    pub next: Vec<NextStep>,
}

/// One thing that the workspace holds.
#[derive(Clone, Debug, Serialize)]
pub struct ArtifactStatus {
    /// Its name.
    pub artifact: Key,
    /// What it mainly holds.
    pub content: Content,
    /// The tallies in its manifest.
    pub counts: Counts,
    /// Its size.
    pub bytes: u64,
    /// Whether it can be relied on.
    pub state: ArtifactState,
}

/// What an artifact mainly holds.
#[derive(Clone, Debug, Serialize)]
pub struct Content {
    /// How many there are.
    pub count: u64,
    /// What one is called, such as `article`.
    pub noun: &'static str,
    /// A run's method.
    pub method: Option<String>,
    /// Whether a run has been measured.
    pub measured: bool,
}

/// Whether an artifact can be relied on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ArtifactState {
    /// It can.
    UpToDate,
    /// This, which it was made from, has changed since.
    Stale(Key),
    /// One of its files is missing or changed.
    Damaged,
}

/// A trained model.
#[derive(Clone, Debug, Serialize)]
pub struct ModelStatus {
    /// The name of its folder.
    pub name: String,
    /// How many labels it has. None if it is damaged.
    pub labels: Option<u64>,
}

/// A job to suggest.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "see the jobs of these names")]
pub enum NextStep {
    /// Make a run or a dataset with this spec.
    Make(Box<Spec>),
    Diff {
        old: Release,
        new: Release,
    },
    /// The corpus is None where the user must choose it.
    Predict {
        run: String,
        corpus: Option<String>,
    },
    WritePage {
        run: String,
    },
    Backtest {
        corpus: String,
    },
    TrainTfidf {
        corpus: String,
    },
    ImportArticles,
    ImportMesh,
}

impl Project {
    /// Damaged parts and models are no error here: the report lists them all. A damaged manifest is.
    pub fn status(&self, spec: &StatusSpec, observer: &dyn Observer) -> Result<StatusReport> {
        self.run(observer, |context| status(context, spec))
    }
}

fn status(context: Context<'_>, spec: &StatusSpec) -> Result<StatusReport> {
    let workspace = context.read()?;
    let artifacts = workspace.artifacts()?;
    let progress = context.progress();
    let total_bytes = artifacts.iter().map(Artifact::size).sum();
    progress.start("Checking", total_bytes, Unit::Bytes);
    let spare_files = workspace.spare_files(false)?;
    let mut report = StatusReport {
        artifacts: Vec::new(),
        models: Vec::new(),
        damage: Vec::new(),
        spare_bytes: spare_files.iter().map(|file| file.bytes).sum(),
        next: Vec::new(),
    };

    for artifact in &artifacts {
        progress.check()?;
        let damage = damage_in(artifact, spec.verify, progress);
        let state = if !damage.is_empty() {
            ArtifactState::Damaged
        } else if let Some(source) = changed_source(&workspace, artifact)? {
            report
                .next
                .extend(how_to_update(context, artifact, &source));
            ArtifactState::Stale(source)
        } else {
            ArtifactState::UpToDate
        };
        report.damage.extend(damage.into_iter().map(Error::from));
        report.artifacts.push(ArtifactStatus {
            artifact: artifact.key().clone(),
            content: content_of(artifact),
            counts: artifact.counts().clone(),
            bytes: artifact.size(),
            state,
        });
    }

    for folder in model_folders(&workspace) {
        let labels = TrainedModel::open(&folder).and_then(|model| {
            if spec.verify {
                model.verify()?;
            }
            Ok(model.card().labels.len() as u64)
        });
        report.models.push(ModelStatus {
            name: folder.file_name().unwrap_or_default().display().to_string(),
            labels: labels.as_ref().ok().copied(),
        });
        report.damage.extend(labels.err().map(Error::from));
    }
    if report.next.is_empty() {
        report.next = usual_next_steps(&artifacts);
    }
    Ok(report)
}

fn damage_in(artifact: &Artifact, verify: bool, progress: &dyn Progress) -> Vec<StoreError> {
    if !verify {
        return artifact.check_present().err().into_iter().collect();
    }
    let parts: Vec<_> = artifact.all_parts().collect();
    let damage_of = |part: &&litlabel_store::Part| {
        progress.advance(part.bytes);
        artifact.verify(part).err()
    };
    parts.par_iter().filter_map(damage_of).collect()
}

/// As [`Workspace::changed_source`], and the verdicts if a run has yet to learn from some.
fn changed_source(workspace: &Workspace, artifact: &Artifact) -> Result<Option<Key>> {
    if let Some(source) = workspace.changed_source(artifact)? {
        return Ok(Some(source));
    }
    // If the run cannot be opened, its verdicts or its corpus are damaged, and are listed as such.
    if artifact.parameter(LEARNT_VERDICTS).is_some()
        && let Key::Run(name) = artifact.key()
        && Run::open(workspace, name).is_ok_and(|run| run.has_verdicts_to_learn())
    {
        let corpus = artifact.parameter("corpus").unwrap_or_default();
        return Ok(Some(Key::Verdicts(corpus.into())));
    }
    Ok(None)
}

fn content_of(artifact: &Artifact) -> Content {
    let counts = artifact.counts();
    let (count, noun) = match artifact.key() {
        Key::Mesh(_) => (counts.get("descriptors"), "descriptor"),
        Key::Diff(_) => (counts.get("new"), "new descriptor"),
        Key::Corpus(_) => (counts.get("live"), "article"),
        Key::Headings(_) => (counts.get("names"), "name"),
        Key::Vocabulary(_) => (counts.get("labels"), "label"),
        Key::Dataset(_) => (counts.get("examples"), "example"),
        Key::Candidates { .. } => (counts.get("pairs"), "pair"),
        Key::Sentences { .. } | Key::Phrases(_) => (counts.get("texts"), "vector"),
        Key::Verdicts(_) => (artifact.row_count(Verdict::NAME), "verdict"),
        Key::Run(_) => (artifact.row_count(Score::NAME), "score"),
    };
    Content {
        count,
        noun,
        method: artifact.parameter("method").map(str::to_owned),
        measured: artifact.row_count(Metric::NAME) > 0,
    }
}

/// A model that is still being written has an extension.
fn model_folders(workspace: &Workspace) -> Vec<PathBuf> {
    let entries = fs::read_dir(workspace.models_folder())
        .into_iter()
        .flatten();
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| folder.is_dir() && folder.extension().is_none());
    folders.sort();
    folders
}

fn how_to_update(context: Context<'_>, artifact: &Artifact, changed: &Key) -> Option<NextStep> {
    match (Spec::of(artifact, context.project.root()), artifact.key()) {
        // What goes out of date in a trained model's run is its predictions.
        (None | Some(Spec::Train(_)), Key::Run(run)) => Some(NextStep::Predict {
            run: run.clone(),
            corpus: changed.name().map(str::to_owned),
        }),
        (Some(spec), _) => Some(NextStep::Make(Box::new(spec))),
        (None, Key::Diff(new)) => Some(NextStep::Diff {
            old: artifact.parameter("old")?.parse().ok()?,
            new: *new,
        }),
        (None, _) => None,
    }
}

/// The next steps of the main job, or of training.
fn usual_next_steps(artifacts: &[Artifact]) -> Vec<NextStep> {
    let name_of = |artifact: &Artifact| artifact.key().name().unwrap_or_default().to_owned();
    let (backtests, runs): (Vec<_>, Vec<_>) = artifacts
        .iter()
        .filter(|artifact| matches!(artifact.key(), Key::Run(_)))
        .partition(|run| run.parameter(HIDDEN_FROM).is_some());
    let default_run = runs.iter().find(|run| name_of(run) == DEFAULT_NAME);
    let Some(run) = default_run.or(runs.first()) else {
        return vec![step_towards_a_run(artifacts)];
    };

    let corpus = run.parameter("corpus");
    if corpus.is_none() && run.row_count(Score::NAME) == 0 {
        return vec![NextStep::Predict {
            run: name_of(run),
            corpus: None,
        }];
    }
    let mut steps = vec![NextStep::WritePage { run: name_of(run) }];
    if let Some(corpus) = corpus
        && backtests.is_empty()
        && run.parameter(RELEASE).is_some()
    {
        let corpus = corpus.into();
        steps.push(NextStep::Backtest { corpus });
    }
    steps
}

fn step_towards_a_run(artifacts: &[Artifact]) -> NextStep {
    let mut corpora = Vec::new();
    let mut releases = Vec::new();
    let mut vocabularies = Vec::new();
    for artifact in artifacts {
        match artifact.key() {
            Key::Corpus(name) => corpora.push((name.clone(), artifact.counts())),
            Key::Mesh(release) => releases.push(*release),
            Key::Vocabulary(name) => vocabularies.push(name.clone()),
            _ => {}
        }
    }
    let Some((corpus, counts)) = corpora.into_iter().next() else {
        return NextStep::ImportArticles;
    };
    let labels = match (&releases[..], vocabularies.into_iter().next()) {
        ([_, .., latest], _) => LabelSource::release(*latest),
        (_, Some(vocabulary)) => LabelSource::Vocabulary(vocabulary),
        _ if counts.get("labelled") > 0 => return NextStep::TrainTfidf { corpus },
        _ => return NextStep::ImportMesh,
    };
    NextStep::Make(Box::new(Spec::Backfill(BackfillSpec {
        corpus,
        ..BackfillSpec::new(labels)
    })))
}
