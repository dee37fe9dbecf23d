//! The default method: two logistic regressions over many signals, with self-training between them.
//!
//! No label of the sought descriptors is needed. The weights come from old descriptors that are treated
//! as if they were new: built-in ones, refined on the user's corpus where it has enough.

mod draw;
mod fallback;
mod logistic;
mod pool;
mod screen;
mod signals;
mod stand_ins;
mod weights;
mod wording;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use litlabel_core::{DocId, Document, Label, dot};
use litlabel_store::{Corpus, HeadingLinks, Pair, Pairs, StoreError, Verdicts};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::fallback::fit_fallback_weights;
use self::{
    draw::{draw, revision},
    logistic::{Row, fit, sigmoid},
    pool::{Answer, Backdrop, Drawn, Lesson, Pool},
    signals::{Profiles, term_features},
    weights::{FALLBACK, Weights},
};
pub(crate) use self::{screen::Screen, weights::FALLBACK_WEIGHTS, wording::Lexicon};
use crate::{
    ClassifyError, Job, Practice,
    budget::{Quota, most_embedded},
    matcher::Occurrence,
    reader::{Article, Reader},
    scorer::{Found, Judgement, Scorer},
};

/// Practice may embed so many articles for each candidate that is.
pub(crate) const PRACTICE_BUDGET: f64 = 1.25;
/// Fewer descriptors than this teach nothing that the built-in weights lack.
const FEWEST_TO_REFINE: usize = 10;
/// With so many, a backtest does without the built-in weights, which may have seen the same articles.
const ENOUGH_ALONE: usize = 60;
const FOLDS: u64 = 5;
/// How strongly one label's weights, and its intercept, hold against its verdicts.
const VERDICT_PENALTY: (f64, f64) = (60.0, 2.0);

pub(crate) struct Auto<'a> {
    profiles: Profiles<'a>,
    /// Given if NLM's mappings count.
    settling: Option<&'a HeadingLinks>,
    /// None for a label without candidates.
    fits: Vec<Option<Fit>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fit {
    weights: Weights,
    backdrop: Backdrop,
    lesson: Lesson,
    /// The probabilities of the articles that self-training saw, by their [`revision`].
    #[serde(serialize_with = "crate::fit::in_order")]
    drawn: HashMap<u64, f32>,
}

impl<'a> Auto<'a> {
    /// Without fits, it is ready for [`Self::learn`].
    pub fn new(
        job: &Job<'a>,
        lexicon: Arc<Lexicon>,
        fits: Vec<Option<Fit>>,
        reader: &mut Reader<'_, '_>,
    ) -> Result<Self, ClassifyError> {
        let settling = job.links.filter(|_| job.whole_corpus);
        Ok(Self { profiles: Profiles::new(job.labels, lexicon, job.links, reader)?, settling, fits })
    }

    pub fn learn(
        &self,
        job: &Job<'_>,
        verdicts: &Verdicts,
        (screen, quotas): (&Screen<'_>, &[Quota]),
        reader: &mut Reader<'_, '_>,
    ) -> Result<Vec<Option<Fit>>, ClassifyError> {
        let (labels, settling) = (job.labels, self.settling);
        let known = |document: &Document, label: usize| {
            let verdict = verdicts.get(&labels[label].id, &document.doc_id).map(|found| Answer::Verdict(found.verdict));
            verdict.or(is_settled(settling, document, &labels[label]).then_some(Answer::Settled))
        };
        let weights = weights(job, quotas, &self.profiles.lexicon, reader)?;
        let drawn = draw(&self.profiles, (job.candidates, Some(screen)), (&known, &HashSet::new()), reader)?;
        Ok(drawn
            .into_par_iter()
            .zip(weights)
            .map(|(drawn, weights)| Some(Fit::new(Pool::new(drawn)?, weights)))
            .collect())
    }
}

/// Whether NLM itself maps the article to the label: by a promoted record, or a host with a replaced qualifier.
fn is_settled(links: Option<&HeadingLinks>, document: &Document, label: &Label) -> bool {
    let Some(links) = links else { return false };
    let mut records =
        document.supplementary.iter().map(|key| links.supplementary.get(key).map_or(key.as_str(), |ui| ui.as_str()));
    let replaced = |(heading, qualifiers): (&str, &Vec<String>)| {
        let mut replaced =
            label.hosts.iter().filter(|host| host.ui.as_str() == heading).flat_map(|host| &host.replaced_qualifiers);
        replaced.any(|name| qualifiers.iter().any(|qualifier| qualifier.eq_ignore_ascii_case(name)))
    };
    records.any(|record| label.records.iter().any(|ui| ui.as_str() == record))
        || links.headings_of(document).zip(&document.qualifiers).any(replaced)
}

/// Each label's weights. They are never fitted on that label's own gold, nor on that of its siblings.
fn weights(
    job: &Job<'_>,
    quotas: &[Quota],
    lexicon: &Arc<Lexicon>,
    reader: &mut Reader<'_, '_>,
) -> Result<Vec<Weights>, ClassifyError> {
    let Some(links) = job.links else { return Ok(vec![FALLBACK.open.clone(); job.labels.len()]) };
    let practice = affordable(job.samples.practice()?, job, quotas)?;
    if practice.labels.len() < FEWEST_TO_REFINE {
        return Ok(vec![FALLBACK.hosted.clone(); job.labels.len()]);
    }
    let drawn = practise(&practice, (job.candidates.corpus(), links), lexicon, reader)?;
    let pools: Vec<_> = drawn
        .into_par_iter()
        .zip(&practice.labels)
        .filter_map(|(drawn, label)| Some((Pool::new(drawn)?, label)))
        .collect();
    let fold = |label: &Label| label.hosts.first().map_or(0, |host| DocId::from(host.ui.as_str()).rank(0) % FOLDS);
    let outside = |held_out: Option<u64>| {
        Vec::from_iter(pools.iter().filter(|(_, label)| Some(fold(label)) != held_out).map(|(pool, _)| pool))
    };
    if practice.labels.iter().all(|old| job.labels.iter().all(|label| label.id != old.id)) {
        return Ok(vec![Weights::fit(&outside(None), Some(&FALLBACK.hosted)); job.labels.len()]);
    }
    let prior = (practice.labels.len() < ENOUGH_ALONE).then_some(&FALLBACK.hosted);
    let by_fold: Vec<_> =
        (0..FOLDS).into_par_iter().map(|held_out| Weights::fit(&outside(Some(held_out)), prior)).collect();
    Ok(job.labels.iter().map(|label| by_fold[fold(label) as usize].clone()).collect())
}

/// The descriptors whose articles fit the budget.
fn affordable(Practice { labels, sample }: Practice, job: &Job<'_>, quotas: &[Quota]) -> Result<Practice, StoreError> {
    let pairs = || sample.labelled.iter().chain(&sample.hosted);
    let mut unpaid: HashSet<_> = pairs().map(|pair| (pair.part, pair.record)).collect();
    for part in 0..job.candidates.corpus().parts().len() {
        let records = job.candidates.records(part)?;
        let paid = records.iter().filter(|(_, labels)| labels.iter().any(|&label| !quotas[label].is_short()));
        paid.for_each(|(record, _)| _ = unpaid.remove(&(part, *record)));
    }
    let (mut budget, mut kept) = ((most_embedded(job, quotas) as f64 * PRACTICE_BUDGET) as usize, Practice::default());
    for (index, label) in labels.into_iter().enumerate() {
        let articles = pairs().filter(|pair| pair.label == index).map(|pair| (pair.part, pair.record));
        let new: Vec<_> = articles.filter(|article| unpaid.contains(article)).collect();
        let Some(left) = budget.checked_sub(new.len()) else { continue };
        budget = left;
        new.iter().for_each(|article| _ = unpaid.remove(article));
        for (from, to) in [(&sample.labelled, &mut kept.sample.labelled), (&sample.hosted, &mut kept.sample.hosted)] {
            to.extend(
                from.iter().filter(|pair| pair.label == index).map(|pair| Pair { label: kept.labels.len(), ..*pair }),
            );
        }
        kept.labels.push(label);
    }
    Ok(kept)
}

/// Each practice descriptor's articles among its host's, with their gold.
fn practise(
    Practice { labels, sample }: &Practice,
    (corpus, links): (&Corpus, &HeadingLinks),
    lexicon: &Arc<Lexicon>,
    reader: &mut Reader<'_, '_>,
) -> Result<Vec<Drawn>, ClassifyError> {
    let profiles = Profiles::new(labels, lexicon.clone(), Some(links), reader)?;
    let pairs = Pairs::listed(corpus, sample.labelled.iter().chain(&sample.hosted).copied());
    draw(&profiles, (&pairs, None), (&|_, _| None, &sample.labelled.iter().copied().collect()), reader)
}

impl Fit {
    fn new(pool: Pool, mut weights: Weights) -> Self {
        let (lesson, rows) = pool.teach(&weights.first);
        let judged = rows.iter().zip(&pool.members).filter_map(|(row, member)| match member.known? {
            Answer::Verdict(verdict) => Some((row.clone(), verdict, 1.0)),
            Answer::Settled => None,
        });
        let judged: Vec<Row> = judged.collect();
        weights.second = fit(&judged, &weights.second, VERDICT_PENALTY.0, VERDICT_PENALTY.1);
        let drawn = pool
            .members
            .into_iter()
            .zip(&rows)
            .map(|(member, row)| (member.revision, sigmoid(dot(row, &weights.second))))
            .collect();
        Self { weights, backdrop: pool.backdrop, lesson, drawn }
    }
}

impl Scorer for Auto<'_> {
    fn reads_vectors(&self) -> bool {
        true
    }

    fn judge(&self, article: &Article<'_>, _: &Found<'_>) -> Result<Vec<Judgement>, ClassifyError> {
        let judgements = article.labels.iter().zip(self.profiles.sight(article)).map(|(&label, sighting)| {
            let probability = |Fit { weights, backdrop, lesson, drawn }: &Fit| {
                let fresh = || sigmoid(dot(&lesson.features(backdrop, &weights.first, &sighting), &weights.second));
                drawn.get(&revision(article.document)).copied().unwrap_or_else(fresh)
            };
            let settled = is_settled(self.settling, article.document, &self.profiles.labels[label]);
            Judgement {
                score: if settled { 1.0 } else { self.fits[label].as_ref().map_or(0.0, probability) },
                evidence: sighting.evidence,
            }
        });
        Ok(judgements.collect())
    }

    fn judge_outsider(&self, document: &Document, label: usize, occurrence: &Occurrence<'_>) -> Option<f32> {
        Some(sigmoid(dot(&term_features(document, &self.profiles.labels[label], occurrence), &FALLBACK.term)))
    }
}
