//! Why a download failed. No message holds a key, a password or a URL's query.

use std::{error::Error, io, path::Path, time::Duration};

use litlabel_core::{Advice, Cancelled};

/// A source that could not be fetched.
#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {what}\n  {cause}")]
pub struct FetchError {
    pub(crate) what: String,
    pub(crate) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("the server has no such file")]
    NotFound,
    #[error("the server sent a web page in place of the data")]
    WebPage,
    #[error("the server refused access (status {0})")]
    Denied(u16),
    #[error("it is not among the downloads, and the network is not to be used")]
    Offline,
    #[error("{0}")]
    Corrupt(String),
    /// Worth another try, perhaps after the wait that the server asked for.
    #[error("{0}")]
    Passing(String, Option<Duration>),
    #[error("{0}")]
    Final(String),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Cause {
    pub fn disk(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Final(format!("cannot use {}: {error}", path.display()))
    }

    pub fn fetching(self, what: impl ToString) -> FetchError {
        FetchError {
            what: what.to_string(),
            cause: self,
        }
    }

    /// A connection's failure, by its root cause: the layers above it would name the URL.
    pub fn connection(error: &(dyn Error + 'static)) -> Self {
        let root = std::iter::successors(Some(error), |&error| error.source())
            .last()
            .unwrap_or(error);
        let text = root.to_string();
        Self::Passing(
            format!(
                "the connection failed: {}",
                text.split(" for url ").next().unwrap_or_default()
            ),
            None,
        )
    }
}

impl FetchError {
    /// The next step.
    pub fn advice(&self) -> Option<Advice> {
        let words = match self.cause {
            Cause::Offline => return Some(Advice::GoOnline),
            Cause::Final(_) | Cause::Cancelled(_) => return None,
            Cause::NotFound => "check the year or name, and the base URL if you set one",
            Cause::WebPage | Cause::Denied(_) => {
                "this is usually a login or error page: check the URL and the credentials"
            }
            Cause::Corrupt(_) => "nothing was kept; try again later",
            Cause::Passing(..) => "try again: the download goes on where it stopped",
        };
        Some(Advice::General(words))
    }

    /// Whether the server has no such file, which some answer with a web page.
    pub(crate) fn is_absence(&self) -> bool {
        matches!(self.cause, Cause::NotFound | Cause::WebPage)
    }
}
