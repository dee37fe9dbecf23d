//! Measures a run, and adds the result to it. Replacing the run therefore removes its measures.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::DocId;
use litlabel_store::{Fingerprint, GoldLabel, Metric, Run, StoreError, Table, Workspace};
use rayon::prelude::*;

use crate::{Cell, EvalError, Gold, Grid, measures::Measures};

const REPLICATES: usize = 400;
/// The score and decision of a pair that has none.
const UNSCORED: (f32, bool) = (f32::MIN, false);
/// These mean nothing unless scores are probabilities.
const OF_PROBABILITIES: [&str; 2] = ["calibration_error", "promised_precision"];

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
    fn add(
        &mut self,
        label: &str,
        doc_id: &DocId,
        (score, predicted): (f32, bool),
        gold: bool,
        term: bool,
    ) {
        let next = (self.labels.len(), self.articles.len());
        let (label, article) = (
            *self.labels.entry(label.into()).or_insert(next.0),
            *self.articles.entry(doc_id.clone()).or_insert(next.1),
        );
        self.cells.push(Cell {
            label,
            article,
            score,
            predicted,
            gold,
            term,
        });
    }

    fn measure(self, resampling: Resampling) -> Vec<Metric> {
        let (grid, names) = (
            Grid::new(self.cells),
            self.labels
                .into_iter()
                .map(|(name, label)| (label, name))
                .collect::<HashMap<_, _>>(),
        );
        let replicates: Vec<_> = (0..REPLICATES)
            .into_par_iter()
            .map(|seed| replicate(&grid, resampling, seed))
            .collect();
        let (averages, by_label) = grid.measures();
        let mut metrics = Vec::new();
        for (label, measures) in [(None, averages)]
            .into_iter()
            .chain((0..).map(Some).zip(by_label))
        {
            for (metric, value) in measures {
                let values = replicates.iter().filter_map(|(averages, own)| {
                    label
                        .map_or(Some(averages), |label| own.get(label))?
                        .get(&metric)
                });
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
pub fn evaluate_marks<'a>(
    rows: impl Iterator<Item = (&'a str, &'a DocId, Option<(f32, bool)>, bool)>,
) -> Vec<Metric> {
    let mut split = Split::default();
    for (label, doc_id, mark, gold) in rows {
        split.add(label, doc_id, mark.unwrap_or(UNSCORED), gold, false);
    }
    let mut metrics = split.measure(Resampling::Articles);
    metrics.retain(|row| {
        !OF_PROBABILITIES.contains(&row.metric.as_str()) && !row.metric.contains("term_occurs")
    });
    metrics
}

/// A run's measures on one corpus.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// Split by split.
    pub metrics: Vec<Metric>,
    /// By label, the positives that the run has no score for. They count as missed.
    pub unscored: BTreeMap<String, u64>,
}

/// Judges the run's predictions on one corpus, split by split. Rows with a verdict are left out.
pub fn evaluate(
    workspace: &Workspace,
    run: &Run,
    corpus: &str,
    gold: &Gold,
    resampling: Resampling,
) -> Result<Evaluation, EvalError> {
    let mut splits = BTreeMap::<_, Split>::new();
    let mut judged = Vec::new();
    let mut judge = |label: &str, doc_id: &DocId, mark: (f32, bool), term: bool| {
        let Some(truth) = gold.of(label, doc_id) else {
            return;
        };
        let split = gold.split(doc_id);
        splits
            .entry(split.clone())
            .or_default()
            .add(label, doc_id, mark, truth, term);
        judged.push(GoldLabel {
            corpus: corpus.into(),
            split,
            label: label.into(),
            doc_id: doc_id.clone(),
            gold: truth,
        });
    };
    let mut missing: BTreeSet<_> = gold
        .required()
        .into_iter()
        .map(|(label, doc_id)| (label.to_owned(), doc_id.clone()))
        .collect();
    for predictions in run.predictions(Some(corpus)) {
        for row in predictions? {
            if row.verdict.is_none() {
                judge(
                    &row.label,
                    &row.doc_id,
                    (row.score, row.predicted),
                    row.candidate && row.term.is_some(),
                );
            }
            missing.remove(&(row.label, row.doc_id));
        }
    }
    let mut unscored = BTreeMap::new();
    for (label, doc_id) in missing {
        judge(&label, &doc_id, UNSCORED, false);
        *unscored.entry(label).or_default() += 1;
    }
    if !judged.iter().any(|row| row.gold) {
        return Err(EvalError::NoGold);
    }

    let artifact = run.artifact();
    let seconds = artifact.counts().get("milliseconds") as f64 / 1000.0;
    let mut metrics = Vec::new();
    for (name, split) in splits {
        let timed = Metric {
            metric: "seconds".into(),
            value: seconds,
            ..Metric::default()
        };
        let all = split.measure(resampling).into_iter().chain([timed]);
        let has_probabilities = artifact.parameter("scores") == Some("probabilities");
        let meant =
            all.filter(|row| has_probabilities || !OF_PROBABILITIES.contains(&row.metric.as_str()));
        metrics.extend(meant.map(|row| Metric {
            corpus: corpus.into(),
            split: name.clone(),
            ..row
        }));
    }

    let draft = workspace.draft(artifact.key().clone())?;
    let earlier = artifact
        .shards()
        .iter()
        .filter(|shard| shard.input != corpus || shard.parts_of(Metric::NAME).next().is_none());
    let shard =
        draft.shard::<StoreError>(&Fingerprint::of(&(&metrics, &judged)), corpus, |shard| {
            shard.write(&metrics)?;
            shard.write(&judged)
        })?;
    draft.publish_if_changed(
        earlier.cloned().chain([shard]).collect(),
        artifact.summary().clone(),
    )?;
    Ok(Evaluation { metrics, unscored })
}

/// The measures of one bootstrap sample, less those that need no interval.
fn replicate(grid: &Grid, resampling: Resampling, seed: usize) -> (Measures, Vec<Measures>) {
    let mut rng = fastrand::Rng::with_seed(seed as u64);
    let mut weights = |count, drawn| {
        let mut weights = vec![f64::from(resampling != drawn); count];
        (0..count)
            .filter(|_| resampling == drawn)
            .for_each(|_| weights[rng.usize(..count)] += 1.0);
        weights
    };
    let (averages, mut by_label) = grid.weighted(
        &weights(grid.labels, Resampling::Labels),
        &weights(grid.articles, Resampling::Articles),
    );
    let kept = |name: &str| {
        resampling == Resampling::Articles && ["precision", "recall", "f1", "ap"].contains(&name)
    };
    by_label
        .iter_mut()
        .for_each(|measures| measures.retain(|name, _| kept(name)));
    (averages, by_label)
}

fn interval(mut values: Vec<f64>) -> Option<(f64, f64)> {
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some((*values.get(tail)?, values[values.len() - 1 - tail]))
}
