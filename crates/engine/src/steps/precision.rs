//! Which verdicts say something of a run's precision: those on rows drawn at random from that run.

use std::path::Path;

use litlabel_eval::{Precision, Stratum};
use litlabel_store::{Fingerprint, Run, Threshold, Verdicts};

use super::runs::thresholds_in;
use crate::{
    reports::{Interval, LabelPrecision, PrecisionReport},
    spec::stored::Spec,
};

/// Names a run with its settings, for [`litlabel_store::Verdict::drawn_from`]. Learning from verdicts
/// does not change it, and nor does moving the workspace at `root`.
pub(crate) fn review_sample_id(run: &Run, root: &Path) -> String {
    let mut spec = Spec::of(run.artifact(), root).map(|spec| spec.with_releases_of(run.artifact()));
    if let Some(method) = spec.as_mut().and_then(Spec::method_mut) {
        method.model.folder = None;
    }
    let settings = Fingerprint::of(&spec);
    format!("{} {}", run.artifact().key(), settings.as_str())
}

pub(crate) fn precision_of(run: &Run, corpus: &str, root: &Path) -> PrecisionReport {
    let origin = review_sample_id(run, root);
    let none = Verdicts::default();
    let verdicts = run.verdicts(corpus).unwrap_or(&none);
    let mut strata = Vec::new();
    let mut labels = Vec::new();
    for threshold in thresholds_in(run, corpus) {
        let stratum = random_rows(threshold, verdicts, &origin);
        if let Some(precision) = Precision::estimate([&stratum]) {
            labels.push(LabelPrecision {
                label: threshold.label.clone(),
                name: threshold.name.clone(),
                right: stratum.right,
                drawn: stratum.drawn,
                precision: interval(precision),
            });
            strata.push(stratum);
        }
    }
    labels.sort_by(|a, b| a.name.cmp(&b.name));
    PrecisionReport {
        labels,
        total: Precision::estimate(&strata).map(interval),
        random_rows: strata.iter().map(|stratum| stratum.drawn).sum(),
        predictions: strata.iter().map(|stratum| stratum.predictions).sum(),
    }
}

fn random_rows(threshold: &Threshold, verdicts: &Verdicts, origin: &str) -> Stratum {
    let mut stratum = Stratum::default();
    for verdict in verdicts.of_label(&threshold.label) {
        let is_from_this_run = match &verdict.drawn_from {
            Some(drawn_from) => drawn_from == origin,
            // It is older than that column, so it can only be from a run that is as old.
            None => threshold.label_kind.is_none(),
        };
        let predictions = verdict.drawn_among.unwrap_or(threshold.predicted);
        if verdict.random && is_from_this_run && predictions > 0 {
            stratum.right += u64::from(verdict.verdict);
            stratum.drawn += 1;
            stratum.predictions = stratum.predictions.max(predictions);
        }
    }
    stratum
}

fn interval(Precision { value, low, high }: Precision) -> Interval {
    Interval { value, low, high }
}
