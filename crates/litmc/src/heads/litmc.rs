//! LitMC's label modules and pair modules.
//!
//! A label's module adds two vectors: one from the first token, and one from its own attention over all
//! tokens. A pair's module lets each of two labels attend to the other, and predicts whether both apply. It
//! only helps to train the labels' attention.
//!
//! If the head scores passages, attention runs over those in place of tokens. Each passage then gets a logit from
//! its own vector and from what it attends to, and a shortcut adds a linear function of its vector.
//!
//! Where only the mean of an attention's output is used, the tokens are pooled first and projected after,
//! which gives the same vector for 60% of the work.

use std::{collections::HashMap, slice};

use candle_core::{Device, Result, Tensor};
use litlabel_encoder::training::{attention, mean_attention, pool, pool_first, pool_mean};

use super::{
    head::{Head, HeadInput},
    initializer::{Initializer, LayerShape},
    label_logits::LabelLogits,
    start::LabelStart,
};
use crate::{
    data::LabelPair,
    loss::{mean_focal, sum_over_rows},
};

/// It is small, so that attention starts almost even.
const QUERY_AND_KEY_GAIN: f32 = 0.25;

/// The label whose module a tensor of this name is part of.
pub(crate) fn label_of(name: &str) -> Option<usize> {
    name.strip_prefix("label.")?.split('.').next()?.parse().ok()
}

/// Whether a tensor of this name is part of a pair's module.
pub(crate) fn is_of_pair_module(name: &str) -> bool {
    name.starts_with("pair.")
}

fn is_paired(label: usize, pairs: &[LabelPair]) -> bool {
    pairs.iter().any(|pair| pair.contains(label))
}

pub(super) fn initialize(
    head: &Head,
    initializer: &mut Initializer<'_>,
    width: usize,
    starts: &[LabelStart],
) -> Result<()> {
    let settings = &head.settings;
    let mlp_output = settings.mlp.last().copied().unwrap_or(width);
    for (label, start) in starts.iter().enumerate() {
        let name = |part: &str| format!("label.{label}.{part}");
        if settings.label_module || is_paired(label, &head.pairs) {
            initialize_attention(initializer, &name("attention"), width)?;
        }
        if settings.label_module {
            initializer.mlp(&name("mlp"), width, &settings.mlp)?;
        }
        initializer.mlp(&name("cls"), width, &settings.mlp)?;
        if head.scores_passages() {
            initializer.classifier(&name("classifier"), mlp_output, 0.0)?;
            initializer.label_classifier(&name("shortcut"), width, slice::from_ref(start))?;
        } else {
            initializer.classifier(&name("classifier"), mlp_output, start.log_odds)?;
        }
    }
    for (number, pair) in head.pairs.iter().enumerate() {
        for side in 0..2 {
            initialize_attention(
                initializer,
                &format!("pair.{number}.{side}.attention"),
                width,
            )?;
            initializer.mlp(&format!("pair.{number}.{side}.mlp"), width, &settings.mlp)?;
        }
        let [a, b] = pair.labels;
        let rarer = starts[a].log_odds.min(starts[b].log_odds);
        initializer.classifier(&format!("pair.{number}.classifier"), mlp_output, rarer)?;
    }
    Ok(())
}

/// Attention starts as the mean of the tokens, which a pretrained backbone already makes good use of.
fn initialize_attention(initializer: &mut Initializer<'_>, name: &str, width: usize) -> Result<()> {
    let square = LayerShape {
        inputs: width,
        outputs: width,
    };
    initializer.layer(&format!("{name}.query"), square, QUERY_AND_KEY_GAIN)?;
    initializer.layer(&format!("{name}.key"), square, QUERY_AND_KEY_GAIN)?;
    initializer.identity_layer(&format!("{name}.value"), width)?;
    initializer.identity_layer(&format!("{name}.output"), width)
}

/// Self-attention's output for every row.
fn self_attention(head: &Head, input: &HeadInput<'_>, name: &str) -> Result<Tensor> {
    let project = |part: &str, x: &Tensor| input.parameters.linear(&format!("{name}.{part}"), x);
    let context = attention(
        &project("query", &input.rows)?,
        &project("key", &input.rows)?,
        &project("value", &input.rows)?,
        &input.lengths,
        head.settings.attention_heads,
    )?;
    project("output", &context)
}

/// For each text, the mean output of the attention that the rows of `from` pay to those of `to`.
fn pooled_attention(
    head: &Head,
    input: &HeadInput<'_>,
    name: &str,
    from: &Tensor,
    to: &Tensor,
) -> Result<Tensor> {
    let heads = head.settings.attention_heads;
    let width = to.dim(1)?;
    let project = |part: &str, x: &Tensor| input.parameters.linear(&format!("{name}.{part}"), x);
    let weights = mean_attention(
        &project("query", from)?,
        &project("key", to)?,
        &input.lengths,
        heads,
    )?;
    let values = project("value", &pool(&weights, to, &input.lengths)?)?;

    // Each head has pooled a whole vector, of which only its own block of columns counts. In a text's
    // square of heads by blocks, those blocks are the diagonal.
    let blocks = values.reshape(((), heads * heads, width / heads))?;
    let diagonal = (0..heads).map(|number| (number * heads + number) as u32);
    let context = blocks.index_select(&Tensor::from_iter(diagonal, &Device::Cpu)?, 1)?;
    project("output", &context.reshape(((), width))?)
}

struct LabelOutputs {
    /// For the labels that were asked for.
    logits: LabelLogits,
    /// For each label that is in a pair, its attention's output for every row.
    attended: HashMap<usize, Tensor>,
}

fn run_label_modules(
    head: &Head,
    input: &mut HeadInput<'_>,
    labels: &[usize],
    pairs: &[LabelPair],
) -> Result<LabelOutputs> {
    let own_vectors = if head.scores_passages() {
        input.rows.clone()
    } else {
        pool_first(&input.rows, &input.lengths)?
    };
    let mut attended = HashMap::new();
    let mut columns = Vec::new();
    for &label in labels {
        let name = |part: &str| format!("label.{label}.{part}");
        let mlp_layers = head.settings.mlp.len();
        if is_paired(label, pairs) {
            attended.insert(label, self_attention(head, input, &name("attention"))?);
        }
        let mut vectors = input.mlp(&name("cls"), mlp_layers, &own_vectors)?;
        if head.settings.label_module {
            let context = label_context(head, input, &name("attention"), attended.get(&label))?;
            vectors = (vectors + input.mlp(&name("mlp"), mlp_layers, &context)?)?;
        }
        let mut column = input.parameters.linear(&name("classifier"), &vectors)?;
        if head.scores_passages() {
            column = (column + input.parameters.linear(&name("shortcut"), &own_vectors)?)?;
        }
        columns.push(column);
    }

    let logits = LabelLogits(Tensor::cat(&columns, 1)?);
    Ok(LabelOutputs { logits, attended })
}

/// What a label's attention gives each passage, or else each text. `attended` is its output, if that is known.
fn label_context(
    head: &Head,
    input: &HeadInput<'_>,
    name: &str,
    attended: Option<&Tensor>,
) -> Result<Tensor> {
    match (attended, head.scores_passages()) {
        (Some(passages), true) => Ok(passages.clone()),
        (None, true) => self_attention(head, input, name),
        (Some(tokens), false) => pool_mean(tokens, &input.lengths),
        (None, false) => pooled_attention(head, input, name, &input.rows, &input.rows),
    }
}

/// A row for each text, and a column for each of the head's pairs.
fn pair_logits(
    head: &Head,
    input: &mut HeadInput<'_>,
    attended: &HashMap<usize, Tensor>,
) -> Result<Tensor> {
    let mut columns = Vec::new();
    for (number, pair) in head.pairs.iter().enumerate() {
        let mut run_side = |side: usize, from: usize, to: usize| {
            let name = |part: &str| format!("pair.{number}.{side}.{part}");
            let pooled = pooled_attention(
                head,
                input,
                &name("attention"),
                &attended[&from],
                &attended[&to],
            )?;
            input.mlp(&name("mlp"), head.settings.mlp.len(), &pooled)
        };
        let [a, b] = pair.labels;
        let vector = (run_side(0, a, b)? + run_side(1, b, a)?)?;
        columns.push(
            input
                .parameters
                .linear(&format!("pair.{number}.classifier"), &vector)?,
        );
    }
    Tensor::cat(&columns, 1)
}

pub(super) fn logits(head: &Head, input: &mut HeadInput<'_>) -> Result<LabelLogits> {
    let all_labels = Vec::from_iter(0..head.label_count);
    Ok(run_label_modules(head, input, &all_labels, &[])?.logits)
}

pub(super) fn loss(
    head: &Head,
    input: &mut HeadInput<'_>,
    gold: &[&[bool]],
    only_labels: Option<&[usize]>,
    weight: f32,
) -> Result<Tensor> {
    let all_labels = Vec::from_iter(0..head.label_count);
    let labels = only_labels.unwrap_or(&all_labels);
    let pairs: &[LabelPair] = if only_labels.is_some() {
        &[]
    } else {
        &head.pairs
    };
    let outputs = run_label_modules(head, input, labels, pairs)?;
    // A label weighs the same however many others are still trained.
    let share = labels.len() as f32 / head.label_count as f32;
    let label_loss = outputs
        .logits
        .loss(head, input, labels, gold, weight * share)?;
    if pairs.is_empty() {
        return Ok(label_loss);
    }

    let logits = pair_logits(head, input, &outputs.attended)?;
    let pair_weight = weight * head.settings.pair_weight as f32;
    let pair_loss = sum_over_rows(&logits, pair_weight, |row, logits| {
        let gold = pairs.iter().map(|pair| pair.is_in(gold[row]));
        mean_focal(logits, gold, head.settings.focal_gamma as f32)
    })?;
    label_loss + pair_loss
}
