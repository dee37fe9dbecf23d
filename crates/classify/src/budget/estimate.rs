//! What a job will cost, from its counts and a few seconds' trial on its own articles.

use std::time::{Duration, Instant};

use litlabel_core::{Document, Encoder, is_informative};
use rayon::prelude::*;

use crate::{
    ClassifyError, Job, Method,
    auto::{Lexicon, MOST_LATER_EXAMPLES, Profiles},
    baselines::windows::windows,
    budget::cutoffs::most_outsiders,
    budget::quota::{most_embedded, quotas},
    reading::matcher::Matcher,
};

const ARTICLES_TO_EMBED: usize = 64;
const ARTICLES_TO_READ: usize = 2048;
/// A row of scores with its evidence, and a stored sentence without its vector, compressed.
const ROW_BYTES: u64 = 70;

/// What to expect of a job, at most, if nothing of it is cached.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// The labels with more candidates than the budget.
    pub short_labels: u64,
    /// The articles to embed, those that the method learns from included.
    pub embedded: u64,
    /// The time for that.
    pub embedding: Duration,
    /// The time to read articles, find terms and score.
    pub reading: Duration,
    /// The growth of the workspace.
    pub bytes: u64,
}

/// Writes nothing. `encoder` may be left out if the method needs no model.
pub fn estimate(job: &Job<'_>, encoder: Option<&dyn Encoder>) -> Result<Estimate, ClassifyError> {
    let (corpus, method, quotas) = (job.candidates.corpus(), job.settings.method, quotas(job)?);
    let parts = corpus.parts().len();
    // From the middle on, since old citations have fewer and shorter abstracts.
    let mut places = (parts / 2..parts).chain(0..parts / 2);
    let Some(part) = places.find(|&part| {
        job.candidates
            .records(part)
            .is_ok_and(|records| !records.is_empty())
    }) else {
        return Ok(Estimate::default());
    };
    let start = Instant::now();
    let (documents, labels) = job.candidates.articles(part)?;
    let decoding = start.elapsed().as_secs_f64() / corpus.parts()[part].part.rows as f64;
    let spread = |most: usize| {
        Vec::from_iter(
            documents
                .iter()
                .zip(&labels)
                .step_by(documents.len().div_ceil(most)),
        )
    };
    let timed = |work: &(dyn Fn(&Document, &[usize]) + Sync)| {
        let (sample, start) = (spread(ARTICLES_TO_READ), Instant::now());
        sample
            .par_iter()
            .for_each(|(document, labels)| work(document, labels));
        start.elapsed().as_secs_f64() / sample.len() as f64
    };
    let matcher = Matcher::new(job.labels)?;
    let profiles = Profiles::new(job.labels, Lexicon::default(), job.links)?;
    let matching = timed(&|document, _| drop(matcher.find(document)));
    let screening = timed(&|document, labels| drop(profiles.screen_candidate(document, labels)));

    let short_labels = quotas
        .iter()
        .filter(|quota| method.embeds_candidates() && quota.is_short())
        .count() as u64;
    // Each pass decodes the corpus. A budget adds two, to count words and to choose, and `auto` another for its samples.
    let (passes, per_article) = match method {
        Method::Auto => (4.0, 2.0 * screening),
        _ if short_labels > 0 => (3.0, matching + 2.0 * screening),
        _ => (1.0, matching),
    };
    let reading =
        passes * decoding * corpus.records() as f64 + per_article * job.articles_to_read() as f64;
    let pairs: usize = quotas.iter().map(|quota| quota.candidates).sum();
    let mut estimate = Estimate {
        short_labels,
        reading: Duration::from_secs_f64(reading),
        bytes: pairs as u64 * ROW_BYTES,
        ..Estimate::default()
    };
    let Some(encoder) = encoder else {
        return Ok(estimate);
    };

    let mut embedded = most_embedded(job, &quotas) as u64;
    if job.looks_outside_hosts() {
        let outsiders = |&quota| {
            most_outsiders(job.settings.budget, quota).map_or(corpus.live(), |most| most as u64)
        };
        embedded += quotas.iter().map(outsiders).sum::<u64>()
            + (job.labels.len() * MOST_LATER_EXAMPLES) as u64;
    }
    estimate.embedded = embedded.min(corpus.live());
    let sample = spread(if method == Method::Lws {
        2
    } else {
        ARTICLES_TO_EMBED
    });
    let texts = sample.iter().flat_map(|(document, _)| match method {
        Method::Lws => windows(document, job.settings.window)
            .into_iter()
            .map(|window| (window.ordinal, window.text))
            .collect::<Vec<_>>(),
        _ => document
            .sentences()
            .filter(|(_, text)| is_informative(text))
            .map(|(ordinal, text)| (ordinal, text.into()))
            .collect(),
    });
    let texts: Vec<String> = texts.map(|(_, text)| text).collect();
    // Loading the model is no part of the trial.
    encoder.encode(&[], &litlabel_core::Silent)?;
    let (start, times) = (
        Instant::now(),
        estimate.embedded as f64 / sample.len() as f64,
    );
    encoder.encode(
        &Vec::from_iter(texts.iter().map(String::as_str)),
        &litlabel_core::Silent,
    )?;
    estimate.embedding = start.elapsed().mul_f64(times);
    if method != Method::Lws {
        estimate.bytes += (texts.len() as f64 * times) as u64
            * (ROW_BYTES + (size_of::<f32>() * encoder.width()) as u64);
    }
    Ok(estimate)
}
