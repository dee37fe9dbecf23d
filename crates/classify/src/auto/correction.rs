//! Moves one label's scores towards a curator's verdicts: a logistic regression that is penalised
//! for changing them.

use litlabel_linear::{OffsetRow, fit_logistic_with_offsets};
use serde::{Deserialize, Serialize};

/// The L2 penalties of the shift, the slope and the neighbours' weight.
const PENALTIES: [f64; 3] = [0.7, 12.0, 0.15];

/// An article's scores before the correction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Uncorrected {
    pub logit: f32,
    /// See [`super::features::NeighbourFeatures::neighbours`]. Verdicts are among what it is
    /// estimated from.
    pub neighbours: f32,
}

/// An article that a curator has judged.
pub(super) struct Reviewed {
    pub scores: Uncorrected,
    pub verdict: bool,
}

/// What is added to a logit.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Correction {
    shift: f32,
    slope: f32,
    neighbours: f32,
}

impl Correction {
    pub fn fit(articles: &[Reviewed]) -> Self {
        let row = |article: &Reviewed| OffsetRow {
            features: [1.0, article.scores.logit, article.scores.neighbours],
            offset: article.scores.logit,
            class: article.verdict,
        };
        let rows: Vec<_> = articles.iter().map(row).collect();
        let [shift, slope, neighbours] = fit_logistic_with_offsets(&rows, PENALTIES);
        Self {
            shift,
            slope,
            neighbours,
        }
    }

    /// The corrected logit.
    pub fn apply(self, scores: Uncorrected) -> f32 {
        scores.logit + self.shift + self.slope * scores.logit + self.neighbours * scores.neighbours
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_verdict_changes_nothing_and_many_give_their_own_odds() {
        let scores = Uncorrected {
            logit: -2.0,
            neighbours: 0.1,
        };
        assert_eq!(Correction::fit(&[]).apply(scores), -2.0);
        let three_in_four: Vec<_> = (0..4000)
            .map(|number| Reviewed {
                scores,
                verdict: number % 4 != 0,
            })
            .collect();
        assert!((Correction::fit(&three_in_four).apply(scores) - 3.0_f32.ln()).abs() < 0.01);
    }
}
