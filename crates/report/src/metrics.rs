//! The stored measures of one run, on one split of one corpus.

use std::collections::{BTreeMap, HashMap};

use litlabel_store::{Artifact, Metric, StoreError};

#[derive(Default)]
pub(crate) struct Metrics {
    /// By the measure's name.
    averages: HashMap<String, Metric>,
    /// By the label's id, and then by the measure's name.
    by_label: HashMap<String, HashMap<String, Metric>>,
}

impl Metrics {
    pub fn read(run: &Artifact, corpus: &str, split: Option<&str>) -> Result<Self, StoreError> {
        let mut metrics = Self::default();
        for row in run.rows::<Metric>()? {
            if row.corpus != corpus || row.split.as_deref() != split {
                continue;
            }
            let by_name = match &row.label {
                Some(label) => metrics.by_label.entry(label.clone()).or_default(),
                None => &mut metrics.averages,
            };
            by_name.insert(row.metric.clone(), row);
        }
        Ok(metrics)
    }

    pub fn is_empty(&self) -> bool {
        self.averages.is_empty() && self.by_label.is_empty()
    }

    /// A measure over all labels, such as `macro_f1`.
    pub fn average(&self, name: &str) -> Option<&Metric> {
        self.averages.get(name)
    }

    /// One label's measure, such as `f1`.
    pub fn of_label(&self, label: &str, name: &str) -> Option<&Metric> {
        self.by_label.get(label)?.get(name)
    }

    /// The number of a label's gold positives.
    pub fn support(&self, label: &str) -> Option<u64> {
        self.of_label(label, "support").map(|row| row.value as u64)
    }

    /// Each label's support. Runs that agree in these are taken to be judged on the same pairs.
    pub fn supports(&self) -> BTreeMap<&str, u64> {
        self.by_label
            .keys()
            .filter_map(|label| Some((label.as_str(), self.support(label)?)))
            .collect()
    }
}
