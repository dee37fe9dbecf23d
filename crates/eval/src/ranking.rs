//! The measures of one list of cells in the order of their scores: one label's, or all pooled.

use crate::confusion::{Confusion, ratio};

/// One pair of an article and a label, with what was predicted and what is right.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// The label, by a number from 0.
    pub label: usize,
    /// The article, by a number from 0.
    pub article: usize,
    /// Higher where the article is likelier to deserve the label.
    pub score: f32,
    /// Whether the method says that it does.
    pub predicted: bool,
    /// Whether it does.
    pub gold: bool,
    /// Whether `match` would predict it, for the baseline: it is a candidate with an entry term.
    pub term: bool,
}

/// Takes cells best first. Cells with equal scores make one step of the precision-recall curve.
#[derive(Clone, Default)]
pub(crate) struct Ranking {
    /// Of the method that is judged.
    pub method: Confusion,
    /// Of predicting the label wherever one of its terms occurs.
    pub term_baseline: Confusion,
    /// The score of the current step.
    step_score: f32,
    positives_before_step: f64,
    area_before_step: f64,
}

impl Ranking {
    pub fn add(&mut self, weight: f64, cell: &Cell) {
        if cell.score != self.step_score {
            self.area_before_step = self.area();
            self.positives_before_step = self.method.gold_positives;
            self.step_score = cell.score;
        }
        self.method.add(weight, cell.predicted, cell.gold);
        self.term_baseline.add(weight, cell.term, cell.gold);
    }

    /// The sum, over the positives so far, of the precision at each one's step.
    fn area(&self) -> f64 {
        let positives_in_step = self.method.gold_positives - self.positives_before_step;
        // A cut after this step accepts all cells so far.
        let precision = self.method.prevalence();
        self.area_before_step + positives_in_step * precision
    }

    pub fn average_precision(&self) -> f64 {
        ratio(self.area(), self.method.gold_positives)
    }

    /// Each measure's name and value.
    pub fn measures(&self) -> [(&'static str, f64); 10] {
        let method = &self.method;
        let prevalence = method.prevalence();
        // The average precision if the decisions, 0 or 1, were the scores.
        let binary_ap = method.precision() * method.recall() + prevalence * (1.0 - method.recall());
        let accept_all_f1 = ratio(
            2.0 * method.gold_positives,
            method.gold_positives + method.total,
        );
        [
            ("precision", method.precision()),
            ("recall", method.recall()),
            ("f1", method.f1()),
            ("ap", self.average_precision()),
            ("binary_ap", binary_ap),
            ("accept_all_f1", accept_all_f1),
            ("accept_all_ap", prevalence),
            ("term_occurs_precision", self.term_baseline.precision()),
            ("term_occurs_recall", self.term_baseline.recall()),
            ("term_occurs_f1", self.term_baseline.f1()),
        ]
    }
}
