//! One sigmoid layer on a text's pooled vector, for the methods `linear` and `binary`.

use candle_core::{Result, Tensor};
use litlabel_encoder::training::{pool_first, pool_mean};

use super::{
    head::{Head, HeadInput},
    initializer::Initializer,
};
use crate::{
    HeadPooling,
    loss::{CROSS_ENTROPY, mean_focal, sum_over_rows},
};

pub(super) fn initialize(
    initializer: &mut Initializer<'_>,
    width: usize,
    log_odds: &[f32],
) -> Result<()> {
    initializer.classifier("classifier", width, log_odds)
}

pub(super) fn logits(head: &Head, input: &mut HeadInput<'_>) -> Result<Tensor> {
    let pooled = match head.settings.pooling {
        HeadPooling::Cls => pool_first(&input.tokens, &input.lengths)?,
        HeadPooling::Mean => pool_mean(&input.tokens, &input.lengths)?,
    };
    input
        .parameters
        .linear("classifier", &input.dropout.apply(&pooled)?)
}

pub(super) fn loss(
    head: &Head,
    input: &mut HeadInput<'_>,
    gold: &[&[bool]],
    weight: f32,
) -> Result<Tensor> {
    sum_over_rows(&logits(head, input)?, weight, |row, logits| {
        mean_focal(logits, gold[row].iter().copied(), CROSS_ENTROPY)
    })
}
