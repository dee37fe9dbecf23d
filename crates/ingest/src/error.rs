//! Errors that name the file, the place in it, and the next step.

use std::io;

use litlabel_store::StoreError;

/// A failed import. The workspace is as it was.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum IngestError {
    #[error("cannot read {file}\n  {problem}; nothing was imported{}", help.map(|help| format!("\n  help: {help}")).unwrap_or_default())]
    File {
        file: String,
        problem: String,
        help: Option<&'static str>,
    },

    #[error(transparent)]
    Store(#[from] StoreError),
}

/// What a reader reports. It knows the place, but not the file.
#[derive(Debug)]
pub(crate) enum Fault {
    Input {
        problem: String,
        help: Option<&'static str>,
    },
    Store(StoreError),
}

const CUT_OFF: &str = "the file is incomplete or damaged: download or copy it again";
const ENCODING: &str =
    "name the file's encoding with `--encoding`, for example `--encoding latin1`";

impl Fault {
    pub fn new(problem: impl ToString) -> Self {
        Self::Input {
            problem: problem.to_string(),
            help: None,
        }
    }

    pub fn with_help(problem: impl ToString, help: &'static str) -> Self {
        Self::Input {
            problem: problem.to_string(),
            help: Some(help),
        }
    }

    pub fn cut_off(problem: impl ToString) -> Self {
        Self::with_help(problem, CUT_OFF)
    }

    pub fn not_utf8() -> Self {
        Self::with_help("the text is not UTF-8", ENCODING)
    }

    /// Says where, as in `in citation 12`.
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Input { problem, help } => Self::Input {
                problem: format!("{problem} {place}"),
                help,
            },
            store => store,
        }
    }

    pub fn in_file(self, file: impl ToString) -> IngestError {
        match self {
            Self::Input { problem, help } => IngestError::File {
                file: file.to_string(),
                problem,
                help,
            },
            Self::Store(error) => error.into(),
        }
    }
}

impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<&io::Error> for Fault {
    fn from(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::cut_off("the compressed stream ends early"),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => Self::cut_off(error),
            _ => Self::new(error),
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::from(&error)
    }
}

impl From<std::str::Utf8Error> for Fault {
    fn from(_: std::str::Utf8Error) -> Self {
        Self::not_utf8()
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::new(format!("the JSON is wrong ({error})"))
    }
}
