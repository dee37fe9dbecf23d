//! What can go wrong when descriptors become labels.

use litlabel_core::terms::TooManyTerms;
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
