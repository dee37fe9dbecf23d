//! Errors that name the file, the place in it, and the next step.

use std::{fmt::Display, io};

use litlabel_core::{Advice, Cancelled};
use litlabel_store::StoreError;

/// A failed import. Nothing of it was published.
#[derive(Debug, thiserror::Error)]
pub enum IngestError {
    /// One of the user's files cannot be imported.
    #[error("cannot read {file}\n  {problem}; nothing was imported")]
    File {
        /// The file's path or name.
        file: String,
        /// What is wrong, and where in the file.
        problem: String,
        /// What the user can do about it.
        advice: Option<Advice>,
    },

    /// The workspace cannot be read or written, or the import was cancelled.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl IngestError {
    /// What the user can do about it. A wrapped [`StoreError`] gives its own advice.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::File { advice, .. } => advice.clone(),
            Self::Store(_) => None,
        }
    }
}

impl From<Cancelled> for IngestError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Store(cancelled.into())
    }
}

/// An [`IngestError`] that lacks its file. A reader knows the place in a file, but not the file's name.
#[derive(Debug)]
pub(crate) enum ReadError {
    Input {
        problem: String,
        advice: Option<Advice>,
    },
    Store(StoreError),
}

impl ReadError {
    pub fn new(problem: impl ToString) -> Self {
        Self::Input {
            problem: problem.to_string(),
            advice: None,
        }
    }

    pub fn with_advice(problem: impl ToString, advice: Advice) -> Self {
        Self::Input {
            problem: problem.to_string(),
            advice: Some(advice),
        }
    }

    /// A problem that an interrupted download or copy would explain.
    pub fn incomplete(problem: impl ToString) -> Self {
        Self::with_advice(
            problem,
            Advice::General("the file is incomplete or damaged: download or copy it again"),
        )
    }

    pub fn not_utf8() -> Self {
        Self::with_advice("the text is not UTF-8", Advice::NameEncoding)
    }

    /// Appends a place to the problem, such as `in citation 12`.
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Input { problem, advice } => Self::Input {
                problem: format!("{problem} {place}"),
                advice,
            },
            Self::Store(_) => self,
        }
    }

    pub fn in_file(self, file: impl ToString) -> IngestError {
        match self {
            Self::Input { problem, advice } => IngestError::File {
                file: file.to_string(),
                problem,
                advice,
            },
            Self::Store(error) => error.into(),
        }
    }
}

impl From<StoreError> for ReadError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<Cancelled> for ReadError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Store(cancelled.into())
    }
}

impl From<&io::Error> for ReadError {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::incomplete("the compressed stream ends early"),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::incomplete(error),
            _ => Self::new(error),
        }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl From<std::str::Utf8Error> for ReadError {
    fn from(_: std::str::Utf8Error) -> Self {
        Self::not_utf8()
    }
}

impl From<serde_json::Error> for ReadError {
    fn from(error: serde_json::Error) -> Self {
        Self::new(format!("the JSON is wrong ({error})"))
    }
}
