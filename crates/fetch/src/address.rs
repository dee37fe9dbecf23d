//! URLs that are safe to show in a message.

use std::{fmt, str::FromStr};

use reqwest::Url;

/// An HTTP or HTTPS URL. It is shown without its login and query, which may be secrets.
#[derive(Clone)]
pub struct Address(Url);

impl Address {
    /// The whole URL, with its secrets.
    pub(crate) fn url(&self) -> Url {
        self.0.clone()
    }

    /// The address of a path below this one.
    pub(crate) fn below(&self, path: &str) -> Self {
        let folder = self.0.path().trim_end_matches('/');
        self.with_path(&format!("{folder}/{path}"))
    }

    /// The address of the file whose name is this one's with a suffix, such as `.md5`.
    pub(crate) fn with_suffix(&self, suffix: &str) -> Self {
        self.with_path(&format!("{}{suffix}", self.0.path()))
    }

    /// The same address by HTTPS.
    pub(crate) fn with_https(&self) -> Self {
        let mut url = self.url();
        url.set_scheme("https").expect("HTTP can become HTTPS");
        Self(url)
    }

    fn with_path(&self, path: &str) -> Self {
        let mut url = self.url();
        url.set_path(path);
        Self(url)
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err("it is not a URL that starts with http:// or https://"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = self.0.origin().ascii_serialization();
        write!(f, "{origin}{}", self.0.path())
    }
}
