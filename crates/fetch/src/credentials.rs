//! The ways to log in to a server.

use reqwest::{blocking::RequestBuilder, header::COOKIE};

/// A login. It goes to the host that was named, and is dropped on a redirect to another.
#[derive(Clone, Default)]
pub struct Credentials {
    /// For a login form or, where a server has none, HTTP's basic authentication.
    pub user: Option<String>,
    /// The user's password.
    pub password: Option<String>,
    /// A `Cookie` header, copied from a browser that is logged in.
    pub cookie: Option<String>,
    /// For HTTP's bearer authentication.
    pub token: Option<String>,
}

impl Credentials {
    /// Adds the login's headers to a request.
    pub(crate) fn add_to(&self, mut request: RequestBuilder) -> RequestBuilder {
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
