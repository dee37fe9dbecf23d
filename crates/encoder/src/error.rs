//! Why a model cannot be used.

use std::path::{Path, PathBuf};

/// A file of a model that is missing, damaged, or of a kind that is not supported.
#[derive(Debug, thiserror::Error)]
#[error("cannot load the model from {path}\n  {problem}")]
pub struct ModelError {
    path: PathBuf,
    problem: String,
}

impl ModelError {
    pub(crate) fn new(path: &Path, problem: impl ToString) -> Self {
        Self {
            path: path.to_owned(),
            problem: problem.to_string(),
        }
    }
}
