//! What can go wrong when descriptors become labels.

use litlabel_core::{Advice, terms::TooManyTerms};
use litlabel_store::StoreError;

/// A failure to make labels of descriptors.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum MeshError {
    #[error(transparent)]
    Store(#[from] StoreError),

    #[error(transparent)]
    Terms(#[from] TooManyTerms),
}

impl MeshError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::Store(_) | Self::Terms(_) => None,
        }
    }
}
