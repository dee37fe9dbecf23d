//! Why training or predicting failed.

use std::path::{Path, PathBuf};

use litlabel_core::{Advice, Cancelled};
use litlabel_store::StoreError;

/// A failure to train or to predict. A cancelled job ends in [`StoreError::Cancelled`].
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum TrainError {
    #[error(transparent)]
    Store(#[from] StoreError),

    #[error(transparent)]
    Backbone(#[from] litlabel_encoder::ModelError),

    #[error(transparent)]
    Tensor(#[from] candle_core::Error),

    #[error("cannot write the model or its checkpoint\n  {0}")]
    Write(#[from] std::io::Error),

    #[error("cannot read the trained model's {}\n  {problem}", path.display())]
    Damaged {
        path: PathBuf,
        problem: String,
        advice: Option<Advice>,
    },

    /// The corpus, the run or the settings do not allow what was asked for.
    #[error("{problem}")]
    Unsuitable {
        problem: String,
        advice: Option<Advice>,
    },

    #[error(
        "the loss or its gradient is not finite in step {step} of epoch {epoch}, so no model was saved"
    )]
    NotFinite { epoch: usize, step: usize },
}

impl TrainError {
    /// What the user can do about it. For an error of the store, ask that error.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::Damaged { advice, .. } | Self::Unsuitable { advice, .. } => advice.clone(),
            Self::NotFinite { .. } => Some(Advice::LowerLearningRate),
            Self::Store(_) | Self::Backbone(_) | Self::Tensor(_) | Self::Write(_) => None,
        }
    }

    /// Gives a function for `map_err` that blames this file.
    pub(crate) fn damaged<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        move |problem| Self::Damaged {
            path: path.into(),
            problem: problem.to_string(),
            advice: None,
        }
    }
}

impl From<Cancelled> for TrainError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Store(cancelled.into())
    }
}
