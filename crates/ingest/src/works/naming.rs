//! Gives each work its id, and keeps the other ids of its records as aliases.
//!
//! An id must never pass from one work to another, or a verdict would. So where different works have
//! the same id, such as row `1` of two tables, it is *contested*: it stays with a work that has a
//! right to it, or with none. The others get a suffix, as in `1~3fa2c1`.

use std::collections::{BTreeSet, HashMap, HashSet};

use litlabel_core::{DocId, IdKind};

use super::record::{Origin, Record};

pub(super) struct Names {
    /// For each work.
    pub work_ids: Vec<DocId>,
    /// For each record, the id that it would have on its own.
    pub record_ids: Vec<DocId>,
    /// For each work, the other ids that stand for it.
    pub aliases: Vec<BTreeSet<DocId>>,
}

/// `judged_ids` are those that have a verdict.
pub(super) fn name_works(
    records: &[Record],
    works: &[Vec<usize>],
    judged_ids: &HashSet<DocId>,
) -> Names {
    let mut claims = HashMap::<&DocId, Vec<Claim<'_>>>::new();
    for (work, members) in works.iter().enumerate() {
        for record in members.iter().map(|&index| &records[index]) {
            claims
                .entry(&record.id)
                .or_default()
                .push(Claim { work, record });
        }
    }
    let standings: HashMap<_, _> = claims
        .iter()
        .map(|(&id, claims)| (id, Standing::of(claims, judged_ids.contains(id))))
        .collect();

    let mut names = Names {
        work_ids: Vec::new(),
        record_ids: records.iter().map(|record| record.id.clone()).collect(),
        aliases: Vec::new(),
    };
    let mut uses = HashMap::new();
    for (work, members) in works.iter().enumerate() {
        let mut aliases = BTreeSet::new();
        for &index in members {
            let record = &records[index];
            let standing = &standings[&record.id];
            // Even where the work has the plain id, it may once have been known by this one.
            if standing.is_contested || members.len() > 1 {
                let with_suffix = unique_suffixed_id(record, &mut uses);
                aliases.insert(with_suffix.clone());
                if standing.owner != Some(work) {
                    names.record_ids[index] = with_suffix;
                }
            }
            aliases.insert(names.record_ids[index].clone());
        }
        let rank = |&&index: &&usize| {
            let id = &names.record_ids[index];
            // None sorts first, so an id of format 1 is kept.
            (*id != records[index].id, records[index].id_kind, id)
        };
        let best = members
            .iter()
            .min_by_key(rank)
            .expect("a work has a record");
        let id = names.record_ids[*best].clone();
        aliases.remove(&id);
        names.work_ids.push(id);
        names.aliases.push(aliases);
    }
    names
}

/// A work has a record with some id.
struct Claim<'a> {
    work: usize,
    record: &'a Record,
}

/// Who has an id.
struct Standing {
    is_contested: bool,
    owner: Option<usize>,
}

impl Standing {
    fn of(claims: &[Claim<'_>], has_verdict: bool) -> Self {
        let is_contested = claims.iter().any(|claim| claim.work != claims[0].work);
        let from = |origin| claims.iter().find(|claim| claim.record.origin == origin);
        let owner = if !is_contested {
            claims.first()
        } else if let Some(stored) = from(Origin::Format1) {
            Some(stored)
        } else if has_verdict {
            claims.iter().min_by_key(|claim| claim.record.position)
        } else {
            let is_pmid = |claim: &&Claim<'_>| claim.record.id_kind == Some(IdKind::Pmid);
            from(Origin::Pubmed).or(claims.iter().find(is_pmid))
        };
        Self {
            is_contested,
            owner: owner.map(|claim| claim.work),
        }
    }
}

/// The suffix is from the record's content. Identical records are numbered too, by `uses`.
fn unique_suffixed_id(record: &Record, uses: &mut HashMap<String, usize>) -> DocId {
    let id = format!("{}~{:06x}", record.id, record.content_hash % (1 << 24));
    let count = uses.entry(id.clone()).or_default();
    *count += 1;
    match *count {
        1 => id.into(),
        count => format!("{id}-{count}").into(),
    }
}
