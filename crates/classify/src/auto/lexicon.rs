//! How common words and headings are in a corpus.

use litlabel_core::{Document, Progress, words::Words};
use litlabel_linear::{Bag, TermFrequency, TfidfTransformer, bag_of_terms, hash_term};
use litlabel_store::{Corpus, HeadingLinks, StoreError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Of a larger corpus, a random sample of about this size is counted.
const MOST_ARTICLES: u64 = 50_000;
const SAMPLE_SEED: u64 = 0x6c65_7869;
/// Words that agree in so many bytes count as one.
const STEM_LENGTH: usize = 6;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lexicon {
    stems: TfidfTransformer,
    headings: TfidfTransformer,
}

fn stem(word: &str) -> &str {
    &word[..word.floor_char_boundary(STEM_LENGTH)]
}

impl Lexicon {
    pub fn of_corpus(
        corpus: &Corpus,
        links: Option<&HeadingLinks>,
        progress: &dyn Progress,
    ) -> Result<Self, StoreError> {
        let highest_rank = (u64::MAX / corpus.live().max(1)).saturating_mul(MOST_ARTICLES);
        let mut lexicon = Self::default();
        for part in corpus.parts() {
            progress.check()?;
            let mut documents = corpus.documents(part)?;
            documents.retain(|document| document.doc_id.rank(SAMPLE_SEED) <= highest_rank);
            lexicon.add(&documents, links);
        }
        Ok(lexicon)
    }

    pub fn add(&mut self, documents: &[Document], links: Option<&HeadingLinks>) {
        let stems_of = |document: &Document| {
            bag_of_terms(Words::of(&document.text()).content_forms().map(stem))
        };
        for stems in documents.par_iter().map(stems_of).collect::<Vec<_>>() {
            self.stems.add(&stems);
        }
        if let Some(links) = links {
            for document in documents {
                self.headings
                    .add(&bag_of_terms(links.headings_of(document)));
            }
        }
    }

    pub fn idf(&self, word: &str) -> f32 {
        self.stems.idf(hash_term(stem(word)))
    }

    /// The idf of a word which no article has.
    pub fn highest_idf(&self) -> f32 {
        self.idf("")
    }

    /// Tf-idf with logarithmic counts, at unit length.
    pub fn bag_of_words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Bag {
        self.stems
            .weights(&bag_of_terms(words.map(stem)), TermFrequency::Sublinear)
    }

    /// Each heading's idf, at unit length.
    pub fn bag_of_headings<'a>(&self, headings: impl Iterator<Item = &'a str>) -> Bag {
        self.headings
            .weights(&bag_of_terms(headings), TermFrequency::Binary)
    }
}
