//! One direction of an LSTM, with its backward pass through time.

use std::ops::Range;

use candle_core::{Result, Tensor};
use litlabel_core::dot;
use litlabel_encoder::training::{Gradients, TextLengths, record, with_values};

use litlabel_linear::sigmoid;

/// A token's row of gates has a block of units for each of: input, forget, output and candidate.
pub(super) const GATES: usize = 4;
pub(super) const FORGET_GATE: usize = 1;
const CANDIDATE_GATE: usize = 3;

/// The order in which a text's tokens are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// What the names of its tensors start with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Backward => "backward",
        }
    }
}

/// Each token's hidden state. `gate_inputs` holds what each token adds to the gates, and `recurrent` the
/// weights from the previous state to the gates.
pub(super) fn lstm(
    gate_inputs: &Tensor,
    recurrent: &Tensor,
    lengths: &TextLengths,
    direction: Direction,
) -> Result<Tensor> {
    let rows = gate_inputs.dim(0)?;
    let units = recurrent.dim(1)?;
    let mut pass = LstmPass {
        units,
        steps: time_steps(lengths, direction),
        gates: gate_inputs.flatten_all()?.to_vec1()?,
        cells: vec![0.0; rows * units],
        states: vec![0.0; rows * units],
    };
    with_values([recurrent], |[weights]| pass.forward(weights))?;
    let states = pass.states.clone();
    record(
        [gate_inputs, recurrent],
        states,
        (rows, units),
        move |[_, weights], gradient| pass.backward(weights, gradient),
    )
}

#[derive(Clone, Copy)]
struct TimeStep {
    /// The row of the token that is read.
    row: usize,
    /// The row that was read before it, unless it is its text's first.
    previous: Option<usize>,
}

fn time_steps(lengths: &TextLengths, direction: Direction) -> Vec<TimeStep> {
    let mut steps = Vec::new();
    for span in lengths.spans() {
        let mut rows = Vec::from_iter(span);
        if direction == Direction::Backward {
            rows.reverse();
        }
        let mut previous = None;
        for row in rows {
            steps.push(TimeStep { row, previous });
            previous = Some(row);
        }
    }
    steps
}

/// The activations of a pass over some texts, each with a row for every token.
struct LstmPass {
    units: usize,
    steps: Vec<TimeStep>,
    /// It holds the gates' inputs at first, and their activations after the forward pass.
    gates: Vec<f32>,
    cells: Vec<f32>,
    states: Vec<f32>,
}

impl LstmPass {
    /// Where a row lies among the cells or the states.
    fn unit_range(&self, row: usize) -> Range<usize> {
        row * self.units..(row + 1) * self.units
    }

    /// Where one unit's four gates lie.
    fn gate_indexes(&self, row: usize, unit: usize) -> [usize; GATES] {
        std::array::from_fn(|gate| (row * GATES + gate) * self.units + unit)
    }

    fn previous_cell(&self, step: TimeStep, unit: usize) -> f32 {
        step.previous
            .map_or(0.0, |previous| self.cells[previous * self.units + unit])
    }

    fn forward(&mut self, weights: &[f32]) {
        let units = self.units;
        for &step in &self.steps {
            let previous_state = step
                .previous
                .map(|row| &self.states[row * units..][..units]);
            let gates = &mut self.gates[step.row * GATES * units..][..GATES * units];
            for (index, weights) in weights.chunks_exact(units).enumerate() {
                let sum = gates[index] + previous_state.map_or(0.0, |state| dot(weights, state));
                let is_candidate = index >= CANDIDATE_GATE * units;
                gates[index] = if is_candidate {
                    sum.tanh()
                } else {
                    sigmoid(sum)
                };
            }
            for unit in 0..units {
                let [input, forget, output, candidate] = self
                    .gate_indexes(step.row, unit)
                    .map(|index| self.gates[index]);
                let cell = input * candidate + forget * self.previous_cell(step, unit);
                self.cells[step.row * units + unit] = cell;
                self.states[step.row * units + unit] = output * cell.tanh();
            }
        }
    }

    /// From the states' gradient to those of the gates' inputs and of the recurrent weights.
    fn backward(&self, weights: &[f32], gradient: &[f32]) -> Gradients<2> {
        let units = self.units;
        let mut state_gradients = gradient.to_vec();
        let mut cell_gradients = vec![0.0; self.cells.len()];
        let mut gate_gradients = vec![0.0; self.gates.len()];
        let mut weight_gradients = vec![0.0; weights.len()];

        for &step in self.steps.iter().rev() {
            for unit in 0..units {
                let index = step.row * units + unit;
                let gate_indexes = self.gate_indexes(step.row, unit);
                let [input, forget, output, candidate] = gate_indexes.map(|gate| self.gates[gate]);
                let cell_tanh = self.cells[index].tanh();
                let state_gradient = state_gradients[index];
                let cell_gradient =
                    cell_gradients[index] + state_gradient * output * (1.0 - cell_tanh * cell_tanh);
                let gradients = [
                    cell_gradient * candidate * input * (1.0 - input),
                    cell_gradient * self.previous_cell(step, unit) * forget * (1.0 - forget),
                    state_gradient * cell_tanh * output * (1.0 - output),
                    cell_gradient * input * (1.0 - candidate * candidate),
                ];
                for (gate, gradient) in gate_indexes.into_iter().zip(gradients) {
                    gate_gradients[gate] = gradient;
                }
                if let Some(previous) = step.previous {
                    cell_gradients[previous * units + unit] = cell_gradient * forget;
                }
            }

            let Some(previous) = step.previous else {
                continue;
            };
            let previous_state = &self.states[self.unit_range(previous)];
            let previous_gradient = &mut state_gradients[self.unit_range(previous)];
            let row_gradients = &gate_gradients[step.row * GATES * units..][..GATES * units];
            for (gate, &gradient) in row_gradients.iter().enumerate() {
                let weight_row = self.unit_range(gate);
                add_scaled(previous_gradient, gradient, &weights[weight_row.clone()]);
                add_scaled(&mut weight_gradients[weight_row], gradient, previous_state);
            }
        }
        [gate_gradients, weight_gradients]
    }
}

fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Var};
    use litlabel_encoder::training::update;

    use super::*;

    #[test]
    fn the_gradients_agree_with_finite_differences_in_both_directions() -> Result<()> {
        const STEP: f32 = 0.01;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |rows: usize, columns: usize| {
            let values = (0..rows * columns).map(|_| rng.f32() * 2.0 - 1.0);
            Var::from_vec(values.collect(), (rows, columns), &Device::Cpu)
        };
        let gate_inputs = random(6, 8)?;
        let recurrent = random(8, 2)?;
        let lengths = TextLengths(vec![4, 2]);

        for direction in [Direction::Forward, Direction::Backward] {
            let loss = || {
                (lstm(&gate_inputs, &recurrent, &lengths, direction)? + 1.0)?
                    .sqr()?
                    .sum_all()
            };
            let gradients = loss()?.backward()?;
            for variable in [&gate_inputs, &recurrent] {
                let gradient = gradients.get(variable).unwrap().flatten_all()?;
                for (index, found) in gradient.to_vec1::<f32>()?.into_iter().enumerate() {
                    update(variable, |values| values[index] += STEP)?;
                    let above: f32 = loss()?.to_scalar()?;
                    update(variable, |values| values[index] -= 2.0 * STEP)?;
                    let below: f32 = loss()?.to_scalar()?;
                    update(variable, |values| values[index] += STEP)?;
                    assert!((found - (above - below) / (2.0 * STEP)).abs() < 1e-3);
                }
            }
        }
        Ok(())
    }
}
