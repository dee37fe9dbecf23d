//! What a run found for each label.

use std::collections::HashMap;

use litlabel_core::DocId;
use litlabel_store::{Prediction, StoreError, Threshold};

use crate::{Subject, quality::Quality};

/// A label's densities are drawn from about so many of its candidates.
const MOST_SAMPLED: usize = 2000;

pub(crate) struct Finding<'a> {
    pub cut: &'a Threshold,
    /// Best first, as many as are listed.
    pub best: Vec<Prediction>,
    pub predicted: Vec<DocId>,
    /// Evenly spread over the candidates' ranks, each with its gold where that is known.
    pub sample: Vec<(DocId, f32, Option<bool>)>,
    /// Scores with their gold, best first.
    pub judged: Vec<(f32, bool)>,
    /// The precision and the F1 that the scores promise, if they are probabilities.
    pub promised: Option<(f64, f64)>,
    pub similarities: Similarities,
}

/// The cosines between a label's name and its sampled candidates' sentences.
#[derive(Default)]
pub(crate) struct Similarities {
    pub all: Vec<f32>,
    pub best: HashMap<DocId, f32>,
}

/// In the order of the labels' names.
pub(crate) fn read<'a>(
    subject: &Subject<'a>,
    quality: &Quality,
) -> Result<Vec<Finding<'a>>, StoreError> {
    let (run, mut findings) = (subject.run, HashMap::new());
    let cuts: HashMap<_, _> = run
        .thresholds()
        .iter()
        .filter(|cut| cut.corpus == subject.corpus)
        .map(|cut| (&cut.label, cut))
        .collect();
    for rows in run.predictions(Some(subject.corpus)) {
        for rows in rows?.chunk_by(|a, b| a.label == b.label) {
            let cut = cuts[&rows[0].label];
            findings.insert(&cut.label, Finding::new(subject, quality, cut, rows));
        }
    }
    let all = cuts.into_values().map(|cut| {
        findings
            .remove(&cut.label)
            .unwrap_or_else(|| Finding::new(subject, quality, cut, &[]))
    });
    let mut all = Vec::from_iter(all);
    all.sort_by_cached_key(|finding| (finding.cut.name.to_lowercase(), &finding.cut.label));
    Ok(all)
}

impl<'a> Finding<'a> {
    fn new(
        subject: &Subject<'_>,
        quality: &Quality,
        cut: &'a Threshold,
        rows: &[Prediction],
    ) -> Self {
        let accepted = Vec::from_iter(rows.iter().filter(|row| row.predicted));
        let probability = |row: &Prediction| row.verdict.map_or(f64::from(row.score), f64::from);
        let (hits, positives): (f64, f64) = (
            accepted.iter().copied().map(probability).sum(),
            rows.iter().map(probability).sum(),
        );
        let are_probabilities = subject.run.artifact().parameter("scores") == Some("probabilities");
        let sampled = rows
            .iter()
            .filter(|row| row.candidate)
            .step_by(rows.len().div_ceil(MOST_SAMPLED).max(1));
        Self {
            cut,
            best: accepted
                .iter()
                .take(subject.articles)
                .map(|&row| row.clone())
                .collect(),
            predicted: accepted.iter().map(|row| row.doc_id.clone()).collect(),
            sample: sampled
                .map(|row| (row.doc_id.clone(), row.score, quality.gold(row)))
                .collect(),
            judged: rows
                .iter()
                .filter_map(|row| Some((row.score, quality.gold(row)?)))
                .collect(),
            promised: (are_probabilities && !accepted.is_empty()).then(|| {
                (
                    hits / accepted.len() as f64,
                    2.0 * hits / (accepted.len() as f64 + positives),
                )
            }),
            similarities: Similarities::default(),
        }
    }
}
