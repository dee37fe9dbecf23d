//! A label's articles seen together: how many of them deserve it, and what the articles like each
//! one have.
//!
//! The latter is self-training: a ridge regression of the first probabilities on words, headings
//! and vectors.

use std::collections::BTreeMap;

use litlabel_linear::sigmoid;
use serde::{Deserialize, Serialize};

use super::{
    example::{Answer, EarlierExample, Example},
    features::{NeighbourFeatures, PoolFeatures, Prior, flag},
    ridge::{RidgeModel, RidgeTarget},
    weights::SecondInputs,
};

/// The penalty of the ridge regression.
const PENALTY: f64 = 2.0;
/// An article whose answer is known is fitted more closely.
const PENALTY_IF_KNOWN: f64 = 0.5;
/// An article with neither a host nor a term takes part in self-training from this probability on.
const LEAST_PROBABILITY: f32 = 0.02;
/// First logits are kept within this, beyond which they say no more.
const LARGEST_LOGIT: f32 = 9.0;

/// Standardised values are kept within this many standard deviations.
const LARGEST_Z_SCORE: f32 = 4.0;
const LEAST_VARIANCE_OF_LOGITS: f32 = 1.0;
const LEAST_VARIANCE_OF_ESTIMATES: f32 = 1e-3;
/// This is added to an expected count, so that its logarithm is finite.
const COUNT_SMOOTHING: f32 = 0.1;

// Each rate's prior: its usual value, and how many articles that counts as.
const MEAN_OF_LIKELY: Prior = Prior::new(0.5, 0.002);
const LABEL_GIVEN_HOST: Prior = Prior::new(0.1, 1.0);
const LABEL_GIVEN_HOST_AND_NO_TERM: Prior = Prior::new(0.02, 1.0);
const LABEL_GIVEN_TERM: Prior = Prior::new(0.3, 1.0);

/// Sums of weighted values, which give their mean and variance.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Moments {
    weight: f32,
    sum: f32,
    sum_of_squares: f32,
}

impl Moments {
    fn add(&mut self, value: f32, weight: f32) {
        self.weight += weight;
        self.sum += weight * value;
        self.sum_of_squares += weight * value * value;
    }

    /// Raises the sum to `value` if it `applies`. A value above the sum cannot have been counted in
    /// it.
    fn including_this_article(mut self, applies: bool, value: f32) -> Self {
        if applies && value > self.sum {
            self.add(value - self.sum, 1.0);
        }
        self
    }

    /// `least_variance` keeps equal values from being pulled apart.
    fn standardise(self, value: f32, least_variance: f32) -> f32 {
        if self.weight == 0.0 {
            return 0.0;
        }
        let mean = self.sum / self.weight;
        let variance = (self.sum_of_squares / self.weight - mean * mean).max(0.0);
        ((value - mean) / (variance + least_variance).sqrt())
            .clamp(-LARGEST_Z_SCORE, LARGEST_Z_SCORE)
    }

    fn logit(self, prior: Prior) -> f32 {
        prior.logit(self.sum, self.weight)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct PoolStatistics {
    ridge: RidgeModel,
    /// The estimates of the articles that the ridge was fitted on, by their revision.
    left_out: BTreeMap<u64, f32>,
    estimates: Moments,
    mean_of_likely: f32,
    best_logit: f32,
    hosted_logits: Moments,
    /// The last four fields sum up first probabilities.
    hosted: Moments,
    hosted_without_term: Moments,
    elsewhere: Moments,
    with_term: Moments,
}

/// The article's known answer, or else its first probability. None if it is too unlikely to matter.
fn self_training_target(earlier: &EarlierExample, probability: f32) -> Option<RidgeTarget<'_>> {
    let article = &earlier.example.representation;
    if let Some(answer) = earlier.answer {
        let value = flag(answer != Answer::Verdict(false));
        return Some(RidgeTarget {
            article,
            value,
            penalty: PENALTY_IF_KNOWN,
        });
    }
    let features = &earlier.example.features;
    let is_likely = features.has_host() || features.has_term() || probability >= LEAST_PROBABILITY;
    is_likely.then_some(RidgeTarget {
        article,
        value: probability,
        penalty: PENALTY,
    })
}

impl PoolStatistics {
    /// `logits` are the examples' first scores.
    pub fn fit(examples: &[EarlierExample], logits: &[f32]) -> Self {
        let mut pool = Self {
            best_logit: -LARGEST_LOGIT,
            ..Self::default()
        };
        let mut targets = Vec::new();
        let mut revisions = Vec::new();
        for (earlier, logit) in examples.iter().zip(logits) {
            let logit = logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT);
            pool.count(&earlier.example, logit, earlier.weight);
            if let Some(target) = self_training_target(earlier, sigmoid(logit)) {
                revisions.push(earlier.example.revision);
                targets.push(target);
            }
        }
        let fit = RidgeModel::fit(&targets);
        for &estimate in &fit.left_out {
            pool.estimates.add(estimate, 1.0);
        }
        let left_out = revisions.into_iter().zip(fit.left_out).collect();
        Self {
            ridge: fit.model,
            mean_of_likely: fit.mean,
            left_out,
            ..pool
        }
    }

    fn count(&mut self, example: &Example, logit: f32, weight: f32) {
        let features = &example.features;
        let probability = sigmoid(logit);
        self.best_logit = self.best_logit.max(logit);
        if features.has_host() {
            self.hosted.add(probability, weight);
            self.hosted_logits.add(logit, weight);
        } else {
            self.elsewhere.add(probability, weight);
        }
        if features.has_term() {
            self.with_term.add(probability, weight);
        } else if features.has_host() {
            self.hosted_without_term.add(probability, weight);
        }
    }

    /// What the second network reads. Expected counts are multiplied by `scale`.
    pub fn inputs<'a>(
        &self,
        example: &'a Example,
        first_logit: f32,
        scale: f32,
    ) -> SecondInputs<'a> {
        let pair = &example.features;
        let first_logit = first_logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT);
        let known = self.left_out.get(&example.revision).copied();
        let estimate = known.unwrap_or_else(|| self.ridge.estimate(&example.representation));
        let neighbours = NeighbourFeatures {
            first_logit,
            first_logit_among_hosted: self
                .hosted_logits
                .standardise(first_logit, LEAST_VARIANCE_OF_LOGITS),
            neighbours: estimate,
            neighbours_standardised: self
                .estimates
                .standardise(estimate, LEAST_VARIANCE_OF_ESTIMATES),
            neighbours_in_host: estimate * flag(pair.has_host()),
            neighbours_with_term: estimate * flag(pair.has_term()),
        };

        // The article may have been imported after the fit.
        let probability = sigmoid(first_logit);
        let hosted = self
            .hosted
            .including_this_article(pair.has_host(), probability);
        let elsewhere = self
            .elsewhere
            .including_this_article(!pair.has_host(), probability);
        let with_term = self
            .with_term
            .including_this_article(pair.has_term(), probability);
        let expected = |moments: Moments| {
            ((moments.sum * scale).max(moments.sum.min(1.0)) + COUNT_SMOOTHING).ln()
        };
        let mean_of_likely = if self.left_out.is_empty() {
            probability
        } else {
            self.mean_of_likely
        };
        let pool = PoolFeatures {
            best_logit: self.best_logit.max(first_logit),
            mean_logit_of_likely: MEAN_OF_LIKELY.logit(mean_of_likely, 1.0),
            expected_hosted: expected(hosted),
            expected_elsewhere: expected(elsewhere),
            expected_rate_given_host: hosted.logit(LABEL_GIVEN_HOST),
            expected_rate_given_host_and_no_term: self
                .hosted_without_term
                .logit(LABEL_GIVEN_HOST_AND_NO_TERM),
            expected_rate_given_term: with_term.logit(LABEL_GIVEN_TERM),
        };
        SecondInputs {
            pair,
            neighbours,
            pool,
        }
    }
}
