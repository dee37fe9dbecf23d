//! Chooses old descriptors to stand in for new ones, as a release brings them: common, rare and absent.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, HashSet},
};

use litlabel_core::{Descriptor, DocId, Label, LabelHost, Ui};

use crate::{MeshError, Thesaurus};

/// A descriptor with this many articles in the corpus is a common one.
const FEWEST_OF_COMMON: u64 = 12;
/// A descriptor with more articles than both of these is unlike any new one.
const MOST_ARTICLES: u64 = 300;
const MOST_SHARE_OF_CORPUS: f64 = 0.005;
/// A host with fewer articles leaves too little to tell apart.
const FEWEST_OF_HOST: u64 = 5;
/// UIs are given out in order. The newest that a corpus uses may be younger than many of its articles, which then
/// lack them for that reason alone. So only this share, the oldest, is hidden.
const OLD_ENOUGH: f64 = 0.85;
/// With fewer headings in use, their order says nothing about their age.
const FEWEST_TO_TELL_AGE: usize = 200;

/// How a corpus uses MeSH.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The articles that have headings.
    pub articles: u64,
    /// How many of them carry each UI.
    pub uses: HashMap<String, u64>,
}

impl Usage {
    fn of(&self, ui: &Ui) -> u64 {
        self.uses.get(ui.as_str()).copied().unwrap_or(0)
    }

    fn newest_to_hide(&self) -> Option<(usize, &str)> {
        let uis = self.uses.keys().filter(|key| Ui::is_well_formed(key));
        let mut by_age: Vec<_> = uis.map(|ui| age_order(ui)).collect();
        by_age.sort_unstable();
        (by_age.len() >= FEWEST_TO_TELL_AGE)
            .then(|| by_age[(by_age.len() as f64 * OLD_ENOUGH) as usize])
    }
}

/// Long UIs came after the short ones.
fn age_order(ui: &str) -> (usize, &str) {
    (ui.len(), ui)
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

    fn room_for(&mut self, uses: u64) -> &mut usize {
        match uses {
            0 => &mut self.absent,
            1..FEWEST_OF_COMMON => &mut self.rare,
            _ => &mut self.common,
        }
    }
}

/// A kind of descriptor to hide. Its most used parent is its first host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HiddenKind {
    /// An old one with nothing below it, whose only host is that parent, and well used.
    Leaf,
    /// Any old one, with all its parents for hosts.
    Old,
    /// The same of the newest that the corpus uses. Its articles must have been indexed since the release.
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

impl Thesaurus {
    /// None of the labels is above or below another.
    pub fn choose_hidden(
        &self,
        usage: &Usage,
        selection: &Selection<'_>,
    ) -> Result<Vec<Label>, MeshError> {
        let newest = usage.newest_to_hide();
        let most_articles =
            MOST_ARTICLES.max((usage.articles as f64 * MOST_SHARE_OF_CORPUS) as u64);
        let is_available = |ui: &Ui| !selection.removed.contains(ui.as_str());
        let is_recent = |ui: &Ui| newest.is_some_and(|newest| age_order(ui.as_str()) > newest);
        let is_eligible = |descriptor: &&Descriptor| {
            let ui = &descriptor.ui;
            is_available(ui)
                && !selection.reserved.contains(ui.as_str())
                && !descriptor
                    .tree_numbers
                    .iter()
                    .any(|place| place.starts_with(Label::PUBLICATION_TYPES))
                && is_recent(ui) == (selection.kind == HiddenKind::Recent)
                && usage.of(ui) <= most_articles
        };
        let mut eligible: Vec<_> = self.descriptors().iter().filter(is_eligible).collect();
        eligible.sort_by_cached_key(|descriptor| {
            DocId::from(descriptor.ui.as_str()).rank(selection.seed)
        });

        let mut room = selection.mix;
        let mut labels = Vec::new();
        let mut hidden = HashSet::new();
        let mut related = HashSet::new();
        for descriptor in eligible {
            let room = room.room_for(usage.of(&descriptor.ui));
            if *room == 0 || related.contains(&descriptor.ui) {
                continue;
            }
            let mut hosts: Vec<_> = self
                .parents(descriptor)
                .filter(|parent| is_available(&parent.ui))
                .collect();
            hosts.sort_by_key(|parent| Reverse((usage.of(&parent.ui), &parent.ui)));
            hosts.dedup_by_key(|parent| &parent.ui);
            if selection.kind == HiddenKind::Leaf {
                hosts.truncate(1);
            }
            let Some(uses_of_host) = hosts.first().map(|host| usage.of(&host.ui)) else {
                continue;
            };
            let below = self.descendants(descriptor);
            let is_wanted = match selection.kind {
                HiddenKind::Leaf => below.is_empty() && uses_of_host >= FEWEST_OF_HOST,
                // Nearly all descriptors that a corpus lacks have an unused host too, and teach nothing.
                HiddenKind::Old | HiddenKind::Recent => {
                    usage.of(&descriptor.ui) > 0 || uses_of_host > 0
                }
            };
            if !is_wanted
                || below
                    .iter()
                    .chain(&hosts)
                    .any(|other| hidden.contains(other.ui.as_str()))
            {
                continue;
            }
            *room -= 1;
            hidden.insert(descriptor.ui.as_str());
            related.extend(below.iter().chain(&hosts).map(|other| &other.ui));
            labels.push(Label {
                hosts: hosts.into_iter().map(LabelHost::from).collect(),
                ..Label::from(descriptor)
            });
        }
        labels.sort_by(|a, b| a.id.cmp(&b.id));
        self.add_relatives(&mut labels, |ui| {
            hidden.contains(ui.as_str()) || !is_available(ui)
        })?;
        Ok(labels)
    }
}
