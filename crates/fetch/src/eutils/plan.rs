//! The searches that can replace the whole baseline, for one release.

use std::{collections::BTreeSet, ops::RangeInclusive};

use litlabel_core::{Label, Release};

use super::search::{ALL_YEARS, Search};

/// The articles that belong to no label, the background, are drawn from all that are indexed.
const BACKGROUND_TERM: &str = "medline[sb]";
/// A search gives its most recent hits. So that the background is not one week's, a share of it is
/// taken from each of this many years before the release.
const BACKGROUND_YEARS: i32 = 10;
/// The size of the background in each period, if there is no limit.
const DEFAULT_BACKGROUND: usize = 3000;
/// A dataset at 1:3 needs this many negative examples for each positive one.
const NEGATIVES_PER_POSITIVE: usize = 3;

/// Searches for each label's own articles, for its hosts' articles from before and since the
/// release, and for background from both periods.
///
/// `limit` holds for each label, and for each host before the release. The other searches supply
/// negative examples, and get three times as many.
pub fn release_searches(release: Release, labels: &[Label], limit: Option<usize>) -> Vec<Search> {
    let before = *ALL_YEARS.start()..=release.0 - 1;
    let since = release.0..=*ALL_YEARS.end();
    let negatives_limit = limit.map(|limit| limit.saturating_mul(NEGATIVES_PER_POSITIVE));
    let mut searches = Vec::new();

    for label in labels {
        searches.push(heading_search(&label.name, None, limit));
    }

    let hosts = labels.iter().flat_map(|label| &label.hosts);
    let host_names: BTreeSet<_> = hosts.map(|host| &host.name).collect();
    for name in host_names {
        searches.push(heading_search(name, Some(before.clone()), limit));
        searches.push(heading_search(name, Some(since.clone()), negatives_limit));
    }

    let background = negatives_limit.unwrap_or(DEFAULT_BACKGROUND);
    let per_year = background.div_ceil(BACKGROUND_YEARS as usize);
    for years_back in 1..=BACKGROUND_YEARS {
        let year = release.0 - years_back;
        searches.push(background_search(year..=year, per_year));
    }
    searches.push(background_search(since, background));
    searches
}

fn heading_search(name: &str, years: Option<RangeInclusive<i32>>, limit: Option<usize>) -> Search {
    Search {
        // Plain `[mh]` would include narrower headings, and so put a new descriptor's articles
        // among its host's.
        term: format!("\"{}\"[mh:noexp]", name.replace('"', " ")),
        years,
        limit,
        may_be_unknown: true,
    }
}

fn background_search(years: RangeInclusive<i32>, limit: usize) -> Search {
    Search {
        term: BACKGROUND_TERM.into(),
        years: Some(years),
        limit: Some(limit),
        may_be_unknown: true,
    }
}
