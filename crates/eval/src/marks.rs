//! Judges pairs of a label and an article that come with a decision and a gold label.

use std::collections::HashMap;

use litlabel_core::DocId;
use litlabel_store::Metric;

use crate::{
    bootstrap::{Resampling, metrics_with_intervals},
    measures::Grid,
    ranking::Cell,
};

/// What a method made of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// Higher where the article is likelier to deserve the label.
    pub score: f32,
    /// Whether the method says that it does.
    pub predicted: bool,
}

/// Stands in where a pair has no decision.
const UNSCORED: Decision = Decision {
    score: f32::MIN,
    predicted: false,
};

/// A label and an article, with what a method decided and what is right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JudgedPair<'a> {
    /// The label's id.
    pub label: &'a str,
    /// The article.
    pub doc_id: &'a DocId,
    /// A pair without one ranks last, and is not predicted.
    pub decision: Option<Decision>,
    /// Whether the article deserves the label.
    pub gold: bool,
}

/// Judges pairs that come from no run. Their scores are not taken for probabilities, and there is
/// no baseline of matching terms.
pub fn evaluate_marks<'a>(pairs: impl IntoIterator<Item = JudgedPair<'a>>) -> Vec<Metric> {
    let mut builder = GridBuilder::default();
    for pair in pairs {
        builder.add(pair, false);
    }
    let mut metrics = builder.measure(Resampling::Articles);
    metrics.retain(|row| !needs_probabilities(row) && !row.metric.contains("term_occurs"));
    metrics
}

/// Whether a measure means nothing unless the scores are probabilities.
pub(crate) fn needs_probabilities(row: &Metric) -> bool {
    matches!(
        row.metric.as_str(),
        "calibration_error" | "promised_precision"
    )
}

/// Collects pairs, and numbers their labels and articles in the order in which they come.
#[derive(Default)]
pub(crate) struct GridBuilder {
    label_numbers: HashMap<String, usize>,
    article_numbers: HashMap<DocId, usize>,
    cells: Vec<Cell>,
}

impl GridBuilder {
    /// For `term_occurs`, see [`Cell::term`].
    pub fn add(&mut self, pair: JudgedPair<'_>, term_occurs: bool) {
        let next_label = self.label_numbers.len();
        let next_article = self.article_numbers.len();
        let decision = pair.decision.unwrap_or(UNSCORED);
        self.cells.push(Cell {
            label: *self
                .label_numbers
                .entry(pair.label.into())
                .or_insert(next_label),
            article: *self
                .article_numbers
                .entry(pair.doc_id.clone())
                .or_insert(next_article),
            score: decision.score,
            predicted: decision.predicted,
            gold: pair.gold,
            term: term_occurs,
        });
    }

    pub fn measure(self, resampling: Resampling) -> Vec<Metric> {
        let mut label_ids = vec![String::new(); self.label_numbers.len()];
        for (id, number) in self.label_numbers {
            label_ids[number] = id;
        }
        metrics_with_intervals(&Grid::new(self.cells), &label_ids, resampling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_positive_without_a_decision_is_missed_and_ranks_last() {
        let doc_ids = ["1", "2", "3"].map(DocId::from);
        let pair = |article: usize, score: Option<f32>, gold| JudgedPair {
            label: "Moss",
            doc_id: &doc_ids[article],
            decision: score.map(|score| Decision {
                score,
                predicted: score > 0.0,
            }),
            gold,
        };
        let metrics = evaluate_marks([
            pair(0, Some(1.0), true),
            pair(1, Some(-5.0), false),
            pair(2, None, true),
        ]);
        let value = |name: &str| metrics.iter().find(|row| row.metric == name).unwrap().value;
        assert_eq!(value("recall"), 0.5);
        assert_eq!(value("ap"), (1.0 + 2.0 / 3.0) / 2.0);
    }
}
