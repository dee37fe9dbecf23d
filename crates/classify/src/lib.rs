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
mod budget;
mod cutoffs;
mod cuts;
mod estimate;
mod fit;
mod greatest;
mod job;
mod linear;
mod matcher;
mod method;
mod reader;
mod scorer;
mod scoring;
mod stage;
mod tfidf;
mod threshold;
mod weak;
mod windows;

pub use auto::{EmbeddedArticle, Trial, embed_corpus, fit_weights};
pub use budget::Budget;
pub use estimate::{Estimate, estimate};
pub use job::{Job, Oracle, SampleError, Samples, Settings};
pub use method::Method;
pub use stage::classify;
pub use threshold::{Rule, mixture_threshold};

/// A failure to classify.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum ClassifyError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error(transparent)]
    Encode(#[from] litlabel_core::EncodeError),

    #[error(transparent)]
    Sample(#[from] SampleError),

    #[error("cannot keep what the method has learnt\n  {0}")]
    State(#[from] serde_json::Error),
    #[error("this method needs a model")]
    NoModel,

    #[error(
        "too few descriptors can be hidden to fit weights on\n  help: import more articles with MeSH headings"
    )]
    TooFewHidden,

    #[error(transparent)]
    Terms(#[from] litlabel_core::terms::TooManyTerms),
}
