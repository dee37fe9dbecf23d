//! Tf-idf and linear models.
//!
//! [`TfidfTransformer`] turns counted words into [`Sparse`] rows, to which a model is fitted. The
//! same input always gives the same model.
//!
//! | Model | Fitted by |
//! |---|---|
//! | SVM | [`fit_svm`], or [`fit_svm_dense`] for embeddings |
//! | Logistic regression with an L2 penalty | [`fit_logistic`] |
//! | The same with L1 and L2 penalties for each weight | [`ElasticNet`] |
//! | A correction of another model's logits | [`fit_logistic_with_offsets`] |
//! | Ridge regression | [`fit_ridge`] |
//!
//! ```
//! use litlabel_linear::{TermFrequency, TfidfTransformer, bag_of_words, fit_svm};
//!
//! let bags = ["peat moss", "moss in a bog", "rats in a maze", "maze trials"].map(bag_of_words);
//! let tfidf = TfidfTransformer::fit(&bags);
//! let rows = bags.map(|bag| tfidf.row(&bag, TermFrequency::Raw));
//! let model = fit_svm(&rows, tfidf.width(), &[true, true, false, false]);
//!
//! let row = tfidf.row(&bag_of_words("Moss grows."), TermFrequency::Raw);
//! assert!(model.decide(&row) > 0.0);
//! ```

mod bag;
mod models;
mod sparse;
mod tfidf;

pub use bag::{Bag, bag_of_terms, bag_of_words, hash_term};
pub use models::{
    dual::{fit_logistic, fit_svm},
    elastic_net::{ElasticNet, Penalty},
    model::{LinearModel, sigmoid},
    offset::{OffsetRow, fit_logistic_with_offsets},
    ridge::{RidgeRow, RidgeSolution, fit_ridge},
    svm::fit_svm_dense,
};
pub use sparse::{Sparse, sparse_dot, to_sparse, transpose};
pub use tfidf::{FixedVocabulary, TermFrequency, TfidfTransformer, count_terms};
