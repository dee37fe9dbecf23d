//! `litlabel status`.

use std::fs;

use indicatif::DecimalBytes;
use litlabel_core::{Progress, Unit};
use litlabel_litmc::Model;
use litlabel_store::{
    Artifact, HIDDEN_FROM, Key, Metric, Score, StoreError, Table, Verdict, Workspace,
};
use rayon::prelude::*;
use serde_json::json;

use super::DEFAULT_NAME;
use crate::{
    context::Context,
    invocation::COMMAND,
    output::{counted, quoted, table},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  litlabel status\n  litlabel status --verify --json")]
pub struct Status {
    /// Read every file, and check it against its checksum
    #[arg(long)]
    verify: bool,
}

impl Status {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = Workspace::open(context.root())?;
        let artifacts = workspace.artifacts()?;
        let (mut rows, mut next, mut damage) =
            (Vec::new(), Vec::new(), Vec::<anyhow::Error>::new());
        context.progress.start(
            "Checking",
            artifacts.iter().map(Artifact::size).sum(),
            Unit::Bytes,
        );
        for artifact in &artifacts {
            let (faults, changed) = (
                self.faults(artifact, &context.progress),
                workspace.changed_source(artifact)?,
            );
            let state = match &changed {
                _ if !faults.is_empty() => "damaged".into(),
                Some(source) => format!("stale, by a change in {source}"),
                None => "up to date".into(),
            };
            next.extend(changed.and_then(|_| remake(artifact)));
            damage.extend(faults.into_iter().map(Into::into));
            context.result(json!({"artifact": artifact.key(), "counts": artifact.counts(), "bytes": artifact.size(), "state": state}));
            if artifact.size() > 0 || !matches!(artifact.key(), Key::Headings(_)) {
                rows.push(vec![
                    artifact.key().to_string(),
                    content(artifact),
                    DecimalBytes(artifact.size()).to_string(),
                    state,
                ]);
            }
        }
        let mut models = Vec::from_iter(
            fs::read_dir(workspace.models_folder())
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path()),
        );
        models.sort();
        for folder in models
            .iter()
            .filter(|folder| folder.is_dir() && folder.extension().is_none())
        {
            let model = Model::open(folder).and_then(|model| {
                if self.verify {
                    model.verify().map(|()| model)
                } else {
                    Ok(model)
                }
            });
            let (name, state) = (
                folder.file_name().unwrap_or_default().to_string_lossy(),
                if model.is_ok() { "kept" } else { "damaged" },
            );
            let labels = model.as_ref().map_or(String::new(), |model| {
                counted(model.card().labels.len() as u64, "label")
            });
            context.result(json!({"model": name, "state": state}));
            rows.push(vec![
                format!("model {name}"),
                labels,
                String::new(),
                state.into(),
            ]);
            damage.extend(model.err().map(Into::into));
        }
        if !context.json {
            context.show(table(&["what", "holds", "size", "state"], rows));
        }
        if let Some(last) = damage.pop() {
            damage.iter().for_each(|fault| context.warn(fault));
            return Err(last);
        }

        let spare = workspace
            .dispensable(false)?
            .iter()
            .map(|(_, bytes)| bytes)
            .sum();
        if spare > 0 {
            context.show(format_args!(
                "{} are unfinished or replaced: repeat the interrupted command, or run `litlabel clean`",
                DecimalBytes(spare)
            ));
        }
        if next.is_empty() {
            next = onward(&artifacts);
        }
        let place = context
            .named_workspace
            .as_ref()
            .map_or(String::new(), |root| {
                format!(" -w {}", quoted(&root.to_string_lossy()))
            });
        let next = Vec::from_iter(
            next.iter()
                .map(|command| format!("litlabel{place} {command}")),
        );
        context.result(json!({"next": next}));
        context.show(format_args!("Next:\n  {}", next.join("\n  ")));
        Ok(())
    }

    fn faults(&self, artifact: &Artifact, progress: &dyn Progress) -> Vec<StoreError> {
        if !self.verify {
            return Vec::from_iter(artifact.check_present().err());
        }
        let parts = artifact.shards().par_iter().flat_map(|shard| &shard.parts);
        parts
            .inspect(|part| progress.advance(part.bytes))
            .filter_map(|part| artifact.verify(part).err())
            .collect()
    }
}

fn rows(artifact: &Artifact, table: &str) -> u64 {
    artifact.parts(table).map(|part| part.rows).sum()
}

fn content(artifact: &Artifact) -> String {
    let count = |name, noun| counted(artifact.counts().get(name), noun);
    match artifact.key() {
        Key::Mesh(_) => count("descriptors", "descriptor"),
        Key::Diff(_) => count("new", "new descriptor"),
        Key::Corpus(_) => count("live", "article"),
        Key::Headings(_) => count("names", "name"),
        Key::Vocabulary(_) => count("labels", "label"),
        Key::Dataset(_) => count("examples", "example"),
        Key::Candidates { .. } => count("pairs", "pair"),
        Key::Sentences { .. } | Key::Phrases(_) => count("texts", "vector"),
        Key::Verdicts(_) => counted(rows(artifact, Verdict::NAME), "verdict"),
        Key::Run(_) => {
            let measured = if rows(artifact, Metric::NAME) > 0 {
                ", measured"
            } else {
                ""
            };
            format!(
                "{} by {}{measured}",
                counted(rows(artifact, Score::NAME), "score"),
                artifact.parameter("method").unwrap_or_default()
            )
        }
    }
}

fn option(flag: &str, name: &str) -> String {
    if name == DEFAULT_NAME {
        String::new()
    } else {
        format!(" --{flag} {}", quoted(name))
    }
}

/// The commands that bring an artifact up to date.
fn remake(artifact: &Artifact) -> Option<String> {
    if let Some(words) = artifact
        .parameter(COMMAND)
        .and_then(|words| serde_json::from_str::<Vec<String>>(words).ok())
    {
        return Some(Vec::from_iter(words.iter().map(|word| quoted(word))).join(" "));
    }
    let corpus = artifact.summary().sources.iter().find_map(|(key, _)| {
        if let Key::Corpus(name) = key {
            Some(option("corpus", name))
        } else {
            None
        }
    });
    match artifact.key() {
        Key::Diff(release) => Some(format!(
            "diff {} {release}",
            quoted(artifact.parameter("old")?)
        )),
        Key::Run(name) => Some(format!("predict{}{}", option("run", name), corpus?)),
        _ => None,
    }
}

/// The next steps of the main job, or of training.
fn onward(artifacts: &[Artifact]) -> Vec<String> {
    let runs = artifacts.iter().filter_map(|run| {
        if let Key::Run(name) = run.key() {
            Some((name, run))
        } else {
            None
        }
    });
    let (backtests, runs): (Vec<_>, Vec<_>) =
        runs.partition(|(_, run)| run.parameter(HIDDEN_FROM).is_some());
    if let Some((name, run)) = runs
        .iter()
        .find(|(name, _)| *name == DEFAULT_NAME)
        .or(runs.first())
    {
        let name = option("run", name);
        return match (run.parameter("corpus"), rows(run, Score::NAME)) {
            (None, 0) => vec![format!("predict{name} --corpus NAME")],
            (Some(corpus), _) if backtests.is_empty() && run.parameter("release").is_some() => {
                vec![
                    format!("report{name} --out report.html"),
                    format!("backtest{}", option("corpus", corpus)),
                ]
            }
            _ => vec![format!("report{name} --out report.html")],
        };
    }
    let corpus = artifacts.iter().find_map(|found| {
        if let Key::Corpus(name) = found.key() {
            Some((option("corpus", name), found))
        } else {
            None
        }
    });
    let Some((name, corpus)) = corpus else {
        return vec!["import articles FILE".into()];
    };
    let releases = Vec::from_iter(artifacts.iter().filter_map(|mesh| {
        if let Key::Mesh(release) = mesh.key() {
            Some(release)
        } else {
            None
        }
    }));
    let own = artifacts.iter().find_map(|labels| {
        if let Key::Vocabulary(name) = labels.key() {
            Some(quoted(name))
        } else {
            None
        }
    });
    vec![match (&releases[..], own) {
        ([_, .., latest], _) => format!("backfill {latest}{name}"),
        (_, Some(own)) => format!("backfill --labels {own}{name}"),
        _ if corpus.counts().get("labelled") > 0 => format!("train --method tfidf{name}"),
        _ => "import mesh --release YEAR FILE".into(),
    }]
}
