//! Losses, each from logits and without ever taking the logarithm of a rounded probability.

use candle_core::{Result, Tensor};
use litlabel_encoder::training::{record, with_values};

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

fn softplus(x: f32) -> f32 {
    // `max` would hide a NaN, which the other term keeps.
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// The focal loss and its slope. With a `gamma` of 0 it is the cross-entropy.
pub(crate) fn focal(logit: f32, gold: bool, gamma: f32) -> (f32, f32) {
    let sign = if gold { 1.0 } else { -1.0 };
    let (entropy, wrong) = (softplus(-sign * logit), sigmoid(-sign * logit));
    let damping = wrong.powf(gamma);
    (
        damping * entropy,
        -sign * damping * (wrong + gamma * (1.0 - wrong) * entropy),
    )
}

fn log_sum_exp(values: impl Iterator<Item = f32> + Clone) -> f32 {
    let largest = values.clone().fold(f32::MIN, f32::max);
    largest
        + values
            .map(|value| (value - largest).exp())
            .sum::<f32>()
            .ln()
}

/// `ln(1 + Σ exp(negative - positive))` over all pairs of labels (Li, Song and Luo 2017), and its slopes.
pub(crate) fn ranking(logits: &[f32], gold: &[bool]) -> (f32, Vec<f32>) {
    if !(gold.contains(&true) && gold.contains(&false)) {
        return (0.0, vec![0.0; logits.len()]);
    }
    let side = |wanted: bool, sign: f32| {
        log_sum_exp(
            logits
                .iter()
                .zip(gold)
                .filter(move |(_, gold)| **gold == wanted)
                .map(move |(logit, _)| sign * logit),
        )
    };
    let (negatives, positives) = (side(false, 1.0), side(true, -1.0));
    let slope = |(&logit, &gold): (&f32, &bool)| {
        sigmoid(negatives + positives)
            * if gold {
                -(-logit - positives).exp()
            } else {
                (logit - negatives).exp()
            }
    };
    (
        softplus(negatives + positives),
        logits.iter().zip(gold).map(slope).collect(),
    )
}

/// The cross-entropy of a softmax, and its slopes.
pub(crate) fn choice(logits: &[f32], right: usize) -> (f32, Vec<f32>) {
    let total = log_sum_exp(logits.iter().copied());
    (
        total - logits[right],
        logits
            .iter()
            .enumerate()
            .map(|(class, logit)| (logit - total).exp() - f32::from(class == right))
            .collect(),
    )
}

/// The mean of [`focal`] over a row.
pub(crate) fn mean_focal(
    logits: &[f32],
    gold: impl Iterator<Item = bool>,
    gamma: f32,
) -> (f32, Vec<f32>) {
    let (losses, slopes): (Vec<_>, Vec<_>) = logits
        .iter()
        .zip(gold)
        .map(|(&logit, gold)| focal(logit, gold, gamma))
        .unzip();
    (
        losses.iter().sum::<f32>() / logits.len() as f32,
        slopes
            .iter()
            .map(|slope| slope / logits.len() as f32)
            .collect(),
    )
}

/// `weight` times the sum of a loss over the rows of `logits`. `of_row` gets a row's number and values.
pub(crate) fn summed(
    logits: &Tensor,
    weight: f32,
    of_row: impl Fn(usize, &[f32]) -> (f32, Vec<f32>),
) -> Result<Tensor> {
    let width = logits.dim(1)?;
    let (losses, slopes): (Vec<_>, Vec<_>) = with_values([logits], |[values]| {
        values
            .chunks(width)
            .enumerate()
            .map(|(row, values)| of_row(row, values))
            .unzip()
    })?;
    let slopes = slopes.concat();
    record(
        [logits],
        (vec![weight * losses.iter().sum::<f32>()], ()),
        move |_, gradient| {
            [slopes
                .iter()
                .map(|slope| slope * weight * gradient[0])
                .collect()]
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extreme_logits_have_the_right_loss_and_a_finite_slope() {
        for (logit, gold, expected) in [
            (40.0, true, 0.0),
            (-120.0, false, 0.0),
            (40.0, false, 40.0),
            (0.0, true, 2_f32.ln()),
        ] {
            assert!((focal(logit, gold, 0.0).0 - expected).abs() < 1e-6);
            assert!(
                [0.0, 2.0]
                    .iter()
                    .all(|&gamma| focal(logit, gold, gamma).1.is_finite())
            );
        }
        assert_eq!(focal(0.0, true, 2.0).0, 2_f32.ln() / 4.0);
        assert!(focal(f32::NAN, true, 0.0).0.is_nan());
    }

    #[test]
    fn every_slope_agrees_with_a_finite_difference() {
        let gold = [true, false, true, false];
        assert!(
            (ranking(&[0.0; 4], &gold).0 - 5_f32.ln()).abs() < 1e-6
                && (choice(&[0.0; 4], 1).0 - 4_f32.ln()).abs() < 1e-6
        );
        let losses = |logits: &[f32]| {
            [
                mean_focal(logits, gold.into_iter(), 0.0),
                mean_focal(logits, gold.into_iter(), 2.0),
                ranking(logits, &gold),
                choice(logits, 2),
            ]
        };
        let mut rng = fastrand::Rng::with_seed(23);
        for place in (0..4).cycle().take(40) {
            let logits = [(); 4].map(|()| rng.f32() * 8.0 - 4.0);
            let [above, below] = [0.01, -0.01].map(|step| {
                losses(&std::array::from_fn::<_, 4, _>(|index| {
                    logits[index] + step * f32::from(index == place)
                }))
            });
            for (kind, (_, slopes)) in losses(&logits).iter().enumerate() {
                assert!(
                    (slopes[place] - (above[kind].0 - below[kind].0) / 0.02).abs() < 1e-3,
                    "{kind} at {logits:?}"
                );
            }
        }
    }
}
