//! All the PMIDs of one search.
//!
//! PubMed gives at most 9,999 PMIDs for a query, whatever its count of hits. A larger search is
//! halved by the date on which citations entered PubMed, of which each has exactly one. A single day
//! that is still too large is halved by PMID.

use std::{collections::BTreeSet, ops::RangeInclusive};

use chrono::{Datelike, NaiveDate};

use super::{
    client::{EutilsClient, Utility, elements, first_element},
    search::{ALL_YEARS, Hits, IfUnknown, Search},
};
use crate::{error::Cause, http::unescape};

pub(super) const MAX_IDS_PER_QUERY: usize = 9999;
const ALL_PMIDS: RangeInclusive<u64> = 0..=1 << 30;

/// The part of a search's hits that lies within these bounds.
pub(super) struct Slice {
    days: Option<RangeInclusive<NaiveDate>>,
    pmids: Option<RangeInclusive<u64>>,
}

/// One of ESearch's replies.
#[derive(Default)]
pub(super) struct Page {
    /// The number of hits in the whole slice.
    pub count: usize,
    pmids: Vec<u64>,
    pub unknown_phrases: Vec<String>,
}

impl Slice {
    pub fn whole(search: &Search) -> Self {
        Self {
            days: search.years.as_ref().and_then(days_of),
            pmids: None,
        }
    }

    /// The earlier half and then the later one, of a slice with too many hits to list.
    pub fn split(&self) -> Result<[Self; 2], Cause> {
        self.halves()
            .ok_or_else(|| Cause::Permanent("the server ignores the limits of the search".into()))
    }

    /// The earlier half and then the later one, unless a single PMID on a single day is left.
    fn halves(&self) -> Option<[Self; 2]> {
        let days = self.days.clone().or(days_of(&ALL_YEARS))?;
        let first_day = *days.start();
        let last_day = *days.end();
        if first_day < last_day {
            let middle = first_day + (last_day - first_day) / 2;
            let halves = [first_day..=middle, middle.succ_opt()?..=last_day];
            return Some(halves.map(|days| Self {
                days: Some(days),
                pmids: self.pmids.clone(),
            }));
        }

        let pmids = self.pmids.clone().unwrap_or(ALL_PMIDS);
        let lowest = *pmids.start();
        let highest = *pmids.end();
        if lowest < highest {
            let middle = lowest.midpoint(highest);
            let halves = [lowest..=middle, middle + 1..=highest];
            return Some(halves.map(|pmids| Self {
                days: self.days.clone(),
                pmids: Some(pmids),
            }));
        }
        None
    }
}

impl EutilsClient<'_> {
    /// The search's most recent hits, up to a limit, in ascending order.
    pub(super) fn newest(&self, search: &Search, limit: usize) -> Result<Hits, Cause> {
        // This is a stack, so the later half of a slice is searched first.
        let mut pending = vec![Slice::whole(search)];
        let mut pmids = BTreeSet::new();
        let mut hits = Hits::default();
        let mut expected = 0;

        while let Some(slice) = pending.pop() {
            let room = limit - pmids.len();
            let first_page = self.page(search, &slice, 0, room.min(MAX_IDS_PER_QUERY))?;
            let wanted = first_page.count.min(room);
            // The first reply is for the whole search.
            if hits.count.is_none() {
                hits.count = Some(first_page.count);
                hits.unknown_phrases = first_page.unknown_phrases.clone();
                expected = wanted;
            }
            if wanted > MAX_IDS_PER_QUERY {
                pending.extend(slice.split()?);
                continue;
            }
            pmids.extend(self.with_further_pages(search, &slice, first_page, wanted)?);
            if pmids.len() >= expected {
                hits.pmids = pmids.into_iter().collect();
                return Ok(hits);
            }
        }
        Err(fewer_than_counted(expected, pmids.len()))
    }

    /// Up to `wanted` of a slice's PMIDs. The server may put fewer on a page than it was asked for.
    pub(super) fn with_further_pages(
        &self,
        search: &Search,
        slice: &Slice,
        first_page: Page,
        wanted: usize,
    ) -> Result<Vec<u64>, Cause> {
        let mut pmids = first_page.pmids;
        while pmids.len() < wanted {
            let page = self.page(search, slice, pmids.len(), wanted - pmids.len())?;
            if page.pmids.is_empty() {
                break;
            }
            pmids.extend(page.pmids);
        }
        pmids.truncate(wanted);
        Ok(pmids)
    }

    pub(super) fn page(
        &self,
        search: &Search,
        slice: &Slice,
        start: usize,
        size: usize,
    ) -> Result<Page, Cause> {
        let mut term = search.term.clone();
        if let Some(pmids) = &slice.pmids {
            term = format!("({term}) AND {}:{}[uid]", pmids.start(), pmids.end());
        }
        let mut parameters = vec![
            ("term", term),
            ("retstart", start.to_string()),
            ("retmax", size.to_string()),
        ];
        if let Some(days) = &slice.days {
            parameters.push(("datetype", "edat".into()));
            parameters.push(("mindate", date_parameter(days.start())));
            parameters.push(("maxdate", date_parameter(days.end())));
        }
        let reply = self.ask(Utility::ESearch, parameters)?;
        self.read_page(&reply, search.if_unknown)
    }

    fn read_page(&self, reply: &str, if_unknown: IfUnknown) -> Result<Page, Cause> {
        let texts = |element| -> Vec<String> {
            let texts = elements(reply, element).into_iter();
            texts
                .map(|text| self.without_key(&unescape(text)))
                .collect()
        };
        let does_not_know = |text| Cause::Permanent(format!("PubMed does not know `{text}`"));

        if let Some(field) = texts("FieldNotFound").into_iter().next() {
            return Err(does_not_know(field));
        }
        let mut unknown_phrases = texts("PhraseNotFound");
        if if_unknown == IfUnknown::Fail && !unknown_phrases.is_empty() {
            return Err(does_not_know(unknown_phrases.remove(0)));
        }
        unknown_phrases.extend(texts("QuotedPhraseNotFound"));
        if if_unknown == IfUnknown::FindNothing && !unknown_phrases.is_empty() {
            return Ok(Page {
                unknown_phrases,
                ..Page::default()
            });
        }

        let count = first_element(reply, "Count")
            .and_then(|count| count.trim().parse().ok())
            .ok_or_else(|| Cause::Permanent("the reply has no count".into()))?;
        let pmids = elements(reply, "Id")
            .into_iter()
            .filter_map(|pmid| pmid.trim().parse().ok())
            .collect();
        Ok(Page {
            count,
            pmids,
            unknown_phrases,
        })
    }
}

pub(super) fn fewer_than_counted(expected: usize, given: usize) -> Cause {
    Cause::transient(format!(
        "the server counts {expected} hits and gives {given}"
    ))
}

fn days_of(years: &RangeInclusive<i32>) -> Option<RangeInclusive<NaiveDate>> {
    let first = NaiveDate::from_ymd_opt(*years.start(), 1, 1)?;
    let last = NaiveDate::from_ymd_opt(*years.end(), 12, 31)?;
    Some(first..=last)
}

fn date_parameter(day: &NaiveDate) -> String {
    format!("{}/{:02}/{:02}", day.year(), day.month(), day.day())
}
