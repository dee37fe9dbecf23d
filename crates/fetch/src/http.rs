//! Requests: time-outs, proxies, a rate limit, and retries with back-off.

use std::{
    cell::Cell,
    fmt,
    str::FromStr,
    thread::sleep,
    time::{Duration, Instant},
};

use reqwest::{
    Proxy, Url,
    blocking::{Client, RequestBuilder, Response},
    header::{COOKIE, RETRY_AFTER},
    redirect::Policy,
};

use crate::error::Cause;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// Between two requests for files.
const FILE_INTERVAL: Duration = Duration::from_millis(20);

/// How to use the network. Proxies also come from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
#[derive(Clone)]
pub struct Settings {
    /// Use only what was downloaded before.
    pub offline: bool,
    /// Download again what was downloaded before.
    pub refresh: bool,
    /// How often a failed request is repeated.
    pub retries: u32,
    /// How long a connection may stay silent.
    pub timeout: Duration,
    /// A proxy for all requests.
    pub proxy: Option<Address>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            offline: false,
            refresh: false,
            retries: 5,
            timeout: Duration::from_secs(60),
            proxy: None,
        }
    }
}

/// A login. It goes to the host that was named, and is dropped on a redirect to another.
#[derive(Clone, Default)]
pub struct Credentials {
    /// For HTTP's basic authentication.
    pub user: Option<String>,
    /// The user's password.
    pub password: Option<String>,
    /// A `Cookie` header, copied from a browser that is logged in.
    pub cookie: Option<String>,
    /// For HTTP's bearer authentication.
    pub token: Option<String>,
}

impl Credentials {
    pub(crate) fn sign(&self, mut request: RequestBuilder) -> RequestBuilder {
        if let Some(user) = &self.user {
            request = request.basic_auth(user, self.password.as_ref());
        }
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        if let Some(cookie) = &self.cookie {
            request = request.header(COOKIE, cookie);
        }
        request
    }
}

/// An HTTP or HTTPS URL. It is shown without its login and query, which may be secrets.
#[derive(Clone)]
pub struct Address(pub(crate) Url);

impl Address {
    /// The address of a path below this one.
    pub(crate) fn below(&self, path: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        Self(url)
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self)
            .ok_or("it is not a URL that starts with http:// or https://")
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.0.origin().ascii_serialization(),
            self.0.path()
        )
    }
}

pub(crate) struct Http {
    pub client: Client,
    pub settings: Settings,
    interval: Duration,
    last_request: Cell<Option<Instant>>,
}

impl Http {
    /// For files, which may be redirected anywhere.
    pub fn for_files(settings: Settings) -> Result<Self, Cause> {
        Self::new(settings, FILE_INTERVAL, Policy::default())
    }

    /// For requests that hold a key, which a redirect would carry along: they stay on their server.
    pub fn for_api(settings: Settings, interval: Duration) -> Result<Self, Cause> {
        let policy = Policy::custom(|next| match next.previous() {
            [first, rest @ ..] if first.origin() == next.url().origin() && rest.len() < 10 => {
                next.follow()
            }
            _ => next.stop(),
        });
        Self::new(settings, interval, policy)
    }

    fn new(settings: Settings, interval: Duration, redirects: Policy) -> Result<Self, Cause> {
        let mut builder = Client::builder()
            .user_agent(concat!("litlabel/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(settings.timeout)
            .timeout(settings.timeout)
            .referer(false)
            .redirect(redirects);
        if let Some(proxy) = &settings.proxy {
            builder = builder
                .proxy(Proxy::all(proxy.0.clone()).map_err(|error| Cause::connection(&error))?);
        }
        let client = builder.build().map_err(|error| Cause::connection(&error))?;
        Ok(Self {
            client,
            settings,
            interval,
            last_request: Cell::new(None),
        })
    }

    /// One try, which fails unless [`check_status`] accepts the reply.
    pub fn send(&self, request: RequestBuilder) -> Result<Response, Cause> {
        check_status(self.dispatch(request)?)
    }

    /// One try, whatever the reply's status.
    pub fn dispatch(&self, request: RequestBuilder) -> Result<Response, Cause> {
        if self.settings.offline {
            return Err(Cause::Offline);
        }
        if let Some(last) = self.last_request.get() {
            sleep(self.interval.saturating_sub(last.elapsed()));
        }
        self.last_request.set(Some(Instant::now()));
        request.send().map_err(|error| {
            if error.is_builder() {
                Cause::Final("a credential holds characters that HTTP does not allow".into())
            } else if error.is_redirect() {
                Cause::Final("the server redirects without end".into())
            } else {
                Cause::connection(&error.without_url())
            }
        })
    }

    /// One try for a reply that is text.
    pub fn text(&self, request: RequestBuilder) -> Result<String, Cause> {
        let bytes = self
            .send(request)?
            .bytes()
            .map_err(|error| Cause::connection(&error.without_url()))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Repeats `attempt` after a passing failure, waiting twice as long each time. An attempt that
    /// says it got further than any before starts the count again.
    pub fn retry<T>(
        &self,
        mut attempt: impl FnMut(&mut bool) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        let mut failures = 0;
        loop {
            let mut advanced = false;
            match attempt(&mut advanced) {
                Err(Cause::Passing(problem, asked)) => {
                    failures = if advanced { 0 } else { failures };
                    if failures >= self.settings.retries {
                        return Err(Cause::Passing(
                            format!("{problem} (tries: {})", failures + 1),
                            None,
                        ));
                    }
                    sleep(
                        (FIRST_WAIT * (1 << failures.min(7)))
                            .max(asked.unwrap_or_default())
                            .min(LONGEST_WAIT),
                    );
                    failures += 1;
                }
                other => return other,
            }
        }
    }
}

/// Accepts a success, and 416 (range not satisfiable), which a resumed download handles.
pub(crate) fn check_status(response: Response) -> Result<Response, Cause> {
    let status = response.status();
    let problem = format!("the server answered {status}");
    match status.as_u16() {
        200..300 | 416 => Ok(response),
        404 | 410 => Err(Cause::NotFound),
        code @ (401 | 403) => Err(Cause::Denied(code)),
        429 | 500..600 => {
            let retry_after = response.headers().get(RETRY_AFTER);
            let seconds = retry_after.and_then(|value| value.to_str().ok()?.parse().ok());
            Err(Cause::Passing(problem, seconds.map(Duration::from_secs)))
        }
        _ => Err(Cause::Final(problem)),
    }
}

/// Whether a reply starts like HTML.
pub(crate) fn is_web_page(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&start[..start.len().min(1024)]).to_lowercase();
    let markup = start
        .trim_start_matches('\u{feff}')
        .trim_start()
        .starts_with('<');
    markup
        && ["<!doctype html", "<html", "<head", "<body", "<form"]
            .iter()
            .any(|tag| start.contains(tag))
}
