//! How common words and headings are in a corpus.

use litlabel_core::{Document, words::Words};
use litlabel_store::{Corpus, HeadingLinks, StoreError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::tfidf::{Bag, Tfidf, count, hash, unit};

/// Of a larger corpus, a random sample of about this size is counted.
const MOST_ARTICLES: u64 = 50_000;
const SAMPLE_SEED: u64 = 0x6c65_7869;
/// Words that agree in so many bytes count as one.
const STEM_LENGTH: usize = 6;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lexicon {
    stems: Tfidf,
    headings: Tfidf,
}

fn stem(word: &str) -> &str {
    &word[..word.floor_char_boundary(STEM_LENGTH)]
}

impl Lexicon {
    pub fn of_corpus(corpus: &Corpus, links: Option<&HeadingLinks>) -> Result<Self, StoreError> {
        let highest_rank = (u64::MAX / corpus.live().max(1)).saturating_mul(MOST_ARTICLES);
        let mut lexicon = Self::default();
        for part in corpus.parts() {
            let mut documents = corpus.documents(part)?;
            documents.retain(|document| document.doc_id.rank(SAMPLE_SEED) <= highest_rank);
            lexicon.add(&documents, links);
        }
        Ok(lexicon)
    }

    pub fn add(&mut self, documents: &[Document], links: Option<&HeadingLinks>) {
        let stems_of =
            |document: &Document| count(Words::of(&document.text()).content_forms().map(stem));
        for stems in documents.par_iter().map(stems_of).collect::<Vec<_>>() {
            self.stems.add(&stems);
        }
        if let Some(links) = links {
            for document in documents {
                self.headings.add(&count(links.headings_of(document)));
            }
        }
    }

    pub fn idf(&self, word: &str) -> f32 {
        self.stems.idf(hash(stem(word)))
    }

    /// That of a word which no article has.
    pub fn highest_idf(&self) -> f32 {
        self.idf("")
    }

    /// Tf-idf with logarithmic counts, at unit length.
    pub fn bag_of_words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Bag {
        let counts = count(words.map(stem)).into_iter();
        unit(
            counts
                .map(|(stem, count)| (stem, (1.0 + count.ln()) * self.stems.idf(stem)))
                .collect(),
        )
    }

    /// Each heading's idf, at unit length.
    pub fn bag_of_headings<'a>(&self, headings: impl Iterator<Item = &'a str>) -> Bag {
        unit(
            count(headings)
                .into_iter()
                .map(|(heading, _)| (heading, self.headings.idf(heading)))
                .collect(),
        )
    }
}
