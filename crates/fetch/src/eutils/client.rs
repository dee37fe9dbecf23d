//! One request to the E-utilities, and whether its reply can be trusted.
//!
//! Errors arrive inside replies with status 200, and under load a web page comes in place of XML.

use std::time::Duration;

use litlabel_core::Progress;
use reqwest::{StatusCode, blocking::RequestBuilder};

use crate::{
    Address, NetworkSettings,
    error::Cause,
    http::{Http, check_status, is_web_page, read_text},
};

/// NCBI's E-utilities.
pub const EUTILS_URL: &str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/";

/// NCBI allows 3 requests a second, or 10 with a key.
const INTERVAL: Duration = Duration::from_millis(350);
const INTERVAL_WITH_KEY: Duration = Duration::from_millis(110);
/// Requests with longer parameters are sent as POST, as NCBI asks.
const MAX_GET_BYTES: usize = 1500;
/// How much of the explanation for a refused request is shown.
const MAX_EXPLANATION_CHARS: usize = 300;

/// How to reach the E-utilities.
#[derive(Clone)]
pub struct Eutils {
    /// The folder of `esearch.fcgi` and `efetch.fcgi`.
    pub base: Address,
    /// Raises the limit from 3 requests a second to 10.
    pub api_key: Option<String>,
    /// Where NCBI can write before it blocks a user.
    pub email: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Utility {
    ESearch,
    EFetch,
}

impl Utility {
    fn path(self) -> &'static str {
        match self {
            Self::ESearch => "esearch.fcgi",
            Self::EFetch => "efetch.fcgi",
        }
    }

    fn root_element(self) -> &'static str {
        match self {
            Self::ESearch => "eSearchResult",
            Self::EFetch => "PubmedArticleSet",
        }
    }
}

/// The names and values of a query or a form.
pub(super) type Parameters = Vec<(&'static str, String)>;

pub(super) struct EutilsClient<'a> {
    pub http: Http<'a>,
    pub service: &'a Eutils,
}

impl<'a> EutilsClient<'a> {
    pub fn new(
        service: &'a Eutils,
        settings: NetworkSettings,
        progress: &'a dyn Progress,
    ) -> Result<Self, Cause> {
        let interval = if service.api_key.is_some() {
            INTERVAL_WITH_KEY
        } else {
            INTERVAL
        };
        let http = Http::for_api(settings, interval, progress)?;
        Ok(Self { http, service })
    }

    /// A reply that is whole and reports no error, after retries if need be.
    pub fn ask(&self, utility: Utility, mut parameters: Parameters) -> Result<String, Cause> {
        parameters.push(("db", "pubmed".into()));
        parameters.push(("tool", "litlabel".into()));
        if let Some(email) = &self.service.email {
            parameters.push(("email", email.clone()));
        }
        if let Some(key) = &self.service.api_key {
            parameters.push(("api_key", key.clone()));
        }
        self.http.retry(|| self.ask_once(utility, &parameters))
    }

    fn ask_once(&self, utility: Utility, parameters: &Parameters) -> Result<String, Cause> {
        let response = self.http.send(self.request(utility, parameters))?;
        let status = response.status();
        // EFetch reports its own time-outs as bad requests, with the cause in the body.
        if utility == Utility::EFetch && status == StatusCode::BAD_REQUEST {
            let mut problem = format!("the server answered {status}");
            if let Some(explanation) = self.explanation(&read_text(response)?) {
                problem += &format!(": {explanation}");
            }
            return Err(Cause::transient(problem));
        }

        let reply = read_text(check_status(response)?)?;
        if let Some(error) = first_element(&reply, "ERROR") {
            let error = self.without_key(error);
            return Err(Cause::transient(format!("the server reports: {error}")));
        }
        if is_web_page(reply.as_bytes()) {
            return Err(Cause::transient(Cause::WebPage.to_string()));
        }
        if !closes_element(&reply, utility.root_element()) {
            return Err(Cause::transient("the reply is incomplete"));
        }
        Ok(reply)
    }

    fn request(&self, utility: Utility, parameters: &Parameters) -> RequestBuilder {
        let url = self.service.base.below(utility.path()).url();
        let bytes: usize = parameters.iter().map(|(_, value)| value.len()).sum();
        if utility == Utility::EFetch || bytes > MAX_GET_BYTES {
            self.http.client.post(url).form(parameters)
        } else {
            self.http.client.get(url).query(parameters)
        }
    }

    /// What the body of a refusal says, in one short line.
    fn explanation(&self, body: &str) -> Option<String> {
        if body.trim().is_empty() || is_web_page(body.as_bytes()) {
            return None;
        }
        let text = self.without_key(first_element(body, "ERROR").unwrap_or(body));
        let words: Vec<&str> = text.split_whitespace().collect();
        let line = words.join(" ");
        Some(line.chars().take(MAX_EXPLANATION_CHARS).collect())
    }

    /// Makes the server's words safe to show. It may quote the request in its complaint.
    pub fn without_key(&self, text: &str) -> String {
        match &self.service.api_key {
            Some(key) if !key.is_empty() => text.trim().replace(key, "…"),
            _ => text.trim().to_owned(),
        }
    }
}

/// The text of each element of that name. This is enough for ESearch's replies and for errors,
/// whose elements have no attributes.
pub(super) fn elements<'a>(xml: &'a str, name: &str) -> Vec<&'a str> {
    xml.split(&format!("<{name}>"))
        .skip(1)
        .filter_map(|rest| rest.split('<').next())
        .collect()
}

pub(super) fn first_element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    elements(xml, name).first().copied()
}

fn closes_element(xml: &str, name: &str) -> bool {
    let xml = xml.trim_end();
    xml.ends_with(&format!("</{name}>")) || xml.ends_with(&format!("<{name}/>"))
}
