//! One article's scores under each method.

use litlabel_core::{Document, Label, dot};
use litlabel_store::{EmbeddedSentences, Embeddings};

use crate::{
    ClassifyError, Method,
    matcher::{Matcher, Occurrence, uninverted},
};

/// How much of a sentence's similarity to the hosts counts against it in `auto`.
const HOST_WEIGHT: f32 = 0.5;
/// What a term adds to `auto`'s score: more than any similarity, so that a term always decides.
pub(crate) const TERM_BONUS: f32 = 3.0;

pub(crate) struct Scorer<'a> {
    matcher: Option<Matcher<'a>>,
    /// Per label, the vector that a sentence's is multiplied with. Empty for `match`.
    queries: Vec<Vec<f32>>,
}

/// A score, and what speaks for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Judgement<'a> {
    pub score: f32,
    pub evidence: Option<u32>,
    pub term: Option<&'a str>,
}

impl<'a> Scorer<'a> {
    pub fn new(
        method: Method,
        labels: &'a [Label],
        embeddings: Option<&mut Embeddings<'_>>,
    ) -> Result<Self, ClassifyError> {
        let matcher = (method != Method::Zsl).then(|| Matcher::new(labels)).transpose()?;
        let queries = match (method, embeddings) {
            (Method::Match, _) => Vec::new(),
            (_, None) => return Err(ClassifyError::NoModel(method)),
            (Method::Zsl, Some(embeddings)) => {
                embeddings.phrases(&labels.iter().map(|label| label.name.as_str()).collect::<Vec<_>>())?
            }
            (Method::Auto, Some(embeddings)) => contrasts(labels, embeddings)?,
        };
        Ok(Self { matcher, queries })
    }

    /// One judgement for each of `labels`. An article without a sentence has a similarity of 0.
    pub fn judge(&self, document: &Document, sentences: &EmbeddedSentences, labels: &[usize]) -> Vec<Judgement<'a>> {
        let found = self.matcher.as_ref().map(|matcher| matcher.find(document)).unwrap_or_default();
        let judge = |label: &usize| {
            let nearest = self.queries.get(*label).map(|query| nearest(sentences, query));
            match (found.get(label), nearest) {
                (None, nearest) => nearest.unwrap_or_default(),
                (Some(occurrence), Some(nearest)) => by_term(occurrence, nearest.score + TERM_BONUS),
                // Above one half, and nearer to 1 the more sentences have a term.
                (Some(occurrence), None) => by_term(occurrence, 1.0 - 0.25 / occurrence.sentences as f32),
            }
        };
        labels.iter().map(judge).collect()
    }
}

fn by_term<'a>(occurrence: &Occurrence<'a>, score: f32) -> Judgement<'a> {
    Judgement { score, evidence: Some(occurrence.ordinal), term: Some(occurrence.term) }
}

/// Of equally near sentences, the first.
fn nearest(sentences: &EmbeddedSentences, query: &[f32]) -> Judgement<'static> {
    let all = sentences.iter().map(|(ordinal, vector)| Judgement {
        score: dot(vector, query),
        evidence: Some(ordinal),
        term: None,
    });
    all.reduce(|best, next| if next.score > best.score { next } else { best }).unwrap_or_default()
}

/// Each label's name and definition, less a share of its hosts' names: what sets it apart from them.
fn contrasts(labels: &[Label], embeddings: &mut Embeddings<'_>) -> Result<Vec<Vec<f32>>, ClassifyError> {
    let mut texts = Vec::new();
    for label in labels {
        let name = uninverted(&label.name);
        texts.push(label.definition.as_ref().map_or(name.clone(), |definition| format!("{name}: {definition}")));
        texts.extend(label.hosts.iter().map(|host| uninverted(&host.name)));
    }
    let mut vectors = embeddings.phrases(&texts.iter().map(String::as_str).collect::<Vec<_>>())?.into_iter();
    let contrast = |label: &Label| {
        let mut query = vectors.next().unwrap_or_default();
        for host in vectors.by_ref().take(label.hosts.len()) {
            query
                .iter_mut()
                .zip(host)
                .for_each(|(value, host)| *value -= HOST_WEIGHT * host / label.hosts.len() as f32);
        }
        query
    };
    Ok(labels.iter().map(contrast).collect())
}
