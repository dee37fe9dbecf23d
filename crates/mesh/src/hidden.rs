//! Chooses descriptors to hide: to take off a corpus's articles, so that a method can look for them
//! as if they were new. Like a release's new descriptors, some are common, some rare, and some on no
//! article at all.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use litlabel_core::{Descriptor, DocId, Label, LabelHost, Ui};

use crate::{
    error::MeshError,
    thesaurus::{IssueOrder, Thesaurus},
};

/// A descriptor with this many articles in the corpus is a common one.
const MIN_ARTICLES_OF_COMMON: u64 = 12;
/// A descriptor with more articles than both of these is unlike any new one.
const MAX_ARTICLES: u64 = 300;
const MAX_SHARE_OF_CORPUS: f64 = 0.005;
/// A host with fewer articles leaves too little to tell apart.
const MIN_ARTICLES_OF_HOST: u64 = 5;
/// The newest UIs that a corpus uses may be younger than many of its articles, which then lack them
/// for that reason alone. So only this share of them, the oldest, counts as old.
const OLD_SHARE: f64 = 0.85;
/// With fewer headings in use, their order says nothing about their age.
const MIN_UIS_TO_TELL_AGE: usize = 200;

/// How a corpus uses MeSH.
#[derive(Clone, Debug, Default)]
pub struct HeadingCounts {
    /// The articles that have headings.
    pub articles: u64,
    /// How many of them carry each UI.
    pub uses: HashMap<String, u64>,
}

impl HeadingCounts {
    fn articles_with(&self, ui: &Ui) -> u64 {
        self.uses.get(ui.as_str()).copied().unwrap_or(0)
    }

    /// The newest UI that counts as old. None if all do.
    fn newest_old_ui(&self) -> Option<IssueOrder<'_>> {
        let uis = self.uses.keys().filter(|key| Ui::is_well_formed(key));
        let mut oldest_first: Vec<_> = uis.map(|ui| IssueOrder::of(ui)).collect();
        if oldest_first.len() < MIN_UIS_TO_TELL_AGE {
            return None;
        }
        oldest_first.sort_unstable();
        Some(oldest_first[(oldest_first.len() as f64 * OLD_SHARE) as usize])
    }
}

/// The most descriptors to hide of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mix {
    /// No article carries them.
    pub absent: usize,
    /// Up to 11 do.
    pub rare: usize,
    /// More do.
    pub common: usize,
}

impl Mix {
    /// Half are absent and a fifth common.
    pub fn like_a_release(descriptors: usize) -> Self {
        let common = descriptors.div_ceil(5);
        let absent = descriptors / 2;
        Self {
            absent,
            rare: descriptors - absent - common,
            common,
        }
    }

    /// The quota of the descriptors that so many articles carry.
    fn quota_for(&mut self, articles: u64) -> &mut usize {
        match articles {
            0 => &mut self.absent,
            1..MIN_ARTICLES_OF_COMMON => &mut self.rare,
            _ => &mut self.common,
        }
    }
}

/// A kind of descriptor to hide. Its most used parent is its first host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenKind {
    /// An old one with nothing below it. Its only host is that parent, which must have enough articles.
    Leaf,
    /// Any old one, with all its parents for hosts.
    Old,
    /// One of the newest that the corpus uses, with all its parents for hosts. Its articles must
    /// have been indexed since the release.
    Recent,
}

/// Which descriptors to hide.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// How many.
    pub mix: Mix,
    /// Another seed gives others.
    pub seed: u64,
    /// Of which kind.
    pub kind: HiddenKind,
    /// UIs that are never chosen.
    pub reserved: &'a BTreeSet<String>,
    /// UIs that are off the articles already, and so count as new.
    pub removed: &'a BTreeSet<String>,
}

impl Selection<'_> {
    fn is_removed(&self, ui: &Ui) -> bool {
        self.removed.contains(ui.as_str())
    }
}

impl Thesaurus {
    /// The descriptors to hide, as labels in the order of their UIs. None is above or below another.
    pub fn choose_hidden(
        &self,
        usage: &HeadingCounts,
        selection: &Selection<'_>,
    ) -> Result<Vec<Label>, MeshError> {
        let mut remaining = selection.mix;
        let mut labels = Vec::new();
        let mut hidden = HashSet::new();
        let mut relatives_of_hidden = HashSet::new();
        for descriptor in self.shuffled_eligible(usage, selection) {
            let articles = usage.articles_with(&descriptor.ui);
            let quota = remaining.quota_for(articles);
            if *quota == 0 || relatives_of_hidden.contains(&descriptor.ui) {
                continue;
            }
            let hosts = self.hosts_for_hiding(descriptor, usage, selection);
            let Some(first_host) = hosts.first() else {
                continue;
            };
            let articles_of_host = usage.articles_with(&first_host.ui);
            let descendants = self.descendants(descriptor);
            let is_wanted = match selection.kind {
                HiddenKind::Leaf => {
                    descendants.is_empty() && articles_of_host >= MIN_ARTICLES_OF_HOST
                }
                // Nearly all descriptors that a corpus lacks have an unused host too. They have no
                // candidates, so they test nothing.
                HiddenKind::Old | HiddenKind::Recent => articles > 0 || articles_of_host > 0,
            };
            let relatives: Vec<_> = descendants
                .iter()
                .chain(&hosts)
                .map(|other| &other.ui)
                .collect();
            if !is_wanted || relatives.iter().any(|ui| hidden.contains(ui)) {
                continue;
            }
            *quota -= 1;
            hidden.insert(&descriptor.ui);
            relatives_of_hidden.extend(relatives);
            labels.push(Label {
                hosts: hosts.into_iter().map(LabelHost::from).collect(),
                ..Label::from(descriptor)
            });
        }
        labels.sort_by(|a, b| a.id.cmp(&b.id));
        self.add_relatives(&mut labels, |ui| {
            hidden.contains(ui) || selection.is_removed(ui)
        })?;
        Ok(labels)
    }

    /// The descriptors of the right age and frequency, in the seed's order.
    fn shuffled_eligible(
        &self,
        usage: &HeadingCounts,
        selection: &Selection<'_>,
    ) -> Vec<&Descriptor> {
        let newest_old = usage.newest_old_ui();
        let max_articles = MAX_ARTICLES.max((usage.articles as f64 * MAX_SHARE_OF_CORPUS) as u64);
        let is_recent =
            |ui: &Ui| newest_old.is_some_and(|newest| IssueOrder::of(ui.as_str()) > newest);
        let is_eligible = |descriptor: &&Descriptor| {
            let ui = &descriptor.ui;
            !selection.is_removed(ui)
                && !selection.reserved.contains(ui.as_str())
                && !is_publication_type(descriptor)
                && is_recent(ui) == (selection.kind == HiddenKind::Recent)
                && usage.articles_with(ui) <= max_articles
        };
        let mut eligible: Vec<_> = self.descriptors().iter().filter(is_eligible).collect();
        eligible.sort_by_cached_key(|descriptor| {
            DocId::from(descriptor.ui.as_str()).rank(selection.seed)
        });
        eligible
    }

    /// The parents that would be its hosts, the most used first.
    fn hosts_for_hiding<'a>(
        &'a self,
        descriptor: &'a Descriptor,
        usage: &HeadingCounts,
        selection: &Selection<'_>,
    ) -> Vec<&'a Descriptor> {
        let mut hosts: Vec<_> = self
            .parents(descriptor)
            .filter(|parent| !selection.is_removed(&parent.ui))
            .collect();
        hosts.sort_by_key(|parent| Reverse((usage.articles_with(&parent.ui), &parent.ui)));
        hosts.dedup_by_key(|parent| &parent.ui);
        if selection.kind == HiddenKind::Leaf {
            hosts.truncate(1);
        }
        hosts
    }
}

fn is_publication_type(descriptor: &Descriptor) -> bool {
    descriptor
        .tree_numbers
        .iter()
        .any(|number| number.starts_with(Label::PUBLICATION_TYPES))
}
