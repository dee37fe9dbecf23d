//! Runs searches, and keeps their PMIDs and citations among the downloads.

use std::{collections::BTreeSet, fs, io::Write, path::PathBuf};

use flate2::{Compression, write::GzEncoder};
use litlabel_core::Unit;

use super::{
    client::{Eutils, EutilsClient},
    efetch::join_pmids,
    search::Search,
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
    /// How many searches reached their limit.
    pub limited: usize,
    /// How many searches had no hit.
    pub empty: usize,
}

impl Fetcher<'_> {
    /// The citations that any of these searches finds.
    pub fn search(&self, service: &Eutils, searches: &[Search]) -> Result<Found, FetchError> {
        let base = &service.base;
        let client = EutilsClient::new(service, self.http.settings.clone(), self.progress)
            .map_err(|cause| cause.while_fetching(base))?;
        let mut found = Found::default();

        let mut pmids = BTreeSet::new();
        let unit = Unit::Items("searches");
        self.progress
            .start("Searching PubMed", searches.len() as u64, unit);
        for search in searches {
            let hits = self
                .hits(&client, search)
                .map_err(|cause| cause.while_fetching(format!("the search `{}`", search.term)))?;
            if search.limit == Some(hits.len()) {
                found.limited += 1;
            }
            if hits.is_empty() {
                found.empty += 1;
            }
            pmids.extend(hits);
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

    /// A search's PMIDs, which are kept in a file with one on each line.
    fn hits(&self, client: &EutilsClient<'_>, search: &Search) -> Result<Vec<u64>, Cause> {
        self.progress.check()?;
        let name = hits_file_name(&client.service.base, search);
        if let Some(path) = self.cached(&name) {
            let lines = fs::read_to_string(&path).map_err(Cause::disk(&path))?;
            return Ok(lines.lines().filter_map(|line| line.parse().ok()).collect());
        }

        let pmids = client.search(search)?;
        let lines: String = pmids.iter().map(|pmid| format!("{pmid}\n")).collect();
        let path = self.folder.join(name);
        write_atomically(&path, lines.as_bytes()).map_err(Cause::disk(&path))?;
        Ok(pmids)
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

/// Any change to the text that is hashed makes every user search again.
fn hits_file_name(base: &Address, search: &Search) -> String {
    let years = match &search.years {
        Some(years) => format!("Some(({}, {}))", years.start(), years.end()),
        None => "None".into(),
    };
    let request = format!("{base} {years} {:?} {}", search.limit, search.term);
    format!("search/.ids-{}", short_hash(&request))
}

fn citations_file_name(base: &Address, pmids: &[u64]) -> String {
    let request = format!("{base} {}", join_pmids(pmids, ","));
    format!("search/citations-{}.xml.gz", short_hash(&request))
}
