//! BioASQ's files, whose addresses the user gets after logging in.
//!
//! The participants' area has a login form with a CSRF token. A mirror may have none, and is then
//! given the name and password by basic authentication.

use std::path::PathBuf;

use crate::{
    Address, Credentials, FetchError, Fetcher,
    download::Download,
    error::Cause,
    files::short_hash,
    http::Http,
    login::{Session, log_in},
};

const MAX_NAME_LENGTH: usize = 100;
const LOGIN_PATH: &str = "/accounts/login/";

impl Fetcher<'_> {
    /// One of BioASQ's files, which need a login.
    pub fn bioasq(
        &self,
        address: &Address,
        credentials: &Credentials,
    ) -> Result<PathBuf, FetchError> {
        // The query may choose the file, but it may be secret, so only a hash goes into the name.
        let url = address.url();
        let hash = short_hash(&format!("{address}?{}", url.query().unwrap_or_default()));
        let name = format!("bioasq/{hash}-{}", safe_file_name(url.path()));
        if let Some(path) = self.cached(&name) {
            return Ok(path);
        }

        // The login comes first, since a login page in reply would replace a half-finished download.
        let session = self
            .bioasq_session(address, credentials)
            .map_err(|cause| cause.while_fetching(address))?;
        let Some(session) = session else {
            return self.get(&Download {
                credentials: Some(credentials),
                ..Download::new(address.clone(), name)
            });
        };
        let address = if session.is_secure {
            address.with_https()
        } else {
            address.clone()
        };
        let logged_in = Credentials {
            cookie: Some(session.cookie),
            ..Credentials::default()
        };
        self.get(&Download {
            credentials: Some(&logged_in),
            ..Download::new(address, name)
        })
    }

    /// Returns `None` without a name and password, or if the server has no login form.
    fn bioasq_session(
        &self,
        file: &Address,
        credentials: &Credentials,
    ) -> Result<Option<Session>, Cause> {
        let (Some(user), Some(password)) = (&credentials.user, &credentials.password) else {
            return Ok(None);
        };
        let http = Http::without_redirects(self.http.settings.clone(), self.progress)?;
        let login_page = file.url().join(LOGIN_PATH).expect("a valid path");
        log_in(&http, &[file.url(), login_page], user, password)
    }
}

/// The last part of a URL's path, without the characters that a file system might refuse.
fn safe_file_name(path: &str) -> String {
    let last_segment = path.rsplit('/').find(|segment| !segment.is_empty());
    last_segment
        .unwrap_or("data")
        .chars()
        .filter(|&character| character.is_ascii_alphanumeric() || "._-".contains(character))
        .take(MAX_NAME_LENGTH)
        .collect()
}
