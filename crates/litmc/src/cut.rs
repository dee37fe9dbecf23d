//! From a model's scores to its decisions.

use std::str::FromStr;

use litlabel_eval::{Cell, Grid};
use serde::{Deserialize, Serialize};

use crate::{Data, loss::sigmoid};

/// Thresholds are tried at logits from -4 to 4, in so many steps.
const STEPS: usize = 80;
/// A threshold is judged with so many neighbours on each side, since a small dev split has lucky spots.
const NEIGHBOURS: usize = 4;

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
            number => number
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|value| (0.0..1.0).contains(value))
                .map(Self::Fixed)
                .ok_or("give dev, dev-per-label, or a number from 0 to 1"),
        }
    }
}

/// A model's thresholds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cut {
    pub rule: String,
    pub thresholds: Vec<f32>,
    /// Whether an article with no score above its threshold gets the nearest label all the same.
    pub at_least_one: bool,
}

impl Cut {
    /// Tuned thresholds give every article a label if every training article has one.
    pub fn choose(how: Thresholds, data: &Data, dev_scores: &[Vec<f32>]) -> Self {
        let at_least_one = data
            .train
            .iter()
            .all(|example| example.gold.contains(&true));
        let at = |rule: &str, threshold: f32, at_least_one| Self {
            rule: rule.into(),
            thresholds: vec![threshold; data.labels.len()],
            at_least_one,
        };
        if let Thresholds::Fixed(threshold) = how {
            return at("fixed", threshold, false);
        }
        let threshold = |step: usize| sigmoid(8.0 * step as f32 / STEPS as f32 - 4.0);
        let measures: Vec<_> = (0..=STEPS)
            .map(|step| {
                at("", threshold(step), at_least_one)
                    .grid(data, dev_scores)
                    .measures()
            })
            .collect();
        let best = |quality: &dyn Fn(usize) -> f64| {
            // Of equally good ones, the nearest to one half.
            let smoothed = |step: &usize| {
                (step - NEIGHBOURS..=step + NEIGHBOURS)
                    .map(quality)
                    .sum::<f64>()
                    - 1e-9 * step.abs_diff(STEPS / 2) as f64
            };
            (NEIGHBOURS..=STEPS - NEIGHBOURS)
                .max_by(|a, b| smoothed(a).total_cmp(&smoothed(b)))
                .map_or(0.5, threshold)
        };
        let shared = at(
            "dev",
            best(&|step| measures[step].0["macro_f1"] + measures[step].0["micro_f1"]),
            at_least_one,
        );
        let own = |label: usize| {
            if measures[0].1[label]["support"] > 0.0 {
                best(&|step| measures[step].1[label]["f1"])
            } else {
                shared.thresholds[label]
            }
        };
        match how {
            Thresholds::DevPerLabel => Self {
                rule: "dev-per-label".into(),
                thresholds: (0..data.labels.len()).map(own).collect(),
                at_least_one,
            },
            _ => shared,
        }
    }

    /// Raises the nearest score to just above its threshold where that is called for. A score of 0 never is.
    pub fn complete(&self, scores: &mut [f32]) {
        let margin = |label: &usize| scores[*label] / self.thresholds[*label];
        let nearest = (0..scores.len())
            .filter(|&label| self.at_least_one && scores[label] > 0.0)
            .max_by(|a, b| margin(a).total_cmp(&margin(b)));
        if let Some(label) = nearest {
            scores[label] = scores[label].max(self.thresholds[label].next_up());
        }
    }

    /// The dev split, judged.
    pub fn grid(&self, data: &Data, dev_scores: &[Vec<f32>]) -> Grid {
        let mut cells = Vec::new();
        for (article, (example, mut scores)) in
            data.dev.iter().zip(dev_scores.iter().cloned()).enumerate()
        {
            self.complete(&mut scores);
            let cell = |(label, score)| Cell {
                label,
                article,
                score,
                predicted: score > self.thresholds[label],
                gold: example.gold[label],
                term: false,
            };
            cells.extend(scores.into_iter().enumerate().map(cell));
        }
        Grid::new(cells)
    }
}
