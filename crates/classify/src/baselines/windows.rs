//! LWS: the highest cosine between the label's name and any window of a few words.

use std::collections::{BTreeSet, HashMap};

use litlabel_core::{Document, Progress, Unit, dot, is_informative};
use rayon::prelude::*;

use crate::{
    ClassifyError,
    baselines::scorer::{Judgement, Scorer, best},
    reading::matcher::Found,
    reading::reader::{Article, Reader},
};

const ARTICLES_AT_ONCE: usize = 64;
/// Windows are remembered up to this size: four million for ten labels.
const MOST_BYTES: usize = 512 << 20;
const BYTES_PER_WINDOW: usize = 88;

pub(crate) struct Windows {
    size: usize,
    names: Vec<Vec<f32>>,
    /// Each window's cosine with every label, which is all that is needed of its vector.
    cosines: HashMap<String, Box<[f32]>>,
    /// By record.
    judged: HashMap<u32, Vec<Judgement>>,
}

impl Windows {
    pub fn new(size: usize, names: Vec<Vec<f32>>) -> Self {
        Self {
            size,
            names,
            cosines: HashMap::new(),
            judged: HashMap::new(),
        }
    }
}

/// Each window of 1 to `size` words, with its sentence's ordinal.
pub(crate) fn windows(document: &Document, size: usize) -> Vec<(u32, String)> {
    let mut windows = Vec::new();
    for (ordinal, sentence) in document
        .sentences()
        .filter(|(_, text)| is_informative(text))
    {
        let words = sentence
            .split_whitespace()
            .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        windows.extend(
            (1..=size.min(words.len()))
                .flat_map(|size| words.windows(size))
                .map(|window| (ordinal, window.join(" "))),
        );
    }
    windows
}

impl Scorer for Windows {
    fn reads_vectors(&self) -> bool {
        false
    }

    fn prepare(
        &mut self,
        articles: &[(&Document, &Vec<usize>)],
        reader: &mut Reader<'_, '_>,
    ) -> Result<(), ClassifyError> {
        let progress: &dyn Progress = reader.progress;
        progress.start(
            "Embedding windows",
            articles.len() as u64,
            Unit::Items("articles"),
        );
        self.judged.clear();
        for articles in articles.chunks(ARTICLES_AT_ONCE) {
            if self.cosines.len() * (BYTES_PER_WINDOW + size_of::<f32>() * self.names.len())
                > MOST_BYTES
            {
                self.cosines.clear();
            }
            let windows: Vec<_> = articles
                .iter()
                .map(|(document, _)| windows(document, self.size))
                .collect();
            let texts = windows.iter().flatten().map(|(_, text)| text.as_str());
            let new = Vec::from_iter(
                texts
                    .filter(|text| !self.cosines.contains_key(*text))
                    .collect::<BTreeSet<_>>(),
            );
            let embeddings = reader.embeddings()?;
            let vectors = embeddings.uncached(&new, &litlabel_core::Silent)?;
            let cosines = vectors
                .par_chunks(embeddings.encoder().width())
                .map(|vector| self.names.iter().map(|name| dot(vector, name)).collect());
            self.cosines
                .par_extend(new.par_iter().map(|text| text.to_string()).zip(cosines));

            for ((document, labels), windows) in articles.iter().zip(&windows) {
                let rows: Vec<_> = windows
                    .iter()
                    .map(|(ordinal, text)| (*ordinal, &self.cosines[text]))
                    .collect();
                let nearest = |&label: &usize| {
                    best(
                        rows.iter()
                            .map(|(ordinal, cosines)| (*ordinal, cosines[label])),
                    )
                };
                self.judged
                    .insert(document.record, labels.iter().map(nearest).collect());
            }
            progress.advance(articles.len() as u64);
        }
        Ok(())
    }

    fn judge(&self, article: &Article<'_>, _: &Found<'_>) -> Result<Vec<Judgement>, ClassifyError> {
        let passed_over = || vec![Judgement::default(); article.labels.len()];
        Ok(self
            .judged
            .get(&article.document.record)
            .cloned()
            .unwrap_or_else(passed_over))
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
            .map(|(ordinal, text)| format!("{ordinal} {text}"))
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
