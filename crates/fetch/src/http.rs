//! Requests, with time-outs, a rate limit and retries, and what their replies mean.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use litlabel_core::Progress;
use reqwest::{
    Proxy, StatusCode,
    blocking::{Client, RequestBuilder, Response},
    header::{AsHeaderName, RETRY_AFTER},
    redirect::Policy,
};

use crate::{
    Address, NetworkSettings,
    backoff::{Backoff, sleep},
    error::Cause,
};

pub(crate) const MAX_REDIRECTS: usize = 10;
/// How much of a reply's start is enough to tell a web page.
pub(crate) const SNIFFED_BYTES: usize = 1024;
/// The least time between two requests for files.
const FILE_INTERVAL: Duration = Duration::from_millis(20);

/// An HTTP client that keeps to a rate limit, and stops when the job is cancelled.
pub(crate) struct Http<'a> {
    pub client: Client,
    pub settings: NetworkSettings,
    progress: &'a dyn Progress,
    /// The least time between two requests.
    interval: Duration,
    last_request: Cell<Option<Instant>>,
}

impl<'a> Http<'a> {
    /// A client for files, which may be redirected anywhere.
    pub fn for_files(settings: NetworkSettings, progress: &'a dyn Progress) -> Result<Self, Cause> {
        Self::new(settings, FILE_INTERVAL, Policy::default(), progress)
    }

    /// A client for requests that hold a key. A redirect would carry the key along, so it is
    /// followed only on the same server.
    pub fn for_api(
        settings: NetworkSettings,
        interval: Duration,
        progress: &'a dyn Progress,
    ) -> Result<Self, Cause> {
        let same_server = Policy::custom(|redirect| {
            let visited = redirect.previous();
            let first_server = visited.first().map(|url| url.origin());
            if first_server == Some(redirect.url().origin()) && visited.len() <= MAX_REDIRECTS {
                redirect.follow()
            } else {
                redirect.stop()
            }
        });
        Self::new(settings, interval, same_server, progress)
    }

    /// A client that hands every redirect to its caller.
    pub fn without_redirects(
        settings: NetworkSettings,
        progress: &'a dyn Progress,
    ) -> Result<Self, Cause> {
        Self::new(settings, Duration::ZERO, Policy::none(), progress)
    }

    fn new(
        settings: NetworkSettings,
        interval: Duration,
        redirects: Policy,
        progress: &'a dyn Progress,
    ) -> Result<Self, Cause> {
        let mut builder = Client::builder()
            .user_agent(concat!("litlabel/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(settings.timeout)
            .timeout(settings.timeout)
            .referer(false)
            .redirect(redirects);
        if cfg!(test) {
            // The system's proxy could not reach a test's server.
            builder = builder.no_proxy();
        }
        if let Some(address) = &settings.proxy {
            let proxy = Proxy::all(address.url()).map_err(connection_failure)?;
            builder = builder.proxy(proxy);
        }
        Ok(Self {
            client: builder.build().map_err(connection_failure)?,
            settings,
            progress,
            interval,
            last_request: Cell::new(None),
        })
    }

    /// Sends a request once, and returns the reply whatever its status.
    pub fn send(&self, request: RequestBuilder) -> Result<Response, Cause> {
        if self.settings.offline {
            return Err(Cause::Offline);
        }
        let wait = match self.last_request.get() {
            Some(last) => self.interval.saturating_sub(last.elapsed()),
            None => Duration::ZERO,
        };
        sleep(wait, self.progress)?;
        self.last_request.set(Some(Instant::now()));
        request.send().map_err(|error| {
            if error.is_builder() {
                Cause::Permanent("a credential holds characters that HTTP does not allow".into())
            } else if error.is_redirect() {
                endless_redirects()
            } else {
                connection_failure(error)
            }
        })
    }

    /// The text at an address, after retries if need be.
    pub fn get_text(&self, address: &Address) -> Result<String, Cause> {
        self.retry(|| {
            let response = self.send(self.client.get(address.url()))?;
            read_text(check_status(response)?)
        })
    }

    /// Repeats `attempt` after each transient failure, as often as the settings allow.
    pub fn retry<T>(&self, mut attempt: impl FnMut() -> Result<T, Cause>) -> Result<T, Cause> {
        let mut backoff = self.backoff();
        loop {
            match attempt() {
                Ok(value) => return Ok(value),
                Err(failure) => backoff.wait_or_give_up(failure)?,
            }
        }
    }

    /// The count of retries for a caller that has a loop of its own.
    pub fn backoff(&self) -> Backoff<'a> {
        Backoff::new(self.settings.retries, self.progress)
    }
}

fn connection_failure(error: reqwest::Error) -> Cause {
    Cause::connection(&error.without_url())
}

pub(crate) fn endless_redirects() -> Cause {
    Cause::Permanent("the server redirects without end".into())
}

/// Passes a success on, and turns any other status into its failure.
pub(crate) fn check_status(response: Response) -> Result<Response, Cause> {
    let status = response.status();
    let problem = format!("the server answered {status}");
    match status {
        _ if status.is_success() => Ok(response),
        StatusCode::NOT_FOUND | StatusCode::GONE => Err(Cause::NotFound),
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(Cause::Denied(status.as_u16())),
        _ if status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error() => {
            let seconds = header(&response, RETRY_AFTER).and_then(|value| value.parse().ok());
            Err(Cause::Transient {
                problem,
                retry_after: seconds.map(Duration::from_secs),
            })
        }
        _ => Err(Cause::Permanent(problem)),
    }
}

pub(crate) fn header(response: &Response, name: impl AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

pub(crate) fn read_text(response: Response) -> Result<String, Cause> {
    let bytes = response.bytes().map_err(connection_failure)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Replaces the references by which XML and HTML write their own punctuation.
pub(crate) fn unescape(text: &str) -> String {
    text.replace("&quot;", "\"")
        .replace("&apos;", "'")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

/// Whether a reply starts like HTML.
pub(crate) fn is_web_page(reply: &[u8]) -> bool {
    const BYTE_ORDER_MARK: char = '\u{feff}';
    const HTML_TAGS: [&str; 5] = ["<!doctype html", "<html", "<head", "<body", "<form"];

    let start = &reply[..reply.len().min(SNIFFED_BYTES)];
    let start = String::from_utf8_lossy(start).to_lowercase();
    let start = start.trim_start_matches(BYTE_ORDER_MARK).trim_start();
    start.starts_with('<') && HTML_TAGS.iter().any(|tag| start.contains(tag))
}
