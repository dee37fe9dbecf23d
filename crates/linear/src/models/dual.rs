//! Linear SVMs and logistic regression by dual coordinate descent (Hsieh et al. 2008; Yu, Huang and
//! Lin 2011), whose cost follows the number of non-zero values.
//!
//! Both have C = 1, an L2 penalty, and an intercept that is not penalised.

use super::model::LinearModel;
use crate::sparse::Sparse;

/// The weight of the loss relative to the L2 penalty, usually called C.
pub(super) const COST: f64 = 1.0;
const MOST_PASSES: usize = 2000;
/// The descent ends when no step of a pass moves its row's margin by this much.
const TOLERANCE: f64 = 1e-3;
const BISECTION_TOLERANCE: f64 = TOLERANCE / 100.0;

/// Fits an SVM to sparse rows. Both classes must occur.
pub fn fit_svm(rows: &[Sparse], width: usize, classes: &[bool]) -> LinearModel {
    DualDescent::new(rows, width, classes, Loss::Hinge).run()
}

/// Fits a balanced logistic regression: the two classes have the same total weight, however many
/// rows each has. Both classes must occur.
pub fn fit_logistic(rows: &[Sparse], width: usize, classes: &[bool]) -> LinearModel {
    let loss = Loss::Logistic(ClassCosts::balanced(classes));
    DualDescent::new(rows, width, classes, loss).run()
}

#[derive(Clone, Copy)]
enum Loss {
    Hinge,
    Logistic(ClassCosts),
}

/// The weight of one row's loss, by its class.
#[derive(Clone, Copy)]
struct ClassCosts {
    positive: f64,
    negative: f64,
}

impl ClassCosts {
    fn balanced(classes: &[bool]) -> Self {
        let positives = classes.iter().filter(|&&class| class).count();
        let cost = |class_size: usize| COST * classes.len() as f64 / (2 * class_size) as f64;
        Self {
            positive: cost(positives),
            negative: cost(classes.len() - positives),
        }
    }

    fn of(self, class: bool) -> f64 {
        if class { self.positive } else { self.negative }
    }
}

/// The state of the descent.
///
/// The method can only fit a penalised intercept. So the intercept is a penalised `offset` from an
/// `anchor`, and the anchor is moved until no offset, and so no penalty, is left.
struct DualDescent<'a> {
    rows: &'a [Sparse],
    classes: &'a [bool],
    loss: Loss,
    /// Each row's squared length, with a 1 added for the intercept.
    squared_lengths: Vec<f64>,
    /// The dual variables, one for each row.
    alphas: Vec<f64>,
    weights: Vec<f64>,
    anchor: f64,
    offset: f64,
}

impl<'a> DualDescent<'a> {
    fn new(rows: &'a [Sparse], width: usize, classes: &'a [bool], loss: Loss) -> Self {
        let squared_length = |row: &Sparse| {
            let squares = row.iter().map(|&(_, value)| f64::from(value * value));
            1.0 + squares.sum::<f64>()
        };
        Self {
            rows,
            classes,
            loss,
            squared_lengths: rows.iter().map(squared_length).collect(),
            alphas: vec![0.0; rows.len()],
            weights: vec![0.0; width],
            anchor: 0.0,
            offset: 0.0,
        }
    }

    fn run(mut self) -> LinearModel {
        let mut order: Vec<_> = (0..self.rows.len()).collect();
        let mut rng = fastrand::Rng::with_seed(0);
        for _ in 0..MOST_PASSES {
            rng.shuffle(&mut order);
            let mut largest_move = 0.0_f64;
            for &index in &order {
                largest_move = largest_move.max(self.update(index));
            }
            if largest_move < TOLERANCE && self.offset.abs() < TOLERANCE {
                break;
            }
            if largest_move < self.offset.abs() {
                self.anchor += self.offset;
            }
        }
        LinearModel {
            weights: self.weights.iter().map(|&weight| weight as f32).collect(),
            intercept: (self.anchor + self.offset) as f32,
        }
    }

    /// Optimises one row's dual variable, and returns how far that moved the row's margin.
    fn update(&mut self, index: usize) -> f64 {
        let row = &self.rows[index];
        let class = self.classes[index];
        let squared_length = self.squared_lengths[index];
        let sign = if class { 1.0 } else { -1.0 };
        let product: f64 = row
            .iter()
            .map(|&(column, value)| self.weights[column as usize] * f64::from(value))
            .sum();
        let margin = sign * (product + self.anchor + self.offset);

        let old_alpha = self.alphas[index];
        let new_alpha = match self.loss {
            Loss::Hinge => (old_alpha - (margin - 1.0) / squared_length).clamp(0.0, COST),
            Loss::Logistic(costs) => {
                let margin_without_row = margin - old_alpha * squared_length;
                logistic_alpha(margin_without_row, squared_length, costs.of(class))
            }
        };
        self.alphas[index] = new_alpha;

        let change = sign * (new_alpha - old_alpha);
        if change != 0.0 {
            for &(column, value) in row {
                self.weights[column as usize] += change * f64::from(value);
            }
            self.offset += change;
        }
        change.abs() * squared_length
    }
}

/// Solves `alpha = cost / (1 + exp(margin))` by bisection. The margin itself grows with `alpha`.
fn logistic_alpha(margin_without_row: f64, squared_length: f64, cost: f64) -> f64 {
    let mut low = 0.0;
    let mut high = cost;
    while high - low > BISECTION_TOLERANCE {
        let alpha = f64::midpoint(low, high);
        let margin = margin_without_row + squared_length * alpha;
        if alpha * (1.0 + margin.exp()) > cost {
            high = alpha;
        } else {
            low = alpha;
        }
    }
    f64::midpoint(low, high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{sigmoid, to_sparse};

    #[test]
    fn the_logistic_fit_has_no_gradient_left() {
        let values = [0.0, 0.2, 0.9, 0.5, 1.0];
        let classes = [false, false, false, true, true];
        let rows = values.map(|value| to_sparse(&[value]));
        let model = fit_logistic(&rows, 1, &classes);

        // The weight's gradient begins with that of its penalty.
        let mut weight_gradient = model.weights[0];
        let mut intercept_gradient = 0.0;
        for (value, class) in values.into_iter().zip(classes) {
            let cost = if class { 5.0 / 4.0 } else { 5.0 / 6.0 };
            let probability = sigmoid(model.decide(&to_sparse(&[value])));
            let error = cost * (probability - f32::from(class));
            weight_gradient += error * value;
            intercept_gradient += error;
        }
        assert!(model.weights[0] > 0.1);
        assert!(weight_gradient.abs() < 5e-3, "{weight_gradient}");
        assert!(intercept_gradient.abs() < 5e-3, "{intercept_gradient}");
    }
}
