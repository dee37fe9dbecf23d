//! What is counted for a label over a whole corpus, and the features that come of it.
//!
//! No gold is needed to see how freely indexers gave a topic: where its terms occur, they gave a host or they did not.

use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::features::{CorpusFeatures, LaterFeatures, PairFeatures, Prior, flag, log_count};

/// Weights are fitted on corpora of up to about this size. A larger one's counts are scaled down to it.
const LARGEST_FITTED_CORPUS: f32 = 15_000.0;

/// Articles, and those of them that have something more.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub all: u32,
    pub hits: u32,
}

impl Tally {
    pub fn count(&mut self, applies: bool, is_hit: bool) {
        self.all += u32::from(applies);
        self.hits += u32::from(applies && is_hit);
    }

    /// As if it had counted this article, should it have counted none like it.
    fn at_least(self, applies: bool, is_hit: bool) -> Self {
        Self {
            all: self.all.max(applies.into()),
            hits: self.hits.max((applies && is_hit).into()),
        }
    }

    fn logit(self, prior: Prior) -> f32 {
        prior.logit(self.hits as f32, self.all as f32)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            all: self.all + other.all,
            hits: self.hits + other.hits,
        }
    }
}

/// How indexers treat the terms of one old descriptor. The hits are the articles that carry it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Habit {
    pub title_term: Tally,
    pub abstract_term: Tally,
    /// All articles that carry it.
    pub given: u32,
}

/// The habits of a label's siblings, as logits.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct SiblingHabits {
    given_title_term: f32,
    given_abstract_term: f32,
    term_given_heading: f32,
}

impl SiblingHabits {
    pub fn of(habits: &[Habit]) -> Self {
        let with_term = |habit: &Habit| Tally {
            all: habit.given,
            hits: habit.title_term.hits + habit.abstract_term.hits,
        };
        Self {
            given_title_term: pooled_logit(habits.iter().map(|habit| habit.title_term), 0.7),
            given_abstract_term: pooled_logit(habits.iter().map(|habit| habit.abstract_term), 0.3),
            term_given_heading: pooled_logit(habits.iter().map(with_term), 0.5),
        }
    }
}

/// A much-used sibling counts as one, and a rare one as less.
fn pooled_logit(tallies: impl Iterator<Item = Tally>, usual_rate: f32) -> f32 {
    const HALF_WEIGHT_AT: f32 = 5.0;
    let mut hits = 0.0;
    let mut all = 0.0;
    for tally in tallies {
        let weight = 1.0 / (tally.all as f32 + HALF_WEIGHT_AT);
        hits += weight * tally.hits as f32;
        all += weight * tally.all as f32;
    }
    Prior {
        rate: usual_rate,
        weight: 0.5,
    }
    .logit(hits, all)
}

/// The articles with headings, and one host of a label.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct HostCounts {
    /// Those that carry the host. The hits have a term of the label.
    pub carried: Tally,
    /// Those with a term of the host, anywhere and in the title. The hits carry the host.
    pub named: Tally,
    pub named_in_title: Tally,
}

/// The articles from before a label's introduction.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct EarlierCounts {
    pub articles: u32,
    /// Those with a term. The hits have one in the title.
    pub term: Tally,
    pub term_sentences: u32,
    /// From here on, only articles with headings count, and the hits are those with any host.
    pub indexed: u32,
    pub indexed_term: Tally,
    pub indexed_title_term: Tally,
    /// A label without hosts has one.
    pub by_host: Vec<HostCounts>,
    pub siblings: SiblingHabits,
}

impl EarlierCounts {
    /// What a count is multiplied by.
    pub fn scale(&self) -> f32 {
        (LARGEST_FITTED_CORPUS / self.articles.max(1) as f32).min(1.0)
    }

    /// The counts always take in the article that is judged, which may have been imported after they were made.
    pub fn features(&self, pair: &PairFeatures) -> CorpusFeatures {
        let scaled = |count: u32| log_count((count as f32 * self.scale()).max(count.min(1) as f32));
        let term = self.term.at_least(pair.has_term(), pair.has_title_term());
        let of_text = CorpusFeatures {
            articles_with_term: scaled(term.all),
            articles_with_title_term: scaled(term.hits),
            term_rate: ((term.all as f32 + 0.5) / (self.articles as f32 + 1.0)).ln(),
            title_rate_of_term: term.logit(Prior {
                rate: 0.25,
                weight: 3.0,
            }),
            sentences_per_term_article: ((self.term_sentences as f32 + 2.0)
                / (self.term.all as f32 + 1.0))
                .ln(),
            ..CorpusFeatures::default()
        };
        let indexed = self.indexed.max(pair.is_indexed().into());
        if indexed == 0 {
            return of_text;
        }
        let with_term = self
            .indexed_term
            .at_least(pair.is_indexed() && pair.has_term(), pair.has_host());
        let with_title_term = self
            .indexed_title_term
            .at_least(pair.is_indexed() && pair.has_title_term(), pair.has_host());
        let host = self.by_host[pair.compared_host];
        let carried = host.carried.at_least(pair.has_host(), pair.has_term());
        let named_among_carried = Tally {
            all: carried.all,
            hits: host.named.hits,
        };
        CorpusFeatures {
            is_indexed: flag(true),
            hosted_articles: scaled(carried.all),
            hosted_rate: ((carried.all as f32 + 0.5) / (indexed as f32 + 1.0)).ln(),
            hosted_with_term: scaled(carried.hits),
            host_rate_given_term: with_term.logit(Prior {
                rate: 0.3,
                weight: 2.0,
            }),
            host_rate_given_title_term: with_title_term.logit(Prior {
                rate: 0.5,
                weight: 2.0,
            }),
            share_of_hosted_terms: (carried.hits as f32 + 1.0) / (with_term.hits as f32 + 1.0),
            term_rate_given_host: carried.logit(Prior {
                rate: 0.05,
                weight: 4.0,
            }),
            host_term_rate_given_host: named_among_carried.logit(Prior {
                rate: 0.4,
                weight: 4.0,
            }),
            host_rate_given_host_term: host.named.logit(Prior {
                rate: 0.3,
                weight: 4.0,
            }),
            host_rate_given_host_title_term: host.named_in_title.logit(Prior {
                rate: 0.6,
                weight: 3.0,
            }),
            sibling_rate_given_title_term: self.siblings.given_title_term,
            sibling_rate_given_abstract_term: self.siblings.given_abstract_term,
            sibling_term_rate_given_heading: self.siblings.term_given_heading,
            ..of_text
        }
    }
}

/// The articles since a label's introduction. The hits are those that carry it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct LaterCounts {
    pub articles: u32,
    /// Those with the label or a host.
    pub hosted: Tally,
    pub term: Tally,
    pub title_term: Tally,
}

impl Add for LaterCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            articles: self.articles + other.articles,
            hosted: self.hosted + other.hosted,
            term: self.term + other.term,
            title_term: self.title_term + other.title_term,
        }
    }
}

impl LaterCounts {
    pub fn positives(&self) -> u32 {
        self.hosted.hits
    }

    /// Each rate is given beside its prior, so that it is 0 where nothing was counted.
    pub fn features(&self, earlier: &EarlierCounts) -> LaterFeatures {
        if self.articles == 0 {
            return LaterFeatures::default();
        }
        let shift = |tally: Tally, prior: Prior| tally.logit(prior) - Tally::default().logit(prior);
        let term_among_positives = Tally {
            all: self.positives(),
            hits: self.term.hits,
        };
        LaterFeatures {
            has_later_articles: flag(true),
            later_share_of_corpus: self.articles as f32 / (self.articles + earlier.articles) as f32,
            later_positives: log_count(self.positives()),
            later_hosted_negatives: log_count(self.hosted.all - self.positives()),
            later_articles_with_term: log_count(self.term.all),
            later_rate_among_hosted: shift(
                self.hosted,
                Prior {
                    rate: 0.15,
                    weight: 3.0,
                },
            ),
            later_rate_given_term: shift(
                self.term,
                Prior {
                    rate: 0.3,
                    weight: 3.0,
                },
            ),
            later_rate_given_title_term: shift(
                self.title_term,
                Prior {
                    rate: 0.6,
                    weight: 3.0,
                },
            ),
            later_term_rate_given_label: shift(
                term_among_positives,
                Prior {
                    rate: 0.5,
                    weight: 3.0,
                },
            ),
        }
    }
}
