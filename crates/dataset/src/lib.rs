//! Chooses articles for labels from identifiers and headings alone: no text is read.
//! [`select_candidates`] finds all of a label's candidates, and [`build_dataset`] samples its sets in polars.
//!
//! ```no_run
//! # use litlabel_store::{Corpus, HeadingLinks, Workspace};
//! # fn run(workspace: &Workspace, labels: &[litlabel_core::Label]) -> Result<(), litlabel_dataset::DatasetError> {
//! let corpus = Corpus::open(workspace, "default")?;
//! let links = HeadingLinks::default();
//! let criteria = litlabel_dataset::Criteria { name: "2019", labels, links: Some(&links), earlier_only: true };
//! let found = litlabel_dataset::select_candidates(workspace, &corpus, &criteria, &litlabel_core::Silent)?;
//! println!("{} pairs", found.artifact.counts().get("pairs"));
//! # Ok(())
//! # }
//! ```

mod build;
mod candidates;
mod card;
mod frames;
mod learning;
mod links;
mod sample;
mod sets;

pub use build::{Recipe, build_dataset};
pub use candidates::{Criteria, select_candidates};
pub use learning::draw_training;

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
