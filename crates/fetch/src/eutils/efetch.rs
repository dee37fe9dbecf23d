//! The citations of some PMIDs.
//!
//! EFetch may send a well-formed reply that lacks most of what was asked for, so each reply is
//! compared with its request.

use std::{collections::HashSet, sync::LazyLock, time::Duration};

use regex::Regex;

use super::client::{EutilsClient, Utility};
use crate::error::Cause;

/// A record's own PMID is its first. The later ones are of articles that it refers to.
static RECORD_PMID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<Pubmed(?:Book)?Article[\s>].*?<PMID[^>]*>\s*(?<pmid>[0-9]+)")
        .expect("a valid pattern")
});

impl EutilsClient<'_> {
    /// One or more `PubmedArticleSet` documents, which together hold a citation for each PMID.
    pub fn citations(&self, pmids: &[u64]) -> Result<String, Cause> {
        let mut xml = String::new();
        let mut missing = pmids.to_vec();
        let mut backoff = self.http.backoff();
        loop {
            let parameters = vec![("id", join_pmids(&missing, ",")), ("retmode", "xml".into())];
            let reply = self.ask(Utility::EFetch, parameters)?;

            let received = pmids_of_records(&reply);
            let asked_for = missing.len();
            missing.retain(|pmid| !received.contains(pmid));
            if missing.len() < asked_for {
                xml += &reply;
                backoff.reset();
            }

            if missing.is_empty() {
                return Ok(xml);
            }
            if !backoff.has_retries_left() {
                return Err(Cause::MissingCitations(join_pmids(&missing, ", ")));
            }
            backoff.wait(Duration::ZERO)?;
        }
    }
}

pub(super) fn join_pmids(pmids: &[u64], separator: &str) -> String {
    let pmids: Vec<String> = pmids.iter().map(u64::to_string).collect();
    pmids.join(separator)
}

fn pmids_of_records(xml: &str) -> HashSet<u64> {
    RECORD_PMID
        .captures_iter(xml)
        .filter_map(|record| record["pmid"].parse().ok())
        .collect()
}
