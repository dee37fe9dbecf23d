//! Where to cut a label's scores. An article is accepted if its score is above the threshold.

use std::str::FromStr;

use linfa::{DatasetBase, traits::Fit};
use linfa_clustering::GaussianMixtureModel;
use ndarray::Array2;
use serde::Serialize;

/// More scores than this are thinned to as many quantiles, which moves the fit by far less than its noise.
const MOST_SCORES: usize = 20_000;
/// No article is accepted at a probability this low, however few better ones there are.
const LOWEST_PROBABILITY: f32 = 0.15;
/// A handful of candidates may well hold no positive, so there the floor starts at one half, and falls by
/// this much with each.
const FLOOR_PER_CANDIDATE: f32 = 0.02;
/// `auto`'s cuts. Each is about half the F1 that a backtest gives, which is where F1 is highest.
pub(crate) const CUT_WITH_HEADINGS: f32 = 0.33;
pub(crate) const CUT_WITHOUT_HEADINGS: f32 = 0.18;
/// A label is taken to have no article unless one is this likely.
const LEAST_FOR_PRESENCE: f32 = 0.35;
const GRID_STEPS: f32 = 100.0;

/// A way to find a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Rule {
    /// This value.
    Fixed(f32),
    /// See [`mixture_threshold`].
    Mixture,
    /// This quantile of the scores of background articles.
    Background(f32),
    /// This probability, if the label is likely to have any article. Otherwise, above them all.
    Presence(f32),
    /// Where probabilities promise the highest F1.
    ExpectedF1,
    /// The multiple of 0.01 with the highest F1 on the gold labels: a ceiling, not a method.
    Oracle,
}

/// What a rule may go by.
pub(crate) struct Evidence<'a> {
    /// The candidates'.
    pub scores: &'a [f32],
    /// The scores of articles outside the hosts.
    pub outsiders: &'a [f32],
    pub background: &'a [f32],
    /// Scores with their gold.
    pub judged: &'a [(f32, bool)],
}

impl Evidence<'_> {
    pub fn all(&self) -> Vec<f32> {
        [self.scores, self.outsiders].concat()
    }
}

impl Rule {
    /// Whether it makes sense of probabilities alone.
    pub fn needs_probabilities(self) -> bool {
        matches!(self, Self::Presence(_) | Self::ExpectedF1)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Fixed(_) => "fixed",
            Self::Mixture => "mixture",
            Self::Background(_) => "background",
            Self::Presence(_) => "presence",
            Self::ExpectedF1 => "expected-f1",
            Self::Oracle => "oracle",
        }
    }

    /// The threshold, or the reason why there is none.
    pub(crate) fn cut(self, evidence: &Evidence<'_>) -> Result<f32, &'static str> {
        match self {
            Self::Fixed(value) => Ok(value),
            // Exactly 0 is the score of an article without a sentence, which says nothing about the others.
            Self::Mixture => mixture_threshold(&Vec::from_iter(
                evidence
                    .scores
                    .iter()
                    .copied()
                    .filter(|&score| score != 0.0),
            )),
            Self::Background(share) => quantile(evidence.background, share),
            Self::Presence(cut) => Ok(presence_threshold(cut, &evidence.all())),
            Self::ExpectedF1 => Ok(expected_f1_threshold(&evidence.all())),
            Self::Oracle => oracle_threshold(evidence.judged),
        }
    }
}

impl FromStr for Rule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| {
            text.replace(',', ".")
                .parse::<f32>()
                .ok()
                .filter(|number| number.is_finite())
        };
        let share = |text: &str| number(text).filter(|share| (0.0..=1.0).contains(share));
        let rule = match text.trim().to_lowercase().as_str() {
            "mixture" => Some(Self::Mixture),
            "background" => Some(Self::Background(0.99)),
            "expected-f1" => Some(Self::ExpectedF1),
            "oracle" => Some(Self::Oracle),
            "presence" => Some(Self::Presence(CUT_WITH_HEADINGS)),
            text => match text.split_once(':') {
                Some(("background", value)) => share(value).map(Self::Background),
                Some(("presence", value)) => share(value).map(Self::Presence),
                _ => number(text).map(Self::Fixed),
            },
        };
        rule.ok_or("give a number, presence[:CUT], mixture, background[:QUANTILE] (from 0 to 1), expected-f1 or oracle")
    }
}

fn presence_threshold(cut: f32, probabilities: &[f32]) -> f32 {
    let is_present = probabilities
        .iter()
        .any(|&probability| probability > LEAST_FOR_PRESENCE);
    if is_present {
        cut
    } else {
        cut.max(LEAST_FOR_PRESENCE)
    }
}

fn descending(scores: &[f32]) -> Vec<f32> {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    sorted
}

/// Interpolates between neighbours.
pub(crate) fn quantile(background: &[f32], share: f32) -> Result<f32, &'static str> {
    let sorted = descending(background);
    let place = (1.0 - share)
        * sorted
            .len()
            .checked_sub(1)
            .ok_or("no background articles")? as f32;
    let (above, below) = (
        sorted[place.floor() as usize],
        sorted[place.ceil() as usize],
    );
    Ok(above + (below - above) * place.fract())
}

/// Half the best F1 that the probabilities promise (Lipton, Elkan and Naryanaswamy 2014), unless it is
/// likelier that no article deserves the label.
fn expected_f1_threshold(probabilities: &[f32]) -> f32 {
    let sorted: Vec<_> = descending(probabilities)
        .into_iter()
        .map(f64::from)
        .collect();
    let (positives, mut hits, mut best) = (sorted.iter().sum::<f64>(), 0.0, 0.0_f64);
    for (accepted, probability) in (1..).zip(&sorted) {
        hits += probability;
        best = best.max(2.0 * hits / (f64::from(accepted) + positives));
    }
    let none: f64 = sorted.iter().map(|probability| 1.0 - probability).product();
    let floor = (0.5 - FLOOR_PER_CANDIDATE * sorted.len() as f32).max(LOWEST_PROBABILITY);
    if none > best {
        0.5
    } else {
        (best as f32 / 2.0).max(floor)
    }
}

/// Raises a threshold until the mean of the probabilities above it is at least `precision`.
pub(crate) fn for_precision(threshold: f32, probabilities: &[f32], precision: f32) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0);
    for tied in descending(probabilities)
        .chunk_by(|a, b| a == b)
        .take_while(|tied| tied[0] > threshold)
    {
        sum += f64::from(tied[0]) * tied.len() as f64;
        count += tied.len() as f64;
        if sum < f64::from(precision) * count {
            return tied[0];
        }
    }
    threshold
}

/// Of equally good thresholds, the highest.
fn oracle_threshold(judged: &[(f32, bool)]) -> Result<f32, &'static str> {
    let mut sorted = judged.to_vec();
    sorted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let positives = sorted.iter().filter(|(_, gold)| *gold).count();
    let (mut best, mut accepted, mut hits) = (None::<(f32, f32)>, 0, 0);
    while let Some((score, _)) = sorted.get(accepted).filter(|_| positives > 0) {
        let steps = (score * GRID_STEPS).ceil();
        let below = (0..3)
            .map(|back| (steps - back as f32) / GRID_STEPS)
            .find(|threshold| threshold < score);
        let threshold = below.unwrap_or(score.next_down());
        for (_, gold) in sorted[accepted..]
            .iter()
            .take_while(|(score, _)| *score > threshold)
        {
            (accepted, hits) = (accepted + 1, hits + usize::from(*gold));
        }
        let f1 = 2.0 * hits as f32 / (accepted + positives) as f32;
        best = best
            .filter(|(highest, _)| *highest >= f1)
            .or(Some((f1, threshold)));
    }
    best.map(|(_, threshold)| threshold)
        .ok_or("no candidate is known to deserve the label")
}

/// The midpoint of the means of a two-component Gaussian mixture, or the reason why there is none.
/// It does not depend on the scores' order.
pub fn mixture_threshold(scores: &[f32]) -> Result<f32, &'static str> {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    match sorted[..] {
        [] => return Err("no candidates"),
        [_] => return Err("one candidate is too few to find a threshold"),
        [lowest, .., highest] if highest - lowest < 1e-6 => {
            return Err("all candidates have the same score");
        }
        _ => {}
    }
    let count = sorted.len().min(MOST_SCORES);
    let quantile = |(row, _)| f64::from(sorted[row * (sorted.len() - 1) / (count - 1)]);
    let data = DatasetBase::from(Array2::from_shape_fn((count, 1), quantile));
    // scikit-learn's tolerance and regularisation, which the published thresholds were found with.
    let parameters = GaussianMixtureModel::params(2)
        .tolerance(1e-3)
        .reg_covariance(1e-6)
        .max_n_iterations(1000);
    let mixture = parameters
        .fit(&data)
        .map_err(|_| "the scores do not form two groups")?;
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
    fn the_oracle_finds_the_best_threshold_on_its_grid() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let judged: Vec<_> = (0..30)
                .map(|index| (rng.i32(-200..200) as f32 / 400.0, index == 0 || rng.bool()))
                .collect();
            let f1 = |threshold: f32| {
                let count = |kept: fn(bool, bool) -> bool| {
                    judged
                        .iter()
                        .filter(|(score, gold)| kept(*score > threshold, *gold))
                        .count() as f32
                };
                2.0 * count(|accepted, gold| accepted && gold)
                    / (count(|accepted, _| accepted) + count(|_, gold| gold))
            };
            let best = (-60..60)
                .map(|step| f1(step as f32 / 100.0))
                .fold(0.0, f32::max);
            assert_eq!(f1(oracle_threshold(&judged).unwrap()), best);
        }
        assert!(oracle_threshold(&[(0.5, false)]).is_err());
    }

    #[test]
    fn probabilities_are_cut_at_half_the_best_expected_f1_or_for_precision() {
        let probabilities = [0.9, 0.1, 0.7, 0.3];
        assert!((expected_f1_threshold(&probabilities.repeat(5)) - 1.6 / 4.0).abs() < 1e-6);
        assert!((expected_f1_threshold(&probabilities) - 0.42).abs() < 1e-6);
        assert_eq!(expected_f1_threshold(&[0.2, 0.05]), 0.5);
        assert_eq!(
            [0.75, 0.85, 0.95].map(|precision| for_precision(0.4, &probabilities, precision)),
            [0.4, 0.7, 0.9]
        );
    }

    #[test]
    fn a_label_without_one_likely_article_gets_none() {
        assert!(presence_threshold(0.2, &[0.25, 0.3]) >= 0.3);
        assert_eq!(presence_threshold(0.2, &[0.25, 0.9]), 0.2);
    }

    #[test]
    fn a_quantile_lies_between_its_neighbours() {
        assert_eq!(
            [0.0, 0.75, 1.0].map(|share| quantile(&[4.0, 0.0, 2.0], share)),
            [Ok(0.0), Ok(3.0), Ok(4.0)]
        );
        assert!(quantile(&[], 0.5).is_err());
    }

    #[test]
    #[ignore = "needs real data"]
    fn the_authors_scores_give_the_papers_figures() {
        let csv = std::fs::read_to_string(
            std::env::var("LITLABEL_DATA").unwrap() + "/setn/biobert_scores.csv",
        )
        .unwrap();
        for (name, f1, mixture) in [
            ("biomineralization", 894.0, 0.776),
            ("chlorophyceae", 770.0, 0.766),
            ("cytoglobin", 942.0, 0.767),
        ] {
            let rows = csv
                .lines()
                .map(|line| line.split(',').collect::<Vec<_>>())
                .filter(|row| row[0].eq_ignore_ascii_case(name));
            let rows: Vec<_> = rows.collect();
            let articles = rows.chunk_by(|a, b| a[1] == b[1]);
            let nearest = |rows: &[Vec<&str>]| {
                crate::scorer::best(rows.iter().map(|row| (0, row[3].parse().unwrap()))).score
            };
            let (scores, gold): (Vec<_>, Vec<_>) = articles
                .map(|rows| (nearest(rows), rows[0][4] == "1"))
                .unzip();
            let cut = |rule: &str| {
                rule.parse::<Rule>()
                    .unwrap()
                    .cut(&Evidence {
                        scores: &scores,
                        outsiders: &[],
                        background: &[],
                        judged: &[],
                    })
                    .unwrap()
            };
            let accepted: Vec<_> = scores
                .iter()
                .zip(&gold)
                .filter(|(score, _)| **score > cut("0.77"))
                .map(|(_, gold)| *gold)
                .collect();
            let count = |gold: &[bool]| gold.iter().filter(|&&gold| gold).count() as f32;
            assert_eq!(
                (2000.0 * count(&accepted) / (accepted.len() as f32 + count(&gold))).round(),
                f1
            );
            assert!(
                (cut("mixture") - mixture).abs() < 0.005,
                "{name}: {}",
                cut("mixture")
            );
        }
    }

    #[test]
    fn too_little_to_fit_gives_a_reason() {
        assert_eq!(mixture_threshold(&[]), Err("no candidates"));
        assert!(
            mixture_threshold(&[0.3])
                .unwrap_err()
                .contains("one candidate")
        );
        assert!(
            mixture_threshold(&[0.3; 9])
                .unwrap_err()
                .contains("same score")
        );
    }
}
