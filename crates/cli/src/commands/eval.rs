//! `litlabel eval`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::ensure;
use litlabel_eval::{Evaluation, Gold, Resampling, evaluate, evaluate_marks};
use litlabel_ingest::{Mark, read_marks};
use litlabel_store::{Corpus, GoldLabel, HIDDEN_FROM, Run, Workspace, seeds};

use super::{DEFAULT_NAME, corpora, name};
use crate::{
    context::Context,
    gold,
    measures::{Judged, averages, groups, summary},
    output::{counted, write_to},
};

/// A warning names at most so many.
const LABELS_TO_NAME: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel eval --run zsl --run lws
  litlabel eval --gold gold.csv --per-label
  litlabel eval --gold gold.csv --predictions theirs.csv --format json

A file has the columns label, doc_id and gold (or score and predicted), or an id and a column per label.")]
pub struct Eval {
    /// The runs to judge
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: Vec<String>,

    /// Only this corpus's articles
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,

    /// The right answers [default: the run's dataset, or the labels that its articles carry]
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,

    /// Judge this file instead of a run; no workspace is needed
    #[arg(long, value_name = "FILE", requires = "gold", conflicts_with_all = ["run", "corpus"])]
    predictions: Option<PathBuf>,

    /// Show each label's measures too
    #[arg(long)]
    per_label: bool,

    /// json prints one object for each run, corpus and split
    #[arg(long, default_value = "table", value_parser = ["table", "json"], ignore_case = true)]
    format: String,
}

impl Eval {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let judged = match self.gold.as_deref().zip(self.predictions.as_deref()) {
            Some((gold, predictions)) => vec![files(context, gold, predictions)?],
            None => {
                let workspace = context.edit()?;
                seeds::expand(&workspace, &self.run)?
                    .iter()
                    .map(|name| self.stored(context, &workspace, name))
                    .collect::<anyhow::Result<_>>()?
            }
        };
        for group in groups(&judged).filter(|group| !group.unsupported().is_empty()) {
            let labels = group.unsupported();
            let some = labels[..labels.len().min(LABELS_TO_NAME)].join(", ");
            context.warn(format_args!(
                "{}: no support (no positive article) for {}, counted as 0 in macro averages: {some}",
                group.title(),
                counted(labels.len() as u64, "label")
            ));
        }
        if context.json || self.format.eq_ignore_ascii_case("json") {
            return write_to(None, |out| {
                groups(&judged).try_for_each(|group| Ok(writeln!(out, "{}", group.json())?))
            });
        }
        for group in groups(&judged).filter(|_| self.per_label) {
            context.show(format_args!("{}\n{}", group.title(), group.labels()));
        }
        context.show(format_args!("{}\n{}", averages(&judged), summary(&judged)));
        Ok(())
    }

    fn stored(
        &self,
        context: &Context,
        workspace: &Workspace,
        name: &str,
    ) -> anyhow::Result<Judged> {
        let corpora = Vec::from_iter(
            corpora(&Run::open(workspace, name)?, name, self.corpus.as_deref())?
                .into_iter()
                .map(str::to_owned),
        );
        let has_several_corpora =
            super::corpora(&Run::open(workspace, name)?, name, None)?.len() > 1;
        let (mut metrics, mut method) = (Vec::new(), String::new());
        for corpus in corpora {
            let run = Run::open(workspace, name)?;
            let artifact = run.artifact();
            let names = run
                .thresholds()
                .iter()
                .filter(|row| row.corpus == corpus)
                .map(|row| (&*row.label, &*row.name))
                .collect();
            let hidden = artifact.parameter(HIDDEN_FROM).is_some();
            let mut gold = match (
                &self.gold,
                artifact
                    .parameter("dataset")
                    .zip(artifact.parameter("split")),
            ) {
                (Some(path), _) => gold::from_file(path, &names)?,
                (None, Some((dataset, split))) => gold::from_dataset(workspace, dataset, split)?,
                _ if hidden => Gold::listed(
                    artifact
                        .rows::<GoldLabel>()?
                        .into_iter()
                        .map(|row| (row.label, row.doc_id, row.gold)),
                    None,
                ),
                _ => {
                    let release = artifact
                        .parameter("release")
                        .and_then(|release| release.parse().ok());
                    gold::from_corpus(
                        workspace,
                        &Corpus::open(workspace, &corpus)?,
                        names,
                        release,
                    )?
                }
            };
            if has_several_corpora {
                gold.keep_only(&Corpus::open(workspace, &corpus)?)?;
            }
            let resampling = if hidden {
                Resampling::Labels
            } else {
                Resampling::Articles
            };
            let evaluation = evaluate(workspace, &run, &corpus, &gold, resampling)?;
            report_unscored(context, name, &run, &evaluation);
            metrics.extend(evaluation.metrics);
            method = describe(&run);
        }
        Ok((name.into(), method, metrics))
    }
}

fn report_unscored(context: &Context, name: &str, run: &Run, evaluation: &Evaluation) {
    let labels = evaluation.unscored.keys().map(String::as_str);
    let lacking: Vec<_> = labels
        .filter(|label| run.thresholds().iter().all(|row| row.label != *label))
        .collect();
    if !lacking.is_empty() {
        context.warn(format_args!(
            "run `{name}` lacks {} of the gold: {}",
            counted(lacking.len() as u64, "label"),
            lacking[..lacking.len().min(LABELS_TO_NAME)].join(", ")
        ));
    }
    let unscored: u64 = evaluation.unscored.values().sum();
    if unscored > 0 {
        context.warn(format_args!(
            "run `{name}` has no score for {}, counted as missed",
            counted(unscored, "positive")
        ));
    }
}

/// The method, and the rule of its thresholds.
pub fn describe(run: &Run) -> String {
    run.thresholds()
        .first()
        .map_or(String::new(), |row| format!("{}, {}", row.method, row.rule))
}

fn files(context: &Context, gold: &Path, predictions: &Path) -> anyhow::Result<Judged> {
    let (truth, marks) = (
        read_marks(gold, "gold")?,
        read_marks(predictions, "predicted")?,
    );
    let key = |mark: &Mark| (mark.label.to_lowercase(), mark.doc_id.clone());
    let marks: HashMap<_, _> = marks
        .iter()
        .map(|mark| (key(mark), (mark.score, mark.value)))
        .collect();
    let missing = truth
        .iter()
        .filter(|mark| !marks.contains_key(&key(mark)))
        .count();
    ensure!(
        missing < truth.len(),
        "{} and {} have no article and label in common",
        gold.display(),
        predictions.display()
    );
    if missing > 0 {
        context.warn(format_args!(
            "{} of label and article had no prediction, and counted as rejected",
            counted(missing as u64, "pair")
        ));
    }
    let rows = truth.iter().map(|mark| {
        (
            mark.label.as_str(),
            &mark.doc_id,
            marks.get(&key(mark)).copied(),
            mark.value,
        )
    });
    Ok((
        predictions.display().to_string(),
        String::new(),
        evaluate_marks(rows),
    ))
}
