//! How a job tells its caller what is happening, and hears that it should stop.

use std::fmt::Display;

use litlabel_core::{Advice, Progress, Silent};
use serde::Serialize;

use crate::reports::{
    CandidatesReport, DiffReport, HiddenReport, KeptVerdicts, PredictedRun, Published, TrainedRun,
    TrainingSize,
};

/// Follows one job, from any thread.
///
/// As a [`Progress`] it hears how far the job is, and cancels it by returning true from
/// [`Progress::is_cancelled`]. A cancelled job publishes nothing that is half done, and running it
/// again goes on from its finished work.
pub trait Observer: Progress {
    /// A step of the job has ended.
    fn event(&self, _event: Event<'_>) {}

    /// The job goes on, but the user should know this.
    fn warn(&self, _warning: Warning) {}
}

impl Observer for Silent {}

/// A step that ends while its job goes on.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event<'a> {
    /// Two releases have been compared.
    Compared(&'a DiffReport),
    /// The articles to judge are known.
    CandidatesSelected(&'a CandidatesReport),
    /// A backtest has chosen its descriptors.
    DescriptorsHidden(&'a HiddenReport),
    /// The articles to train on have been read.
    TrainingDataRead(&'a TrainingSize),
    /// One model has been trained.
    Trained(&'a TrainedRun),
    /// One model has predicted.
    Predicted(&'a PredictedRun),
    /// Verdicts are safe, whatever becomes of the refit that follows.
    VerdictsKept(&'a KeptVerdicts),
}

impl<'a> Event<'a> {
    /// What the step has stored, if anything.
    pub fn published(self) -> Option<&'a Published> {
        match self {
            Self::Compared(diff) => Some(&diff.published),
            Self::CandidatesSelected(candidates) => Some(&candidates.published),
            Self::Trained(run) => Some(&run.published),
            Self::Predicted(run) => Some(&run.published),
            Self::DescriptorsHidden(_) | Self::TrainingDataRead(_) | Self::VerdictsKept(_) => None,
        }
    }
}

/// Something that may make a result other than the user expects.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    /// What it is.
    pub message: String,
    /// What the user can do about it.
    pub advice: Option<Advice>,
}

impl Warning {
    pub(crate) fn new(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            advice: None,
        }
    }

    pub(crate) fn with_advice(message: impl Display, advice: Advice) -> Self {
        Self {
            message: message.to_string(),
            advice: Some(advice),
        }
    }
}
