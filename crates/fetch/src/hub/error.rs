//! Why a model could not be had.

use litlabel_core::Advice;

use crate::error::Cause;

/// A model that could not be had.
#[derive(Debug, thiserror::Error)]
#[error("cannot get the model {model}\n  {problem}")]
pub struct HubError {
    pub(super) model: String,
    pub(super) problem: HubProblem,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum HubProblem {
    #[error("it is neither a folder nor the name of a model on the hub")]
    InvalidName,
    #[error("its {0} is not in the cache")]
    NotCached(&'static str),
    #[error("the hub has no {0} under that name")]
    NotOnHub(&'static str),
    #[error("it changed on the hub during the download")]
    Changed,
    #[error(transparent)]
    Download(#[from] Cause),
}

impl HubError {
    /// The next step.
    pub fn advice(&self) -> Option<Advice> {
        match self.problem {
            HubProblem::InvalidName
            | HubProblem::NotOnHub(_)
            | HubProblem::Download(Cause::Denied(_)) => Some(Advice::CheckModelName),
            HubProblem::NotCached(_) => Some(Advice::GoOnlineForModel),
            HubProblem::Changed => Some(Advice::General("try again")),
            HubProblem::Download(Cause::Disk { .. } | Cause::Cancelled(_)) => None,
            HubProblem::Download(_) => Some(Advice::CheckHubConnection),
        }
    }

    /// Whether the caller stopped the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.problem, HubProblem::Download(Cause::Cancelled(_)))
    }
}
