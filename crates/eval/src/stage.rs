//! Measures a run, and adds the result to it. Replacing the run therefore removes its measures.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::DocId;
use litlabel_store::{Fingerprint, GoldLabel, Metric, Run, StoreError, Table, Workspace};
use rayon::prelude::*;

use crate::{Cell, EvalError, Gold, Grid, measures::Measures};

const REPLICATES: usize = 400;

/// What an interval allows for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resampling {
    /// Other articles, for the same labels.
    Articles,
    /// Other labels. A single label's measures then have no interval.
    Labels,
}

#[derive(Default)]
struct Split {
    labels: HashMap<String, usize>,
    articles: HashMap<DocId, usize>,
    cells: Vec<Cell>,
}

impl Split {
    fn add(&mut self, label: &str, doc_id: &DocId, (score, predicted): (f32, bool), gold: bool, term: bool) {
        let next = (self.labels.len(), self.articles.len());
        let (label, article) = (
            *self.labels.entry(label.into()).or_insert(next.0),
            *self.articles.entry(doc_id.clone()).or_insert(next.1),
        );
        self.cells.push(Cell { label, article, score, predicted, gold, term });
    }

    fn measure(self, resampling: Resampling) -> Vec<Metric> {
        let (grid, names) = (
            Grid::new(self.cells),
            self.labels.into_iter().map(|(name, label)| (label, name)).collect::<HashMap<_, _>>(),
        );
        let replicates: Vec<_> =
            (0..REPLICATES).into_par_iter().map(|seed| replicate(&grid, resampling, seed)).collect();
        let (averages, by_label) = grid.measures();
        let mut metrics = Vec::new();
        for (label, measures) in [(None, averages)].into_iter().chain((0..).map(Some).zip(by_label)) {
            for (metric, value) in measures {
                let values = replicates
                    .iter()
                    .filter_map(|(averages, own)| label.map_or(Some(averages), |label| own.get(label))?.get(&metric));
                let (low, high) = interval(values.copied().collect()).unzip();
                metrics.push(Metric {
                    label: label.map(|label: usize| names[&label].clone()),
                    metric,
                    value,
                    low,
                    high,
                    ..Metric::default()
                });
            }
        }
        metrics
    }
}

/// Judges rows of label, article, score with decision, and gold. A row without a score ranks last.
pub fn evaluate_marks<'a>(rows: impl Iterator<Item = (&'a str, &'a DocId, Option<(f32, bool)>, bool)>) -> Vec<Metric> {
    let mut split = Split::default();
    rows.for_each(|(label, doc_id, mark, gold)| {
        split.add(label, doc_id, mark.unwrap_or((f32::MIN, false)), gold, false)
    });
    let mut metrics = split.measure(Resampling::Articles);
    metrics.retain(|row| row.metric != "calibration_error" && !row.metric.ends_with("term_occurs_f1"));
    metrics
}

/// Judges the run's predictions on one corpus, split by split. Rows with a verdict are left out.
pub fn evaluate(
    workspace: &Workspace,
    run: &Run,
    corpus: &str,
    gold: &Gold,
    resampling: Resampling,
) -> Result<Vec<Metric>, EvalError> {
    let (mut splits, mut judged) = (BTreeMap::<_, Split>::new(), Vec::new());
    for predictions in run.predictions(Some(corpus)) {
        for row in predictions?.into_iter().filter(|row| row.verdict.is_none()) {
            let Some(truth) = gold.of(&row.label, &row.doc_id) else { continue };
            splits.entry(gold.split(&row.doc_id)).or_default().add(
                &row.label,
                &row.doc_id,
                (row.score, row.predicted),
                truth,
                row.term.is_some(),
            );
            judged.push(GoldLabel {
                corpus: corpus.into(),
                split: gold.split(&row.doc_id),
                label: row.label,
                doc_id: row.doc_id,
                gold: truth,
            });
        }
    }
    if !judged.iter().any(|row| row.gold) {
        return Err(EvalError::NoGold);
    }

    let artifact = run.artifact();
    let seconds = artifact.counts().get("milliseconds") as f64 / 1000.0;
    let mut metrics = Vec::new();
    for (name, split) in splits {
        let timed = Metric { metric: "seconds".into(), value: seconds, ..Metric::default() };
        let all = split.measure(resampling).into_iter().chain([timed]);
        let meant = all
            .filter(|row| row.metric != "calibration_error" || artifact.parameter("scores") == Some("probabilities"));
        metrics.extend(meant.map(|row| Metric { corpus: corpus.into(), split: name.clone(), ..row }));
    }

    let draft = workspace.draft(artifact.key().clone())?;
    let earlier =
        artifact.shards().iter().filter(|shard| shard.input != corpus || shard.parts_of(Metric::NAME).next().is_none());
    let shard = draft.shard::<StoreError>(&Fingerprint::of(&(&metrics, &judged)), corpus, |shard| {
        shard.write(&metrics)?;
        shard.write(&judged)
    })?;
    draft.publish_if_changed(earlier.cloned().chain([shard]).collect(), artifact.summary().clone())?;
    Ok(metrics)
}

/// The measures of one bootstrap sample, less those that need no interval.
fn replicate(grid: &Grid, resampling: Resampling, seed: usize) -> (Measures, Vec<Measures>) {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let mut weights = |count, drawn| {
        let mut weights = vec![f64::from(resampling != drawn); count];
        (0..count).filter(|_| resampling == drawn).for_each(|_| weights[rng.usize(..count)] += 1.0);
        weights
    };
    let (averages, mut by_label) =
        grid.weighted(&weights(grid.labels, Resampling::Labels), &weights(grid.articles, Resampling::Articles));
    let kept = |name: &str| resampling == Resampling::Articles && ["precision", "recall", "f1", "ap"].contains(&name);
    by_label.iter_mut().for_each(|measures| measures.retain(|name, _| kept(name)));
    (averages, by_label)
}

fn interval(mut values: Vec<f64>) -> Option<(f64, f64)> {
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some((*values.get(tail)?, values[values.len() - 1 - tail]))
}
