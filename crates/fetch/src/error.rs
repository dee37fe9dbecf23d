//! Why a download failed. No message holds a key, a password or a URL's query.

use std::{
    error::Error,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use litlabel_core::{Advice, Cancelled};

/// A source that could not be fetched.
#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {what}\n  {cause}")]
pub struct FetchError {
    what: String,
    pub(crate) cause: Cause,
}

impl FetchError {
    /// The next step.
    pub fn advice(&self) -> Option<Advice> {
        let words = match self.cause {
            Cause::Offline => return Some(Advice::GoOnline),
            Cause::Permanent(_) | Cause::Disk { .. } | Cause::Cancelled(_) => return None,
            Cause::NotFound => "check the year or name, and the base URL if you set one",
            Cause::WebPage | Cause::Denied(_) => {
                "this is usually a login or error page: check the URL and the credentials"
            }
            Cause::LoginRefused => "check that they work in a browser",
            Cause::Corrupt(_) => "nothing was kept; try again later",
            Cause::Transient { .. } => "try again: the download goes on where it stopped",
            Cause::NotAListing => "the server may be under maintenance; try again later",
            Cause::NewerUpdates { .. } => {
                "fetch the new baseline once it is there, and import it as a new corpus"
            }
            Cause::MissingCitations(_) => {
                "try again later; if PubMed has withdrawn them, refresh the search"
            }
        };
        Some(Advice::General(words))
    }

    /// Whether the caller stopped the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.cause, Cause::Cancelled(_))
    }
}

/// What went wrong, without the name of what was being fetched.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("the server has no such file")]
    NotFound,
    #[error("the server sent a web page in place of the data")]
    WebPage,
    #[error("the server refused access (status {0})")]
    Denied(u16),
    #[error("the login form did not accept the name and password")]
    LoginRefused,
    #[error("it is not among the downloads, and the network is not to be used")]
    Offline,
    /// A file came, but failed a check.
    #[error("{0}")]
    Corrupt(String),
    /// Another try may succeed.
    #[error("{problem}")]
    Transient {
        problem: String,
        /// The wait that the server asked for.
        retry_after: Option<Duration>,
    },
    /// Another try would fail in the same way.
    #[error("{0}")]
    Permanent(String),
    #[error("the server sent a web page in place of the list of files")]
    NotAListing,
    #[error(
        "the updates belong to the baseline of {updates_year}, and cannot go on that of {baseline_year}"
    )]
    NewerUpdates {
        baseline_year: u32,
        updates_year: u32,
    },
    /// The PMIDs are separated by commas.
    #[error("the server does not send the citations with these PMIDs: {0}")]
    MissingCitations(String),
    #[error("cannot use {}: {error}", path.display())]
    Disk { path: PathBuf, error: io::Error },
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Cause {
    pub fn transient(problem: impl Into<String>) -> Self {
        Self::Transient {
            problem: problem.into(),
            retry_after: None,
        }
    }

    /// Converts the error of an operation on this path, for use with `map_err`.
    pub fn disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Disk {
            path: path.into(),
            error,
        }
    }

    /// Describes a connection's failure by its root cause, since the layers above name the URL.
    pub fn connection(error: &(dyn Error + 'static)) -> Self {
        let mut root = error;
        while let Some(source) = root.source() {
            root = source;
        }
        let text = root.to_string();
        let without_url = text.split(" for url ").next().unwrap_or_default();
        Self::transient(format!("the connection failed: {without_url}"))
    }

    pub fn while_fetching(self, what: impl ToString) -> FetchError {
        FetchError {
            what: what.to_string(),
            cause: self,
        }
    }
}
