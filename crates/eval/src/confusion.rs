//! Weighted counts of right and wrong decisions, and the measures that come of them.

/// A quotient that is 0 where the denominator is, as in scikit-learn.
pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// A confusion matrix, by its true positives and its margins.
#[derive(Clone, Copy, Default)]
pub(crate) struct Confusion {
    pub total: f64,
    pub gold_positives: f64,
    pub predicted_positives: f64,
    true_positives: f64,
}

impl Confusion {
    pub fn add(&mut self, weight: f64, predicted: bool, gold: bool) {
        self.total += weight;
        self.gold_positives += weight * f64::from(gold);
        self.predicted_positives += weight * f64::from(predicted);
        self.true_positives += weight * f64::from(predicted && gold);
    }

    pub fn precision(&self) -> f64 {
        ratio(self.true_positives, self.predicted_positives)
    }

    pub fn recall(&self) -> f64 {
        ratio(self.true_positives, self.gold_positives)
    }

    pub fn f1(&self) -> f64 {
        ratio(
            2.0 * self.true_positives,
            self.gold_positives + self.predicted_positives,
        )
    }

    /// The share of gold positives.
    pub fn prevalence(&self) -> f64 {
        ratio(self.gold_positives, self.total)
    }
}
