//! Records with the same id. A PMID means one work everywhere. A table's own id does so only in a
//! corrected copy of that table, since two searches may both number their rows from 1.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::IdKind;

use super::{
    compare::{Rule, have_conflict, have_same_text},
    record::{Origin, Record},
};

/// Each record is compared with so many before it that have its id.
const EARLIER_WITH_ID: usize = 20;

/// Two records, by their indexes, and what joins them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub rule: Rule,
    pub records: [usize; 2],
}

/// How often the rows of two files that have the same id also have the same text.
#[derive(Default)]
struct SharedIds {
    all: usize,
    with_same_text: usize,
}

pub(super) fn links_by_id(records: &[Record]) -> Vec<Link> {
    let pairs = pairs_with_one_id(records);
    let files_of = |pair: &[usize; 2]| pair.map(|index| records[index].position.file);
    let mut by_files = HashMap::<[u32; 2], SharedIds>::new();
    for pair in &pairs {
        let [earlier, later] = pair.map(|index| &records[index].citation);
        let shared = by_files.entry(files_of(pair)).or_default();
        shared.all += 1;
        shared.with_same_text += usize::from(have_same_text(earlier, later));
    }

    let mut links = Vec::new();
    for pair in &pairs {
        let [earlier, later] = pair.map(|index| &records[index]);
        if let Some(rule) = rule_for(earlier, later, &by_files[&files_of(pair)]) {
            links.push(Link {
                rule,
                records: *pair,
            });
        }
    }
    let mut first_with_pmid = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        if let Some(pmid) = &record.pmid {
            let first = *first_with_pmid.entry(pmid).or_insert(index);
            if first != index {
                links.push(Link {
                    rule: Rule::Pmid,
                    records: [first, index],
                });
            }
        }
    }
    links
}

/// Each pair has the earlier record first.
fn pairs_with_one_id(records: &[Record]) -> Vec<[usize; 2]> {
    let mut by_id = BTreeMap::<_, Vec<usize>>::new();
    for (index, record) in records.iter().enumerate() {
        by_id.entry(&record.id).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for mut indexes in by_id.into_values() {
        indexes.sort_by_key(|&index| records[index].position);
        for (place, &later) in indexes.iter().enumerate() {
            let earlier = indexes[..place].iter().rev().take(EARLIER_WITH_ID);
            pairs.extend(earlier.map(|&earlier| [earlier, later]));
        }
    }
    pairs
}

/// What joins two records with the same id, if anything does.
fn rule_for(earlier: &Record, later: &Record, shared: &SharedIds) -> Option<Rule> {
    let is_one_file = earlier.position.file == later.position.file;
    let has_same_name = earlier.file_name == later.file_name;
    let has_same_header = earlier.origin == later.origin || earlier.origin == Origin::Format1;
    let is_later_table = matches!(later.origin, Origin::Table(_))
        && earlier.origin != Origin::Pubmed
        && earlier.origin != Origin::Export;
    let has_same_text = have_same_text(&earlier.citation, &later.citation);
    let has_conflict = have_conflict(&earlier.citation, &later.citation);

    let is_correction = is_later_table
        && match later.id_kind {
            Some(IdKind::Pmid) if earlier.id_kind.is_some() => has_same_header || has_same_name,
            Some(IdKind::Pmid | IdKind::Own) if is_one_file => has_same_text,
            Some(IdKind::Pmid | IdKind::Own) => {
                let mostly_agrees = 2 * shared.with_same_text >= shared.all;
                let has_other_doi = earlier
                    .citation
                    .doi
                    .as_ref()
                    .zip(later.citation.doi.as_ref())
                    .is_some_and(|(one, other)| one != other);
                mostly_agrees || (has_same_name && has_same_header && !has_other_doi)
            }
            _ => !is_one_file && has_same_name && has_same_text && !has_conflict,
        };
    if is_correction {
        return Some(Rule::Corrected);
    }
    let has_id_of_text = later.id_kind == Some(IdKind::Text);
    ((has_same_text || has_id_of_text) && !has_conflict).then_some(Rule::Text)
}
