//! Linear support vector machines on dense rows, with C = 1 and an intercept that is not penalised.
//!
//! linfa-svm holds a dense n × n kernel, so it serves only small sets. Larger ones go to
//! [`fit_svm`].

use linfa::{Dataset, traits::Fit};
use linfa_svm::Svm;
use ndarray::{Array1, Array2};

use super::{
    dual::{COST, fit_svm},
    model::LinearModel,
};
use crate::sparse::Sparse;

/// The kernel of this many rows takes 50 MB.
const MOST_KERNEL_ROWS: usize = 2500;
const KERNEL_TOLERANCE: f64 = 1e-5;

/// Fits an SVM to rows that are mostly not zero. Both classes must occur.
pub fn fit_svm_dense(rows: &[Sparse], width: usize, classes: &[bool]) -> LinearModel {
    if rows.len() <= MOST_KERNEL_ROWS
        && let Some(model) = fit_with_kernel(rows, width, classes)
    {
        return model;
    }
    fit_svm(rows, width, classes)
}

fn fit_with_kernel(rows: &[Sparse], width: usize, classes: &[bool]) -> Option<LinearModel> {
    let mut records = Array2::<f64>::zeros((rows.len(), width));
    for (index, row) in rows.iter().enumerate() {
        for &(column, value) in row {
            records[[index, column as usize]] = value.into();
        }
    }
    let data = Dataset::new(records, Array1::from_vec(classes.to_vec()));
    let svm = Svm::<f64, bool>::params()
        .pos_neg_weights(COST, COST)
        .linear_kernel()
        .eps(KERNEL_TOLERANCE)
        .shrinking(false)
        .fit(&data)
        .ok()?;
    if !svm.rho.is_finite() {
        return None;
    }
    let weights = Array1::from_vec(svm.alpha.clone()).dot(&data.records);
    Some(LinearModel {
        weights: weights.iter().map(|&weight| weight as f32).collect(),
        intercept: -svm.rho as f32,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::{Bag, TermFrequency, TfidfTransformer, bag::bag_of_words_without, to_sparse};

    #[test]
    fn both_solvers_agree_on_random_unbalanced_data() {
        for seed in 0..5 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let classes: Vec<_> = (0..80).map(|index| index % 5 == 0).collect();
            let mut rows = Vec::new();
            for &class in &classes {
                let centre = [0.0, 0.0, f32::from(class)];
                rows.push(to_sparse(&centre.map(|value| value + 1.5 * rng.f32())));
            }
            let exact = fit_with_kernel(&rows, 3, &classes).unwrap();
            let quick = fit_svm(&rows, 3, &classes);
            for row in &rows {
                assert!(
                    (exact.decide(row) - quick.decide(row)).abs() < 0.05,
                    "{exact:?} {quick:?}"
                );
            }
        }
    }

    #[test]
    fn fifty_thousand_sparse_rows_are_separated() {
        let mut rng = fastrand::Rng::with_seed(30);
        let classes: Vec<_> = (0..50_000).map(|_| rng.bool()).collect();
        let value = 20_f32.sqrt().recip();
        let mut rows = Vec::new();
        for &class in &classes {
            let mut row = vec![(u32::from(class), value)];
            row.extend((1..20).map(|_| (rng.u32(2..40_000), value)));
            rows.push(row);
        }
        // A kernel of these rows would take 20 GB. Beside them, the solver holds three numbers a
        // row and one a column.
        let model = fit_svm_dense(&rows, 40_000, &classes);
        for (row, class) in rows.iter().zip(classes) {
            assert_eq!(model.decide(row) > 0.0, class);
        }
    }

    #[test]
    #[ignore = "needs real data"]
    fn tfidf_and_both_solvers_match_scikit_learn() {
        let path = std::env::var("LITLABEL_DATA").unwrap() + "/oracles/tfidf_svm_oracle.json";
        let oracle: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let bags = |name: &str| -> Vec<Bag> {
            let bag = |text: &Value| bag_of_words_without(text.as_str().unwrap(), |_| false);
            list(&oracle[name]).iter().map(bag).collect()
        };
        let assert_near = |found: f32, expected: &Value, within| {
            let difference = f64::from(found) - expected.as_f64().unwrap();
            assert!(difference.abs() < within, "{found} {expected}");
        };

        let tfidf = TfidfTransformer::fit(&bags("docs"));
        let rows = |name| -> Vec<Sparse> {
            bags(name)
                .iter()
                .map(|bag| tfidf.row(bag, TermFrequency::Raw))
                .collect()
        };
        let columns: Vec<_> = rows("vocabulary").iter().map(|word| word[0].0).collect();
        assert_eq!(columns.len(), tfidf.width());

        let classes: Vec<_> = list(&oracle["labels"])
            .iter()
            .map(|class| class == 1)
            .collect();
        let exact = fit_with_kernel(&rows("docs"), tfidf.width(), &classes).unwrap();
        let quick = fit_svm(&rows("docs"), tfidf.width(), &classes);
        for (texts, values, decisions) in [
            ("docs", "tfidf", "decision"),
            ("queries", "query_tfidf", "query_decision"),
        ] {
            for (index, row) in rows(texts).iter().enumerate() {
                for (column, expected) in columns.iter().zip(list(&oracle[values][index])) {
                    let cell = row.iter().find(|(key, _)| key == column);
                    assert_near(cell.map_or(0.0, |&(_, value)| value), &expected, 1e-6);
                }
                let decision = &oracle["svc_tol_1e-10"][decisions][index];
                assert_near(exact.decide(row), decision, 1e-3);
                assert_near(quick.decide(row), decision, 0.05);
            }
        }
    }
}
