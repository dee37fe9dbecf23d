//! Linear classifiers with C = 1 and an intercept that is not penalised.
//!
//! linfa-svm holds a dense n × n kernel, so it serves small sets of vectors. Everything else goes to dual
//! coordinate descent (Hsieh et al. 2008; Yu, Huang and Lin 2011), whose cost follows the non-zero values.

use linfa::{Dataset, traits::Fit};
use linfa_svm::Svm;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

/// Columns with their values.
pub(crate) type Sparse = Vec<(u32, f32)>;

/// 50 MB of kernel.
const MOST_KERNEL_ROWS: usize = 2500;
const MOST_PASSES: usize = 2000;
const TOLERANCE: f64 = 1e-3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Linear {
    pub weights: Vec<f32>,
    pub intercept: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    Hinge,
    /// With both classes weighing the same in all.
    BalancedLogistic,
}

pub(crate) fn sparse(vector: &[f32]) -> Sparse {
    (0..).zip(vector.iter().copied()).collect()
}

impl Linear {
    pub fn decide(&self, row: &[(u32, f32)]) -> f32 {
        self.intercept
            + row
                .iter()
                .map(|&(column, value)| self.weights[column as usize] * value)
                .sum::<f32>()
    }

    /// An SVM on rows that are mostly not zero. Both classes must occur.
    pub fn fit_dense(rows: &[Sparse], width: usize, classes: &[bool]) -> Self {
        let exact = (rows.len() <= MOST_KERNEL_ROWS)
            .then(|| Self::fit_kernel(rows, width, classes))
            .flatten();
        exact.unwrap_or_else(|| Self::fit_sparse(rows, width, classes, Loss::Hinge))
    }

    fn fit_kernel(rows: &[Sparse], width: usize, classes: &[bool]) -> Option<Self> {
        let mut records = Array2::<f64>::zeros((rows.len(), width));
        for (index, row) in rows.iter().enumerate() {
            row.iter()
                .for_each(|&(column, value)| records[[index, column as usize]] = value.into());
        }
        let data = Dataset::new(records, Array1::from_vec(classes.to_vec()));
        let svm = Svm::<f64, bool>::params()
            .pos_neg_weights(1.0, 1.0)
            .linear_kernel()
            .eps(1e-5)
            .shrinking(false)
            .fit(&data)
            .ok()?;
        let weights = Array1::from_vec(svm.alpha.clone()).dot(&data.records);
        svm.rho.is_finite().then(|| Self {
            weights: weights.iter().map(|&weight| weight as f32).collect(),
            intercept: -svm.rho as f32,
        })
    }

    /// Both classes must occur.
    pub fn fit_sparse(rows: &[Sparse], width: usize, classes: &[bool], loss: Loss) -> Self {
        let positives = classes.iter().filter(|&&class| class).count();
        let cost = |class: bool| match loss {
            Loss::Hinge => 1.0,
            Loss::BalancedLogistic => {
                rows.len() as f64
                    / (2 * if class {
                        positives
                    } else {
                        rows.len() - positives
                    }) as f64
            }
        };
        let lengths: Vec<_> = rows
            .iter()
            .map(|row| {
                1.0 + row
                    .iter()
                    .map(|&(_, value)| f64::from(value * value))
                    .sum::<f64>()
            })
            .collect();
        let (mut weights, mut alphas) = (vec![0.0; width], vec![0.0; rows.len()]);
        // The intercept is a penalised step from an anchor. Moving the anchor until no step is left frees it.
        let (mut anchor, mut step) = (0.0, 0.0);
        let (mut order, mut rng) = (Vec::from_iter(0..rows.len()), fastrand::Rng::with_seed(0));
        for _ in 0..MOST_PASSES {
            rng.shuffle(&mut order);
            let mut largest = 0.0_f64;
            for &index in &order {
                let (row, length, old) = (&rows[index], lengths[index], alphas[index]);
                let (sign, cost) = (
                    if classes[index] { 1.0 } else { -1.0 },
                    cost(classes[index]),
                );
                let sum: f64 = row
                    .iter()
                    .map(|&(column, value)| weights[column as usize] * f64::from(value))
                    .sum();
                let margin = sign * (sum + anchor + step);
                alphas[index] = match loss {
                    Loss::Hinge => (old - (margin - 1.0) / length).clamp(0.0, cost),
                    Loss::BalancedLogistic => logistic_alpha(margin - old * length, length, cost),
                };
                let change = sign * (alphas[index] - old);
                if change != 0.0 {
                    row.iter().for_each(|&(column, value)| {
                        weights[column as usize] += change * f64::from(value)
                    });
                    step += change;
                    largest = largest.max(change.abs() * length);
                }
            }
            if largest < TOLERANCE && step.abs() < TOLERANCE {
                break;
            } else if largest < step.abs() {
                anchor += step;
            }
        }
        Self {
            weights: weights.iter().map(|&weight| weight as f32).collect(),
            intercept: (anchor + step) as f32,
        }
    }
}

/// Solves `alpha = cost / (1 + exp(rest + length * alpha))` by bisection.
fn logistic_alpha(rest: f64, length: f64, cost: f64) -> f64 {
    let (mut low, mut high) = (0.0, cost);
    while high - low > TOLERANCE / 100.0 {
        let middle = f64::midpoint(low, high);
        if middle * (1.0 + (rest + length * middle).exp()) > cost {
            high = middle
        } else {
            low = middle
        }
    }
    f64::midpoint(low, high)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::tfidf::{Tfidf, bag_without};

    #[test]
    fn both_solvers_agree_on_random_unbalanced_data() {
        for seed in 0..5 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let classes: Vec<_> = (0..80).map(|index| index % 5 == 0).collect();
            let rows: Vec<_> = classes
                .iter()
                .map(|&class| {
                    sparse(&[0.0, 0.0, f32::from(class)].map(|shift| shift + 1.5 * rng.f32()))
                })
                .collect();
            let (exact, quick) = (
                Linear::fit_kernel(&rows, 3, &classes).unwrap(),
                Linear::fit_sparse(&rows, 3, &classes, Loss::Hinge),
            );
            assert!(
                rows.iter()
                    .all(|row| (exact.decide(row) - quick.decide(row)).abs() < 0.05),
                "{exact:?} {quick:?}"
            );
        }
    }

    #[test]
    fn fifty_thousand_sparse_rows_are_separated() {
        let mut rng = fastrand::Rng::with_seed(30);
        let classes: Vec<_> = (0..50_000).map(|_| rng.bool()).collect();
        let mut row = |&class: &bool| {
            (0..20)
                .map(|place| {
                    (
                        if place == 0 {
                            class.into()
                        } else {
                            rng.u32(2..40_000)
                        },
                        20_f32.sqrt().recip(),
                    )
                })
                .collect()
        };
        let rows: Vec<Sparse> = classes.iter().map(&mut row).collect();
        // A kernel of these rows would take 20 GB. Beside them, the solver holds three numbers a row and one a column.
        let fit = Linear::fit_dense(&rows, 40_000, &classes);
        assert!(
            rows.iter()
                .zip(classes)
                .all(|(row, class)| (fit.decide(row) > 0.0) == class)
        );
    }

    #[test]
    fn the_logistic_fit_has_no_gradient_left() {
        let (rows, classes) = (
            [0.0, 0.2, 0.9, 0.5, 1.0].map(|value| sparse(&[value])),
            [false, false, false, true, true],
        );
        let fit = Linear::fit_sparse(&rows, 1, &classes, Loss::BalancedLogistic);
        let mut gradient = [fit.weights[0], 0.0];
        for (row, class) in rows.iter().zip(classes) {
            let error = (1.0 / (1.0 + (-fit.decide(row)).exp()) - f32::from(class))
                * if class { 5.0 / 4.0 } else { 5.0 / 6.0 };
            gradient = [gradient[0] + error * row[0].1, gradient[1] + error];
        }
        assert!(
            fit.weights[0] > 0.1 && gradient.iter().all(|slope| slope.abs() < 5e-3),
            "{gradient:?}"
        );
    }

    #[test]
    #[ignore = "needs real data"]
    fn tfidf_and_both_solvers_match_scikit_learn() {
        let path = std::env::var("LITLABEL_DATA").unwrap() + "/oracles/tfidf_svm_oracle.json";
        let oracle: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let bags = |name: &str| {
            list(&oracle[name])
                .iter()
                .map(|text| bag_without(text.as_str().unwrap(), |_| false))
                .collect::<Vec<_>>()
        };
        let near = |found: f32, expected: &Value, within| {
            assert!(
                (f64::from(found) - expected.as_f64().unwrap()).abs() < within,
                "{found} {expected}"
            )
        };

        let tfidf = Tfidf::fit(&bags("docs"));
        let columns: Vec<_> = bags("vocabulary")
            .iter()
            .map(|word| tfidf.row(word)[0].0)
            .collect();
        assert_eq!(columns.len(), tfidf.width());
        let rows = |name| {
            bags(name)
                .iter()
                .map(|bag| tfidf.row(bag))
                .collect::<Vec<_>>()
        };
        let classes: Vec<_> = list(&oracle["labels"])
            .iter()
            .map(|class| class == 1)
            .collect();
        let exact = Linear::fit_kernel(&rows("docs"), tfidf.width(), &classes).unwrap();
        let quick = Linear::fit_sparse(&rows("docs"), tfidf.width(), &classes, Loss::Hinge);
        for (texts, values, decisions) in [
            ("docs", "tfidf", "decision"),
            ("queries", "query_tfidf", "query_decision"),
        ] {
            for (index, row) in rows(texts).iter().enumerate() {
                for (column, expected) in columns.iter().zip(list(&oracle[values][index])) {
                    near(
                        row.iter()
                            .find(|cell| cell.0 == *column)
                            .map_or(0.0, |cell| cell.1),
                        &expected,
                        1e-6,
                    );
                }
                near(
                    exact.decide(row),
                    &oracle["svc_tol_1e-10"][decisions][index],
                    1e-3,
                );
                near(
                    quick.decide(row),
                    &oracle["svc_tol_1e-10"][decisions][index],
                    0.05,
                );
            }
        }
    }
}
