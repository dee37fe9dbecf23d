//! Judges candidates for labels without labelled data.
//!
//! [`classify`] scores each candidate by a [`Method`], then gives each label a threshold. Scores and
//! thresholds are separate tables of the run.
//!
//! ```
//! let scores = [0.10, 0.12, 0.14, 0.70, 0.72, 0.74];
//! let threshold = litlabel_classify::mixture_threshold(&scores).unwrap();
//! assert!((threshold - 0.42).abs() < 1e-3);
//! ```

mod matcher;
mod method;
mod scorer;
mod stage;
mod threshold;
mod words;

pub use method::Method;
pub use stage::{Job, classify};
pub use threshold::mixture_threshold;

/// A failure to classify.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum ClassifyError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error("the method {0} needs a model")]
    NoModel(Method),

    #[error("the labels have too many terms to search for\n  {0}")]
    Terms(#[from] aho_corasick::BuildError),
}
