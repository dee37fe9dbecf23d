//! A search's hits as a file among the downloads: a PMID on each line, after some lines of notes.

use super::search::{Hits, Limit, Search};
use crate::{Address, files::short_hash};

const COUNT: &str = "count ";
const UNKNOWN: &str = "unknown ";

/// Any change to the text that is hashed makes every user search again.
pub(super) fn name(base: &Address, search: &Search) -> String {
    let years = match &search.years {
        Some(years) => format!("Some(({}, {}))", years.start(), years.end()),
        None => "None".into(),
    };
    let limit = match search.limit {
        Some(Limit::Newest(size)) => format!("Some({size})"),
        Some(Limit::Spread(size)) => format!("Spread({size})"),
        None => "None".into(),
    };
    let request = format!("{base} {years} {limit} {}", search.term);
    format!("search/.ids-{}", short_hash(&request))
}

pub(super) fn to_text(hits: &Hits) -> String {
    let mut text = String::new();
    if let Some(count) = hits.count {
        text += &format!("{COUNT}{count}\n");
    }
    for phrase in &hits.unknown_phrases {
        text += &format!("{UNKNOWN}{phrase}\n");
    }
    for pmid in &hits.pmids {
        text += &format!("{pmid}\n");
    }
    text
}

pub(super) fn parse(text: &str) -> Hits {
    let mut hits = Hits::default();
    for line in text.lines() {
        if let Some(count) = line.strip_prefix(COUNT) {
            hits.count = count.parse().ok();
        } else if let Some(phrase) = line.strip_prefix(UNKNOWN) {
            hits.unknown_phrases.push(phrase.into());
        } else if let Ok(pmid) = line.parse() {
            hits.pmids.push(pmid);
        }
    }
    hits
}
