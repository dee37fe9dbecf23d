//! Groups records into works. The surest links are followed first, and none that would put two PMIDs
//! into one work.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{Cancelled, IdKind, Progress, Unit};
use rayon::prelude::*;

use super::{
    blocks::pairs_to_compare,
    choices::MergeChoices,
    compare::{Likeness, Rule, compare},
    copies::{Link, links_by_id},
    record::{Origin, Record},
    revisions::Revisions,
};

/// Records are known by their indexes.
pub(super) struct Grouping {
    pub works: Vec<Vec<usize>>,
    /// The records of the works whose citation PubMed has deleted.
    pub withdrawn: Vec<Vec<usize>>,
    /// For each record, the surest link that it has within its work.
    pub rules: Vec<Option<Rule>>,
    /// For each record, the latest row of a corrected table that revises it.
    pub corrected_by: Vec<Option<usize>>,
    /// Records that may be one work, though they may also have become one by other links.
    pub doubts: Vec<Doubt>,
}

pub(super) struct Doubt {
    pub records: [usize; 2],
    pub reason: &'static str,
}

pub(super) fn group(
    records: &[Record],
    revisions: &Revisions,
    choices: &MergeChoices,
    progress: &dyn Progress,
) -> Result<Grouping, Cancelled> {
    let mut links = links_by_id(records);
    let mut doubts = Vec::new();
    if choices.is_off {
        links.retain(|link| link.rule == Rule::Corrected);
    } else {
        for (pair, likeness) in compare_neighbours(records, progress)? {
            match likeness {
                Likeness::Same(rule) => links.push(Link {
                    rule,
                    records: pair,
                }),
                Likeness::Doubtful(reason) => doubts.push(Doubt {
                    records: pair,
                    reason,
                }),
                Likeness::Different => {}
            }
        }
    }
    links.extend(links_by_user(records));
    links.sort_unstable();

    let mut clusters = Clusters::new(records);
    for rule in Rule::ALL {
        let with_rule: Vec<_> = links
            .iter()
            .filter(|link| link.rule == rule)
            .copied()
            .collect();
        clusters.follow(&with_rule, &mut doubts);
    }

    let mut rules = vec![None; records.len()];
    let mut corrected_by = vec![None::<usize>; records.len()];
    for link in &links {
        let [earlier, later] = link.records;
        if clusters.root(earlier) != clusters.root(later) {
            continue;
        }
        for index in link.records {
            rules[index].get_or_insert(link.rule);
        }
        if link.rule == Rule::Corrected {
            let candidates = corrected_by[earlier].into_iter().chain([later]);
            corrected_by[earlier] = candidates.max_by_key(|&index| records[index].position);
        }
    }
    let is_withdrawn = |work: &Vec<usize>| {
        let mut pmids = work
            .iter()
            .filter_map(|&index| records[index].pmid.as_deref());
        pmids.any(|pmid| revisions.is_deleted(pmid))
    };
    let (withdrawn, works) = clusters.into_works().into_iter().partition(is_withdrawn);
    Ok(Grouping {
        works,
        withdrawn,
        rules,
        corrected_by,
        doubts,
    })
}

fn compare_neighbours(
    records: &[Record],
    progress: &dyn Progress,
) -> Result<Vec<([usize; 2], Likeness)>, Cancelled> {
    let pairs = pairs_to_compare(records);
    progress.start(
        "Looking for duplicates",
        pairs.len() as u64,
        Unit::Items("pairs"),
    );
    let mut alike = Vec::new();
    for batch in pairs.chunks(1 << 16) {
        progress.check()?;
        let judge = |&pair: &[usize; 2]| {
            let [one, other] = pair.map(|index| &records[index]);
            let likeness = likeness(one, other);
            (likeness != Likeness::Different).then_some((pair, likeness))
        };
        alike.par_extend(batch.par_iter().filter_map(judge));
        progress.advance(batch.len() as u64);
    }
    Ok(alike)
}

fn likeness(one: &Record, other: &Record) -> Likeness {
    if one.pmid.is_some() && other.pmid.is_some() {
        return Likeness::Different;
    }
    let likeness = compare(&one.citation, &other.citation);
    // A table that gives two rows different ids and no more than their text means two articles.
    let are_numbered_apart = one.position.file == other.position.file
        && [one.id_kind, other.id_kind] == [Some(IdKind::Own); 2];
    let has_no_author = one.citation.first_author.is_empty();
    if likeness == Likeness::Same(Rule::Text) && are_numbered_apart && has_no_author {
        return Likeness::Doubtful("the same text, under two ids in one file");
    }
    likeness
}

fn links_by_user(records: &[Record]) -> Vec<Link> {
    let mut first_of_group = BTreeMap::new();
    let mut links = Vec::new();
    for (index, record) in records.iter().enumerate() {
        if let Some(group) = record.decided_group {
            let first = *first_of_group.entry(group).or_insert(index);
            if first != index {
                links.push(Link {
                    rule: Rule::User,
                    records: [first, index],
                });
            }
        }
    }
    links
}

/// What a work can have only one of.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Identity<'a> {
    pmid: Option<&'a str>,
    /// An id in one of PubMed's formats, which in BioASQ's need not be a PMID.
    pubmed_id: Option<&'a str>,
    /// Every article that was stored in format 1 keeps its id, and so stays apart from the others.
    format_1_id: Option<&'a str>,
    decided_group: Option<u32>,
    /// This one binds only where nothing surer than the citation joins two records.
    doi: Option<&'a str>,
}

impl<'a> Identity<'a> {
    fn of(record: &'a Record) -> Self {
        let id_if_from = |origin| (record.origin == origin).then_some(record.id.as_str());
        Self {
            pmid: record.pmid.as_deref(),
            pubmed_id: id_if_from(Origin::Pubmed),
            format_1_id: id_if_from(Origin::Format1),
            decided_group: record.decided_group,
            doi: record.citation.doi.as_deref(),
        }
    }

    fn excludes(self, other: Self, rule: Rule) -> bool {
        fn differ<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
            one.is_some() && other.is_some() && one != other
        }
        // A corrected table may correct a PMID.
        (rule != Rule::Corrected && differ(self.pmid, other.pmid))
            || differ(self.pubmed_id, other.pubmed_id)
            || differ(self.format_1_id, other.format_1_id)
            || differ(self.decided_group, other.decided_group)
            || (rule > Rule::Doi && differ(self.doi, other.doi))
    }

    fn or(self, other: Self) -> Self {
        Self {
            pmid: self.pmid.or(other.pmid),
            pubmed_id: self.pubmed_id.or(other.pubmed_id),
            format_1_id: self.format_1_id.or(other.format_1_id),
            decided_group: self.decided_group.or(other.decided_group),
            doi: self.doi.or(other.doi),
        }
    }
}

/// A union-find structure. A cluster's identity is kept at its root.
struct Clusters<'a> {
    parents: Vec<usize>,
    identities: Vec<Identity<'a>>,
}

impl<'a> Clusters<'a> {
    fn new(records: &'a [Record]) -> Self {
        Self {
            parents: (0..records.len()).collect(),
            identities: records.iter().map(Identity::of).collect(),
        }
    }

    fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    fn pmid_of(&mut self, index: usize) -> Option<&'a str> {
        let root = self.root(index);
        self.identities[root].pmid
    }

    /// Follows links of one rule. A work without a PMID that fits two with one is given to neither.
    fn follow(&mut self, links: &[Link], doubts: &mut Vec<Doubt>) {
        let mut to_a_pmid = Vec::new();
        for &link in links {
            match link.records.map(|index| self.pmid_of(index)) {
                [Some(pmid), None] if link.rule > Rule::Pmid => {
                    to_a_pmid.push((link, link.records[1], pmid))
                }
                [None, Some(pmid)] if link.rule > Rule::Pmid => {
                    to_a_pmid.push((link, link.records[0], pmid))
                }
                _ => self.join(link, doubts),
            }
        }
        let mut pmids_by_root = BTreeMap::<usize, BTreeSet<&str>>::new();
        for (_, without_pmid, pmid) in &mut to_a_pmid {
            *without_pmid = self.root(*without_pmid);
            pmids_by_root.entry(*without_pmid).or_default().insert(pmid);
        }
        for (link, root, _) in to_a_pmid {
            if pmids_by_root[&root].len() == 1 {
                self.join(link, doubts);
            } else {
                let reason = "it fits two articles with different PMIDs";
                doubts.push(Doubt {
                    records: link.records,
                    reason,
                });
            }
        }
    }

    fn join(&mut self, link: Link, doubts: &mut Vec<Doubt>) {
        let [one, other] = link.records.map(|index| self.root(index));
        if one == other {
            return;
        }
        if self.identities[one].excludes(self.identities[other], link.rule) {
            let reason = "they agree, but each is bound to another id";
            doubts.push(Doubt {
                records: link.records,
                reason,
            });
            return;
        }
        self.parents[one] = other;
        self.identities[other] = self.identities[other].or(self.identities[one]);
    }

    /// Each work's records in order, and the works in the order of their first.
    fn into_works(mut self) -> Vec<Vec<usize>> {
        let mut by_root = BTreeMap::<usize, Vec<usize>>::new();
        for index in 0..self.parents.len() {
            by_root.entry(self.root(index)).or_default().push(index);
        }
        let mut works: Vec<_> = by_root.into_values().collect();
        works.sort_unstable();
        works
    }
}
