//! LitMC-BERT (Chen, Du, Allot and Lu 2022) and its baselines.
//!
//! [`train`] fits a [`Model`] to a labelled corpus, and [`predict`] adds its predictions to a run. A model
//! is a folder of members, each a network or a tf-idf classifier for some of the labels. That one shape
//! serves a single network, Binary BERT's network per label, and ensembles.
//!
//! ```
//! use litlabel_litmc::{Method, Preset, Settings};
//!
//! let mut settings = Settings::new(Method::Litmc, Preset::Paper);
//! settings.set("epochs=3").unwrap();
//! assert_eq!((settings.epochs, settings.batch_size), (3, 16));
//! assert!(settings.set("epoch=3").is_err());
//! ```

mod checkpoint;
mod cut;
mod data;
mod folders;
mod heads;
mod loss;
mod model;
mod network;
mod optimizer;
mod predict;
mod settings;
mod tfidf;
mod tfidf_words;
mod train;
mod trainer;

use std::path::PathBuf;

pub use cut::Thresholds;
pub use data::{Data, Selection};
pub use model::{Card, Model};
pub use predict::{predict, start_run, trained_model};
pub use settings::{Method, Preset, Settings};
pub use train::{Recipe, combine, train};
pub use trainer::Stepper;

/// A failure to train or to predict.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum TrainError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error(transparent)]
    Backbone(#[from] litlabel_encoder::ModelError),

    #[error(transparent)]
    Tensor(#[from] candle_core::Error),

    #[error("cannot write the model or its checkpoint\n  {0}")]
    Write(#[from] std::io::Error),

    #[error("cannot read the trained model's {}\n  {problem}", path.display())]
    Damaged { path: PathBuf, problem: String },

    #[error("{0}")]
    Unfit(String),

    #[error(
        "the loss or its gradient is not finite in step {step} of epoch {epoch}, so no model was saved\n  \
         help: lower `learning_rate` and `head_learning_rate` with `--set`"
    )]
    NotFinite { epoch: usize, step: usize },
}

impl TrainError {
    fn damaged<E: ToString>(path: &std::path::Path) -> impl Fn(E) -> Self {
        move |problem| Self::Damaged {
            path: path.into(),
            problem: problem.to_string(),
        }
    }
}

#[cfg(test)]
mod tests;
