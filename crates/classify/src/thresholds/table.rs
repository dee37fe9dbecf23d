//! One label's row in a run's table of thresholds.

use litlabel_core::Label;
use litlabel_store::{LabelKind, Threshold};

use super::rule::{LabelScores, for_precision};
use crate::{Job, Method};

/// Scores that differ by less than this are equal.
const TOLERANCE: f32 = 1e-6;

/// Cuts a label's scores by the job's rule. `failure` says why the label has no fit, if it has none.
pub(crate) fn threshold(
    job: &Job<'_>,
    label: &Label,
    scores: &LabelScores<'_>,
    failure: Option<&str>,
) -> Threshold {
    let settings = job.settings;
    let all = scores.all();
    let mut cut = match failure {
        Some(reason) => Err(reason),
        None => settings.rule.cut(scores),
    };
    if let (Ok(cut), Some(precision)) = (&mut cut, settings.min_precision) {
        *cut = for_precision(*cut, &all, precision);
    }
    // An article that nobody has read scores 0, and must not be accepted for that.
    if scores.has_passed_over {
        cut = cut.map(|cut| cut.max(0.0));
    }
    let is_predicted = |score: f32| cut.is_ok_and(|cut| score > cut);
    let predicted = all.iter().filter(|&&score| is_predicted(score)).count();
    let are_all_equal = all.len() > 1 && all.iter().all(|score| (score - all[0]).abs() < TOLERANCE);

    let mut notes = Vec::new();
    if scores.candidates.is_empty() && predicted == 0 {
        notes.push("no candidates");
    } else if let Err(reason) = cut {
        notes.push(reason);
    } else if are_all_equal && settings.method != Method::Match {
        notes.push("all candidates have the same score");
    } else if predicted == 0 {
        notes.push("none found");
    }
    if label.has_ground_truth {
        notes.push("NLM moves the old annotations over itself");
    }
    let mut kind = LabelKind::Subject;
    if label.is_publication_type() {
        notes.push("proposed as a publication type");
        kind = LabelKind::PublicationType;
    }
    Threshold {
        corpus: job.corpus().name().into(),
        label: label.id.clone(),
        name: label.name.clone(),
        method: settings.method.to_string(),
        rule: settings.rule.name().into(),
        threshold: cut.ok(),
        note: (!notes.is_empty()).then(|| notes.join(Threshold::NOTE_SEPARATOR)),
        candidates: all.len() as u64,
        predicted: predicted as u64,
        label_kind: Some(kind),
        vocabulary: label.vocabulary.clone(),
        label_id: label.own_id.clone(),
    }
}
