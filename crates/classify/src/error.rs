//! What can go wrong while classifying.

use crate::SampleError;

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
