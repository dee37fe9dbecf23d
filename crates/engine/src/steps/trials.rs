//! Plans the backfills that `auto`'s built-in weights are fitted on: one of each kind that users bring, many times over.

use std::collections::BTreeSet;

use litlabel_classify::{EmbeddedArticle, Trial};
use litlabel_core::{DocId, Label, Ui};
use litlabel_mesh::{HeadingCounts, HiddenKind, MeshError, Mix, Selection, Thesaurus};
use litlabel_store::{HeadingLinks, Hiding};

use super::hidden::{self, count_uses};
use crate::spec::runs::BacktestSpec;

/// More of these descriptors have articles than in a real release, since those add most to the fit.
const MIX: Mix = Mix {
    absent: 200,
    rare: 150,
    common: 130,
};
/// Without headings, every article is judged for every label, which takes long.
const MIX_WITHOUT_HEADINGS: Mix = Mix {
    absent: 110,
    rare: 80,
    common: 70,
};
const MIX_OF_TOPIC: Mix = Mix {
    absent: 15,
    rare: 25,
    common: 10,
};
/// One label in so many is tried without its definition.
const ONE_UNDEFINED_IN: usize = 5;

/// What a user has.
#[derive(Clone, Copy, PartialEq)]
enum Scenario {
    /// Articles from before the release, with their headings.
    Indexed,
    /// The same, and one in so many of the next corpus, as indexed since the release.
    WithLater {
        one_in: usize,
    },
    /// The newest corpus, and the newest descriptors, which are most like those of a release to come.
    Recent {
        indexed: bool,
    },
    /// So small a budget that half the articles are not embedded.
    OverBudget,
    /// Half the articles have no headings.
    PartlyIndexed,
    Unindexed,
    /// No headings, and labels that are no part of a thesaurus.
    OwnLabels,
    /// The result of one search: at most so many articles that share a heading.
    Topic {
        articles: usize,
        indexed: bool,
    },
}

impl Scenario {
    fn lacks_headings(self) -> bool {
        matches!(
            self,
            Self::Unindexed
                | Self::OwnLabels
                | Self::Topic { indexed: false, .. }
                | Self::Recent { indexed: false }
        )
    }
}

/// A scenario, and how often it is tried on each corpus.
struct Planned {
    scenario: Scenario,
    times: usize,
}

const fn plan(times: usize, scenario: Scenario) -> Planned {
    Planned { scenario, times }
}

const fn topic(articles: usize, indexed: bool) -> Scenario {
    Scenario::Topic { articles, indexed }
}

const PLAN: [Planned; 14] = [
    plan(6, Scenario::Indexed),
    plan(4, Scenario::WithLater { one_in: 1 }),
    plan(1, Scenario::WithLater { one_in: 4 }),
    plan(1, Scenario::WithLater { one_in: 20 }),
    plan(4, Scenario::Recent { indexed: true }),
    plan(1, Scenario::Recent { indexed: false }),
    plan(1, Scenario::OverBudget),
    plan(1, Scenario::PartlyIndexed),
    plan(6, Scenario::Unindexed),
    plan(1, Scenario::OwnLabels),
    plan(3, topic(900, true)),
    plan(10, topic(30, true)),
    plan(2, topic(900, false)),
    plan(4, topic(30, false)),
];

/// What trials are made from.
pub struct TrialPlanner<'a> {
    pub thesaurus: &'a Thesaurus,
    /// Oldest first.
    pub corpora: &'a [Vec<EmbeddedArticle>],
    /// For all corpora.
    pub links: &'a HeadingLinks,
    /// UIs that are taken off every article, so that the weights learn nothing of them.
    pub left_out: &'a BTreeSet<String>,
}

impl<'a> TrialPlanner<'a> {
    /// None hides a descriptor that `backtest` would hide from the same corpus, so that it stays a fair test there.
    pub fn trials(&self) -> Result<Vec<Trial<'a>>, MeshError> {
        let mut trials = Vec::new();
        for corpus in 0..self.corpora.len() {
            let of_backtest = hidden::choose(
                self.thesaurus,
                &self.usage(&self.corpora[corpus]),
                BacktestSpec::default().descriptors,
            )?;
            let reserved = of_backtest.into_iter().map(|label| label.id).collect();
            for Planned { scenario, times } in PLAN {
                for _ in 0..times {
                    let seed = trials.len() as u64 + 1;
                    trials.extend(self.trial(scenario, corpus, seed, &reserved)?);
                }
            }
        }
        Ok(trials)
    }

    fn usage<'d>(&self, articles: impl IntoIterator<Item = &'d EmbeddedArticle>) -> HeadingCounts {
        let mut usage = HeadingCounts::default();
        count_uses(
            &mut usage,
            articles.into_iter().map(|article| &article.document),
            self.links,
        );
        usage
    }

    fn trial(
        &self,
        scenario: Scenario,
        corpus: usize,
        seed: u64,
        reserved: &BTreeSet<String>,
    ) -> Result<Option<Trial<'a>>, MeshError> {
        // The oldest corpus was indexed at other rates, and without headings no feature could show that.
        let is_oldest_of_several = corpus == 0 && self.corpora.len() > 1;
        if scenario.lacks_headings() && is_oldest_of_several {
            return Ok(None);
        }
        let mut articles: Vec<_> = self.corpora[corpus].iter().collect();
        articles.retain(|article| article.document.headings.is_some());
        if let Scenario::Topic { articles: most, .. } = scenario {
            articles = self.sharing_a_heading(articles, most, seed);
        }
        let mix = match scenario {
            Scenario::Topic { .. } => MIX_OF_TOPIC,
            Scenario::Unindexed | Scenario::OwnLabels => MIX_WITHOUT_HEADINGS,
            _ => MIX,
        };
        let kind = match scenario {
            Scenario::Recent { .. } if corpus + 1 < self.corpora.len() => return Ok(None),
            Scenario::Recent { .. } => HiddenKind::Recent,
            _ if seed.is_multiple_of(2) => HiddenKind::Leaf,
            _ => HiddenKind::Old,
        };
        let selection = Selection {
            mix,
            seed,
            kind,
            reserved,
            removed: self.left_out,
        };
        let mut labels = self
            .thesaurus
            .choose_hidden(&self.usage(articles.iter().copied()), &selection)?;

        if let Scenario::WithLater { one_in } = scenario {
            let Some(next) = self.corpora.get(corpus + 1) else {
                return Ok(None);
            };
            let years = articles
                .iter()
                .filter_map(|article| article.document.indexed_year.or(article.document.year));
            let introduced = years.max().map(|last| last + 1);
            for label in &mut labels {
                label.introduced = introduced;
            }
            articles.extend(
                next.iter()
                    .filter(|article| article.document.headings.is_some())
                    .step_by(one_in),
            );
        }
        let hiding = Hiding::new(&labels, self.links).removing(self.left_out.clone());
        for label in labels.iter_mut().step_by(ONE_UNDEFINED_IN) {
            label.definition = None;
        }
        if scenario == Scenario::OwnLabels {
            labels = labels.into_iter().map(as_own_label).collect();
        }
        Ok(Some(Trial {
            labels,
            hiding,
            articles,
            links: (!scenario.lacks_headings()).then_some(self.links),
            unindexed_share: if scenario == Scenario::PartlyIndexed {
                0.5
            } else {
                0.0
            },
            unembedded_share: if scenario == Scenario::OverBudget {
                0.5
            } else {
                0.0
            },
        }))
    }

    /// Those articles that share a heading, which is drawn from the ones with about `most`.
    fn sharing_a_heading(
        &self,
        mut articles: Vec<&'a EmbeddedArticle>,
        most: usize,
        seed: u64,
    ) -> Vec<&'a EmbeddedArticle> {
        let usage = self.usage(articles.iter().copied());
        let fitting = usage.uses.iter().filter(|(ui, uses)| {
            Ui::is_well_formed(ui)
                && !self.left_out.contains(*ui)
                && (most / 4..=most).contains(&(**uses as usize))
        });
        let topic = fitting
            .map(|(ui, _)| ui)
            .min_by_key(|ui| DocId::from(*ui).rank(seed));
        articles.retain(|article| {
            self.links
                .headings_of(&article.document)
                .any(|ui| topic.is_some_and(|topic| topic == ui))
        });
        articles
    }
}

fn as_own_label(label: Label) -> Label {
    Label {
        id: label.id,
        name: label.name,
        terms: label.terms,
        definition: label.definition,
        ..Label::default()
    }
}
