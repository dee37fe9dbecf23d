//! What can go wrong while choosing articles.

/// A failure to choose articles.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum DatasetError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error("cannot join articles with their headings\n  {0}")]
    Join(String),
}

impl From<polars::error::PolarsError> for DatasetError {
    fn from(error: polars::error::PolarsError) -> Self {
        Self::Join(error.to_string())
    }
}
