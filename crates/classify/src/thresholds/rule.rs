//! Where to cut a label's scores. An article is accepted if its score is above the threshold.

use std::{fmt, str::FromStr};

use linfa::{DatasetBase, traits::Fit};
use linfa_clustering::GaussianMixtureModel;
use ndarray::Array2;
use serde::Serialize;

/// `auto`'s thresholds. Each is about half the F1 of a backtest, which is where F1 is highest.
pub(crate) const CUT_WITH_HEADINGS: f32 = 0.33;
pub(crate) const CUT_WITHOUT_HEADINGS: f32 = 0.18;
/// A label is taken to have no article unless one has more than this probability.
const LEAST_FOR_PRESENCE: f32 = 0.35;
const USUAL_BACKGROUND_QUANTILE: f32 = 0.99;

const EVEN_ODDS: f32 = 0.5;
/// A handful of candidates may well hold no positive. So the threshold for expected F1 has a floor,
/// which starts at even odds and falls by this much with each candidate.
const FLOOR_PER_CANDIDATE: f32 = 0.02;
/// The floor falls no further than this.
const LOWEST_FLOOR: f32 = 0.15;

/// The oracle's thresholds are multiples of one over this.
const GRID_STEPS: f32 = 100.0;

/// A mixture is fitted on at most this many evenly spaced quantiles of the scores. That moves the
/// fit by far less than its noise.
const MOST_MIXTURE_SCORES: usize = 20_000;
/// Scores that lie closer together than this count as the same.
const LEAST_SCORE_RANGE: f32 = 1e-6;
/// These two are scikit-learn's defaults, with which the published thresholds were found.
const MIXTURE_TOLERANCE: f64 = 1e-3;
const MIXTURE_REGULARISATION: f64 = 1e-6;
const MOST_MIXTURE_ITERATIONS: u64 = 1000;

/// A way to find a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Rule {
    /// This value.
    Fixed(f32),
    /// See [`mixture_threshold`].
    Mixture,
    /// This quantile of the scores of background articles.
    Background(f32),
    /// This probability, if the label is likely to have any article. Otherwise no article is
    /// accepted.
    Presence(f32),
    /// Where the F1 that is expected from the probabilities is highest.
    ExpectedF1,
    /// The multiple of 0.01 with the highest F1 on the gold labels. It shows the best that any
    /// rule could do.
    Oracle,
}

/// The score of an article whose gold label is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GoldScore {
    pub score: f32,
    pub gold: bool,
}

/// One label's scores, from which a rule finds the threshold.
#[derive(Default)]
pub(crate) struct LabelScores<'a> {
    pub candidates: &'a [f32],
    /// The scores of articles outside the hosts.
    pub outsiders: &'a [f32],
    pub background: &'a [f32],
    pub with_gold: &'a [GoldScore],
    /// Whether the budget kept some of the articles from being embedded.
    pub has_passed_over: bool,
}

impl LabelScores<'_> {
    /// The scores of all articles that can be accepted.
    pub fn all(&self) -> Vec<f32> {
        [self.candidates, self.outsiders].concat()
    }
}

impl Rule {
    /// Whether it works only on scores that are probabilities.
    pub fn needs_probabilities(self) -> bool {
        matches!(self, Self::Presence(_) | Self::ExpectedF1)
    }

    /// Its kind, without its number.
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
    pub(crate) fn cut(self, scores: &LabelScores<'_>) -> Result<f32, &'static str> {
        match self {
            Self::Fixed(value) => Ok(value),
            Self::Mixture => {
                // An article without a sentence scores exactly 0, which says nothing of the others.
                let mut informative = scores.candidates.to_vec();
                informative.retain(|&score| score != 0.0);
                mixture_threshold(&informative)
            }
            Self::Background(share) => quantile(scores.background, share),
            Self::Presence(cut) => Ok(presence_threshold(cut, &scores.all())),
            Self::ExpectedF1 => Ok(expected_f1_threshold(&scores.all())),
            Self::Oracle => oracle_threshold(scores.with_gold),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        match self {
            Self::Fixed(value) => f.pad(&value.to_string()),
            Self::Background(share) | Self::Presence(share) => f.pad(&format!("{name}:{share}")),
            Self::Mixture | Self::ExpectedF1 | Self::Oracle => f.pad(name),
        }
    }
}

impl FromStr for Rule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let rule = match text.trim().to_lowercase().as_str() {
            "mixture" => Some(Self::Mixture),
            "background" => Some(Self::Background(USUAL_BACKGROUND_QUANTILE)),
            "expected-f1" => Some(Self::ExpectedF1),
            "oracle" => Some(Self::Oracle),
            "presence" => Some(Self::Presence(CUT_WITH_HEADINGS)),
            text => match text.split_once(':') {
                Some(("background", value)) => parse_share(value).map(Self::Background),
                Some(("presence", value)) => parse_share(value).map(Self::Presence),
                _ => parse_number(text).map(Self::Fixed),
            },
        };
        rule.ok_or("give a number, presence[:CUT], mixture, background[:QUANTILE] (from 0 to 1), expected-f1 or oracle")
    }
}

/// A finite number, with a decimal point or a decimal comma.
fn parse_number(text: &str) -> Option<f32> {
    let number: f32 = text.replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

fn parse_share(text: &str) -> Option<f32> {
    parse_number(text).filter(|share| (0.0..=1.0).contains(share))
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

/// The score that this share of the background lies below. It interpolates between neighbours.
pub(crate) fn quantile(background: &[f32], share: f32) -> Result<f32, &'static str> {
    if background.is_empty() {
        return Err("no background articles");
    }
    let sorted = descending(background);
    let position = (1.0 - share) * (sorted.len() - 1) as f32;
    let above = sorted[position.floor() as usize];
    let below = sorted[position.ceil() as usize];
    Ok(above + (below - above) * position.fract())
}

/// Half the best expected F1 (Lipton, Elkan and Naryanaswamy 2014), unless it is likelier that no
/// article deserves the label.
fn expected_f1_threshold(probabilities: &[f32]) -> f32 {
    let sorted: Vec<_> = descending(probabilities)
        .into_iter()
        .map(f64::from)
        .collect();
    let expected_positives: f64 = sorted.iter().sum();
    let mut expected_hits = 0.0;
    let mut best_f1 = 0.0_f64;
    for (accepted, probability) in (1..).zip(&sorted) {
        expected_hits += probability;
        let f1 = 2.0 * expected_hits / (f64::from(accepted) + expected_positives);
        best_f1 = best_f1.max(f1);
    }
    let probability_of_none: f64 = sorted.iter().map(|probability| 1.0 - probability).product();
    if probability_of_none > best_f1 {
        return EVEN_ODDS;
    }
    let floor = (EVEN_ODDS - FLOOR_PER_CANDIDATE * sorted.len() as f32).max(LOWEST_FLOOR);
    (best_f1 as f32 / 2.0).max(floor)
}

/// Raises a threshold until the mean of the probabilities above it is at least `precision`.
pub(crate) fn for_precision(threshold: f32, probabilities: &[f32], precision: f32) -> f32 {
    let sorted = descending(probabilities);
    let accepted = sorted
        .chunk_by(|a, b| a == b)
        .take_while(|tied| tied[0] > threshold);
    let mut sum = 0.0;
    let mut count = 0.0;
    for tied in accepted {
        let probability = tied[0];
        sum += f64::from(probability) * tied.len() as f64;
        count += tied.len() as f64;
        if sum < f64::from(precision) * count {
            return probability;
        }
    }
    threshold
}

/// The threshold on the grid with the best F1. Of equally good ones, it is the highest.
fn oracle_threshold(with_gold: &[GoldScore]) -> Result<f32, &'static str> {
    let positives = with_gold.iter().filter(|article| article.gold).count();
    if positives == 0 {
        return Err("no candidate is known to deserve the label");
    }
    let mut sorted = with_gold.to_vec();
    sorted.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));

    let mut best_f1 = f32::NEG_INFINITY;
    let mut best_threshold = 0.0;
    let mut accepted = 0;
    let mut hits = 0;
    while let Some(highest_rejected) = sorted.get(accepted) {
        let threshold = grid_point_below(highest_rejected.score);
        while let Some(article) = sorted.get(accepted)
            && article.score > threshold
        {
            accepted += 1;
            hits += usize::from(article.gold);
        }
        let f1 = 2.0 * hits as f32 / (accepted + positives) as f32;
        if f1 > best_f1 {
            best_f1 = f1;
            best_threshold = threshold;
        }
    }
    Ok(best_threshold)
}

/// The highest threshold on the grid that accepts this score.
fn grid_point_below(score: f32) -> f32 {
    // Rounding can put the right point at, one below or two below the rounded-up score.
    let steps = (score * GRID_STEPS).ceil();
    [steps, steps - 1.0, steps - 2.0]
        .into_iter()
        .map(|steps| steps / GRID_STEPS)
        .find(|&threshold| threshold < score)
        .unwrap_or(score.next_down())
}

/// The midpoint of the means of a two-component Gaussian mixture, or the reason why there is none.
/// It does not depend on the scores' order.
pub fn mixture_threshold(scores: &[f32]) -> Result<f32, &'static str> {
    let mut sorted = scores.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    match sorted[..] {
        [] => return Err("no candidates"),
        [_] => return Err("one candidate is too few to find a threshold"),
        [lowest, .., highest] if highest - lowest < LEAST_SCORE_RANGE => {
            return Err("all candidates have the same score");
        }
        _ => {}
    }
    let rows = sorted.len().min(MOST_MIXTURE_SCORES);
    let quantiles = Array2::from_shape_fn((rows, 1), |(row, _)| {
        f64::from(sorted[row * (sorted.len() - 1) / (rows - 1)])
    });
    let mixture = GaussianMixtureModel::params(2)
        .tolerance(MIXTURE_TOLERANCE)
        .reg_covariance(MIXTURE_REGULARISATION)
        .max_n_iterations(MOST_MIXTURE_ITERATIONS)
        .fit(&DatasetBase::from(quantiles))
        .map_err(|_| "the scores do not form two groups")?;
    Ok((mixture.means().sum() / 2.0) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn f1_at(threshold: f32, articles: &[GoldScore]) -> f32 {
        let accepted = || articles.iter().filter(|article| article.score > threshold);
        let hits = accepted().filter(|article| article.gold).count();
        let positives = articles.iter().filter(|article| article.gold).count();
        2.0 * hits as f32 / (accepted().count() + positives) as f32
    }

    #[test]
    fn a_displayed_rule_parses_to_itself() {
        for rule in [
            Rule::Fixed(-0.125),
            Rule::Fixed(1.0 / 3.0),
            Rule::Mixture,
            Rule::Background(0.99),
            Rule::Presence(CUT_WITHOUT_HEADINGS),
            Rule::ExpectedF1,
            Rule::Oracle,
        ] {
            assert_eq!(rule.to_string().parse(), Ok(rule));
        }
        assert_eq!(Rule::Presence(0.33).to_string(), "presence:0.33");
    }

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
        let reason = |scores: &[f32]| mixture_threshold(scores).unwrap_err();
        assert_eq!(reason(&[]), "no candidates");
        assert!(reason(&[0.3]).contains("one candidate"));
        assert!(reason(&[0.3; 9]).contains("same score"));
    }

    #[test]
    fn the_oracle_finds_the_best_threshold_on_its_grid() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let random_article = |index| GoldScore {
                score: rng.i32(-200..200) as f32 / 400.0,
                gold: index == 0 || rng.bool(),
            };
            let articles: Vec<_> = (0..30).map(random_article).collect();
            let best_f1 = (-60..60)
                .map(|step| f1_at(step as f32 / 100.0, &articles))
                .fold(0.0, f32::max);
            let threshold = oracle_threshold(&articles).unwrap();
            assert_eq!(f1_at(threshold, &articles), best_f1);
        }
        let negative = GoldScore {
            score: 0.5,
            gold: false,
        };
        assert!(oracle_threshold(&[negative]).is_err());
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

    /// Each article's best score for a label, from the authors' file of sentence scores.
    fn authors_scores(csv: &str, name: &str) -> Vec<GoldScore> {
        let mut articles: Vec<GoldScore> = Vec::new();
        let mut last_id = "";
        for line in csv.lines() {
            let fields: Vec<_> = line.split(',').collect();
            let [label, id, _, score, gold, ..] = fields[..] else {
                continue;
            };
            if !label.eq_ignore_ascii_case(name) {
                continue;
            }
            let score = score.parse().unwrap();
            match articles.last_mut() {
                Some(article) if id == last_id => article.score = article.score.max(score),
                _ => articles.push(GoldScore {
                    score,
                    gold: gold == "1",
                }),
            }
            last_id = id;
        }
        articles
    }

    #[test]
    #[ignore = "needs real data"]
    fn the_authors_scores_give_the_papers_figures() {
        let path = std::env::var("LITLABEL_DATA").unwrap() + "/setn/biobert_scores.csv";
        let csv = std::fs::read_to_string(path).unwrap();
        for (name, f1_in_thousandths, papers_threshold) in [
            ("biomineralization", 894.0, 0.776),
            ("chlorophyceae", 770.0, 0.766),
            ("cytoglobin", 942.0, 0.767),
        ] {
            let articles = authors_scores(&csv, name);
            let candidates: Vec<_> = articles.iter().map(|article| article.score).collect();
            let scores = LabelScores {
                candidates: &candidates,
                ..LabelScores::default()
            };
            let cut = |rule: &str| rule.parse::<Rule>().unwrap().cut(&scores).unwrap();

            let f1 = f1_at(cut("0.77"), &articles);
            assert_eq!((1000.0 * f1).round(), f1_in_thousandths);
            let threshold = cut("mixture");
            assert!(
                (threshold - papers_threshold).abs() < 0.005,
                "{name}: {threshold}"
            );
        }
    }
}
