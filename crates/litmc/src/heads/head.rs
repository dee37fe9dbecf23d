//! What the heads of all methods share: their description, their input and their output.

use candle_core::Tensor;
use litlabel_core::Progress;
use litlabel_encoder::{
    BertEncoder, TokenIds, TokenWindow,
    training::{Dropout, Parameters, TextLengths},
};
use litlabel_linear::sigmoid;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Method, TrainError, TrainingData, TrainingSettings,
    data::LabelPair,
    loss::{CROSS_ENTROPY, focal},
};

/// A head's architecture. Its values are in [`Parameters`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Head {
    pub method: Method,
    pub settings: TrainingSettings,
    #[serde(rename = "labels")]
    pub label_count: usize,
    /// The pairs of labels that have a module.
    pub pairs: Vec<LabelPair>,
    /// The most labels that a training article has.
    #[serde(rename = "most_labels")]
    pub max_labels_per_article: usize,
}

pub(crate) struct TokenizedTexts {
    pub ids: Vec<Vec<u32>>,
    /// How many texts were cut.
    pub truncated: usize,
}

impl Head {
    pub fn for_data(method: Method, settings: &TrainingSettings, data: &TrainingData) -> Self {
        let pairs = if method == Method::Litmc && settings.pair_module {
            data.frequent_pairs(settings.pair_threshold)
        } else {
            Vec::new()
        };
        let labels_per_article = data.train.iter().map(|example| count_true(&example.gold));
        Self {
            method,
            settings: settings.clone(),
            label_count: data.labels.len(),
            pairs,
            max_labels_per_article: labels_per_article.max().unwrap_or(0),
        }
    }

    /// As much of each text as this head reads. `progress` is not advanced.
    pub fn tokenize(
        &self,
        encoder: &BertEncoder,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<TokenizedTexts, TrainError> {
        let settings = &self.settings;
        let window = TokenWindow {
            max_tokens: settings.max_tokens,
            from_start: (settings.max_tokens as f64 * settings.start_share) as usize,
        };
        let tokenize = |text: &&str| -> Result<TokenIds, TrainError> {
            progress.check()?;
            let kept = self.readable_start(text);
            let mut tokens = encoder.token_window(kept, window)?;
            tokens.truncated |= kept.len() < text.len();
            Ok(tokens)
        };
        let tokenized: Vec<_> = texts.par_iter().map(tokenize).collect::<Result<_, _>>()?;
        Ok(TokenizedTexts {
            truncated: tokenized.iter().filter(|text| text.truncated).count(),
            ids: tokenized.into_iter().map(|text| text.ids).collect(),
        })
    }

    /// ML-Net reads only a text's first characters.
    fn readable_start<'a>(&self, text: &'a str) -> &'a str {
        if self.method == Method::Mlnet
            && let Some((end, _)) = text.char_indices().nth(self.settings.max_characters)
        {
            return &text[..end];
        }
        text
    }
}

pub(super) fn count_true(gold: &[bool]) -> usize {
    gold.iter().filter(|&&has_label| has_label).count()
}

/// The token vectors of some texts, and all else that a head needs in order to run.
pub(crate) struct HeadInput<'a> {
    pub parameters: &'a Parameters,
    /// A row for each token of each text.
    pub tokens: Tensor,
    pub lengths: TextLengths,
    pub dropout: Dropout,
}

impl HeadInput<'_> {
    /// Applies dropout, and then the first `layers` layers of this name, each with a ReLU.
    pub(super) fn mlp(
        &mut self,
        name: &str,
        layers: usize,
        x: &Tensor,
    ) -> candle_core::Result<Tensor> {
        let mut x = self.dropout.apply(x)?;
        for layer in 0..layers {
            x = self
                .parameters
                .linear(&format!("{name}.{layer}"), &x)?
                .relu()?;
        }
        Ok(x)
    }
}

/// What a head makes of one text.
#[derive(Clone, Debug)]
pub(crate) struct HeadOutput {
    /// From 0 to 1, for each label.
    pub scores: Vec<f32>,
    /// Each label's loss. It is empty if no gold labels were given.
    pub losses: Vec<f32>,
}

impl HeadOutput {
    /// One output for each row, for a head that decides each label on its own.
    pub(super) fn from_logits(logits: &Tensor, gold: &[&[bool]]) -> candle_core::Result<Vec<Self>> {
        let mut outputs = Vec::new();
        for (row, logits) in logits.to_vec2::<f32>()?.into_iter().enumerate() {
            let gold = gold.get(row).copied().unwrap_or_default();
            let losses = logits
                .iter()
                .zip(gold)
                .map(|(&logit, &gold)| focal(logit, gold, CROSS_ENTROPY).value)
                .collect();
            let scores = logits.into_iter().map(sigmoid).collect();
            outputs.push(Self { scores, losses });
        }
        Ok(outputs)
    }
}
