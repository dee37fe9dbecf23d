//! Makes one article of a work's records, field by field.

use std::{cmp::Reverse, collections::BTreeSet};

use litlabel_core::Document;

use super::record::Origin;
use crate::{text::remove_repeats, text_hash::text_hash};

/// A row that revises an earlier one, with the earlier's values where it has none itself.
pub(super) fn revise(earlier: Document, mut later: Document) -> Document {
    fill_gaps(&mut later, earlier);
    later
}

/// Each field comes from the best record that has it: PubMed's own, else the most complete.
pub(super) fn combine(mut records: Vec<Document>) -> Document {
    let is_from_pubmed = |record: &Document| Origin::of(record) == Origin::Pubmed;
    records.sort_by_cached_key(|record| {
        (
            !is_from_pubmed(record),
            Reverse(completeness(record)),
            content_of(record),
        )
    });
    let mut records = records.into_iter();
    let mut work = records.next().expect("a work has a record");
    for record in records {
        work.keywords.extend(record.keywords.iter().cloned());
        remove_repeats(&mut work.keywords);
        if let (Some(labels), Some(more)) = (&mut work.own_labels, &record.own_labels) {
            labels.extend(more.iter().cloned());
            remove_repeats(labels);
        }
        if let (Some(known), Some(more)) = (&work.database, &record.database) {
            let all: BTreeSet<_> = known.split("; ").chain(more.split("; ")).collect();
            work.database = Some(Vec::from_iter(all).join("; "));
        }
        // Some databases cut an abstract short.
        let length = |record: &Document| record.abstract_text.as_ref().map_or(0, String::len);
        if !is_from_pubmed(&work) && length(&record) > length(&work) * 3 / 2 {
            work.abstract_text = None;
        }
        work.retracted = Some(work.is_retracted() || record.is_retracted());
        fill_gaps(&mut work, record);
    }
    work.text_hash = text_hash(&work);
    work
}

/// Orders equally complete records by what they say, and not by where they were read.
fn content_of(record: &Document) -> Vec<u8> {
    let without_origin = Document {
        source: String::new(),
        record: 0,
        sources: None,
        layout: None,
        ..record.clone()
    };
    serde_json::to_vec(&without_origin).expect("plain data")
}

fn completeness(record: &Document) -> usize {
    let has_field = [
        record.pmid.is_some(),
        record.doi.is_some(),
        record.title.is_some(),
        record.abstract_text.is_some(),
        record.authors.is_some(),
        record.journal.is_some(),
        record.year.is_some(),
        record.volume.is_some(),
        record.issue.is_some(),
        record.pages.is_some(),
        record.headings.is_some(),
    ];
    has_field.into_iter().filter(|&has| has).count()
}

fn fill_gaps(work: &mut Document, other: Document) {
    fn fill<T>(field: &mut Option<T>, value: Option<T>) {
        *field = field.take().or(value);
    }
    fn fill_list(field: &mut Option<Vec<String>>, value: Option<Vec<String>>) {
        if field.as_ref().is_none_or(Vec::is_empty) && value.is_some() {
            *field = value;
        }
    }

    // The lists of headings share their indexes, so all come from one record.
    if work.headings.is_none() && other.headings.is_some() {
        work.headings = other.headings;
        work.heading_names = other.heading_names;
        work.qualifiers = other.qualifiers;
        work.major = other.major;
        work.indexed_year = other.indexed_year;
        work.indexing_method = other.indexing_method;
    }
    if work.supplementary.is_empty() {
        work.supplementary = other.supplementary;
        work.supplementary_names = other.supplementary_names;
    }
    if work.keywords.is_empty() {
        work.keywords = other.keywords;
    }
    fill_list(&mut work.authors, other.authors);
    fill_list(&mut work.publication_types, other.publication_types);
    fill(&mut work.title, other.title);
    fill(&mut work.abstract_text, other.abstract_text);
    fill(&mut work.journal, other.journal);
    fill(&mut work.year, other.year);
    fill(&mut work.own_labels, other.own_labels);
    fill(&mut work.split, other.split);
    fill(&mut work.pmid, other.pmid);
    fill(&mut work.doi, other.doi);
    fill(&mut work.volume, other.volume);
    fill(&mut work.issue, other.issue);
    fill(&mut work.pages, other.pages);
    fill(&mut work.work_type, other.work_type);
    fill(&mut work.issn, other.issn);
    fill(&mut work.publisher, other.publisher);
    fill(&mut work.language, other.language);
    fill(&mut work.url, other.url);
    fill(&mut work.database, other.database);
}
