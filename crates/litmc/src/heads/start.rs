//! What each label's output is before any training.
//!
//! A text is as likely to have a label as the label is common. If a head reads passages, it can also start from the
//! label's name: a passage whose vector is near the name's speaks for the label.

use litlabel_core::{Encoder, Silent, dot};
use litlabel_encoder::{BertEncoder, training::TextLengths};
use rayon::prelude::*;

use super::head::{Head, TokenizedExample};
use crate::{HeadPooling, TrainError, TrainingData};

/// A label's prior is kept within these bounds, so that its log-odds are finite.
const LEAST_PRIOR: f32 = 1e-3;
const GREATEST_PRIOR: f32 = 0.99;
/// So many training articles show how near to a name a passage usually is.
const SAMPLED_ARTICLES: usize = 16;
/// The standard deviation of their passages' first logits.
const LOGIT_DEVIATION: f32 = 1.5;
/// Passages that all lie equally near would otherwise give endless weights.
const LEAST_DEVIATION: f32 = 0.1;

/// The first values of one label's last layer.
#[derive(Clone, Debug)]
pub(crate) struct LabelStart {
    /// Of the label among the training articles.
    pub log_odds: f32,
    /// What makes those the log-odds of a typical passage or text.
    pub bias: f32,
    /// A weight for each value of a passage's vector. `None` stands for small random ones.
    pub weights: Option<Vec<f32>>,
}

impl LabelStart {
    /// `prior` is the share of the training articles that have the label.
    pub fn from_prior(prior: f32) -> Self {
        let prior = prior.clamp(LEAST_PRIOR, GREATEST_PRIOR);
        Self::from_log_odds((prior / (1.0 - prior)).ln())
    }

    pub fn from_log_odds(log_odds: f32) -> Self {
        Self {
            log_odds,
            bias: log_odds,
            weights: None,
        }
    }

    /// One for each label of `data`, whose training articles are `examples`.
    pub fn of_each_label(
        encoder: &BertEncoder,
        head: &Head,
        data: &TrainingData,
        examples: &[TokenizedExample<'_>],
    ) -> Result<Vec<Self>, TrainError> {
        let prior = |label: usize| data.positives(label) as f32 / examples.len() as f32;
        let mut starts: Vec<_> = (0..data.labels.len())
            .map(|label| Self::from_prior(prior(label)))
            .collect();
        if !(head.scores_passages() && head.settings.label_names) {
            return Ok(starts);
        }

        encoder.load()?;
        let sample = examples[..examples.len().min(SAMPLED_ARTICLES)]
            .par_iter()
            .map(|example| passage_vectors(encoder, head, &example.passages))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        let names: Vec<_> = data.labels.iter().map(String::as_str).collect();
        let names = head.tokenize(encoder, &names, &Silent)?.passages;
        for (start, name) in starts.iter_mut().zip(names) {
            let name_vector = passage_vectors(encoder, head, &name)?.swap_remove(0);
            start.point_at(name_vector, &sample);
        }
        Ok(starts)
    }

    /// Makes this vector the weights. The sample's passages then get logits around the label's log-odds.
    fn point_at(&mut self, mut vector: Vec<f32>, sample: &[Vec<f32>]) {
        let products: Vec<_> = sample.iter().map(|passage| dot(&vector, passage)).collect();
        let count = products.len() as f32;
        let mean = products.iter().sum::<f32>() / count;
        let squares: f32 = products
            .iter()
            .map(|product| (product - mean).powi(2))
            .sum();
        let length = dot(&vector, &vector).sqrt();
        let deviation = (squares / count).sqrt().max(LEAST_DEVIATION * length);
        let scale = LOGIT_DEVIATION / deviation;
        for value in &mut vector {
            *value *= scale;
        }
        self.bias = self.log_odds - scale * mean;
        self.weights = Some(vector);
    }
}

/// Each passage's vector, as the untrained backbone gives it.
fn passage_vectors(
    encoder: &BertEncoder,
    head: &Head,
    passages: &[Vec<u32>],
) -> Result<Vec<Vec<f32>>, TrainError> {
    let token_vectors = encoder.token_vectors(passages)?;
    let tokens: Vec<_> = token_vectors.chunks_exact(encoder.width()).collect();
    let mut vectors = Vec::new();
    for span in TextLengths::of(passages).spans() {
        let pooled = match head.settings.pooling {
            HeadPooling::Cls => &tokens[span][..1],
            HeadPooling::Mean => &tokens[span],
        };
        let mut mean = vec![0.0; encoder.width()];
        for &token in pooled {
            for (mean, value) in mean.iter_mut().zip(token) {
                *mean += value / pooled.len() as f32;
            }
        }
        vectors.push(mean);
    }
    Ok(vectors)
}
