//! Which verdicts say something of a run's precision: those on rows that were drawn at random from that run.

use std::collections::BTreeMap;

use litlabel_eval::{Precision, Stratum};
use litlabel_ingest::Mark;
use litlabel_store::{Run, Threshold, Verdict, Verdicts};

use crate::{
    invocation::COMMAND,
    output::{counted, table},
};

pub struct RandomRows<'a> {
    /// The run's name and command. Learning from verdicts changes neither.
    origin: String,
    /// By label.
    thresholds: BTreeMap<&'a str, &'a Threshold>,
    verdicts: &'a Verdicts,
}

impl<'a> RandomRows<'a> {
    pub fn new(run: &'a Run, corpus: &str, verdicts: &'a Verdicts) -> anyhow::Result<Self> {
        let mut words: Vec<String> =
            serde_json::from_str(run.artifact().parameter(COMMAND).unwrap_or("[]"))?;
        words.retain(|word| word != "--refit");
        let thresholds = run.thresholds().iter().filter(|row| row.corpus == corpus);
        Ok(Self {
            origin: serde_json::to_string(&(run.artifact().key(), words))?,
            thresholds: thresholds.map(|row| (row.label.as_str(), row)).collect(),
            verdicts,
        })
    }

    /// What to store for a row of this run's sheet.
    pub fn verdict(&self, mark: Mark) -> Verdict {
        // The sheet may have been imported before, and the run fitted again since.
        let earlier = self.verdicts.get(&mark.label, &mark.doc_id);
        let earlier = earlier.filter(|earlier| earlier.drawn_from.as_ref() == Some(&self.origin));
        let predicted = self
            .thresholds
            .get(mark.label.as_str())
            .map(|row| row.predicted);
        Verdict {
            drawn_among: earlier
                .and_then(|earlier| earlier.drawn_among)
                .or(predicted),
            drawn_from: Some(self.origin.clone()),
            label: mark.label,
            doc_id: mark.doc_id,
            verdict: mark.value,
            random: mark.random,
        }
    }

    fn stratum(&self, threshold: &Threshold) -> Stratum {
        let mut stratum = Stratum::default();
        for verdict in self
            .verdicts
            .of_label(&threshold.label)
            .filter(|verdict| verdict.random)
        {
            let is_from_this_run = match &verdict.drawn_from {
                Some(origin) => *origin == self.origin,
                // It is older than that column, so it can only be from a run that is as old.
                None => threshold.label_kind.is_none(),
            };
            let predictions = verdict.drawn_among.unwrap_or(threshold.predicted);
            if is_from_this_run && predictions > 0 {
                stratum.right += u64::from(verdict.verdict);
                stratum.drawn += 1;
                stratum.predictions = stratum.predictions.max(predictions);
            }
        }
        stratum
    }

    pub fn by_label(&self) -> comfy_table::Table {
        let mut rows = Vec::new();
        for threshold in self.thresholds.values() {
            let stratum = self.stratum(threshold);
            if let Some(precision) = Precision::estimate([&stratum]) {
                let right = format!("{} of {}", stratum.right, stratum.drawn);
                rows.push(vec![
                    threshold.name.clone(),
                    right,
                    with_interval(precision),
                ]);
            }
        }
        rows.sort();
        table(&["label", "right", "precision"], rows)
    }

    /// A sentence on all labels together.
    pub fn total(&self) -> String {
        let strata: Vec<_> = self
            .thresholds
            .values()
            .map(|threshold| self.stratum(threshold))
            .collect();
        let Some(precision) = Precision::estimate(&strata) else {
            return "Precision cannot be estimated: no verdict is on a row that was chosen at random from this run"
                .into();
        };
        format!(
            "Precision when the sheets were drawn: {}, from {} that stand for {}",
            with_interval(precision),
            counted(
                strata.iter().map(|stratum| stratum.drawn).sum(),
                "random row"
            ),
            counted(
                strata.iter().map(|stratum| stratum.predictions).sum(),
                "prediction"
            ),
        )
    }
}

fn with_interval(Precision { value, low, high }: Precision) -> String {
    format!("{value:.2} (95% interval {low:.2} to {high:.2})")
}
