//! PubMed through NCBI's E-utilities: searches give ids, and ids give citations.
//!
//! Errors arrive inside replies with status 200, and under load a web page comes in place of XML.
//! Both a search's ids and the citations are kept, so a second run asks for nothing.

mod plan;
mod search;

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use flate2::{Compression, write::GzEncoder};
use litlabel_core::Unit;
pub use plan::{Search, release_searches};

use crate::{
    Address, FetchError, Fetcher,
    error::Cause,
    http::{Http, is_web_page},
    sources::short_hash,
};

/// NCBI's E-utilities.
pub const EUTILS_URL: &str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/";

const IDS_PER_REQUEST: usize = 250;
const IDS_PER_FILE: usize = 5000;
/// Longer requests are sent as POST, as NCBI asks.
const LONGEST_GET: usize = 1500;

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

/// What some searches found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The citations, as PubMed XML.
    pub files: Vec<PathBuf>,
    /// The number of distinct ids.
    pub articles: usize,
    /// How many searches had more hits than their limit.
    pub limited: usize,
    /// How many had none.
    pub empty: usize,
}

struct Session<'a> {
    http: Http,
    service: &'a Eutils,
}

impl Fetcher<'_> {
    /// The citations that any of these searches finds.
    pub fn search(&self, service: &Eutils, searches: &[Search]) -> Result<Found, FetchError> {
        let interval = Duration::from_millis(if service.api_key.is_some() { 110 } else { 350 });
        let http = Http::for_api(self.http.settings.clone(), interval)
            .map_err(|cause| cause.fetching(&service.base))?;
        let session = Session { http, service };

        let (mut found, mut ids) = (Found::default(), BTreeSet::new());
        self.progress.start(
            "Searching PubMed",
            searches.len() as u64,
            Unit::Items("searches"),
        );
        for search in searches {
            let hits = self
                .ids(&session, search)
                .map_err(|cause| cause.fetching(format!("the search `{}`", search.term)))?;
            found.limited += usize::from(search.limit == Some(hits.len()));
            found.empty += usize::from(hits.is_empty());
            ids.extend(hits);
            self.progress.advance(1);
        }
        found.articles = ids.len();
        self.progress.start(
            "Fetching citations",
            ids.len() as u64,
            Unit::Items("citations"),
        );
        for ids in ids
            .iter()
            .map(u64::to_string)
            .collect::<Vec<_>>()
            .chunks(IDS_PER_FILE)
        {
            found.files.push(
                self.citations(&session, ids)
                    .map_err(|cause| cause.fetching(format!("citations from {}", service.base)))?,
            );
        }
        Ok(found)
    }

    fn ids(&self, session: &Session<'_>, search: &Search) -> Result<Vec<u64>, Cause> {
        let asked = format!(
            "{} {:?} {:?} {}",
            session.service.base, search.years, search.limit, search.term
        );
        let name = format!("search/.ids-{}", short_hash(&asked));
        if let Some(path) = self.cached(&name) {
            return Ok(fs::read_to_string(&path)
                .map_err(Cause::disk(&path))?
                .lines()
                .flat_map(str::parse)
                .collect());
        }
        let ids = session.search(search)?;
        let path = self.folder.join(name);
        save(
            &path,
            ids.iter()
                .map(|id| format!("{id}\n"))
                .collect::<String>()
                .as_bytes(),
        )
        .map_err(Cause::disk(&path))?;
        Ok(ids)
    }

    fn citations(&self, session: &Session<'_>, ids: &[String]) -> Result<PathBuf, Cause> {
        let name = format!(
            "search/citations-{}.xml.gz",
            short_hash(&format!("{} {}", session.service.base, ids.join(",")))
        );
        if let Some(path) = self.cached(&name) {
            self.progress.advance(ids.len() as u64);
            return Ok(path);
        }
        let (path, mut file) = (
            self.folder.join(name),
            GzEncoder::new(Vec::new(), Compression::fast()),
        );
        for ids in ids.chunks(IDS_PER_REQUEST) {
            let reply = session.ask(
                "efetch.fcgi",
                vec![("id", ids.join(",")), ("retmode", "xml".into())],
                "PubmedArticleSet",
            )?;
            file.write_all(reply.as_bytes())
                .map_err(Cause::disk(&path))?;
            self.progress.advance(ids.len() as u64);
        }
        file.finish()
            .and_then(|bytes| save(&path, &bytes))
            .map_err(Cause::disk(&path))?;
        Ok(path)
    }
}

fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.persist(path).map(drop)?)
}

impl Session<'_> {
    /// A whole reply whose root element is `root`, and that reports no error.
    fn ask(
        &self,
        program: &str,
        mut parameters: Vec<(&str, String)>,
        root: &str,
    ) -> Result<String, Cause> {
        parameters.extend([("db", "pubmed".into()), ("tool", "litlabel".into())]);
        parameters.extend(self.service.email.clone().map(|email| ("email", email)));
        parameters.extend(self.service.api_key.clone().map(|key| ("api_key", key)));
        let url = self.service.base.below(program).0;
        let long = parameters
            .iter()
            .map(|(_, value)| value.len())
            .sum::<usize>()
            > LONGEST_GET
            || program == "efetch.fcgi";
        self.http.retry(|_| {
            let client = &self.http.client;
            let request = if long {
                client.post(url.clone()).form(&parameters)
            } else {
                client.get(url.clone()).query(&parameters)
            };
            let reply = self.http.text(request)?;
            let whole = [format!("</{root}>"), format!("<{root}/>")]
                .iter()
                .any(|end| reply.trim_end().ends_with(end));
            let error = elements(&reply, "ERROR").next();
            let problem = match error {
                Some(error) => format!("the server reports: {}", self.without_key(error)),
                None if is_web_page(reply.as_bytes()) => Cause::WebPage.to_string(),
                None if !whole => "the reply is incomplete".into(),
                None => return Ok(reply),
            };
            Err(Cause::Passing(problem, None))
        })
    }

    /// A server may quote the request in its complaint.
    fn without_key(&self, text: &str) -> String {
        self.service
            .api_key
            .iter()
            .fold(text.trim().to_owned(), |text, key| text.replace(key, "…"))
    }
}

/// The contents of the elements of that name. These replies are flat, and their elements have no attributes.
fn elements<'a>(xml: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let starts: Vec<_> = xml.split(&format!("<{name}>")).skip(1).collect();
    starts.into_iter().filter_map(|rest| rest.split('<').next())
}
