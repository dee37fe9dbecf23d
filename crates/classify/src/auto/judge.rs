//! Scores one part of a stored corpus with the fitted models, and says what decided each score.

use litlabel_store::{EmbeddedSentences, EvidenceKind, Pairs, Score, Tie};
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
    reading::reader::Reader,
    stage::scoring::{PartScorer, Rows, Take},
};

/// An article outside the hosts gets a row if it has a term, or this score.
const LEAST_SCORE_OUTSIDE: f32 = 0.02;
/// Below this score, nothing is said to have decided, and the evidence is simply the nearest sentence.
const LEAST_SCORE_TO_EXPLAIN: f32 = 0.1;

pub(crate) struct Judge<'a> {
    job: &'a Job<'a>,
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
        job: &'a Job<'a>,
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
        let rows = Rows::new(self.job, analysis.document);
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
                ..rows.bare(label, score)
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
        background: Option<&Pairs<'_>>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        take: Take<'_>,
    ) -> Result<(), ClassifyError> {
        let of_job = Screen::of_job(self.job, &self.profiles);
        let screen = if background.is_some() {
            Screen {
                outsiders: Outsiders::None,
                ..of_job
            }
        } else {
            of_job
        };
        let pairs = background.unwrap_or(self.job.candidates);
        let (documents, candidate_for) = screen.articles(pairs, part)?;

        let prepared =
            documents
                .par_iter()
                .zip(&candidate_for)
                .filter_map(|(document, candidate_for)| {
                    let analysis = self.profiles.analyse(document);
                    let pairs = screen.pairs(&analysis, candidate_for);
                    let is_embedded =
                        background.is_some() || self.cutoffs.affords(&document.doc_id, &pairs);
                    (!pairs.is_empty()).then_some(Prepared {
                        analysis,
                        pairs,
                        is_embedded,
                    })
                });
        let articles: Vec<_> = prepared.collect();
        reader
            .progress
            .advance((documents.len() - articles.len()) as u64);

        let wanted: Vec<_> = articles
            .iter()
            .map(|article| (article.analysis.document, article.is_embedded))
            .collect();
        let score = |index: usize, sentences: &_| Ok(self.score(&articles[index], sentences));
        reader.with_vectors(&pairs.corpus().parts()[part], &wanted, score, |scores| {
            Ok(scores.iter().try_for_each(&mut *take)?)
        })
    }
}
