//! From a model's scores to its decisions.

use std::{fmt, str::FromStr};

use litlabel_eval::{Cell, Grid};
use serde::{Deserialize, Serialize};

use litlabel_linear::sigmoid;

use crate::TrainingData;

/// Thresholds are tried at logits from minus this to plus this.
const LARGEST_LOGIT: f32 = 4.0;
/// That range is divided into this many steps.
const STEPS: usize = 80;
/// A threshold is judged with this many neighbours on each side, since a small dev split has lucky spots.
const NEIGHBOURS: usize = 4;
/// Each step away from one half costs this much, so that of equally good thresholds the nearest wins.
const TIE_PENALTY: f64 = 1e-9;

/// How thresholds are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Thresholds {
    /// This value.
    Fixed(f32),
    /// One for all labels, with the best macro-F1 and micro-F1 on the dev split.
    Dev,
    /// Each label's own, with its best F1 there.
    DevPerLabel,
}

impl FromStr for Thresholds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "dev" => Ok(Self::Dev),
            "dev-per-label" => Ok(Self::DevPerLabel),
            number => match number.replace(',', ".").parse() {
                Ok(value @ 0.0..1.0) => Ok(Self::Fixed(value)),
                _ => Err("give dev, dev-per-label, or a number from 0 to 1"),
            },
        }
    }
}

impl fmt::Display for Thresholds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(value) => value.fmt(f),
            Self::Dev => f.pad("dev"),
            Self::DevPerLabel => f.pad("dev-per-label"),
        }
    }
}

/// Which scores of a model count as predictions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DecisionRule {
    /// How the thresholds were chosen.
    #[serde(rename = "rule")]
    pub name: String,
    /// A label is predicted if its score is above its threshold.
    pub thresholds: Vec<f32>,
    /// Whether an article with no score above its threshold gets the nearest label all the same.
    pub at_least_one: bool,
}

impl DecisionRule {
    /// Tuned thresholds give every article a label if every training article has one.
    pub fn choose(how: Thresholds, data: &TrainingData, dev_scores: &[Vec<f32>]) -> Self {
        let label_count = data.labels.len();
        if let Thresholds::Fixed(threshold) = how {
            return Self {
                name: "fixed".into(),
                thresholds: vec![threshold; label_count],
                at_least_one: false,
            };
        }
        let mut rule = Self {
            name: how.to_string(),
            thresholds: vec![0.0; label_count],
            at_least_one: data
                .train
                .iter()
                .all(|example| example.gold.contains(&true)),
        };

        // The measures at each step, averaged and for each label.
        let mut averages = Vec::new();
        let mut by_label = Vec::new();
        for step in 0..=STEPS {
            rule.thresholds.fill(threshold_at(step));
            let measures = rule.dev_grid(data, dev_scores).measures();
            averages.push(measures.averages);
            by_label.push(measures.by_label);
        }

        let shared = best_threshold(|step| averages[step]["macro_f1"] + averages[step]["micro_f1"]);
        for (label, threshold) in rule.thresholds.iter_mut().enumerate() {
            let is_in_dev = by_label[0][label]["support"] > 0.0;
            *threshold = if how == Thresholds::DevPerLabel && is_in_dev {
                best_threshold(|step| by_label[step][label]["f1"])
            } else {
                shared
            };
        }
        rule
    }

    /// Carries out [`Self::at_least_one`]: the score that is highest for its threshold is raised to just above
    /// that. A score of 0 never is.
    pub fn raise_nearest(&self, scores: &mut [f32]) {
        if !self.at_least_one {
            return;
        }
        let ratio = |label: usize| scores[label] / self.thresholds[label];
        let nearest = (0..scores.len())
            .filter(|&label| scores[label] > 0.0)
            .max_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
        if let Some(label) = nearest {
            scores[label] = scores[label].max(self.thresholds[label].next_up());
        }
    }

    /// The decisions on the dev split, beside its gold labels.
    pub fn dev_grid(&self, data: &TrainingData, dev_scores: &[Vec<f32>]) -> Grid {
        let mut cells = Vec::new();
        for (article, example) in data.dev.iter().enumerate() {
            let mut scores = dev_scores[article].clone();
            self.raise_nearest(&mut scores);
            for (label, score) in scores.into_iter().enumerate() {
                cells.push(Cell {
                    label,
                    article,
                    score,
                    predicted: score > self.thresholds[label],
                    gold: example.gold[label],
                    term: false,
                });
            }
        }
        Grid::new(cells)
    }
}

fn threshold_at(step: usize) -> f32 {
    sigmoid(2.0 * LARGEST_LOGIT * step as f32 / STEPS as f32 - LARGEST_LOGIT)
}

/// The threshold whose step and neighbouring steps have the highest sum of `quality`.
fn best_threshold(quality: impl Fn(usize) -> f64) -> f32 {
    let smoothed = |step: usize| {
        let sum: f64 = (step - NEIGHBOURS..=step + NEIGHBOURS).map(&quality).sum();
        sum - TIE_PENALTY * step.abs_diff(STEPS / 2) as f64
    };
    let best =
        (NEIGHBOURS..=STEPS - NEIGHBOURS).max_by(|&a, &b| smoothed(a).total_cmp(&smoothed(b)));
    threshold_at(best.expect("there are steps"))
}
