//! What can go wrong in an evaluation.

use litlabel_core::Advice;
use litlabel_store::StoreError;

/// A failure to evaluate.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum EvalError {
    #[error(transparent)]
    Store(#[from] StoreError),

    #[error(
        "none of the run's articles is known to deserve its label, so there is nothing to measure"
    )]
    NoGold,
}

impl EvalError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::Store(_) => None,
            Self::NoGold => Some(Advice::GiveGoldOrEstimate),
        }
    }
}
