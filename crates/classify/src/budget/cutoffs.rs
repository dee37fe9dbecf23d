//! Spends a label's budget on the articles that their wording makes worth embedding.
//!
//! Each pair of label and article has a priority, from its words alone. One pass finds the lowest priority that
//! each label can afford, so that any part of the corpus, a later one too, can then be judged on its own.

use std::sync::Arc;

use litlabel_core::{DocId, Document, Progress, Unit};
use litlabel_store::PairedArticle;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Budget, ClassifyError, Job, Method,
    auto::{Profiles, Screened},
    budget::{paid::EmbeddedRecords, quota::Quota},
    greatest::Greatest,
};

/// `auto` can accept an article by its words, so it embeds those whose lexical logit is nearest to this.
const AUTO_TARGET_LOGIT: f32 = -0.5;
/// The other methods cannot, so they embed the likeliest.
const BASELINE_TARGET_LOGIT: f32 = 100.0;
/// They also embed one in so many at random, so that a threshold sees what the others are like.
const ONE_RANDOM_IN: usize = 4;
const MOST_RANDOM: usize = 500;
/// `auto` may embed one article outside a label's hosts for every so many of its budget.
const BUDGET_PER_OUTSIDER: usize = 4;
/// Logits are rounded to thousandths, so that priorities can be ordered.
const LOGIT_STEPS: f32 = 1000.0;
const SEED: u64 = 0x6175_746f;

/// The greater is embedded first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Priority {
    is_random: bool,
    /// In thousandths of a logit from the aim, and so never above 0.
    closeness: i32,
    rank: u64,
}

/// Which of each label's articles are embedded.
pub(crate) struct Cutoffs {
    /// The lexical logit that is most worth embedding.
    aim: f32,
    pub by_label: Vec<LabelCutoffs>,
    paid_by_others: Arc<EmbeddedRecords>,
}

/// The default affords every article.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct LabelCutoffs {
    /// Articles of a lower rank in the shuffle are the random ones.
    random_below: u64,
    /// The lowest priorities that it affords. None where it affords all.
    candidates: Option<Priority>,
    outsiders: Option<Priority>,
}

impl Cutoffs {
    /// `paid_by_others` are the articles that the run's labels outside this job have had embedded.
    pub fn new(
        method: Method,
        by_label: Vec<LabelCutoffs>,
        paid_by_others: Arc<EmbeddedRecords>,
    ) -> Self {
        let aim = if method == Method::Auto {
            AUTO_TARGET_LOGIT
        } else {
            BASELINE_TARGET_LOGIT
        };
        Self {
            aim,
            by_label,
            paid_by_others,
        }
    }

    pub fn is_limiting(&self) -> bool {
        self.by_label
            .iter()
            .any(|label| label.candidates.is_some() || label.outsiders.is_some())
    }

    /// Whether the article is embedded. If one label's budget pays for it, all its labels use it.
    pub fn should_embed(&self, document: &Document, pairs: &[Screened]) -> bool {
        let pays = |pair: &Screened| {
            let label = &self.by_label[pair.label];
            let lowest = if pair.is_candidate {
                label.candidates
            } else {
                label.outsiders
            };
            lowest.is_none_or(|lowest| self.priority(&document.doc_id, pair) >= lowest)
        };
        pairs.iter().any(pays) || self.paid_by_others.contains(document)
    }

    fn priority(&self, doc_id: &DocId, pair: &Screened) -> Priority {
        let rank = doc_id.rank(SEED);
        let is_random = rank < self.by_label[pair.label].random_below;
        let distance = if is_random {
            0.0
        } else {
            (pair.lexical_logit - self.aim).abs()
        };
        Priority {
            is_random,
            closeness: -(distance * LOGIT_STEPS) as i32,
            rank,
        }
    }
}

/// Finds the cutoffs from every article's priorities.
pub(crate) struct CutoffSearch {
    cutoffs: Cutoffs,
    /// For each label. None where it affords all.
    candidates: Vec<Option<Greatest<Priority>>>,
    outsiders: Vec<Option<Greatest<Priority>>>,
}

impl CutoffSearch {
    pub fn new(job: &Job<'_>, quotas: &[Quota], paid_by_others: Arc<EmbeddedRecords>) -> Self {
        let is_auto = job.settings.method == Method::Auto;
        let without_cutoffs = |quota: &Quota| {
            let random = if is_auto {
                0
            } else {
                (quota.embedded / ONE_RANDOM_IN).min(MOST_RANDOM)
            };
            let random_below = u64::MAX / quota.candidates.max(1) as u64 * random as u64;
            LabelCutoffs {
                random_below,
                candidates: None,
                outsiders: None,
            }
        };
        let for_outsiders =
            |quota: &Quota| most_outsiders(job.settings.budget, *quota).map(Greatest::new);
        Self {
            cutoffs: Cutoffs::new(
                job.settings.method,
                quotas.iter().map(without_cutoffs).collect(),
                paid_by_others,
            ),
            candidates: quotas
                .iter()
                .map(|quota| {
                    quota
                        .is_over_budget()
                        .then(|| Greatest::new(quota.embedded))
                })
                .collect(),
            outsiders: quotas.iter().map(for_outsiders).collect(),
        }
    }

    pub fn offer(&mut self, doc_id: &DocId, pairs: &[Screened]) {
        for pair in pairs {
            let best = if pair.is_candidate {
                &mut self.candidates
            } else {
                &mut self.outsiders
            };
            if let Some(best) = &mut best[pair.label] {
                best.offer(self.cutoffs.priority(doc_id, pair));
            }
        }
    }

    pub fn finish(mut self) -> Cutoffs {
        let cutoff = |best: &Option<Greatest<Priority>>| best.as_ref()?.cutoff().copied();
        for (index, label) in self.cutoffs.by_label.iter_mut().enumerate() {
            label.candidates = cutoff(&self.candidates[index]);
            label.outsiders = cutoff(&self.outsiders[index]);
        }
        self.cutoffs
    }

    /// For a method that makes no pass of its own over the candidates.
    pub fn run(
        mut self,
        job: &Job<'_>,
        profiles: &Profiles<'_>,
        progress: &dyn Progress,
    ) -> Result<Cutoffs, ClassifyError> {
        progress.start(
            "Choosing what to embed",
            job.candidates.article_count(),
            Unit::Items("articles"),
        );
        for part in 0..job.corpus().parts().len() {
            progress.check()?;
            let articles = job.candidates.articles(part)?;
            for (article, pairs) in articles.iter().zip(screen_candidates(profiles, &articles)) {
                self.offer(&article.document.doc_id, &pairs);
            }
            progress.advance(articles.len() as u64);
        }
        Ok(self.finish())
    }
}

/// The most articles outside a label's hosts that `auto` embeds. None for no limit.
pub(crate) fn most_outsiders(budget: Budget, quota: Quota) -> Option<usize> {
    let candidates = match budget {
        Budget::Articles(most) => most,
        Budget::Share(share) if share >= 1.0 => return None,
        Budget::Share(_) => quota.embedded,
    };
    Some(candidates.div_ceil(BUDGET_PER_OUTSIDER).max(1))
}

/// Each article's lexical logits for its labels.
pub(crate) fn screen_candidates(
    profiles: &Profiles<'_>,
    articles: &[PairedArticle],
) -> Vec<Vec<Screened>> {
    articles
        .par_iter()
        .map(|article| profiles.screen_candidate(&article.document, &article.labels))
        .collect()
}
