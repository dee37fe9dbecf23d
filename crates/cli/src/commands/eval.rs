//! `litlabel eval`.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use anyhow::ensure;
use litlabel_eval::{Gold, Resampling, evaluate, evaluate_marks};
use litlabel_ingest::{Mark, read_marks};
use litlabel_store::{Corpus, GoldLabel, Metric, Run, Workspace};
use serde_json::{Map, Value, json};

use super::{DEFAULT_NAME, backtest::HIDDEN_FROM, name};
use crate::{
    context::Context,
    gold,
    output::{counted, table},
};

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

/// A run's name, and what is to be said of its method; and its measures.
type Judged = (String, String, Vec<Metric>);

impl Eval {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let judged = match self.gold.as_deref().zip(self.predictions.as_deref()) {
            Some((gold, predictions)) => vec![files(context, gold, predictions)?],
            None => {
                let workspace = context.edit()?;
                self.run.iter().map(|name| self.stored(&workspace, name)).collect::<anyhow::Result<_>>()?
            }
        };
        if self.format.eq_ignore_ascii_case("json") {
            groups(&judged).for_each(|group| context.say(group.json()));
            return Ok(());
        }
        for group in groups(&judged).filter(|_| self.per_label) {
            context.say(format_args!("{}\n{}", group.title(), group.labels()));
        }
        context.say(summary(&judged));
        Ok(())
    }

    fn stored(&self, workspace: &Workspace, name: &str) -> anyhow::Result<Judged> {
        let corpora: BTreeSet<_> =
            Run::open(workspace, name)?.thresholds().iter().map(|row| row.corpus.clone()).collect();
        let corpora: Vec<_> =
            corpora.into_iter().filter(|corpus| self.corpus.as_ref().is_none_or(|wanted| wanted == corpus)).collect();
        ensure!(
            !corpora.is_empty(),
            "run `{name}` has no predictions{}",
            self.corpus.as_ref().map_or(String::new(), |corpus| format!(" for corpus `{corpus}`"))
        );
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
            let gold = match (&self.gold, artifact.parameter("dataset").zip(artifact.parameter("split"))) {
                (Some(path), _) => gold::from_file(path, &names)?,
                (None, Some((dataset, split))) => gold::from_dataset(workspace, dataset, split)?,
                _ if hidden => Gold::listed(
                    artifact.rows::<GoldLabel>()?.into_iter().map(|row| (row.label, row.doc_id, row.gold)),
                    None,
                ),
                _ => {
                    let release = artifact.parameter("release").and_then(|release| release.parse().ok());
                    gold::from_corpus(workspace, &Corpus::open(workspace, &corpus)?, names, release)?
                }
            };
            metrics.extend(evaluate(
                workspace,
                &run,
                &corpus,
                &gold,
                if hidden { Resampling::Labels } else { Resampling::Articles },
            )?);
            method = describe(&run);
        }
        Ok((name.into(), method, metrics))
    }
}

/// The method, and the rule of its thresholds.
pub fn describe(run: &Run) -> String {
    run.thresholds().first().map_or(String::new(), |row| format!("{}, {}", row.method, row.rule))
}

fn files(context: &Context, gold: &Path, predictions: &Path) -> anyhow::Result<Judged> {
    let (truth, marks) = (read_marks(gold, "gold")?, read_marks(predictions, "predicted")?);
    let key = |mark: &Mark| (mark.label.to_lowercase(), mark.doc_id.clone());
    let marks: HashMap<_, _> = marks.iter().map(|mark| (key(mark), (mark.score, mark.value))).collect();
    let missing = truth.iter().filter(|mark| !marks.contains_key(&key(mark))).count();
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
    let rows = truth.iter().map(|mark| (mark.label.as_str(), &mark.doc_id, marks.get(&key(mark)).copied(), mark.value));
    Ok((predictions.display().to_string(), String::new(), evaluate_marks(rows)))
}

/// One run's measures on one split of one corpus.
struct Group<'a> {
    run: &'a str,
    method: &'a str,
    metrics: &'a [Metric],
}

fn groups(judged: &[Judged]) -> impl Iterator<Item = Group<'_>> {
    judged.iter().flat_map(|(run, method, metrics)| {
        metrics.chunk_by(|a, b| (&a.corpus, &a.split) == (&b.corpus, &b.split)).map(move |metrics| Group {
            run,
            method,
            metrics,
        })
    })
}

impl Group<'_> {
    fn title(&self) -> String {
        let Metric { corpus, split, .. } = &self.metrics[0];
        let parts = [self.run, if corpus == DEFAULT_NAME { "" } else { corpus }, split.as_deref().unwrap_or_default()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }

    fn find(&self, label: Option<&str>, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.label.as_deref() == label && metric.metric == name)
    }

    fn value(&self, label: Option<&str>, name: &str, digits: usize) -> String {
        self.find(label, name).map_or(String::new(), |metric| format!("{:.digits$}", metric.value))
    }

    fn with_interval(&self, label: Option<&str>, name: &str) -> String {
        let interval = self.find(label, name).and_then(|metric| metric.low.zip(metric.high));
        self.value(label, name, 3) + &interval.map_or(String::new(), |(low, high)| format!(" [{low:.3}, {high:.3}]"))
    }

    fn labels(&self) -> comfy_table::Table {
        let labels: BTreeSet<_> = self.metrics.iter().filter_map(|metric| metric.label.as_deref()).collect();
        let rows = labels.into_iter().map(|label| {
            let (value, wide) =
                (|name, digits| self.value(Some(label), name, digits), |name| self.with_interval(Some(label), name));
            let counts = format!("{} of {}", value("support", 0), value("articles", 0));
            vec![
                label.into(),
                counts,
                value("precision", 3),
                value("recall", 3),
                wide("f1"),
                wide("ap"),
                value("accept_all_f1", 3),
                value("term_occurs_f1", 3),
            ]
        });
        table(&["label", "positives", "precision", "recall", "F1", "AP", "F1, accept all", "F1, a term occurs"], rows)
    }

    fn json(&self) -> Value {
        let (mut object, mut intervals, mut labels) = (Map::new(), Map::new(), BTreeMap::<_, Map<_, _>>::new());
        for Metric { label, metric, value, low, high, .. } in self.metrics {
            label
                .as_ref()
                .map_or(&mut object, |label| labels.entry(label).or_default())
                .insert(metric.clone(), json!(value));
            intervals.extend(low.filter(|_| label.is_none()).map(|low| (metric.clone(), json!([low, high]))));
        }
        let Metric { corpus, split, .. } = &self.metrics[0];
        let about = [
            ("run", json!(self.run)),
            ("method", json!(self.method)),
            ("corpus", json!(corpus)),
            ("split", json!(split)),
        ];
        object.extend(
            about
                .into_iter()
                .chain([("intervals", intervals.into()), ("labels", json!(labels))])
                .map(|(key, value)| (key.into(), value)),
        );
        object.into()
    }
}

/// The averages, each set of articles followed by its trivial baselines.
pub fn summary(judged: &[Judged]) -> comfy_table::Table {
    let (mut rows, mut baselines) = (Vec::new(), Vec::new());
    for group in groups(judged) {
        let (value, wide) = (|name| group.value(None, name, 3), |name| group.with_interval(None, name));
        let baseline = |name: &str, f1, ap, micro| {
            let blank = String::new;
            vec![
                "  baseline".into(),
                name.into(),
                blank(),
                blank(),
                value(f1),
                value(ap),
                value(micro),
                blank(),
                blank(),
            ]
        };
        let mut own = vec![
            baseline("accept all", "macro_accept_all_f1", "macro_accept_all_ap", "micro_accept_all_f1"),
            baseline("a term occurs", "macro_term_occurs_f1", "", "micro_term_occurs_f1"),
        ];
        own.retain(|row| !row[4].is_empty());
        if own != baselines {
            rows.append(&mut baselines);
            baselines = own;
        }
        let quality = [
            value("macro_precision"),
            value("macro_recall"),
            wide("macro_f1"),
            wide("macro_ap"),
            value("micro_f1"),
            value("calibration_error"),
        ];
        rows.push([&[group.title(), group.method.into()][..], &quality, &[group.value(None, "seconds", 1)]].concat());
    }
    let header =
        ["run", "method", "precision", "recall", "macro-F1", "mean AP", "micro-F1", "calibration error", "seconds"];
    table(&header, rows.into_iter().chain(baselines))
}
