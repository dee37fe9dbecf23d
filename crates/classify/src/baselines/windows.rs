//! LWS: the highest cosine between the label's name and any window of a few words.

use std::collections::{BTreeSet, HashMap};

use litlabel_core::{Document, Silent, Unit, dot, is_informative};
use litlabel_store::{Embeddings, PairedArticle};
use rayon::prelude::*;

use super::scorer::{Judgement, Scorer, best};
use crate::{
    ClassifyError,
    reading::{
        matcher::Found,
        reader::{Article, Reader},
    },
};

const ARTICLES_AT_ONCE: usize = 64;
/// The cache is emptied when it passes this size, which is four million windows for ten labels.
const MOST_CACHE_BYTES: usize = 512 << 20;
/// What a window takes in the cache, apart from its cosines.
const BYTES_PER_WINDOW: usize = 88;

/// A few words in a row.
pub(crate) struct Window {
    /// The ordinal of its sentence.
    pub ordinal: u32,
    pub text: String,
}

/// Every window of 1 to `most_words` words that lies within a sentence.
pub(crate) fn windows(document: &Document, most_words: usize) -> Vec<Window> {
    let mut windows = Vec::new();
    for (ordinal, sentence) in document.sentences() {
        if !is_informative(sentence) {
            continue;
        }
        let words: Vec<_> = sentence
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
            .filter(|word| !word.is_empty())
            .collect();
        for size in 1..=most_words.min(words.len()) {
            for run in words.windows(size) {
                windows.push(Window {
                    ordinal,
                    text: run.join(" "),
                });
            }
        }
    }
    windows
}

/// Does all its work in [`Scorer::prepare`], because only there can it embed.
pub(crate) struct WindowScorer {
    most_words: usize,
    /// The vectors of the labels' names.
    names: Vec<Vec<f32>>,
    /// A cache of each window's cosine with every label, which is all that is needed of its vector.
    cosines: HashMap<String, Box<[f32]>>,
    /// The prepared articles' judgements, by record.
    judgements: HashMap<u32, Vec<Judgement>>,
}

impl WindowScorer {
    pub fn new(most_words: usize, names: Vec<Vec<f32>>) -> Self {
        Self {
            most_words,
            names,
            cosines: HashMap::new(),
            judgements: HashMap::new(),
        }
    }

    /// Embeds the windows that are not in the cache yet.
    fn cache_cosines(
        &mut self,
        by_article: &[Vec<Window>],
        embeddings: &mut Embeddings<'_>,
    ) -> Result<(), ClassifyError> {
        let bytes_per_entry = BYTES_PER_WINDOW + size_of::<f32>() * self.names.len();
        if self.cosines.len() * bytes_per_entry > MOST_CACHE_BYTES {
            self.cosines.clear();
        }
        let missing: BTreeSet<_> = by_article
            .iter()
            .flatten()
            .map(|window| window.text.as_str())
            .filter(|text| !self.cosines.contains_key(*text))
            .collect();
        let texts = Vec::from_iter(missing);
        let vectors = embeddings.uncached(&texts, &Silent)?;
        let cosines = vectors
            .par_chunks(embeddings.encoder().width())
            .map(|vector| self.names.iter().map(|name| dot(vector, name)).collect());
        let keys = texts.par_iter().map(|text| text.to_string());
        self.cosines.par_extend(keys.zip(cosines));
        Ok(())
    }

    /// The nearest window for each label. The windows must be in the cache.
    fn nearest_windows(&self, windows: &[Window], labels: &[usize]) -> Vec<Judgement> {
        let ordinals = || windows.iter().map(|window| window.ordinal);
        let cosines: Vec<_> = windows
            .iter()
            .map(|window| &self.cosines[&window.text])
            .collect();
        let nearest = |&label: &usize| {
            let scores = cosines.iter().map(|by_label| by_label[label]);
            best(ordinals().zip(scores))
        };
        labels.iter().map(nearest).collect()
    }
}

impl Scorer for WindowScorer {
    fn reads_vectors(&self) -> bool {
        false
    }

    fn prepare(
        &mut self,
        articles: &[&PairedArticle],
        reader: &mut Reader<'_, '_>,
    ) -> Result<(), ClassifyError> {
        let progress = reader.progress;
        progress.start(
            "Embedding windows",
            articles.len() as u64,
            Unit::Items("articles"),
        );
        self.judgements.clear();
        for batch in articles.chunks(ARTICLES_AT_ONCE) {
            progress.check()?;
            let by_article: Vec<_> = batch
                .iter()
                .map(|article| windows(&article.document, self.most_words))
                .collect();
            self.cache_cosines(&by_article, reader.embeddings()?)?;
            for (article, windows) in batch.iter().zip(&by_article) {
                let judgements = self.nearest_windows(windows, &article.labels);
                self.judgements.insert(article.document.record, judgements);
            }
            progress.advance(batch.len() as u64);
        }
        Ok(())
    }

    fn judge(&self, article: &Article<'_>, _: &Found<'_>) -> Result<Vec<Judgement>, ClassifyError> {
        match self.judgements.get(&article.document.record) {
            Some(judgements) => Ok(judgements.clone()),
            // The budget passed it over.
            None => Ok(vec![Judgement::default(); article.labels.len()]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_stay_within_a_sentence_and_lose_their_punctuation() {
        let document = Document {
            abstract_text: Some("Peat (moss) grows. Ferns withered.".into()),
            ..Document::default()
        };
        let found: Vec<_> = windows(&document, 2)
            .into_iter()
            .map(|Window { ordinal, text }| format!("{ordinal} {text}"))
            .collect();
        assert_eq!(
            found,
            [
                "1 Peat",
                "1 moss",
                "1 grows",
                "1 Peat moss",
                "1 moss grows",
                "2 Ferns",
                "2 withered",
                "2 Ferns withered"
            ]
        );
        assert_eq!(windows(&document, 50).len(), 6 + 3);
    }
}
