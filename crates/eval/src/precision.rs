//! A run's precision, from the verdicts on random samples of each label's predictions.

use crate::statistics::{Interval, wilson_interval};

/// The verdicts on one label's random rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stratum {
    /// How many were right.
    pub right: u64,
    /// How many were drawn and judged.
    pub drawn: u64,
    /// How many predictions they were drawn from.
    pub predictions: u64,
}

/// An estimate, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Precision {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Precision {
    /// Each label counts by its predictions, however many of them were drawn. The interval is Wilson's, for Kish's
    /// effective size of such a sample. None without a verdict.
    pub fn estimate<'a>(strata: impl IntoIterator<Item = &'a Stratum>) -> Option<Self> {
        let mut right = 0.0;
        let mut total = 0.0;
        let mut squared_weights = 0.0;
        for stratum in strata.into_iter().filter(|stratum| stratum.drawn > 0) {
            let weight = stratum.predictions.max(stratum.drawn) as f64 / stratum.drawn as f64;
            right += weight * stratum.right as f64;
            total += weight * stratum.drawn as f64;
            squared_weights += weight * weight * stratum.drawn as f64;
        }
        if total == 0.0 {
            return None;
        }
        let value = right / total;
        let effective_size = total * total / squared_weights;
        let Interval { low, high } = wilson_interval(value * effective_size, effective_size);
        Some(Self { value, low, high })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_counts_by_its_predictions() {
        let large = Stratum {
            right: 8,
            drawn: 10,
            predictions: 1000,
        };
        let small = Stratum {
            right: 0,
            drawn: 10,
            predictions: 20,
        };
        let alone = Precision::estimate([&large]).unwrap();
        assert!((alone.low - 0.4902).abs() < 1e-4 && (alone.high - 0.9433).abs() < 1e-4);
        assert!(
            (Precision::estimate([&large, &small]).unwrap().value - 800.0 / 1020.0).abs() < 1e-12
        );
        assert_eq!(Precision::estimate([&Stratum::default()]), None);
    }
}
