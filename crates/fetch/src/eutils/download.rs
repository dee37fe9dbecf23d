//! Runs searches, and keeps their PMIDs and citations among the downloads.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    io::Write,
    path::PathBuf,
};

use flate2::{Compression, write::GzEncoder};
use litlabel_core::Unit;

use super::{
    client::{Eutils, EutilsClient},
    efetch::join_pmids,
    hits_file,
    search::{Hits, Limit, Search},
};
use crate::{
    Address, FetchError, Fetcher,
    error::Cause,
    files::{short_hash, write_atomically},
};

const PMIDS_PER_REQUEST: usize = 250;
const PMIDS_PER_FILE: usize = 5000;

/// What some searches found.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The citations, as PubMed XML.
    pub files: Vec<PathBuf>,
    /// The number of distinct PMIDs.
    pub articles: usize,
    /// The hits of each search, in their order.
    pub hits: Vec<Hits>,
}

impl Fetcher<'_> {
    /// The citations that any of these searches finds.
    pub fn search(&self, service: &Eutils, searches: &[Search]) -> Result<Found, FetchError> {
        let base = &service.base;
        let client = EutilsClient::new(service, self.http.settings.clone(), self.progress)
            .map_err(|cause| cause.while_fetching(base))?;
        let mut found = Found::default();

        let mut pmids = BTreeSet::new();
        // Descriptors share hosts, and so searches.
        let mut done = HashMap::<String, Hits>::new();
        let unit = Unit::Items("searches");
        self.progress
            .start("Searching PubMed", searches.len() as u64, unit);
        for search in searches {
            let name = hits_file::name(base, search);
            let hits = match done.get(&name) {
                Some(hits) => hits.clone(),
                None => self.hits(&client, search, &name).map_err(|cause| {
                    cause.while_fetching(format!("the search `{}`", search.term))
                })?,
            };
            pmids.extend(hits.pmids.iter().copied());
            found.hits.push(hits.clone());
            done.insert(name, hits);
            self.progress.advance(1);
        }
        let pmids = Vec::from_iter(pmids);
        found.articles = pmids.len();

        let unit = Unit::Items("citations");
        self.progress
            .start("Fetching citations", pmids.len() as u64, unit);
        for pmids in pmids.chunks(PMIDS_PER_FILE) {
            let file = self
                .citations_file(&client, pmids)
                .map_err(|cause| cause.while_fetching(format!("citations from {base}")))?;
            found.files.push(file);
        }
        Ok(found)
    }

    /// A search's hits, which are kept in the file of this name.
    fn hits(&self, client: &EutilsClient<'_>, search: &Search, name: &str) -> Result<Hits, Cause> {
        self.progress.check()?;
        if let Some(path) = self.cached(name) {
            let text = fs::read_to_string(&path).map_err(Cause::disk(&path))?;
            return Ok(hits_file::parse(&text));
        }

        let hits = match search.limit {
            None => client.newest(search, usize::MAX)?,
            Some(Limit::Newest(size)) => client.newest(search, size)?,
            Some(Limit::Spread(size)) => client.sample(search, size)?,
        };
        let path = self.folder.join(name);
        write_atomically(&path, hits_file::to_text(&hits).as_bytes())
            .map_err(Cause::disk(&path))?;
        Ok(hits)
    }

    fn citations_file(&self, client: &EutilsClient<'_>, pmids: &[u64]) -> Result<PathBuf, Cause> {
        self.progress.check()?;
        let name = citations_file_name(&client.service.base, pmids);
        if let Some(path) = self.cached(&name) {
            self.progress.advance(pmids.len() as u64);
            return Ok(path);
        }

        let path = self.folder.join(name);
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        for pmids in pmids.chunks(PMIDS_PER_REQUEST) {
            let xml = client.citations(pmids)?;
            gzip.write_all(xml.as_bytes()).map_err(Cause::disk(&path))?;
            self.progress.advance(pmids.len() as u64);
        }
        let bytes = gzip.finish().map_err(Cause::disk(&path))?;
        write_atomically(&path, &bytes).map_err(Cause::disk(&path))?;
        Ok(path)
    }
}

fn citations_file_name(base: &Address, pmids: &[u64]) -> String {
    let request = format!("{base} {}", join_pmids(pmids, ","));
    format!("search/citations-{}.xml.gz", short_hash(&request))
}
