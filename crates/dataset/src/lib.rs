//! Chooses articles for labels from identifiers and headings alone: no text is read.
//! [`select_candidates`] finds all of a label's candidates, and [`build_dataset`] draws its sets, by joins in polars.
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

mod articles;
mod build;
mod candidates;
mod card;
mod error;
mod learning;
mod links;
mod recipe;
mod sample;
mod sets;

pub use build::build_dataset;
pub use candidates::{Criteria, select_candidates};
pub use error::DatasetError;
pub use learning::{TrainingSizes, draw_training};
pub use recipe::DatasetRecipe;
