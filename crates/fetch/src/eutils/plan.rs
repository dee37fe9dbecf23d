//! The searches that stand in for the whole baseline, for one release.

use std::collections::BTreeSet;

use litlabel_core::{Label, Release};

/// Background is taken from each of this many years before the release, so that it is not one week's.
const BACKGROUND_YEARS: i32 = 10;

/// One question to PubMed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// In PubMed's query language.
    pub term: String,
    /// The first and last year in which the citations entered PubMed.
    pub years: Option<(i32, i32)>,
    /// Take only this many, the most recent.
    pub limit: Option<usize>,
    /// Whether a phrase that PubMed does not know means no hits, as for a descriptor not yet in use.
    pub may_be_unknown: bool,
}

/// For each label its own articles and its hosts' from before and since the release, and background
/// from both periods. `limit` holds for each search of a host before the release; the others get what a
/// test set or a background at 1:3 needs beside it.
pub fn release_searches(release: Release, labels: &[Label], limit: Option<usize>) -> Vec<Search> {
    let (before, since) = (Some((1700, release.0 - 1)), Some((release.0, 2200)));
    let search = |term: String, years, limit| Search {
        term,
        years,
        limit,
        may_be_unknown: true,
    };
    // Plain `[mh]` would include narrower headings, and so the new descriptor's articles in its host's.
    let heading = |name: &str| format!("\"{}\"[mh:noexp]", name.replace('"', " "));
    let thrice = limit.map(|limit| 3 * limit);

    let mut searches: Vec<_> = labels
        .iter()
        .map(|label| search(heading(&label.name), None, limit))
        .collect();
    for host in labels
        .iter()
        .flat_map(|label| &label.hosts)
        .map(|host| &host.name)
        .collect::<BTreeSet<_>>()
    {
        searches.extend([
            search(heading(host), before, limit),
            search(heading(host), since, thrice),
        ]);
    }
    let background = thrice.unwrap_or(3000);
    let years = (1..=BACKGROUND_YEARS).map(|back| Some((release.0 - back, release.0 - back)));
    let per_year = background.div_ceil(BACKGROUND_YEARS as usize);
    searches.extend(years.map(|years| search("medline[sb]".into(), years, Some(per_year))));
    searches.push(search("medline[sb]".into(), since, Some(background)));
    searches
}
