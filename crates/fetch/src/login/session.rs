//! The requests of a login, and the cookies that they collect.
//!
//! Redirects are followed here and not by the client, because they set cookies, and because neither
//! the cookies nor the password may go to another server.

use std::{collections::BTreeMap, io::Read};

use reqwest::{
    Url,
    blocking::{RequestBuilder, Response},
    header::{COOKIE, LOCATION, REFERER, SET_COOKIE},
};

use super::form::LoginForm;
use crate::{
    error::Cause,
    http::{Http, MAX_REDIRECTS, check_status, endless_redirects, header},
};

/// An address may lead to the huge file itself, so only this much is searched for a form.
const MAX_PAGE_BYTES: u64 = 1 << 20;

/// A login that the server has accepted.
pub(crate) struct Session {
    /// The `Cookie` header to send.
    pub cookie: String,
    /// Whether the form was served by HTTPS.
    pub is_secure: bool,
}

/// Logs in through the first form that one of the pages leads to. Returns `None` if there is none.
/// `http` must not follow redirects.
pub(crate) fn log_in(
    http: &Http<'_>,
    pages: &[Url],
    user: &str,
    password: &str,
) -> Result<Option<Session>, Cause> {
    let mut browser = Browser {
        http,
        cookies: BTreeMap::new(),
    };
    for page in pages {
        let Some((url, form)) = http.retry(|| browser.find_form(page.clone()))? else {
            continue;
        };
        http.retry(|| browser.submit(&url, &form, user, password))?;
        return Ok(Some(Session {
            cookie: browser.cookie_header(),
            is_secure: url.scheme() == "https",
        }));
    }
    Ok(None)
}

struct Browser<'a> {
    http: &'a Http<'a>,
    cookies: BTreeMap<String, String>,
}

impl Browser<'_> {
    /// The login form that an address leads to on its own server, and the address of its page.
    fn find_form(&mut self, mut url: Url) -> Result<Option<(Url, LoginForm)>, Cause> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send(self.http.client.get(url.clone()))?;
            if !response.status().is_redirection() {
                return match check_status(response) {
                    Ok(page) => Ok(read_form(page)?.map(|form| (url, form))),
                    Err(failure @ Cause::Transient { .. }) => Err(failure),
                    Err(_) => Ok(None),
                };
            }
            let location = header(&response, LOCATION);
            match location.and_then(|location| on_same_server(&url, location)) {
                Some(next) => url = next,
                None => return Ok(None),
            }
        }
        Err(endless_redirects())
    }

    fn submit(
        &mut self,
        page: &Url,
        form: &LoginForm,
        user: &str,
        password: &str,
    ) -> Result<(), Cause> {
        let action = on_same_server(page, &form.action).ok_or_else(|| {
            Cause::Permanent("the login form would send the password to another server".into())
        })?;
        // Over HTTPS, the check against CSRF wants the page as well as its token.
        let request = self.http.client.post(action).header(REFERER, page.as_str());
        let response = self.send(request.form(&form.filled_in(user, password)))?;
        if response.status().is_redirection() {
            return Ok(());
        }
        // After a wrong password, the form is shown again.
        match read_form(check_status(response)?)? {
            Some(_) => Err(Cause::LoginRefused),
            None => Ok(()),
        }
    }

    fn send(&mut self, mut request: RequestBuilder) -> Result<Response, Cause> {
        if !self.cookies.is_empty() {
            request = request.header(COOKIE, self.cookie_header());
        }
        let response = self.http.send(request)?;
        for line in response.headers().get_all(SET_COOKIE) {
            let line = line.to_str().unwrap_or_default();
            let cookie = line.split(';').next().unwrap_or_default();
            if let Some((name, value)) = cookie.split_once('=') {
                self.cookies.insert(name.trim().into(), value.trim().into());
            }
        }
        Ok(response)
    }

    fn cookie_header(&self) -> String {
        let cookies = self.cookies.iter();
        let pairs: Vec<_> = cookies
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        pairs.join("; ")
    }
}

fn read_form(response: Response) -> Result<Option<LoginForm>, Cause> {
    let mut page = Vec::new();
    response
        .take(MAX_PAGE_BYTES)
        .read_to_end(&mut page)
        .map_err(|error| Cause::connection(&error))?;
    Ok(LoginForm::find(&String::from_utf8_lossy(&page)))
}

/// Where a link leads, unless that is another server. A step from HTTP to HTTPS is allowed.
fn on_same_server(page: &Url, link: &str) -> Option<Url> {
    let target = page.join(link).ok()?;
    let is_same_place = target.host() == page.host() && target.port() == page.port();
    let is_as_secure = target.scheme() == page.scheme() || target.scheme() == "https";
    (is_same_place && is_as_secure).then_some(target)
}
