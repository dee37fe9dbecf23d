//! Where to cut a label's scores, with no labelled article to go by.

use linfa::{DatasetBase, traits::Fit};
use linfa_clustering::GaussianMixtureModel;
use ndarray::Array2;

/// More scores than this are thinned to as many quantiles, which moves the fit by far less than its noise.
const MOST_SCORES: usize = 20_000;

/// The midpoint of the means of a two-component Gaussian mixture, or the reason why there is none.
/// It does not depend on the scores' order.
pub fn mixture_threshold(scores: &[f32]) -> Result<f32, &'static str> {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    match sorted[..] {
        [] => return Err("no candidates"),
        [_] => return Err("one candidate is too few to find a threshold"),
        [lowest, .., highest] if highest - lowest < 1e-6 => return Err("all candidates have the same score"),
        _ => {}
    }
    let count = sorted.len().min(MOST_SCORES);
    let quantile = |(row, _)| f64::from(sorted[row * (sorted.len() - 1) / (count - 1)]);
    let data = DatasetBase::from(Array2::from_shape_fn((count, 1), quantile));
    // scikit-learn's tolerance and regularisation, which the published thresholds were found with.
    let parameters = GaussianMixtureModel::params(2).tolerance(1e-3).reg_covariance(1e-6).max_n_iterations(1000);
    let mixture = parameters.fit(&data).map_err(|_| "the scores do not form two groups")?;
    Ok((mixture.means().sum() / 2.0) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_is_midway_between_two_groups_of_any_size() {
        let group = |centre: f32, size| (0..size).map(move |n| centre + (n % 5 - 2) as f32 * 0.01);
        let mut scores: Vec<_> = group(0.2, 200).chain(group(0.6, 15)).collect();
        let threshold = mixture_threshold(&scores).unwrap();
        assert!((threshold - 0.4).abs() < 1e-4, "{threshold}");
        scores.reverse();
        assert_eq!(mixture_threshold(&scores), Ok(threshold));
        assert_eq!(mixture_threshold(&[0.25, 0.75]), Ok(0.5));
    }

    #[test]
    fn too_little_to_fit_gives_a_reason() {
        assert_eq!(mixture_threshold(&[]), Err("no candidates"));
        assert!(mixture_threshold(&[0.3]).unwrap_err().contains("one candidate"));
        assert!(mixture_threshold(&[0.3; 9]).unwrap_err().contains("same score"));
    }
}
