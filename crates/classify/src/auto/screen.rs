//! Spends a label's budget on the candidates that its wording makes worth embedding.
//!
//! Each pair of label and article has a priority, from its words alone. One pass finds the lowest priority that
//! each label can afford, so that any part of the corpus, a later one too, can then be screened on its own.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    sync::Arc,
};

use litlabel_core::{Document, Progress, Unit};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    draw::{RANDOM_ROOM, SEED},
    signals::Profiles,
    wording::Lexicon,
};
use crate::{ClassifyError, Job, Method, budget::Quota, reader::Article};

/// One in so many of a label's embedded candidates is drawn at random, to show what the others are like.
const RANDOM_SHARE: usize = 4;
/// `auto` can accept an article by its words, so it embeds those whose first score is nearest to this logit.
const DOUBTFUL: f32 = 0.0;
/// The other methods cannot, so they embed the likeliest.
const CERTAIN: f32 = 100.0;

/// Which of a label's candidates are embedded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cutoff {
    /// Articles of a lower rank in the shuffle are the random ones.
    random: u64,
    lowest: u64,
}

pub(crate) struct Screen<'a> {
    job: &'a Job<'a>,
    profiles: Profiles<'a>,
    /// None for a label that can afford all.
    pub cutoffs: Vec<Option<Cutoff>>,
}

impl<'a> Screen<'a> {
    pub fn new(job: &'a Job<'a>, lexicon: Arc<Lexicon>, cutoffs: Vec<Option<Cutoff>>) -> Result<Self, ClassifyError> {
        Ok(Self { job, profiles: Profiles::of_wording(job.labels, lexicon, job.links)?, cutoffs })
    }

    /// One that gives every label a priority and passes nothing over, for timing.
    pub fn open(job: &'a Job<'a>) -> Result<Self, ClassifyError> {
        Self::new(job, Arc::default(), vec![Some(Cutoff { random: 0, lowest: 0 }); job.labels.len()])
    }

    pub fn fit(
        job: &'a Job<'a>,
        lexicon: Arc<Lexicon>,
        quotas: &[Quota],
        progress: &dyn Progress,
    ) -> Result<Self, ClassifyError> {
        let open = |quota: &Quota| {
            let random = (quota.embedded / RANDOM_SHARE).min(RANDOM_ROOM) as u64;
            quota.is_short().then(|| Cutoff { random: u64::MAX / quota.candidates as u64 * random, lowest: 0 })
        };
        let mut screen = Self::new(job, lexicon, quotas.iter().map(open).collect())?;
        if !screen.is_limiting() {
            return Ok(screen);
        }
        let mut best = vec![BinaryHeap::new(); quotas.len()];
        progress.start("Choosing what to embed", job.candidates.article_count(), Unit::Items("articles"));
        for part in 0..job.candidates.corpus().parts().len() {
            let (documents, labels) = job.candidates.articles(part)?;
            let offers = documents
                .par_iter()
                .zip(&labels)
                .flat_map_iter(|(document, labels)| screen.priorities(document, labels));
            for (label, priority) in offers.collect::<Vec<_>>() {
                best[label].push(Reverse(priority));
                if best[label].len() > quotas[label].embedded {
                    best[label].pop();
                }
            }
            progress.advance(documents.len() as u64);
        }
        for (cutoff, best) in screen.cutoffs.iter_mut().zip(best) {
            *cutoff = cutoff.zip(best.peek()).map(|(cutoff, &Reverse(lowest))| Cutoff { lowest, ..cutoff });
        }
        Ok(screen)
    }

    pub fn is_limiting(&self) -> bool {
        self.cutoffs.iter().any(Option::is_some)
    }

    /// The article's priority for each of these labels that is short.
    pub fn priorities(&self, document: &Document, labels: &[usize]) -> Vec<(usize, u64)> {
        let short = labels.iter().filter_map(|&label| Some((label, self.cutoffs[label]?)));
        let (labels, cutoffs): (Vec<_>, Vec<_>) = short.unzip();
        if labels.is_empty() {
            return Vec::new();
        }
        let article = Article { document, vectors: &Default::default(), labels: &labels, passed_over: true };
        let rank = document.doc_id.rank(SEED);
        let priorities = self.profiles.sight(&article).into_iter().zip(cutoffs).map(|(sighting, cutoff)| {
            let aim = if self.job.settings.method == Method::Auto { DOUBTFUL } else { CERTAIN };
            // The bits of a distance sort as it does, and the rank breaks ties.
            let distance = u64::from((sighting.promise - aim).abs().to_bits()) + 1;
            !((if rank < cutoff.random { 0 } else { distance << 32 }) | rank >> 32)
        });
        labels.iter().copied().zip(priorities).collect()
    }

    /// For each of these candidates of one part, whether none of its labels can afford it.
    pub fn passes_over(&self, part: usize, documents: &[Document]) -> Result<Vec<bool>, ClassifyError> {
        if !self.is_limiting() || documents.is_empty() {
            return Ok(vec![false; documents.len()]);
        }
        let labels: HashMap<_, _> = self.job.candidates.records(part)?.into_iter().collect();
        let below =
            |&(label, priority): &(usize, u64)| self.cutoffs[label].is_some_and(|cutoff| priority < cutoff.lowest);
        let passed = documents.par_iter().map(|document| {
            let labels = &labels[&document.record];
            labels.iter().all(|&label| self.cutoffs[label].is_some())
                && self.priorities(document, labels).iter().all(below)
        });
        Ok(passed.collect())
    }
}
