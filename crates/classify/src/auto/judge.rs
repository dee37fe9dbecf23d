//! Scores one part of a stored corpus with the fitted models, and says what decided each score.

use litlabel_store::{EmbeddedSentences, EvidenceKind, PairedArticle, Score, Tie};
use rayon::prelude::*;

use super::{
    analysis::Analysis,
    example::Example,
    learning::LabelFit,
    meaning::{ArticleVectors, LabelVectors},
    model::LabelModel,
    profiles::Profiles,
    screen::{Outsiders, Screen, Screened},
    weights::Weights,
};
use crate::{
    ClassifyError, Job,
    budget::cutoffs::Cutoffs,
    reading::{
        reader::{Reader, ToRead},
        rows::{ArticleRows, PartScorer, Purpose, RowSink},
    },
};

/// An article outside the hosts gets a row if it has a term, or this score.
const LEAST_SCORE_OUTSIDE: f32 = 0.02;
/// Below this score, nothing is said to have decided, and the evidence is simply the nearest sentence.
const LEAST_SCORE_TO_EXPLAIN: f32 = 0.1;

/// `auto`, fitted.
pub(crate) struct Judge<'a> {
    job: Job<'a>,
    profiles: Profiles<'a>,
    label_vectors: LabelVectors,
    fits: Vec<LabelFit>,
    cutoffs: Cutoffs,
}

/// An article that is ready to be scored.
struct Prepared<'a> {
    analysis: Analysis<'a>,
    pairs: Vec<Screened>,
    is_embedded: bool,
}

struct Evidence {
    kind: EvidenceKind,
    text: String,
}

impl<'a> Judge<'a> {
    pub fn new(
        job: Job<'a>,
        profiles: Profiles<'a>,
        fits: Vec<LabelFit>,
        cutoffs: Cutoffs,
        reader: &mut Reader<'_, '_>,
    ) -> Result<Self, ClassifyError> {
        let label_vectors = LabelVectors::new(job.labels, reader.embeddings()?)?;
        Ok(Self {
            job,
            profiles,
            label_vectors,
            fits,
            cutoffs,
        })
    }

    fn score(&self, article: &Prepared<'_>, sentences: &EmbeddedSentences) -> Vec<Score> {
        let analysis = &article.analysis;
        let vectors = ArticleVectors::new(sentences);
        let rows = ArticleRows::new(&self.job, analysis.document);
        let mut scores = Vec::new();
        for &Screened {
            label,
            is_candidate,
            ..
        } in &article.pairs
        {
            let example = Example::new(
                &self.profiles,
                &self.label_vectors,
                label,
                analysis,
                &vectors,
            );
            let model = self.fits[label].model_for(analysis.document, analysis.is_later(label));
            let is_moved = analysis.tie(label) == Some(Tie::Moved);
            let score = if is_moved {
                1.0
            } else {
                model.score(Weights::built_in(), &example)
            };
            let occurrence = analysis.occurrence(label);
            if !is_candidate && occurrence.is_none() && score < LEAST_SCORE_OUTSIDE {
                continue;
            }

            let quote = |kind, ordinal| {
                Some(Evidence {
                    kind,
                    text: rows.sentence(ordinal)?,
                })
            };
            let by_sentence = || {
                let nearest = self.label_vectors.nearest_sentence(label, &vectors);
                quote(
                    EvidenceKind::Sentence,
                    nearest.or_else(|| analysis.best_worded_sentence(label))?,
                )
            };
            let evidence = match occurrence {
                _ if is_moved => Some(by_mapping()),
                Some(occurrence) => quote(EvidenceKind::Term, occurrence.ordinal),
                None if score < LEAST_SCORE_TO_EXPLAIN => by_sentence(),
                None => by_later_article(model, &example).or_else(by_sentence),
            };
            scores.push(Score {
                evidence_kind: evidence.as_ref().map(|evidence| evidence.kind),
                evidence: evidence.map(|evidence| evidence.text),
                term: occurrence.map(|occurrence| occurrence.term.into()),
                candidate: is_candidate,
                passed_over: !article.is_embedded,
                ..rows.without_evidence(label, score)
            });
        }
        scores
    }
}

fn by_mapping() -> Evidence {
    let text = "It has a supplementary record, or a heading with a qualifier, that NLM replaces with this descriptor.";
    Evidence {
        kind: EvidenceKind::NlmMapping,
        text: text.into(),
    }
}

fn by_later_article(model: &LabelModel, example: &Example) -> Option<Evidence> {
    let exemplar = model.decisive_exemplar(Weights::built_in(), example)?;
    let title = exemplar
        .title
        .as_ref()
        .map_or(".".into(), |title| format!(": {title}"));
    let text = format!(
        "Resembles article {}, which NLM has indexed with it{title}",
        exemplar.doc_id
    );
    Some(Evidence {
        kind: EvidenceKind::LaterArticle,
        text,
    })
}

impl PartScorer for Judge<'_> {
    fn score_part(
        &mut self,
        purpose: Purpose<'_>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        sink: RowSink<'_>,
    ) -> Result<Vec<u32>, ClassifyError> {
        let mut screen = Screen::of_job(&self.job, &self.profiles);
        if purpose.is_background() {
            screen.outsiders = Outsiders::None;
        }
        let pairs = purpose.pairs(&self.job);
        let articles = screen.articles(pairs, part)?;
        let prepared: Vec<_> = articles
            .par_iter()
            .filter_map(|PairedArticle { document, labels }| {
                let analysis = self.profiles.analyse(document);
                let pairs = screen.pairs(&analysis, labels);
                let is_embedded =
                    purpose.is_background() || self.cutoffs.should_embed(document, &pairs);
                (!pairs.is_empty()).then_some(Prepared {
                    analysis,
                    pairs,
                    is_embedded,
                })
            })
            .collect();
        let screened_out = articles.len() - prepared.len();
        reader.progress.advance(screened_out as u64);

        let to_read: Vec<_> = prepared
            .iter()
            .map(|article| ToRead {
                document: article.analysis.document,
                needs_vectors: article.is_embedded,
            })
            .collect();
        let score = |index: usize, sentences: &_| Ok(self.score(&prepared[index], sentences));
        reader.with_vectors(&pairs.corpus().parts()[part], &to_read, score, |rows| {
            Ok(sink(rows)?)
        })?;
        let embedded = to_read.iter().filter(|article| article.needs_vectors);
        Ok(embedded.map(|article| article.document.record).collect())
    }
}
