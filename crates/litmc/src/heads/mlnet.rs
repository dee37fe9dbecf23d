//! ML-Net (Du et al. 2019): a bidirectional LSTM with attention ranks the labels, and a second network
//! says how many to keep.

use candle_core::{Result, Tensor};
use litlabel_core::dot;
use litlabel_encoder::training::{Lengths, pool, record, with_values};

use super::{Head, Pass, Start, Verdict};
use crate::loss::{choice, ranking, sigmoid, summed};

pub(super) fn start(head: &Head, start: &mut Start<'_>, width: usize) -> Result<()> {
    let (units, attention) = (head.settings.rnn_units, head.settings.attention_units);
    for direction in ["forward", "backward"] {
        // The forget gate, which is the second, starts open.
        let bias = (0..4 * units)
            .map(|place| f32::from(place / units == 1))
            .collect();
        start.layer(
            &format!("{direction}.input"),
            (4 * units, width),
            1.0,
            0.0,
            bias,
        )?;
        start.layer(
            &format!("{direction}.state"),
            (4 * units, units),
            0.3,
            0.0,
            Vec::new(),
        )?;
        start
            .parameters
            .0
            .remove(&format!("{direction}.state.bias"));
    }
    start.layer(
        "attention.hidden",
        (attention, 2 * units),
        1.0,
        0.0,
        Vec::new(),
    )?;
    start.layer("attention.score", (1, attention), 1.0, 0.0, Vec::new())?;
    start.layer("classifier", (head.labels, 2 * units), 1.0, 0.0, Vec::new())?;
    let last = start.mlp("count", 2 * units, &head.settings.count_mlp)?;
    start.layer(
        "count.classifier",
        (head.most_labels + 1, last),
        1.0,
        0.0,
        Vec::new(),
    )
}

/// The hidden states, from each token's share of the gates (input, forget, output, candidate).
fn lstm(inputs: &Tensor, recurrent: &Tensor, lengths: &Lengths, backward: bool) -> Result<Tensor> {
    let (rows, units) = (inputs.dim(0)?, recurrent.dim(1)?);
    // Each row in the order of reading, with the one read before it.
    let mut order = Vec::new();
    for (first, count) in lengths.spans() {
        let row = |step: usize| first + if backward { count - 1 - step } else { step };
        order.extend((0..count).map(|step| (row(step), step.checked_sub(1).map(row))));
    }
    let (mut gates, mut cells, mut states) = (
        inputs.flatten_all()?.to_vec1::<f32>()?,
        vec![0.0; rows * units],
        vec![0.0; rows * units],
    );
    with_values([recurrent], |[weights]| {
        for &(row, before) in &order {
            let gates = &mut gates[row * 4 * units..][..4 * units];
            for (place, (gate, weights)) in gates
                .iter_mut()
                .zip(weights.chunks_exact(units))
                .enumerate()
            {
                let sum = *gate
                    + before.map_or(0.0, |before| {
                        dot(weights, &states[before * units..][..units])
                    });
                *gate = if place < 3 * units {
                    sigmoid(sum)
                } else {
                    sum.tanh()
                };
            }
            for unit in 0..units {
                let [input, forget, output, candidate] =
                    [0, 1, 2, 3].map(|gate| gates[gate * units + unit]);
                cells[row * units + unit] = input * candidate
                    + forget * before.map_or(0.0, |before| cells[before * units + unit]);
                states[row * units + unit] = output * cells[row * units + unit].tanh();
            }
        }
    })?;
    record(
        [inputs, recurrent],
        (states.clone(), (rows, units)),
        move |[_, weights], gradient| {
            let (mut of_states, mut of_cells) = (gradient.to_vec(), vec![0.0; cells.len()]);
            let (mut of_gates, mut of_weights) = (vec![0.0; gates.len()], vec![0.0; weights.len()]);
            for &(row, before) in order.iter().rev() {
                for unit in 0..units {
                    let (at, [input, forget, output, candidate]) = (
                        row * units + unit,
                        [0, 1, 2, 3].map(|gate| gates[(4 * row + gate) * units + unit]),
                    );
                    let (squashed, old) = (
                        cells[at].tanh(),
                        before.map_or(0.0, |before| cells[before * units + unit]),
                    );
                    let of_cell =
                        of_cells[at] + of_states[at] * output * (1.0 - squashed * squashed);
                    let slopes = [
                        of_cell * candidate * input * (1.0 - input),
                        of_cell * old * forget * (1.0 - forget),
                        of_states[at] * squashed * output * (1.0 - output),
                        of_cell * input * (1.0 - candidate * candidate),
                    ];
                    (0..4)
                        .for_each(|gate| of_gates[(4 * row + gate) * units + unit] = slopes[gate]);
                    if let Some(before) = before {
                        of_cells[before * units + unit] = of_cell * forget;
                    }
                }
                let Some(before) = before.map(|before| before * units..(before + 1) * units) else {
                    continue;
                };
                for ((slope, weights), sums) in of_gates[row * 4 * units..]
                    .iter()
                    .zip(weights.chunks_exact(units))
                    .zip(of_weights.chunks_exact_mut(units))
                {
                    of_states[before.clone()]
                        .iter_mut()
                        .zip(weights)
                        .for_each(|(sum, weight)| *sum += slope * weight);
                    sums.iter_mut()
                        .zip(&states[before.clone()])
                        .for_each(|(sum, state)| *sum += slope * state);
                }
            }
            [of_gates, of_weights]
        },
    )
}

/// The labels' logits, and those of their number.
fn forward(head: &Head, pass: &mut Pass<'_>) -> Result<(Tensor, Tensor)> {
    let (parameters, tokens) = (pass.parameters, pass.dropout.apply(pass.tokens)?);
    let [onward, back] = ["forward", "backward"].map(|direction| {
        let inputs = parameters.linear(&format!("{direction}.input"), &tokens)?;
        lstm(
            &inputs,
            parameters.get(&format!("{direction}.state.weight"))?,
            pass.lengths,
            direction == "backward",
        )
    });
    let states = Tensor::cat(&[onward?, back?], 1)?;
    let scores = parameters.linear(
        "attention.score",
        &parameters.linear("attention.hidden", &states)?.tanh()?,
    )?;
    let shares = pass.lengths.spans().map(|(first, count)| {
        let scores = scores.narrow(0, first, count)?;
        scores.broadcast_sub(&scores.log_sum_exp(0)?)?.exp()
    });
    let text = pool(
        &Tensor::cat(&shares.collect::<Result<Vec<_>>>()?, 0)?,
        &states,
        pass.lengths,
    )?;
    // The count is learnt from the text's vector, and does not shape it.
    let count = pass.mlp("count", head.settings.count_mlp.len(), &text.detach())?;
    Ok((
        parameters.linear("classifier", &text)?,
        parameters.linear("count.classifier", &count)?,
    ))
}

pub(super) fn loss(
    head: &Head,
    pass: &mut Pass<'_>,
    gold: &[&[bool]],
    weight: f32,
) -> Result<Tensor> {
    let (logits, counts) = forward(head, pass)?;
    let counted = summed(&counts, weight, |row, logits| {
        choice(logits, gold[row].iter().filter(|&&gold| gold).count())
    })?;
    summed(&logits, weight, |row, logits| ranking(logits, gold[row]))? + counted
}

/// The scores are shifted so that the predicted number of labels lie above one half.
pub(super) fn judge(head: &Head, pass: &mut Pass<'_>, gold: &[&[bool]]) -> Result<Vec<Verdict>> {
    let (logits, counts) = forward(head, pass)?;
    let rows = logits
        .to_vec2::<f32>()?
        .into_iter()
        .zip(counts.to_vec2::<f32>()?)
        .enumerate();
    let verdicts = rows.map(|(row, (logits, counts))| {
        let count = (0..counts.len())
            .max_by(|&a, &b| counts[a].total_cmp(&counts[b]))
            .unwrap_or(0);
        let mut sorted = logits.clone();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let padded = [
            &[sorted[0] + 2.0],
            &sorted[..],
            &[sorted[sorted.len() - 1] - 2.0],
        ]
        .concat();
        let cut = f32::midpoint(padded[count], padded[count + 1]);
        let losses = gold
            .get(row)
            .map(|gold| vec![ranking(&logits, gold).0; logits.len()])
            .unwrap_or_default();
        Verdict {
            scores: logits.iter().map(|logit| sigmoid(logit - cut)).collect(),
            losses,
        }
    });
    Ok(verdicts.collect())
}

#[cfg(test)]
mod tests {
    use litlabel_encoder::training::{Parameters, update};

    use super::*;

    #[test]
    fn the_lstms_gradients_agree_with_finite_differences_in_both_directions() {
        let (mut rng, mut parameters) = (fastrand::Rng::with_seed(1), Parameters::default());
        for (name, shape) in [("inputs", (6, 8)), ("recurrent", (8, 2))] {
            parameters
                .add(
                    name.into(),
                    (0..shape.0 * shape.1)
                        .map(|_| rng.f32() * 2.0 - 1.0)
                        .collect(),
                    shape,
                )
                .unwrap();
        }
        let tensors: Vec<_> = parameters.0.values().collect();
        for backward in [false, true] {
            let loss = || {
                (lstm(tensors[0], tensors[1], &Lengths(vec![4, 2]), backward).unwrap() + 1.0)
                    .unwrap()
                    .sqr()
                    .unwrap()
                    .sum_all()
                    .unwrap()
            };
            let gradients = loss().backward().unwrap();
            for tensor in &tensors {
                for (place, slope) in gradients
                    .get(tensor)
                    .unwrap()
                    .flatten_all()
                    .unwrap()
                    .to_vec1::<f32>()
                    .unwrap()
                    .into_iter()
                    .enumerate()
                {
                    let moved = [0.01, -0.02, 0.01].map(|step| {
                        update(tensor, |values| values[place] += step)
                            .and_then(|()| loss().to_scalar::<f32>())
                            .unwrap()
                    });
                    assert!((slope - (moved[0] - moved[1]) / 0.02).abs() < 1e-3);
                }
            }
        }
    }
}
