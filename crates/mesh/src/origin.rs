//! Links a new descriptor to the headings that indexers used before it existed.
//!
//! Each kind of evidence is gathered on its own, and all its links are kept; the first kind that has
//! any gives the origin. Names resolve against the older release first, because the newer one may
//! have given them to another descriptor.

use std::collections::{HashMap, HashSet};

use litlabel_core::{Descriptor, EntryCombination, Host, HostSource, Origin, Supplementary, Ui};

use crate::{
    notes::{Mention, indexed_under, latest, mention, see_references},
    vocabulary::{Vocabulary, fold},
};

pub(crate) struct Tracer<'a> {
    old: &'a Vocabulary<'a>,
    new: &'a Vocabulary<'a>,
    record_by_concept: HashMap<&'a Ui, &'a Supplementary>,
    record_by_term: HashMap<String, &'a Supplementary>,
    combinations: HashMap<&'a Ui, Vec<&'a EntryCombination>>,
    /// Deleted descriptors that several new ones point back to.
    split: HashSet<Ui>,
}

impl<'a> Tracer<'a> {
    pub fn new(
        old: &'a Vocabulary<'a>,
        records: &'a [Supplementary],
        new: &'a Vocabulary<'a>,
        added: &[&Descriptor],
    ) -> Self {
        // Of some 300,000 records, only those that a new descriptor could name are indexed.
        let concepts: HashSet<_> = added
            .iter()
            .flat_map(|descriptor| &descriptor.concepts)
            .collect();
        let names: HashSet<_> = added
            .iter()
            .flat_map(|descriptor| former_names(descriptor))
            .map(fold)
            .collect();
        let by_concept = records
            .iter()
            .flat_map(|record| record.concepts.iter().map(move |concept| (concept, record)));
        let by_term = records
            .iter()
            .flat_map(|record| record.terms.iter().map(move |term| (fold(term), record)));
        let mut combinations = HashMap::<_, Vec<_>>::new();
        for rule in new
            .by_ui
            .values()
            .flat_map(|descriptor| &descriptor.entry_combinations)
        {
            combinations
                .entry(&rule.replacement)
                .or_default()
                .push(rule);
        }
        let mut tracer = Self {
            old,
            new,
            record_by_concept: by_concept
                .filter(|(concept, _)| concepts.contains(concept))
                .collect(),
            record_by_term: by_term.filter(|(term, _)| names.contains(term)).collect(),
            combinations,
            split: HashSet::new(),
        };

        let mut successors = HashMap::<Ui, usize>::new();
        for descriptor in added {
            let links = [
                tracer.by_concept(descriptor),
                tracer.by_deletion(descriptor),
            ]
            .concat();
            let hosts: HashSet<_> = links.into_iter().filter_map(|link| link.host_ui).collect();
            hosts
                .into_iter()
                .filter(|ui| new.get(ui).is_none())
                .for_each(|ui| *successors.entry(ui).or_default() += 1);
        }
        tracer.split = successors
            .into_iter()
            .filter(|&(_, count)| count > 1)
            .map(|(ui, _)| ui)
            .collect();
        tracer
    }

    pub fn trace(&self, descriptor: &Descriptor) -> (Origin, Vec<Host>) {
        let is_split = |link: &Host| {
            link.host_ui
                .as_ref()
                .is_some_and(|ui| self.split.contains(ui))
        };
        let entries = latest(
            descriptor
                .previous_indexing
                .iter()
                .map(|entry| mention(entry))
                .collect(),
        );
        let previous = entries
            .iter()
            .flat_map(|entry| self.links(descriptor, HostSource::PreviousIndexing, entry));

        let evidence = [
            (Origin::PromotedConcept, self.by_concept(descriptor)),
            (
                Origin::PromotedSupplementary,
                self.by_supplementary(descriptor),
            ),
            (Origin::EntryCombination, self.by_combination(descriptor)),
            (
                Origin::Split,
                self.by_deletion(descriptor)
                    .into_iter()
                    .filter(is_split)
                    .collect(),
            ),
            (
                Origin::PreviouslyIndexed,
                previous.filter(|link| !is_split(link)).collect(),
            ),
        ];
        let origin = evidence
            .iter()
            .find(|(_, links)| !links.is_empty())
            .map_or(Origin::BrandNew, |found| found.0);
        let mut hosts: Vec<_> = evidence.into_iter().flat_map(|(_, links)| links).collect();
        if hosts.iter().all(|link| link.host_ui.is_none()) {
            hosts.extend(self.by_tree(descriptor));
        }
        let mut seen = HashSet::new();
        hosts.retain(|link| {
            let target = link
                .host_ui
                .as_ref()
                .map_or(link.raw.as_str(), Ui::as_str)
                .to_owned();
            seen.insert((
                link.source as u8,
                target,
                link.qualifier.clone(),
                link.supplementary_ui.clone(),
            ))
        });
        (origin, hosts)
    }

    fn by_concept(&self, descriptor: &Descriptor) -> Vec<Host> {
        let owners = descriptor
            .concepts
            .iter()
            .filter_map(|ui| Some((ui.as_str(), self.old.with_concept(ui)?)));
        let mut owners: Vec<_> = owners.collect();
        if owners.is_empty() {
            // An entry term was promoted. An old descriptor's own name, taken over, is no such thing.
            let name = descriptor.name.as_str();
            owners.extend(
                self.old
                    .with_term(name)
                    .filter(|_| self.old.named(name).is_none())
                    .map(|host| (name, host)),
            );
        }
        owners
            .into_iter()
            .map(|(raw, host)| link(descriptor, HostSource::Concept, raw, Some(host)))
            .collect()
    }

    fn by_supplementary(&self, descriptor: &Descriptor) -> Vec<Host> {
        let by_concept = descriptor
            .concepts
            .iter()
            .filter_map(|concept| self.record_by_concept.get(concept));
        let by_name =
            former_names(descriptor).filter_map(|name| self.record_by_term.get(&fold(name)));
        let mut links = Vec::new();
        for record in by_concept.chain(by_name) {
            let through = |host, qualifier| Host {
                qualifier,
                supplementary_ui: Some(record.ui.clone()),
                ..link(descriptor, HostSource::Supplementary, &record.name, host)
            };
            links.extend(
                record
                    .mapped_to
                    .iter()
                    .map(|to| through(self.old.get(&to.descriptor), to.qualifier.clone())),
            );
            links.extend(record.mapped_to.is_empty().then(|| through(None, None)));
        }
        if links.is_empty() {
            let under = descriptor
                .public_note
                .iter()
                .flat_map(|note| indexed_under(note));
            for mention in under.flat_map(|(_, mentions)| latest(mentions)) {
                links.extend(self.links(descriptor, HostSource::Supplementary, &mention));
            }
        }
        links
    }

    fn by_combination(&self, descriptor: &Descriptor) -> Vec<Host> {
        let rules = self.combinations.get(&descriptor.ui).into_iter().flatten();
        let links = rules.filter_map(|rule| {
            let host = self.old.get(&rule.descriptor)?;
            let raw = format!("{}/{}", host.name, rule.qualifier);
            let qualifier = Some(rule.qualifier.clone());
            Some(Host {
                qualifier,
                ..link(descriptor, HostSource::EntryCombination, &raw, Some(host))
            })
        });
        links.collect()
    }

    /// The deleted descriptors that the previous indexing or the notes name.
    fn by_deletion(&self, descriptor: &Descriptor) -> Vec<Host> {
        let notes = [&descriptor.public_note, &descriptor.history_note]
            .into_iter()
            .flatten();
        let entries = descriptor
            .previous_indexing
            .iter()
            .map(|entry| mention(entry));
        let mentions = entries.chain(notes.flat_map(|note| see_references(note)));
        let links =
            mentions.flat_map(|mention| self.links(descriptor, HostSource::Split, &mention));
        links
            .filter(|link| {
                link.host_ui
                    .as_ref()
                    .is_some_and(|ui| self.new.get(ui).is_none())
            })
            .collect()
    }

    /// A parent that is new itself has no articles yet, so the search goes on upwards.
    fn by_tree(&self, descriptor: &Descriptor) -> Vec<Host> {
        let mut links = Vec::new();
        for mut number in descriptor.tree_numbers.iter().map(String::as_str) {
            let found = links.len();
            while let Some((parent, _)) = number.rsplit_once('.').filter(|_| links.len() == found) {
                let owners = self
                    .new
                    .at(parent)
                    .iter()
                    .filter_map(|owner| self.old.get(&owner.ui));
                links.extend(
                    owners.map(|host| link(descriptor, HostSource::Parent, parent, Some(host))),
                );
                number = parent;
            }
        }
        links
    }

    /// The links for one mention; one without a host if it names nothing.
    fn links(
        &self,
        descriptor: &Descriptor,
        source: HostSource,
        mention: &Mention<'_>,
    ) -> Vec<Host> {
        let linked = |(host, qualifier)| Host {
            qualifier,
            start_year: mention.start_year,
            end_year: mention.end_year,
            ..link(descriptor, source, mention.raw, host)
        };
        // The whole text goes first: a name may end in what looks like years, or hold `/` or `and`.
        if let Some((host, qualifier)) = self
            .resolve(mention.heading)
            .or_else(|| self.resolve(mention.raw))
        {
            return vec![linked((Some(host), qualifier))];
        }
        let several = [" & ", " and ", ", "].iter().find_map(|separator| {
            mention
                .heading
                .split(separator)
                .map(|name| self.resolve(name))
                .collect::<Option<Vec<_>>>()
        });
        match several.filter(|_| source != HostSource::PreviousIndexing) {
            Some(hosts) => hosts
                .into_iter()
                .map(|(host, qualifier)| linked((Some(host), qualifier)))
                .collect(),
            None => vec![linked((
                None,
                mention
                    .heading
                    .rsplit_once('/')
                    .map(|(_, text)| qualifier_name(text)),
            ))],
        }
    }

    /// `Name` or `Name/qualifier`, as a descriptor of the older release.
    fn resolve(&self, heading: &str) -> Option<(&'a Descriptor, Option<String>)> {
        let find = |name: &str| {
            let name = name.trim().trim_start_matches('*');
            let renamed = |descriptor: &Descriptor| self.old.get(&descriptor.ui);
            (self.old.named(name))
                .or_else(|| self.new.named(name).and_then(renamed))
                .or_else(|| self.old.with_term(name))
                .or_else(|| self.new.with_term(name).and_then(renamed))
        };
        find(heading).map(|host| (host, None)).or_else(|| {
            let mut slashes = heading.rmatch_indices('/');
            slashes.find_map(|(at, _)| {
                Some((
                    find(&heading[..at])?,
                    Some(qualifier_name(&heading[at + 1..])),
                ))
            })
        })
    }
}

/// The names under which a descriptor may have been a supplementary record.
fn former_names(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    let noted = descriptor
        .public_note
        .iter()
        .flat_map(|note| indexed_under(note))
        .map(|(subject, _)| subject);
    noted.chain([descriptor.name.as_str()])
}

fn qualifier_name(text: &str) -> String {
    text.trim().trim_start_matches('*').to_lowercase()
}

fn link(descriptor: &Descriptor, source: HostSource, raw: &str, host: Option<&Descriptor>) -> Host {
    Host {
        ui: descriptor.ui.clone(),
        host_ui: host.map(|host| host.ui.clone()),
        host_name: host.map(|host| host.name.clone()),
        source,
        raw: raw.into(),
        qualifier: None,
        start_year: None,
        end_year: None,
        supplementary_ui: None,
    }
}
