//! The tf-idf baseline: for each label, the mean of three balanced logistic regressions.
//!
//! A few telling words decide some labels, and the whole vocabulary others. So one regression is sparse
//! (L1), one is dense (L2), and one is dense on words scaled by their naive Bayes ratio (Wang and Manning
//! 2012). Their mean is one linear model, and does at least as well as the best of them in cross-validation.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use candle_core::{Device, Tensor};
use litlabel_core::{Progress, Unit};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    TrainError, TrainingData, TrainingSettings,
    folders::{read_json, write_json},
    loss::{focal, sigmoid},
    tfidf_words::content_words,
};

pub(crate) const VOCABULARY: &str = "vocabulary.json";
const WEIGHTS: &str = "tfidf.safetensors";
/// A long word's first letters are a feature too, which joins its derivations.
const PREFIX: usize = 6;
const NEWTON_STEPS: usize = 12;
const PASSES: usize = 6;

/// Indexes with their values.
type Sparse = Vec<(u32, f32)>;

#[derive(Serialize, Deserialize)]
struct Vocabulary {
    ngrams: usize,
    /// Each feature's column and idf.
    features: BTreeMap<String, (u32, f32)>,
}

pub(crate) struct Tfidf {
    vocabulary: Vocabulary,
    /// For each label, a weight per feature and then the intercept.
    weights: Vec<Vec<f32>>,
}

/// Each feature once, in order, with its count.
fn features(text: &str, ngrams: usize) -> Vec<(String, f32)> {
    let words = content_words(text);
    let prefixes = words
        .iter()
        .filter(|word| word.len() >= PREFIX)
        .map(|word| format!("{}-", &word[..word.floor_char_boundary(PREFIX)]));
    let mut all: Vec<_> = (1..=ngrams)
        .flat_map(|size| words.windows(size))
        .map(|run| run.join(" "))
        .chain(prefixes)
        .collect();
    all.sort_unstable();
    all.chunk_by(|a, b| a == b)
        .map(|same| (same[0].clone(), same.len() as f32))
        .collect()
}

impl Vocabulary {
    /// Sublinear counts times idf, at unit length, and a 1 for the intercept.
    fn row(&self, features: &[(String, f32)]) -> Sparse {
        let known = features.iter().filter_map(|(name, count)| {
            self.features
                .get(name)
                .map(|(column, idf)| (*column, (1.0 + count.ln()) * idf))
        });
        let row: Sparse = known.collect();
        let length = row
            .iter()
            .map(|(_, value)| value * value)
            .sum::<f32>()
            .sqrt();
        row.into_iter()
            .map(|(column, value)| (column, value / length))
            .chain([(self.features.len() as u32, 1.0)])
            .collect()
    }
}

impl Tfidf {
    pub fn fit(data: &TrainingData, settings: &TrainingSettings, progress: &dyn Progress) -> Self {
        let texts: Vec<_> = data
            .train
            .par_iter()
            .map(|example| features(&example.text, settings.ngrams))
            .collect();
        let mut counts = HashMap::<&str, usize>::new();
        texts
            .iter()
            .flatten()
            .for_each(|(name, _)| *counts.entry(name).or_default() += 1);
        let common: BTreeMap<_, _> = counts
            .into_iter()
            .filter(|(_, count)| *count >= settings.min_articles)
            .collect();
        let idf = |count: usize| ((1 + texts.len()) as f32 / (1 + count) as f32).ln() + 1.0;
        let features = common
            .into_iter()
            .zip(0..)
            .map(|((name, count), column)| (name.into(), (column, idf(count))))
            .collect();
        let vocabulary = Vocabulary {
            ngrams: settings.ngrams,
            features,
        };
        let mut columns = vec![Sparse::new(); vocabulary.features.len() + 1];
        for (text, row) in texts.iter().zip(0..) {
            vocabulary
                .row(text)
                .into_iter()
                .for_each(|(column, value)| columns[column as usize].push((row, value)));
        }

        progress.start("Training", data.labels.len() as u64, Unit::Items("labels"));
        let weights = (0..data.labels.len())
            .into_par_iter()
            .with_max_len(1)
            .map(|label| {
                let gold: Vec<_> = data
                    .train
                    .iter()
                    .map(|example| example.gold[label])
                    .collect();
                let (ratios, cost) = (bayes_ratios(&columns, &gold), settings.cost as f32);
                let sparse = regress(&columns, &gold, 30.0 * cost, |_| (1.0, 0.0));
                let dense = regress(&columns, &gold, 10.0 * cost, |_| (0.0, 1.0));
                // Scaling a feature by the ratio's square is dividing its weight's penalty by the fourth power.
                let scaled = regress(&columns, &gold, 3.0 * cost, |column| {
                    (0.0, ratios[column].powi(4).max(1e-6).recip())
                });
                progress.advance(1);
                (0..columns.len())
                    .map(|column| (sparse[column] + dense[column] + scaled[column]) / 3.0)
                    .collect()
            });
        Self {
            weights: weights.collect(),
            vocabulary,
        }
    }

    pub fn score(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let rows = texts
            .par_iter()
            .map(|text| self.vocabulary.row(&features(text, self.vocabulary.ngrams)));
        rows.map(|row| {
            self.weights
                .iter()
                .map(|weights| {
                    sigmoid(
                        row.iter()
                            .map(|&(column, value)| weights[column as usize] * value)
                            .sum(),
                    )
                })
                .collect()
        })
        .collect()
    }

    pub fn save(&self, folder: &Path) -> Result<(), TrainError> {
        Tensor::new(self.weights.clone(), &Device::Cpu)?
            .save_safetensors("weights", folder.join(WEIGHTS))?;
        write_json(&folder.join(VOCABULARY), &self.vocabulary)
    }

    pub fn open(folder: &Path) -> Result<Self, TrainError> {
        let (vocabulary, path): (Vocabulary, _) =
            (read_json(&folder.join(VOCABULARY))?, folder.join(WEIGHTS));
        let tensors = candle_core::safetensors::load(&path, &Device::Cpu)
            .map_err(TrainError::damaged(&path))?;
        let width = vocabulary.features.len() + 1;
        let weights = tensors.get("weights").filter(|weights| {
            weights.dim(1).ok() == Some(width)
                && vocabulary
                    .features
                    .values()
                    .all(|(column, _)| (*column as usize) < width)
        });
        Ok(Self {
            weights: weights
                .ok_or("it does not fit the vocabulary")
                .map_err(TrainError::damaged(&path))?
                .to_vec2()?,
            vocabulary,
        })
    }
}

/// The logarithm of how much likelier each feature is with the label than without. The intercept's is 1.
fn bayes_ratios(columns: &[Sparse], gold: &[bool]) -> Vec<f32> {
    let count = |column: &Sparse, class: bool| {
        1.0 + column
            .iter()
            .filter(|(row, _)| gold[*row as usize] == class)
            .count() as f32
    };
    let [with, without] = [true, false].map(|class| {
        Vec::from_iter(
            columns[..columns.len() - 1]
                .iter()
                .map(|column| count(column, class)),
        )
    });
    let balance = without.iter().sum::<f32>() / with.iter().sum::<f32>();
    with.iter()
        .zip(&without)
        .map(|(with, without)| (with / without * balance).ln())
        .chain([1.0])
        .collect()
}

/// Minimises `cost` times the balanced logistic loss, plus each weight's L1 and L2 `penalty`: Newton steps,
/// each found by coordinate descent (Friedman, Hastie and Tibshirani 2010).
fn regress(
    columns: &[Sparse],
    gold: &[bool],
    cost: f32,
    penalty: impl Fn(usize) -> (f32, f32),
) -> Vec<f32> {
    let positives = gold.iter().filter(|&&gold| gold).count();
    let costs: Vec<_> = gold
        .iter()
        .map(|&class| {
            cost * gold.len() as f32
                / (2 * if class {
                    positives
                } else {
                    gold.len() - positives
                }) as f32
        })
        .collect();
    let penalties: Vec<_> = (0..columns.len()).map(penalty).collect();
    let objective = |weights: &[f32], logits: &[f32]| {
        let losses = logits
            .iter()
            .zip(gold)
            .zip(&costs)
            .map(|((&logit, &gold), cost)| cost * focal(logit, gold, 0.0).value);
        losses
            .chain(
                weights
                    .iter()
                    .zip(&penalties)
                    .map(|(weight, (l1, l2))| l1 * weight.abs() + l2 * weight * weight / 2.0),
            )
            .map(f64::from)
            .sum::<f64>()
    };
    let (mut weights, mut logits) = (vec![0.0; columns.len()], vec![0.0; gold.len()]);
    let (mut order, mut rng) = (
        Vec::from_iter(0..columns.len()),
        fastrand::Rng::with_seed(0),
    );
    for _ in 0..NEWTON_STEPS {
        let bends: Vec<_> = logits
            .iter()
            .zip(&costs)
            .map(|(&logit, cost)| cost * sigmoid(logit) * sigmoid(-logit))
            .collect();
        let mut slopes: Vec<_> = logits
            .iter()
            .zip(gold)
            .zip(&costs)
            .map(|((&logit, &gold), cost)| cost * (sigmoid(logit) - f32::from(gold)))
            .collect();
        let curvatures: Vec<f32> = columns
            .iter()
            .map(|column| {
                column
                    .iter()
                    .map(|&(row, value)| bends[row as usize] * value * value)
                    .sum()
            })
            .collect();
        let (mut next, mut next_logits) = (weights.clone(), logits.clone());
        for _ in 0..PASSES {
            rng.shuffle(&mut order);
            for &column in &order {
                let pull = curvatures[column] * next[column]
                    - columns[column]
                        .iter()
                        .map(|&(row, value)| slopes[row as usize] * value)
                        .sum::<f32>();
                let (l1, l2) = penalties[column];
                let change = (pull.abs() - l1).max(0.0).copysign(pull)
                    / (curvatures[column] + l2).max(1e-9)
                    - next[column];
                next[column] += change;
                for &(row, value) in columns[column].iter().take_while(|_| change != 0.0) {
                    slopes[row as usize] += bends[row as usize] * value * change;
                    next_logits[row as usize] += value * change;
                }
            }
        }
        let before = objective(&weights, &logits);
        let towards = |from: &[f32], to: &[f32], share: f32| {
            Vec::from_iter(
                from.iter()
                    .zip(to)
                    .map(|(from, to)| from + share * (to - from)),
            )
        };
        let mut tries = (0..12).map(|halvings| 0.5_f32.powi(halvings)).map(|share| {
            (
                towards(&weights, &next, share),
                towards(&logits, &next_logits, share),
            )
        });
        let Some(better) = tries.find(|(weights, logits)| objective(weights, logits) < before)
        else {
            break;
        };
        (weights, logits) = better;
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regression_ends_where_the_penalty_balances_the_loss() {
        let (columns, gold) = (
            [vec![(0, 1.0), (1, 1.0)], vec![(1, 0.1), (2, 0.1)]],
            [true, true, false, false],
        );
        // The first weight solves 2 × 4 / (1 + e^w) = 1 under L1, and = w under L2.
        let sparse = regress(&columns, &gold, 4.0, |_| (1.0, 0.0));
        assert!(
            (sparse[0] - 7_f32.ln()).abs() < 1e-2 && sparse[1] == 0.0,
            "{sparse:?}"
        );
        let dense = regress(&columns[..1], &gold, 4.0, |_| (0.0, 1.0))[0];
        assert!((8.0 * sigmoid(-dense) - dense).abs() < 1e-2, "{dense}");
    }
}
