//! Judges candidates for labels without labelled data.
//!
//! [`classify`] scores each candidate by a [`Method`], then cuts each label's scores by a [`Rule`]. Scores
//! and thresholds are separate tables of the run, so another rule needs no new scoring.
//!
//! ```
//! let scores = [0.10, 0.12, 0.14, 0.70, 0.72, 0.74];
//! let threshold = litlabel_classify::mixture_threshold(&scores).unwrap();
//! assert!((threshold - 0.42).abs() < 1e-3);
//! ```

mod auto;
mod baselines;
mod budget;
mod error;
mod greatest;
mod job;
mod method;
mod reading;
mod stage;
mod thresholds;

pub use auto::{EmbeddedArticle, Trial, embed_corpus, fit_weights};
pub use budget::estimate::{Estimate, estimate};
pub use budget::quota::Budget;
pub use job::{Job, Oracle, SampleError, Samples, Settings};
pub use method::Method;
pub use stage::run::classify;
pub use thresholds::rule::{Rule, mixture_threshold};

pub use error::ClassifyError;
