//! Balanced logistic regression in which each weight has its own L1 and L2 penalty. "Balanced"
//! means that the two classes have the same total weight, however many rows each has.
//!
//! It takes Newton steps, each found by coordinate descent (Friedman, Hastie and Tibshirani 2010).

use super::model::sigmoid;
use crate::sparse::{Sparse, dense_dot};

/// The fit ends sooner if no step lowers the objective.
const MOST_NEWTON_STEPS: usize = 12;
/// Coordinate descent makes this many passes for one Newton step.
const PASSES: usize = 6;
/// The line search tries this many lengths of a step, each half the one before.
const STEP_LENGTHS: i32 = 12;
/// Prevents a division by zero.
const LEAST_CURVATURE: f32 = 1e-9;

/// A weight `w` costs `l1 × |w| + l2 × w² / 2`.
#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    /// Drives weights to exactly 0.
    pub l1: f32,
    /// Keeps weights small.
    pub l2: f32,
}

impl Penalty {
    /// The penalty of the lasso.
    pub const L1: Self = Self { l1: 1.0, l2: 0.0 };
    /// The penalty of ridge regression.
    pub const L2: Self = Self { l1: 0.0, l2: 1.0 };

    fn of(self, weight: f32) -> f32 {
        self.l1 * weight.abs() + self.l2 * weight * weight / 2.0
    }

    /// The weight that minimises `curvature × w² / 2 - linear_term × w` plus this penalty.
    fn best_weight(self, linear_term: f32, curvature: f32) -> f32 {
        let soft_thresholded = (linear_term.abs() - self.l1).max(0.0).copysign(linear_term);
        soft_thresholded / (curvature + self.l2).max(LEAST_CURVATURE)
    }
}

/// A logistic regression to fit. It has no intercept: for one, add a column of ones.
#[derive(Clone, Copy, Debug)]
pub struct ElasticNet<'a> {
    /// The data by column: see [`crate::transpose`].
    pub columns: &'a [Sparse],
    /// One for each row.
    pub classes: &'a [bool],
    /// The weight of the loss relative to the penalties, usually called C.
    pub cost: f32,
    /// One for each column.
    pub penalties: &'a [Penalty],
}

/// A weight for each column, with the logit that they give each row.
#[derive(Clone)]
struct Solution {
    weights: Vec<f32>,
    logits: Vec<f32>,
}

impl Solution {
    /// The solution that lies a `share` of the way to `target`.
    fn towards(&self, target: &Self, share: f32) -> Self {
        Self {
            weights: interpolate(&self.weights, &target.weights, share),
            logits: interpolate(&self.logits, &target.logits, share),
        }
    }
}

fn interpolate(from: &[f32], to: &[f32], share: f32) -> Vec<f32> {
    from.iter()
        .zip(to)
        .map(|(from, to)| from + share * (to - from))
        .collect()
}

/// The loss near a solution, to the second order.
struct Quadratic {
    /// The first derivative by each row's logit.
    gradients: Vec<f32>,
    /// The second derivative by each row's logit.
    hessians: Vec<f32>,
    /// The second derivative by each column's weight.
    curvatures: Vec<f32>,
}

impl ElasticNet<'_> {
    /// The weights that minimise `cost` times the balanced log loss, plus the penalties.
    pub fn fit(&self) -> Vec<f32> {
        let costs = self.row_costs();
        let mut solution = Solution {
            weights: vec![0.0; self.columns.len()],
            logits: vec![0.0; self.classes.len()],
        };
        let mut order: Vec<_> = (0..self.columns.len()).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..MOST_NEWTON_STEPS {
            let mut quadratic = self.quadratic_at(&solution, &costs);
            let mut target = solution.clone();
            for _ in 0..PASSES {
                rng.shuffle(&mut order);
                for &column in &order {
                    self.update_weight(column, &mut quadratic, &mut target);
                }
            }
            match self.line_search(&solution, &target, &costs) {
                Some(better) => solution = better,
                None => break,
            }
        }
        solution.weights
    }

    /// The weight of each row's loss.
    fn row_costs(&self) -> Vec<f32> {
        let rows = self.classes.len();
        let positives = self.classes.iter().filter(|&&class| class).count();
        let cost_of = |&class: &bool| {
            let class_size = if class { positives } else { rows - positives };
            self.cost * rows as f32 / (2 * class_size) as f32
        };
        self.classes.iter().map(cost_of).collect()
    }

    fn objective(&self, solution: &Solution, costs: &[f32]) -> f64 {
        let mut sum = 0.0;
        for (row, &logit) in solution.logits.iter().enumerate() {
            sum += f64::from(costs[row] * log_loss(logit, self.classes[row]));
        }
        for (&weight, penalty) in solution.weights.iter().zip(self.penalties) {
            sum += f64::from(penalty.of(weight));
        }
        sum
    }

    fn quadratic_at(&self, solution: &Solution, costs: &[f32]) -> Quadratic {
        let mut gradients = Vec::with_capacity(costs.len());
        let mut hessians = Vec::with_capacity(costs.len());
        for (row, &logit) in solution.logits.iter().enumerate() {
            gradients.push(costs[row] * (sigmoid(logit) - f32::from(self.classes[row])));
            hessians.push(costs[row] * sigmoid(logit) * sigmoid(-logit));
        }
        let curvature = |column: &Sparse| -> f32 {
            column
                .iter()
                .map(|&(row, value)| hessians[row as usize] * value * value)
                .sum()
        };
        let curvatures = self.columns.iter().map(curvature).collect();
        Quadratic {
            gradients,
            hessians,
            curvatures,
        }
    }

    /// Sets one weight to the best for the quadratic, and brings the gradients up to date.
    fn update_weight(&self, column: usize, quadratic: &mut Quadratic, solution: &mut Solution) {
        let values = &self.columns[column];
        let curvature = quadratic.curvatures[column];
        let gradient = dense_dot(values, &quadratic.gradients);

        let weight = &mut solution.weights[column];
        let linear_term = curvature * *weight - gradient;
        let change = self.penalties[column].best_weight(linear_term, curvature) - *weight;
        *weight += change;
        if change == 0.0 {
            return;
        }
        for &(row, value) in values {
            let row = row as usize;
            quadratic.gradients[row] += quadratic.hessians[row] * value * change;
            solution.logits[row] += value * change;
        }
    }

    /// The longest step towards `target` that lowers the objective, if any does.
    fn line_search(&self, start: &Solution, target: &Solution, costs: &[f32]) -> Option<Solution> {
        let before = self.objective(start, costs);
        (0..STEP_LENGTHS)
            .map(|halvings| start.towards(target, 0.5_f32.powi(halvings)))
            .find(|solution| self.objective(solution, costs) < before)
    }
}

/// Minus the logarithm of the probability of `class`, in a form that cannot overflow.
fn log_loss(logit: f32, class: bool) -> f32 {
    let against = if class { -logit } else { logit };
    against.max(0.0) + (-against.abs()).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regression_ends_where_the_penalty_balances_the_loss() {
        let columns = [vec![(0, 1.0), (1, 1.0)], vec![(1, 0.1), (2, 0.1)]];
        let lasso = ElasticNet {
            columns: &columns,
            classes: &[true, true, false, false],
            cost: 4.0,
            penalties: &[Penalty::L1; 2],
        };
        // The first weight solves 2 × 4 / (1 + e^w) = 1 under L1, and = w under L2.
        let weights = lasso.fit();
        assert!((weights[0] - 7_f32.ln()).abs() < 1e-2, "{weights:?}");
        assert_eq!(weights[1], 0.0);

        let ridge = ElasticNet {
            columns: &columns[..1],
            penalties: &[Penalty::L2],
            ..lasso
        };
        let weight = ridge.fit()[0];
        assert!((8.0 * sigmoid(-weight) - weight).abs() < 1e-2, "{weight}");
    }
}
