//! One run's measures on one set of articles, as cells of a table and as JSON.

use std::collections::BTreeMap;

use litlabel_engine::{DEFAULT_NAME, MeasuredRun, Metric};
use serde::Serialize;

/// One run's measures on one split of one corpus. There is at least one.
#[derive(Clone, Copy)]
pub struct MeasureSet<'a> {
    pub run: &'a str,
    pub method: &'a str,
    pub metrics: &'a [Metric],
}

/// The measures of one label, or the averages over all.
#[derive(Clone, Copy)]
pub struct Measures<'a> {
    metrics: &'a [Metric],
    label: Option<&'a str>,
}

/// A line of `eval --format json`.
#[derive(Default, Serialize)]
pub struct MeasuresJson<'a> {
    run: &'a str,
    method: &'a str,
    corpus: &'a str,
    split: Option<&'a str>,
    #[serde(flatten)]
    averages: BTreeMap<&'a str, f64>,
    intervals: BTreeMap<&'a str, [f64; 2]>,
    labels: BTreeMap<&'a str, BTreeMap<&'a str, f64>>,
}

pub fn measure_sets(runs: &[MeasuredRun]) -> Vec<MeasureSet<'_>> {
    let same_articles = |a: &Metric, b: &Metric| a.corpus == b.corpus && a.split == b.split;
    let mut sets = Vec::new();
    for run in runs {
        sets.extend(
            run.metrics
                .chunk_by(same_articles)
                .map(|metrics| MeasureSet {
                    run: &run.name,
                    method: &run.method,
                    metrics,
                }),
        );
    }
    sets
}

impl<'a> MeasureSet<'a> {
    /// Such as `litmc, hoc, test`.
    pub fn title(self) -> String {
        let first = &self.metrics[0];
        let mut parts = vec![self.run];
        if !first.corpus.is_empty() && first.corpus != DEFAULT_NAME {
            parts.push(&first.corpus);
        }
        parts.extend(first.split.as_deref());
        parts.join(", ")
    }

    pub fn averages(self) -> Measures<'a> {
        Measures::averages_of(self.metrics)
    }

    pub fn of_label(self, label: &'a str) -> Measures<'a> {
        Measures {
            metrics: self.metrics,
            label: Some(label),
        }
    }

    pub fn json(self) -> MeasuresJson<'a> {
        let first = &self.metrics[0];
        let mut json = MeasuresJson {
            run: self.run,
            method: self.method,
            corpus: &first.corpus,
            split: first.split.as_deref(),
            ..MeasuresJson::default()
        };
        for row in self.metrics {
            if let Some(label) = &row.label {
                let of_label = json.labels.entry(label).or_default();
                of_label.insert(&row.metric, row.value);
                continue;
            }
            json.averages.insert(&row.metric, row.value);
            if let (Some(low), Some(high)) = (row.low, row.high) {
                json.intervals.insert(&row.metric, [low, high]);
            }
        }
        json
    }
}

/// A cell is empty where there is no measure of that name.
impl<'a> Measures<'a> {
    pub fn averages_of(metrics: &'a [Metric]) -> Self {
        Self {
            metrics,
            label: None,
        }
    }

    pub fn find(self, name: &str) -> Option<&'a Metric> {
        let mut rows = self.metrics.iter();
        rows.find(|row| row.label.as_deref() == self.label && row.metric == name)
    }

    pub fn rounded(self, name: &str, decimals: usize) -> String {
        let cell = |row: &Metric| format!("{:.decimals$}", row.value);
        self.find(name).map(cell).unwrap_or_default()
    }

    pub fn cell(self, name: &str) -> String {
        self.rounded(name, 3)
    }

    pub fn with_interval(self, name: &str) -> String {
        match self.find(name).and_then(|row| row.low.zip(row.high)) {
            Some((low, high)) => format!("{} [{low:.3}, {high:.3}]", self.cell(name)),
            None => self.cell(name),
        }
    }
}
