//! All the PMIDs of one search.
//!
//! PubMed gives at most 9,999 PMIDs for a query, whatever its count of hits. A larger search is
//! halved by the date on which citations entered PubMed, of which each has exactly one. A single day
//! that is still too large is halved by PMID.

use std::{collections::BTreeSet, ops::RangeInclusive};

use chrono::{Datelike, NaiveDate};

use super::{
    client::{EutilsClient, Utility, elements, first_element},
    search::{ALL_YEARS, Search},
};
use crate::error::Cause;

const MAX_IDS_PER_QUERY: usize = 9999;
const ALL_PMIDS: RangeInclusive<u64> = 0..=1 << 30;

/// The part of a search's hits that lies within these bounds.
struct Slice {
    days: Option<RangeInclusive<NaiveDate>>,
    pmids: Option<RangeInclusive<u64>>,
}

/// One of ESearch's replies.
#[derive(Default)]
struct Page {
    /// The number of hits in the whole slice.
    count: usize,
    pmids: Vec<u64>,
}

impl Slice {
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
    /// The search's PMIDs in ascending order. Under a limit, they are the most recent.
    pub fn search(&self, search: &Search) -> Result<Vec<u64>, Cause> {
        let limit = search.limit.unwrap_or(usize::MAX);
        // This is a stack, so the later half of a slice is searched first.
        let mut pending = vec![Slice {
            days: search.years.as_ref().and_then(days_of),
            pmids: None,
        }];
        let mut pmids = BTreeSet::new();
        // The first reply, which is for the whole search, tells how many PMIDs there are to get.
        let mut expected = None;

        while let Some(slice) = pending.pop() {
            let room = limit - pmids.len();
            let first_page = self.page(search, &slice, 0, room.min(MAX_IDS_PER_QUERY))?;
            let wanted = first_page.count.min(room);
            let total = *expected.get_or_insert(wanted);
            if wanted > MAX_IDS_PER_QUERY {
                let halves = slice.halves().ok_or_else(|| {
                    Cause::Permanent("the server ignores the limits of the search".into())
                })?;
                pending.extend(halves);
                continue;
            }
            pmids.extend(self.with_further_pages(search, &slice, first_page, wanted)?);
            if pmids.len() >= total {
                return Ok(pmids.into_iter().collect());
            }
        }
        Err(Cause::transient(format!(
            "the server counts {} hits and gives {}",
            expected.unwrap_or_default(),
            pmids.len()
        )))
    }

    /// Up to `wanted` of a slice's PMIDs. The server may put fewer on a page than it was asked for.
    fn with_further_pages(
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

    fn page(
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

        // PubMed drops what it does not know and searches for the rest, which is another question.
        let unknown_field = first_element(&reply, "FieldNotFound");
        let unknown_phrase = first_element(&reply, "PhraseNotFound");
        if let Some(unknown) = unknown_field.or(unknown_phrase) {
            if search.may_be_unknown {
                return Ok(Page::default());
            }
            let unknown = self.without_key(unknown);
            return Err(Cause::Permanent(format!(
                "PubMed does not know `{unknown}`"
            )));
        }

        let count = first_element(&reply, "Count")
            .and_then(|count| count.trim().parse().ok())
            .ok_or_else(|| Cause::Permanent("the reply has no count".into()))?;
        let pmids = elements(&reply, "Id")
            .into_iter()
            .filter_map(|pmid| pmid.trim().parse().ok())
            .collect();
        Ok(Page { count, pmids })
    }
}

fn days_of(years: &RangeInclusive<i32>) -> Option<RangeInclusive<NaiveDate>> {
    let first = NaiveDate::from_ymd_opt(*years.start(), 1, 1)?;
    let last = NaiveDate::from_ymd_opt(*years.end(), 12, 31)?;
    Some(first..=last)
}

fn date_parameter(day: &NaiveDate) -> String {
    format!("{}/{:02}/{:02}", day.year(), day.month(), day.day())
}
