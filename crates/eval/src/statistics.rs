//! Intervals and tests.

/// The standard normal quantile that leaves 2.5% above it.
const Z: f64 = 1.959_964;
/// One value in this many lies beyond each end of a 95% interval.
const VALUES_PER_TAIL_VALUE: usize = 40;

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The Wilson score interval of a proportion.
pub(crate) fn wilson_interval(successes: f64, trials: f64) -> Interval {
    let centre = successes + Z * Z / 2.0;
    let spread = Z * (successes * (trials - successes) / trials.max(1.0) + Z * Z / 4.0).sqrt();
    let scale = trials + Z * Z;
    Interval {
        low: ((centre - spread) / scale).clamp(0.0, 1.0),
        high: ((centre + spread) / scale).clamp(0.0, 1.0),
    }
}

/// The range of the middle 95% of the values. None if there are none.
pub(crate) fn percentile_interval(mut values: Vec<f64>) -> Option<Interval> {
    if values.is_empty() {
        return None;
    }
    values.sort_by(f64::total_cmp);
    let tail = values.len() / VALUES_PER_TAIL_VALUE;
    Some(Interval {
        low: values[tail],
        high: values[values.len() - 1 - tail],
    })
}

/// The p-value of Wilcoxon's one-tailed rank-sum test that `a` is greater than `b`: the normal
/// approximation without a correction for ties, as in SciPy's `ranksums`.
pub fn rank_sum_p(a: &[f64], b: &[f64]) -> f64 {
    // Mann and Whitney's U, in which a tie is half a win.
    let mut wins = 0.0;
    for from_a in a {
        for from_b in b {
            wins += f64::from(from_a > from_b) + f64::from(from_a == from_b) / 2.0;
        }
    }
    let n = a.len() as f64;
    let m = b.len() as f64;
    let mean = n * m / 2.0;
    let variance = n * m * (n + m + 1.0) / 12.0;
    let z = (wins - mean) / variance.sqrt();
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_has_its_textbook_values() {
        let Interval { low, high } = wilson_interval(8.0, 10.0);
        assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
        assert_eq!(
            wilson_interval(0.0, 0.0),
            Interval {
                low: 0.0,
                high: 1.0
            }
        );
    }

    #[test]
    fn equal_samples_are_not_greater() {
        assert_eq!(rank_sum_p(&[1.0, 2.0], &[2.0, 1.0]), 0.5);
        assert!((rank_sum_p(&[4.0, 5.0, 6.0], &[1.0, 2.0, 3.0]) - 0.024_767).abs() < 1e-6);
    }
}
