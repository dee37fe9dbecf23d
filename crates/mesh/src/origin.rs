//! Links a new descriptor to the headings that indexers used before it existed.
//!
//! Each kind of evidence is gathered on its own, and all its links are kept; the first kind that has
//! any gives the origin. A record, here, is a supplementary record.

use std::collections::{HashMap, HashSet};

use litlabel_core::{Descriptor, EntryCombination, Host, HostSource, Origin, Supplementary, Ui};

use crate::{
    links::{ReleasePair, link},
    lookup::{Lookup, fold_name},
    notes::{HeadingMention, IndexedUnder, indexed_under, latest, parse_mention, see_references},
};

/// Where a new descriptor came from.
pub(crate) struct Provenance {
    pub origin: Origin,
    pub links: Vec<Host>,
}

pub(crate) struct OriginTracer<'a> {
    releases: ReleasePair<'a>,
    records: RecordLookup<'a>,
    /// By the descriptor that replaces the combination.
    combinations: HashMap<&'a Ui, Vec<&'a EntryCombination>>,
    /// Deleted descriptors that several new ones point back to.
    split_descriptors: HashSet<Ui>,
}

impl<'a> OriginTracer<'a> {
    /// `added` are the descriptors that only the newer release has.
    pub fn new(
        old: &'a Lookup<'a>,
        old_records: &'a [Supplementary],
        new: &'a Lookup<'a>,
        added: &[&Descriptor],
    ) -> Self {
        let mut combinations = HashMap::<_, Vec<_>>::new();
        for descriptor in new.by_ui.values() {
            for rule in &descriptor.entry_combinations {
                combinations
                    .entry(&rule.replacement)
                    .or_default()
                    .push(rule);
            }
        }
        let mut tracer = Self {
            releases: ReleasePair { old, new },
            records: RecordLookup::new(old_records, added),
            combinations,
            split_descriptors: HashSet::new(),
        };
        tracer.split_descriptors = tracer.find_split_descriptors(added);
        tracer
    }

    fn find_split_descriptors(&self, added: &[&Descriptor]) -> HashSet<Ui> {
        let mut successor_counts = HashMap::<Ui, usize>::new();
        for descriptor in added {
            let mut links = self.by_concept(descriptor);
            links.extend(self.by_deletion(descriptor));
            let hosts: HashSet<_> = links.into_iter().filter_map(|link| link.host_ui).collect();
            for host in hosts {
                if !self.releases.new.contains(&host) {
                    *successor_counts.entry(host).or_default() += 1;
                }
            }
        }
        successor_counts.retain(|_, count| *count > 1);
        successor_counts.into_keys().collect()
    }

    pub fn trace(&self, descriptor: &Descriptor) -> Provenance {
        let mut origin = Origin::BrandNew;
        let mut links = Vec::new();
        for candidate in Origin::ALL {
            let evidence = self.evidence_for(candidate, descriptor);
            if links.is_empty() && !evidence.is_empty() {
                origin = candidate;
            }
            links.extend(evidence);
        }
        if links.iter().all(|link| link.host_ui.is_none()) {
            links.extend(self.by_tree(descriptor));
        }
        remove_duplicates(&mut links);
        Provenance { origin, links }
    }

    fn evidence_for(&self, origin: Origin, descriptor: &Descriptor) -> Vec<Host> {
        match origin {
            Origin::PromotedConcept => self.by_concept(descriptor),
            Origin::PromotedSupplementary => self.by_supplementary(descriptor),
            Origin::EntryCombination => self.by_combination(descriptor),
            Origin::Split => self.by_split(descriptor),
            Origin::PreviouslyIndexed => self.by_previous_indexing(descriptor),
            Origin::BrandNew => Vec::new(),
        }
    }

    /// The old descriptors that had one of its concepts, or else its name as an entry term.
    fn by_concept(&self, descriptor: &Descriptor) -> Vec<Host> {
        let old = self.releases.old;
        let mut links = Vec::new();
        for concept in &descriptor.concepts {
            if let Some(host) = old.with_concept(concept) {
                links.push(link(
                    descriptor,
                    HostSource::Concept,
                    concept.as_str(),
                    Some(host),
                ));
            }
        }
        // To take over an old descriptor's own name is not to promote an entry term.
        let name = descriptor.name.as_str();
        if links.is_empty()
            && old.named(name).is_none()
            && let Some(host) = old.with_term(name)
        {
            links.push(link(descriptor, HostSource::Concept, name, Some(host)));
        }
        links
    }

    /// The headings that its former records mapped to, or else those that its public note gives.
    fn by_supplementary(&self, descriptor: &Descriptor) -> Vec<Host> {
        let mut links = Vec::new();
        for record in self.records.promoted_to(descriptor) {
            let link_through_record = |host, qualifier| Host {
                qualifier,
                supplementary_ui: Some(record.ui.clone()),
                ..link(descriptor, HostSource::Supplementary, &record.name, host)
            };
            for heading in &record.mapped_to {
                let host = self.releases.old.get(&heading.descriptor);
                links.push(link_through_record(host, heading.qualifier.clone()));
            }
            if record.mapped_to.is_empty() {
                links.push(link_through_record(None, None));
            }
        }
        if !links.is_empty() {
            return links;
        }
        let mentions = indexed_under_clauses(descriptor).flat_map(|clause| latest(clause.headings));
        self.link_mentions(descriptor, HostSource::Supplementary, mentions)
    }

    /// The old descriptors that, with some qualifier, it replaces.
    fn by_combination(&self, descriptor: &Descriptor) -> Vec<Host> {
        let mut links = Vec::new();
        for rule in self.combinations.get(&descriptor.ui).into_iter().flatten() {
            let Some(host) = self.releases.old.get(&rule.descriptor) else {
                continue;
            };
            let raw = format!("{}/{}", host.name, rule.qualifier);
            links.push(Host {
                qualifier: Some(rule.qualifier.clone()),
                ..link(descriptor, HostSource::EntryCombination, &raw, Some(host))
            });
        }
        links
    }

    fn by_split(&self, descriptor: &Descriptor) -> Vec<Host> {
        let mut links = self.by_deletion(descriptor);
        links.retain(|link| self.host_was_split(link));
        links
    }

    fn by_previous_indexing(&self, descriptor: &Descriptor) -> Vec<Host> {
        let mentions = latest(previous_indexing(descriptor).collect());
        let mut links = self.link_mentions(descriptor, HostSource::PreviousIndexing, mentions);
        links.retain(|link| !self.host_was_split(link));
        links
    }

    /// The deleted descriptors that the previous indexing or the notes name.
    fn by_deletion(&self, descriptor: &Descriptor) -> Vec<Host> {
        let notes = descriptor
            .public_note
            .iter()
            .chain(&descriptor.history_note);
        let references = notes.flat_map(|note| see_references(note));
        let mentions = previous_indexing(descriptor).chain(references);
        let mut links = self.link_mentions(descriptor, HostSource::Split, mentions);
        let is_deleted = |ui: &Ui| !self.releases.new.contains(ui);
        links.retain(|link| link.host_ui.as_ref().is_some_and(is_deleted));
        links
    }

    fn by_tree(&self, descriptor: &Descriptor) -> Vec<Host> {
        descriptor
            .tree_numbers
            .iter()
            .flat_map(|number| self.nearest_old_ancestors(descriptor, number))
            .collect()
    }

    /// A parent that is new itself has no articles yet, so the search goes on upwards.
    fn nearest_old_ancestors(&self, descriptor: &Descriptor, mut tree_number: &str) -> Vec<Host> {
        let ReleasePair { old, new } = self.releases;
        while let Some((parent, _)) = tree_number.rsplit_once('.') {
            let links: Vec<_> = new
                .with_tree_number(parent)
                .iter()
                .filter_map(|owner| old.get(&owner.ui))
                .map(|host| link(descriptor, HostSource::Parent, parent, Some(host)))
                .collect();
            if !links.is_empty() {
                return links;
            }
            tree_number = parent;
        }
        Vec::new()
    }

    fn link_mentions<'m>(
        &self,
        descriptor: &Descriptor,
        source: HostSource,
        mentions: impl IntoIterator<Item = HeadingMention<'m>>,
    ) -> Vec<Host> {
        mentions
            .into_iter()
            .flat_map(|mention| self.releases.links_of_mention(descriptor, source, &mention))
            .collect()
    }

    fn host_was_split(&self, link: &Host) -> bool {
        link.host_ui
            .as_ref()
            .is_some_and(|ui| self.split_descriptors.contains(ui))
    }
}

/// Of a release's 300,000 or so records, those that a new descriptor could have been.
#[derive(Default)]
struct RecordLookup<'a> {
    by_concept: HashMap<&'a Ui, &'a Supplementary>,
    by_term: HashMap<String, &'a Supplementary>,
}

impl<'a> RecordLookup<'a> {
    fn new(records: &'a [Supplementary], added: &[&Descriptor]) -> Self {
        let mut wanted_concepts = HashSet::new();
        let mut wanted_names = HashSet::new();
        for descriptor in added {
            wanted_concepts.extend(&descriptor.concepts);
            wanted_names.extend(former_names(descriptor).map(fold_name));
        }
        let mut lookup = Self::default();
        for record in records {
            for concept in &record.concepts {
                if wanted_concepts.contains(&concept) {
                    lookup.by_concept.insert(concept, record);
                }
            }
            for term in &record.terms {
                let term = fold_name(term);
                if wanted_names.contains(&term) {
                    lookup.by_term.insert(term, record);
                }
            }
        }
        lookup
    }

    /// The records that have one of the descriptor's concepts or names. One may come several times.
    fn promoted_to(&self, descriptor: &Descriptor) -> Vec<&'a Supplementary> {
        let by_concept = descriptor
            .concepts
            .iter()
            .filter_map(|concept| self.by_concept.get(concept));
        let by_name =
            former_names(descriptor).filter_map(|name| self.by_term.get(&fold_name(name)));
        by_concept.chain(by_name).copied().collect()
    }
}

/// The names under which a descriptor may have been a supplementary record.
fn former_names(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    let noted = indexed_under_clauses(descriptor).map(|clause| clause.former_name);
    noted.chain([descriptor.name.as_str()])
}

fn indexed_under_clauses(descriptor: &Descriptor) -> impl Iterator<Item = IndexedUnder<'_>> {
    descriptor
        .public_note
        .iter()
        .flat_map(|note| indexed_under(note))
}

fn previous_indexing(descriptor: &Descriptor) -> impl Iterator<Item = HeadingMention<'_>> {
    descriptor
        .previous_indexing
        .iter()
        .map(|entry| parse_mention(entry))
}

/// Keeps the first of the links that differ only in their wording or their years.
fn remove_duplicates(links: &mut Vec<Host>) {
    #[derive(PartialEq, Eq, Hash)]
    struct LinkIdentity {
        source: u8,
        /// The host's UI, or the text that names no host.
        target: String,
        qualifier: Option<String>,
        record: Option<Ui>,
    }

    let mut seen = HashSet::new();
    links.retain(|link| {
        let target = link.host_ui.as_ref().map_or(link.raw.as_str(), Ui::as_str);
        seen.insert(LinkIdentity {
            source: link.source as u8,
            target: target.to_owned(),
            qualifier: link.qualifier.clone(),
            record: link.supplementary_ui.clone(),
        })
    });
}
