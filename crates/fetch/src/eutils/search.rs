//! All the ids of one search.
//!
//! PubMed gives at most 9,999 for a query, whatever its count. A larger one is halved by the date on
//! which citations entered PubMed, of which each has exactly one; a day that is still too large, by PMID.

use std::collections::BTreeSet;

use chrono::{Datelike, NaiveDate};

use super::{Search, Session, elements};
use crate::error::Cause;

const MOST_IDS: usize = 9999;
const ALL_YEARS: (i32, i32) = (1700, 2200);
const ALL_PMIDS: (u64, u64) = (0, 1 << 30);

/// A share of a search's hits. The bounds are inclusive.
#[derive(Clone, Copy)]
struct Slice {
    days: Option<(NaiveDate, NaiveDate)>,
    pmids: Option<(u64, u64)>,
}

fn days((first, last): (i32, i32)) -> Option<(NaiveDate, NaiveDate)> {
    NaiveDate::from_ymd_opt(first, 1, 1).zip(NaiveDate::from_ymd_opt(last, 12, 31))
}

impl Slice {
    /// The earlier and the later half.
    fn halves(self) -> Option<[Self; 2]> {
        let (first, last) = self.days.or(days(ALL_YEARS))?;
        if first < last {
            let middle = first + (last - first) / 2;
            return Some(
                [(first, middle), (middle.succ_opt()?, last)].map(|days| Self {
                    days: Some(days),
                    ..self
                }),
            );
        }
        let (low, high) = self.pmids.unwrap_or(ALL_PMIDS);
        let middle = low.midpoint(high);
        (low < high).then(|| {
            [(low, middle), (middle + 1, high)].map(|pmids| Self {
                pmids: Some(pmids),
                ..self
            })
        })
    }
}

impl Session<'_> {
    /// Under a limit, the most recent ids.
    pub(super) fn search(&self, search: &Search) -> Result<Vec<u64>, Cause> {
        let limit = search.limit.unwrap_or(usize::MAX);
        let mut pending = vec![Slice {
            days: search.years.and_then(days),
            pmids: None,
        }];
        let (mut ids, mut expected) = (BTreeSet::new(), None);
        while let Some(slice) = pending.pop().filter(|_| ids.len() < expected.unwrap_or(1)) {
            let room = limit - ids.len();
            let (count, mut page) = self.page(search, slice, 0, room.min(MOST_IDS))?;
            let wanted = count.min(room);
            expected.get_or_insert(wanted);
            if wanted > MOST_IDS {
                pending.extend(slice.halves().ok_or_else(|| {
                    Cause::Final("the server ignores the limits of the search".into())
                })?);
                continue;
            }
            while page.len() < wanted {
                let (_, more) = self.page(search, slice, page.len(), wanted - page.len())?;
                if more.is_empty() {
                    break;
                }
                page.extend(more);
            }
            ids.extend(page.into_iter().take(wanted));
        }
        match expected {
            Some(expected) if ids.len() < expected => Err(Cause::Passing(
                format!("the server counts {expected} hits and gives {}", ids.len()),
                None,
            )),
            _ => Ok(ids.into_iter().collect()),
        }
    }

    /// The count of a slice's hits, and some of their ids.
    fn page(
        &self,
        search: &Search,
        slice: Slice,
        start: usize,
        size: usize,
    ) -> Result<(usize, Vec<u64>), Cause> {
        let term = slice.pmids.map_or(search.term.clone(), |(low, high)| {
            format!("({}) AND {low}:{high}[uid]", search.term)
        });
        let mut parameters = vec![
            ("term", term),
            ("retstart", start.to_string()),
            ("retmax", size.to_string()),
        ];
        if let Some((first, last)) = slice.days {
            let text =
                |day: NaiveDate| format!("{}/{:02}/{:02}", day.year(), day.month(), day.day());
            parameters.extend([
                ("datetype", "edat".into()),
                ("mindate", text(first)),
                ("maxdate", text(last)),
            ]);
        }
        let reply = self.ask("esearch.fcgi", parameters, "eSearchResult")?;
        // PubMed drops what it does not know and searches for the rest, which is another question.
        if let Some(unknown) = elements(&reply, "FieldNotFound")
            .chain(elements(&reply, "PhraseNotFound"))
            .next()
        {
            let problem = format!("PubMed does not know `{}`", self.without_key(unknown));
            return if search.may_be_unknown {
                Ok((0, Vec::new()))
            } else {
                Err(Cause::Final(problem))
            };
        }
        let count = elements(&reply, "Count")
            .next()
            .and_then(|count| count.trim().parse().ok());
        let count = count.ok_or_else(|| Cause::Final("the reply has no count".into()))?;
        Ok((
            count,
            elements(&reply, "Id")
                .flat_map(|id| id.trim().parse())
                .collect(),
        ))
    }
}
