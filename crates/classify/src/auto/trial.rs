//! Trials: corpora in memory from which old descriptors are hidden as if they were new, so that the
//! right answers are known.

use litlabel_core::{DocId, Document, Label, Progress, Unit};
use litlabel_store::{Corpus, EmbeddedSentences, Embeddings, HeadingLinks, Hiding, Tie};

use super::{lexicon::Lexicon, meaning::ArticleVectors, profiles::Profiles, screen::Outsiders};
use crate::{
    ClassifyError,
    reading::reader::{Reader, ToRead},
};

const UNINDEXED_SEED: u64 = 1;
const UNEMBEDDED_SEED: u64 = 2;

/// An article with its sentences' vectors.
#[derive(Clone, Debug)]
pub struct EmbeddedArticle {
    /// With all its headings.
    pub document: Document,
    sentences: EmbeddedSentences,
}

/// A whole corpus in memory, in the order of its ids.
pub fn embed_corpus(
    corpus: &Corpus,
    embeddings: &mut Embeddings<'_>,
    progress: &dyn Progress,
) -> Result<Vec<EmbeddedArticle>, ClassifyError> {
    let mut reader = Reader {
        embeddings: Some(embeddings),
        progress,
    };
    let mut articles = Vec::new();
    progress.start("Embedding", corpus.live(), Unit::Items("articles"));
    for part in corpus.parts() {
        progress.check()?;
        let documents = corpus.documents(part)?;
        let wanted: Vec<_> = documents.iter().map(ToRead::with_vectors).collect();
        let copy = |index: usize, sentences: &EmbeddedSentences| {
            Ok(vec![EmbeddedArticle {
                document: documents[index].clone(),
                sentences: sentences.clone(),
            }])
        };
        reader.with_vectors(part, &wanted, copy, |batch| {
            articles.extend(batch);
            Ok(())
        })?;
    }
    articles.sort_by(|a, b| a.document.doc_id.cmp(&b.document.doc_id));
    Ok(articles)
}

/// One backfill whose right answers are known.
pub struct Trial<'a> {
    /// The hidden descriptors, as the method is to know them.
    pub labels: Vec<Label>,
    /// What takes them off the articles, and knows the gold.
    pub hiding: Hiding,
    /// The corpus.
    pub articles: Vec<&'a EmbeddedArticle>,
    /// Without them, no heading is read.
    pub links: Option<&'a HeadingLinks>,
    /// The share of the articles that count as imported without headings.
    pub unindexed_share: f64,
    /// The share that count as passed over by the budget.
    pub unembedded_share: f64,
}

/// Whether the article is in a random sample of this share of all articles.
pub(super) fn is_in_sample(doc_id: &DocId, share: f64, seed: u64) -> bool {
    (doc_id.rank(seed) as f64) < share * u64::MAX as f64
}

/// A trial's articles as a user would have them.
pub(super) struct TrialCorpus<'a> {
    pub profiles: Profiles<'a>,
    pub documents: Vec<Document>,
    /// The labels that each article is a candidate for.
    pub candidate_for: Vec<Vec<usize>>,
    /// The labels that each article deserves.
    pub gold: Vec<Vec<usize>>,
    pub outsiders: Outsiders,
}

impl Trial<'_> {
    /// Takes the hidden descriptors off the articles.
    pub(super) fn corpus(&self) -> Result<TrialCorpus<'_>, ClassifyError> {
        let mut documents = Vec::new();
        let mut gold = Vec::new();
        for (record, article) in (0..).zip(&self.articles) {
            let mut document = Document {
                record,
                ..article.document.clone()
            };
            let hidden = self.hiding.hidden_from(&document);
            gold.push(
                hidden
                    .iter()
                    .filter_map(|own| self.labels.iter().position(|label| label.id == own.id))
                    .collect(),
            );
            self.hiding.apply(&mut document);
            if is_in_sample(&document.doc_id, self.unindexed_share, UNINDEXED_SEED) {
                document.headings = None;
            }
            documents.push(document);
        }
        let mut lexicon = Lexicon::default();
        lexicon.add(&documents, self.links);
        let profiles = Profiles::new(&self.labels, lexicon, self.links)?;

        let candidate_for = documents
            .iter()
            .map(|document| self.candidate_for(document, &profiles))
            .collect();
        let outsiders = match self.links {
            Some(_) => Outsiders::for_corpus(documents.len() as u64),
            None => Outsiders::None,
        };
        Ok(TrialCorpus {
            profiles,
            documents,
            candidate_for,
            gold,
            outsiders,
        })
    }

    fn candidate_for(&self, document: &Document, profiles: &Profiles<'_>) -> Vec<usize> {
        if self.links.is_none() {
            return (0..self.labels.len()).collect();
        }
        let mut labels = Vec::new();
        for (label, tie) in profiles.ties.of(document) {
            if tie == Tie::Host && !self.labels[label].was_known_for(document) {
                labels.push(label);
            }
        }
        labels
    }

    pub(super) fn vectors(&self, index: usize) -> ArticleVectors<'_> {
        static NONE: EmbeddedSentences = EmbeddedSentences {
            ordinals: Vec::new(),
            values: Vec::new(),
        };
        let article = self.articles[index];
        let is_passed_over = is_in_sample(
            &article.document.doc_id,
            self.unembedded_share,
            UNEMBEDDED_SEED,
        );
        ArticleVectors::new(if is_passed_over {
            &NONE
        } else {
            &article.sentences
        })
    }
}
