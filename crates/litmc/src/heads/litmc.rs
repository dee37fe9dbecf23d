//! LitMC's label modules and pair modules.
//!
//! Where only the mean of an attention's output is used, the tokens are pooled first and projected after,
//! which gives the same vector for 60% of the work.

use std::collections::HashMap;

use candle_core::{Device, Result, Tensor};
use litlabel_encoder::training::{Dropout, attention, attention_shares, pool};

use super::{Head, Pass, Start};
use crate::loss::{mean_focal, summed};

/// The label whose module a tensor of this name is part of.
pub(crate) fn label_of(name: &str) -> Option<usize> {
    name.strip_prefix("label.")?.split('.').next()?.parse().ok()
}

pub(super) fn start(head: &Head, start: &mut Start<'_>, width: usize, odds: &[f32]) -> Result<()> {
    // It starts as the mean of the tokens, which a pretrained backbone already makes good use of.
    let attention = |start: &mut Start<'_>, name: &str| {
        let layers = [
            ("query", 0.25, 0.0),
            ("key", 0.25, 0.0),
            ("value", 0.0, 1.0),
            ("output", 0.0, 1.0),
        ];
        layers
            .into_iter()
            .try_for_each(|(part, variance, diagonal)| {
                start.layer(
                    &format!("{name}.{part}"),
                    (width, width),
                    variance,
                    diagonal,
                    Vec::new(),
                )
            })
    };
    let (settings, mlp) = (&head.settings, &head.settings.mlp);
    for (label, &odds) in odds.iter().enumerate() {
        if settings.label_module || head.pairs.iter().any(|&(a, b)| a == label || b == label) {
            attention(start, &format!("label.{label}.attention"))?;
        }
        if settings.label_module {
            start.mlp(&format!("label.{label}.mlp"), width, mlp)?;
        }
        let last = start.mlp(&format!("label.{label}.cls"), width, mlp)?;
        start.layer(
            &format!("label.{label}.classifier"),
            (1, last),
            0.1,
            0.0,
            vec![odds],
        )?;
    }
    for (pair, &(a, b)) in head.pairs.iter().enumerate() {
        for side in 0..2 {
            attention(start, &format!("pair.{pair}.{side}.attention"))?;
            start.mlp(&format!("pair.{pair}.{side}.mlp"), width, mlp)?;
        }
        start.layer(
            &format!("pair.{pair}.classifier"),
            (1, mlp.last().copied().unwrap_or(width)),
            0.1,
            0.0,
            vec![odds[a].min(odds[b])],
        )?;
    }
    Ok(())
}

/// Self-attention's output for every token.
fn attend(head: &Head, pass: &Pass<'_>, name: &str) -> Result<Tensor> {
    let [queries, keys, values] = ["query", "key", "value"].map(|part| {
        pass.parameters
            .linear(&format!("{name}.{part}"), pass.tokens)
    });
    let context = attention(
        [&queries?, &keys?, &values?],
        pass.lengths,
        head.settings.attention_heads,
        &mut Dropout::new(0.0, 0),
    )?;
    pass.parameters.linear(&format!("{name}.output"), &context)
}

/// Each text's mean of the attention from `from` to `to`.
fn attend_and_pool(
    head: &Head,
    pass: &Pass<'_>,
    name: &str,
    [from, to]: [&Tensor; 2],
) -> Result<Tensor> {
    let (heads, width, project) = (
        head.settings.attention_heads,
        to.dim(1)?,
        |part: &str, x: &Tensor| pass.parameters.linear(&format!("{name}.{part}"), x),
    );
    let shares = attention_shares(
        [&project("query", from)?, &project("key", to)?],
        pass.lengths,
        heads,
    )?;
    let values = project("value", &pool(&shares, to, pass.lengths)?)?.reshape((
        (),
        heads * heads,
        width / heads,
    ))?;
    // Of each head's pooled vector, only that head's columns count.
    let own = Tensor::from_iter(
        (0..heads as u32).map(|number| number * (heads as u32 + 1)),
        &Device::Cpu,
    )?;
    project(
        "output",
        &values.index_select(&own, 1)?.reshape(((), width))?,
    )
}

/// The logits of these labels, and of the head's pairs if they are given.
pub(super) fn forward(
    head: &Head,
    pass: &mut Pass<'_>,
    labels: &[usize],
    pairs: &[(usize, usize)],
) -> Result<(Tensor, Option<Tensor>)> {
    let (layers, first) = (head.settings.mlp.len(), pass.lengths.first(pass.tokens)?);
    let (mut attended, mut logits, mut pair_logits) = (HashMap::new(), Vec::new(), Vec::new());
    for &label in labels {
        let name = |part: &str| format!("label.{label}.{part}");
        if pairs.iter().any(|&(a, b)| a == label || b == label) {
            attended.insert(label, attend(head, pass, &name("attention"))?);
        }
        let mut vector = pass.mlp(&name("cls"), layers, &first)?;
        if head.settings.label_module {
            let pooled = match attended.get(&label) {
                Some(tokens) => pass.lengths.mean(tokens)?,
                None => attend_and_pool(head, pass, &name("attention"), [pass.tokens; 2])?,
            };
            vector = (vector + pass.mlp(&name("mlp"), layers, &pooled)?)?;
        }
        logits.push(pass.parameters.linear(&name("classifier"), &vector)?);
    }
    for (pair, (a, b)) in pairs.iter().enumerate() {
        let [there, back] = [(0, [a, b]), (1, [b, a])].map(|(side, ends)| {
            let pooled = attend_and_pool(
                head,
                pass,
                &format!("pair.{pair}.{side}.attention"),
                ends.map(|label| &attended[label]),
            )?;
            pass.mlp(&format!("pair.{pair}.{side}.mlp"), layers, &pooled)
        });
        pair_logits.push(
            pass.parameters
                .linear(&format!("pair.{pair}.classifier"), &(there? + back?)?)?,
        );
    }
    Ok((
        Tensor::cat(&logits, 1)?,
        (!pairs.is_empty())
            .then(|| Tensor::cat(&pair_logits, 1))
            .transpose()?,
    ))
}

pub(super) fn loss(
    head: &Head,
    pass: &mut Pass<'_>,
    gold: &[&[bool]],
    only: Option<&[usize]>,
    weight: f32,
) -> Result<Tensor> {
    let all = Vec::from_iter(0..head.labels);
    let (labels, pairs) = only.map_or((&all[..], &head.pairs[..]), |labels| (labels, &[]));
    let (logits, pair_logits) = forward(head, pass, labels, pairs)?;
    // A label weighs the same however many others are still trained.
    let share = labels.len() as f32 / head.labels as f32;
    let loss = summed(&logits, weight * share, |row, logits| {
        mean_focal(logits, labels.iter().map(|&label| gold[row][label]), 0.0)
    })?;
    let Some(logits) = pair_logits else {
        return Ok(loss);
    };
    let both = |row: usize, logits: &[f32]| {
        mean_focal(
            logits,
            pairs.iter().map(|&(a, b)| gold[row][a] && gold[row][b]),
            head.settings.focal_gamma as f32,
        )
    };
    loss + summed(&logits, weight * head.settings.pair_weight as f32, both)?
}
