//! The searches that can replace the whole baseline, for one release.
//!
//! Whether indexers could give an article a descriptor depends on when they completed it, `[dcom]`.
//! MeSH's year begins some weeks before the calendar's, on a day that varies. The searches divide at
//! New Year, as the datasets do, so those weeks count as earlier and no candidate is lost.

use std::{collections::HashSet, ops::RangeInclusive};

use litlabel_core::{Label, Release};

use super::search::{ALL_YEARS, IfUnknown, Limit, Search};

/// The articles that belong to no label, the background, are drawn from all that are indexed.
const BACKGROUND_TERM: &str = "medline[sb]";
/// The earlier background is from this many years before the release.
const BACKGROUND_YEARS: i32 = 10;
/// The size of the background in each period, if there is no limit.
const DEFAULT_BACKGROUND: usize = 3000;
/// A dataset at 1:3 needs this many negative examples for each positive one.
const NEGATIVES_PER_POSITIVE: usize = 3;

/// Plain `[mh]` would include narrower headings, and so put a new descriptor's articles among its
/// host's.
const HEADING: &str = "[mh:noexp]";
const PUBLICATION_TYPE: &str = "[pt]";
const TITLE_OR_ABSTRACT: &str = "[tiab]";

/// A search, and what it is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedSearch {
    /// The name of the descriptor that it serves. The background serves all.
    pub descriptor: Option<String>,
    /// Which articles it finds.
    pub purpose: Purpose,
    /// What PubMed is asked.
    pub search: Search,
}

/// Which articles a [`PlannedSearch`] finds. "Earlier" and "since" refer to the release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Those of the host of this name, which are the candidates.
    EarlierUnderHost(String),
    /// Those with one of the descriptor's terms, whatever their headings.
    EarlierWithTerm,
    /// The likeliest finds, of which the samples of the two larger searches may hold few.
    EarlierWithHostAndTerm,
    /// Those that indexers gave the descriptor, which are positive examples.
    IndexedSince,
    /// Those that indexers gave the host of this name, which are hard negative examples.
    UnderHostSince(String),
    /// Any indexed article.
    EarlierBackground,
    /// Any indexed article.
    BackgroundSince,
}

impl PlannedSearch {
    /// The name of the one heading that it asks for, if that is all it asks for.
    pub fn heading(&self) -> Option<&str> {
        match &self.purpose {
            Purpose::EarlierUnderHost(host) | Purpose::UnderHostSince(host) => Some(host),
            Purpose::IndexedSince => self.descriptor.as_deref(),
            _ => None,
        }
    }
}

/// The searches of each label in turn, and then those for the background.
///
/// `limit` holds for each search. Those that supply negative examples get three times as many.
pub fn release_searches(
    release: Release,
    labels: &[Label],
    limit: Option<usize>,
) -> Vec<PlannedSearch> {
    let planner = Planner {
        earlier: *ALL_YEARS.start()..=release.0 - 1,
        since: release.0..=*ALL_YEARS.end(),
        limit,
        negatives_limit: limit.map(|limit| limit.saturating_mul(NEGATIVES_PER_POSITIVE)),
    };
    let mut searches = Vec::new();
    for label in labels {
        searches.extend(planner.label_searches(label));
    }

    let last_years = release.0 - BACKGROUND_YEARS..=release.0 - 1;
    searches.push(planner.background(Purpose::EarlierBackground, last_years));
    searches.push(planner.background(Purpose::BackgroundSince, planner.since.clone()));
    searches
}

struct Planner {
    earlier: RangeInclusive<i32>,
    since: RangeInclusive<i32>,
    limit: Option<usize>,
    negatives_limit: Option<usize>,
}

impl Planner {
    fn label_searches(&self, label: &Label) -> Vec<PlannedSearch> {
        let mut searches = Vec::new();
        let mut add = |purpose, search| {
            searches.push(PlannedSearch {
                descriptor: Some(label.name.clone()),
                purpose,
                search,
            });
        };
        // A publication type's host may be of either kind.
        let (own_field, host_fields): (&str, &[&str]) = if label.is_publication_type() {
            (PUBLICATION_TYPE, &[HEADING, PUBLICATION_TYPE])
        } else {
            (HEADING, &[HEADING])
        };

        let mut hosts = Vec::new();
        for host in &label.hosts {
            for field in host_fields {
                let heading = phrase(&host.name, field);
                let earlier = self.indexed_earlier(&heading);
                let since = self.indexed_since(&heading, self.negatives_limit);
                add(Purpose::EarlierUnderHost(host.name.clone()), earlier);
                add(Purpose::UnderHostSince(host.name.clone()), since);
                hosts.push(heading);
            }
        }

        let terms = term_phrases(label).join(" OR ");
        if !hosts.is_empty() {
            let both = format!("({}) AND ({terms})", hosts.join(" OR "));
            add(Purpose::EarlierWithHostAndTerm, self.entered_earlier(both));
        }
        add(Purpose::EarlierWithTerm, self.entered_earlier(terms));

        let own = self.indexed_since(&phrase(&label.name, own_field), self.limit);
        add(Purpose::IndexedSince, own);
        searches
    }

    fn indexed_earlier(&self, heading: &str) -> Search {
        Search {
            term: completed_in(heading, &self.earlier),
            years: Some(self.earlier.clone()),
            limit: self.limit.map(Limit::Spread),
            if_unknown: IfUnknown::FindNothing,
        }
    }

    /// Such an article may have entered PubMed before the release.
    fn indexed_since(&self, heading: &str, limit: Option<usize>) -> Search {
        Search {
            term: completed_in(heading, &self.since),
            years: None,
            limit: limit.map(Limit::Spread),
            if_unknown: IfUnknown::FindNothing,
        }
    }

    /// This also finds articles that were never indexed, and so have no date of completion.
    fn entered_earlier(&self, term: String) -> Search {
        Search {
            term,
            years: Some(self.earlier.clone()),
            limit: self.limit.map(Limit::Spread),
            if_unknown: IfUnknown::SearchTheRest,
        }
    }

    fn background(&self, purpose: Purpose, years: RangeInclusive<i32>) -> PlannedSearch {
        let size = self.negatives_limit.unwrap_or(DEFAULT_BACKGROUND);
        PlannedSearch {
            descriptor: None,
            purpose,
            search: Search {
                term: BACKGROUND_TERM.into(),
                years: Some(years),
                limit: Some(Limit::Spread(size)),
                if_unknown: IfUnknown::FindNothing,
            },
        }
    }
}

fn completed_in(heading: &str, years: &RangeInclusive<i32>) -> String {
    let first = years.start();
    let last = years.end();
    format!("{heading} AND {first}/01/01:{last}/12/31[dcom]")
}

/// Without the quotes, PubMed would search for a fragment of a name that it does not know.
fn phrase(text: &str, field: &str) -> String {
    format!("\"{}\"{field}", text.replace(['"', '*'], " "))
}

/// The label's name and terms as authors write them. PubMed ignores letter case, so abbreviations
/// are left out: `WAS` would find every "was".
fn term_phrases(label: &Label) -> Vec<String> {
    let is_spelt_out = |term: &&String| !label.abbreviations.contains(term);
    let synonyms = label.terms.iter().filter(is_spelt_out);
    let mut seen = HashSet::new();
    let mut phrases = Vec::new();
    for term in [&label.name].into_iter().chain(synonyms) {
        // `Brain Injuries, Traumatic` becomes `Traumatic Brain Injuries`. A comma may also belong
        // to a list, so the term is kept as it is too.
        let parts: Vec<_> = term.rsplit(", ").collect();
        for wording in [parts.join(" "), term.clone()] {
            if seen.insert(wording.to_lowercase()) {
                phrases.push(phrase(&wording, TITLE_OR_ABSTRACT));
            }
        }
    }
    phrases
}
