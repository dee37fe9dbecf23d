//! Intervals and tests.

/// The 95% Wilson interval of a proportion.
pub(crate) fn wilson_interval(hits: f64, total: f64) -> (f64, f64) {
    const Z: f64 = 1.959_964;
    let spread = Z * (hits * (total - hits) / total.max(1.0) + Z * Z / 4.0).sqrt();
    let bound =
        |side: f64| ((hits + Z * Z / 2.0 + side * spread) / (total + Z * Z)).clamp(0.0, 1.0);
    (bound(-1.0), bound(1.0))
}

/// The p-value of Wilcoxon's one-tailed rank-sum test that `a` is greater than `b`: the normal
/// approximation without a correction for ties, as in SciPy's `ranksums`.
pub fn rank_sum_p(a: &[f64], b: &[f64]) -> f64 {
    let wins: f64 = a
        .iter()
        .flat_map(|a| {
            b.iter()
                .map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0)
        })
        .sum();
    let (n, m) = (a.len() as f64, b.len() as f64);
    let z = (wins - n * m / 2.0) / (n * m * (n + m + 1.0) / 12.0).sqrt();
    libm::erfc(z / std::f64::consts::SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_has_its_textbook_values() {
        let (low, high) = wilson_interval(8.0, 10.0);
        assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
        assert_eq!(wilson_interval(0.0, 0.0), (0.0, 1.0));
    }

    #[test]
    fn equal_samples_are_not_greater() {
        assert_eq!(rank_sum_p(&[1.0, 2.0], &[2.0, 1.0]), 0.5);
        assert!((rank_sum_p(&[4.0, 5.0, 6.0], &[1.0, 2.0, 3.0]) - 0.024_767).abs() < 1e-6);
    }
}
