//! How much of a label's wording an article has, in any order and inflection.
//!
//! A word is its runs of four characters, so `thyroidectomized` has most of `thyroidectomy`.

use std::{collections::HashSet, sync::Arc};

use litlabel_core::{Document, Label, words::content_words as words};
use litlabel_store::{Corpus, HeadingLinks, StoreError};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    matcher::place,
    tfidf::{Bag, Tfidf, count, unit},
};

/// Words' frequencies are counted in up to so many parts, spread over the corpus.
const COUNTED_PARTS: usize = 4;
/// A label with hundreds of terms has its first ones compared.
const MOST_PHRASES: usize = 40;
/// Words that agree in so many characters count as one in a bag.
const STEM: usize = 7;

/// How common words and headings are in the corpus.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Lexicon {
    words: Tfidf,
    pub headings: Tfidf,
}

fn stems(words: &[String]) -> Bag {
    count(words.iter().map(|word| &word[..word.floor_char_boundary(STEM)]))
}

fn grams(word: &str) -> Vec<u32> {
    [" ", word, if word.chars().nth(1).is_some() { " " } else { "  " }]
        .concat()
        .as_bytes()
        .array_windows()
        .map(|gram| u32::from_le_bytes(*gram))
        .collect()
}

impl Lexicon {
    pub fn count(corpus: &Corpus, links: Option<&HeadingLinks>) -> Result<Self, StoreError> {
        let (mut lexicon, parts) = (Self::default(), corpus.parts());
        for part in parts.iter().step_by(parts.len().div_ceil(COUNTED_PARTS).max(1)) {
            let bags = |document: &Document| {
                (
                    stems(&words(&document.text())),
                    count(links.into_iter().flat_map(|links| links.headings_of(document))),
                )
            };
            for (words, headings) in corpus.documents(part)?.par_iter().map(bags).collect::<Vec<_>>() {
                lexicon.words.add(&words);
                lexicon.headings.add(&headings);
            }
        }
        Ok(lexicon)
    }

    fn weighted(&self, words: &[String]) -> Bag {
        unit(stems(words).into_iter().map(|(word, count)| (word, (1.0 + count.ln()) * self.words.idf(word))).collect())
    }
}

/// An article's words.
pub(super) struct Text {
    pub words: Arc<Bag>,
    /// Each run of characters, in order, with the sentences that have it.
    grams: Vec<(u32, u64)>,
    /// One more than the last sentence's place.
    places: usize,
}

impl Text {
    pub fn new(document: &Document, lexicon: &Lexicon) -> Self {
        let (mut all, mut runs, mut places) = (Vec::new(), Vec::new(), 0);
        for (ordinal, sentence) in document.sentences() {
            let words = words(sentence);
            runs.extend(words.iter().flat_map(|word| grams(word)).map(|gram| (gram, place(ordinal))));
            all.extend(words);
            places = place(ordinal).ilog2() as usize + 1;
        }
        runs.sort_unstable();
        let grams =
            runs.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().fold(0, |places, run| places | run.1)));
        Self { words: lexicon.weighted(&all).into(), grams: grams.collect(), places }
    }

    /// How much of a word each sentence has, from 0 to 1. Less than half is chance.
    fn presence(&self, word: &[u32]) -> Vec<f32> {
        let found = word.iter().filter_map(|gram| self.grams.binary_search_by_key(gram, |run| run.0).ok());
        let found: Vec<_> = found.map(|index| self.grams[index].1).collect();
        let share =
            |place: usize| found.iter().filter(|&&places| places >> place & 1 == 1).count() as f32 / word.len() as f32;
        (0..self.places).map(share).map(|share| if share < 0.5 { 0.0 } else { share * share }).collect()
    }
}

/// Indexes of words, with weights that add up to 1.
type Phrase = Vec<(usize, f32)>;

/// A label's words.
pub(super) struct Wording {
    words: Vec<Vec<u32>>,
    /// The label's terms, the same without the hosts' words, and the hosts' terms.
    groups: [Vec<Phrase>; 3],
    /// The words of all terms, and of the definition.
    bags: [Bag; 2],
}

impl Wording {
    pub fn new(label: &Label, lexicon: &Lexicon) -> Self {
        let own: Vec<_> = label.terms.iter().map(|term| words(term)).collect();
        let hosts: Vec<_> = label.hosts.iter().flat_map(|host| &host.terms).map(|term| words(term)).collect();
        let shared: HashSet<_> = hosts.iter().flatten().collect();
        let telling =
            own.iter().map(|term| term.iter().filter(|word| !shared.contains(word)).cloned().collect()).collect();
        let bags = [own.concat(), words(label.definition.as_deref().unwrap_or_default())]
            .map(|words| lexicon.weighted(&words));

        let mut known = Vec::<String>::new();
        let groups = [own, telling, hosts].map(|mut terms: Vec<Vec<String>>| {
            let mut seen = HashSet::new();
            terms.iter_mut().for_each(|term| term.sort());
            terms.retain(|term| !term.is_empty() && seen.insert(term.clone()));
            let phrase = |term: &Vec<String>| {
                let weights: Vec<_> = term.chunks(1).map(|word| lexicon.words.idf(stems(word)[0].0)).collect();
                let indexes = term.iter().map(|word| {
                    known.iter().position(|other| other == word).unwrap_or_else(|| {
                        known.push(word.clone());
                        known.len() - 1
                    })
                });
                indexes.zip(weights.iter().map(|weight| weight / weights.iter().sum::<f32>())).collect()
            };
            terms.iter().take(MOST_PHRASES).map(phrase).collect()
        });
        Self { words: known.iter().map(|word| grams(word)).collect(), groups, bags }
    }

    /// For each group, how much of a term is in the best sentence, in the whole text, in the sentence at
    /// `first`, and in all sentences added up; then the cosines with the two bags.
    pub fn signals(&self, text: &Text, first: u64) -> Vec<f32> {
        let presence: Vec<_> = self.words.iter().map(|word| text.presence(word)).collect();
        let highest = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
        let mut signals = Vec::new();
        for phrases in &self.groups {
            let covered = |share: &dyn Fn(usize) -> f32| {
                phrases
                    .iter()
                    .map(|phrase| phrase.iter().map(|&(word, weight)| weight * share(word)).sum())
                    .fold(0.0, f32::max)
            };
            let sentences: Vec<_> = (0..text.places).map(|place| covered(&|word| presence[word][place])).collect();
            let first = sentences.get(first.trailing_zeros() as usize).copied().unwrap_or(0.0);
            signals.extend([
                highest(&sentences),
                covered(&|word| highest(&presence[word])),
                first,
                sentences.iter().sum::<f32>().ln_1p(),
            ]);
        }
        for bag in &self.bags {
            let shared = bag.iter().filter_map(|(word, weight)| {
                Some(weight * text.words[text.words.binary_search_by_key(word, |cell| cell.0).ok()?].1)
            });
            signals.push(shared.sum::<f32>().abs().sqrt());
        }
        signals
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_covered_in_any_order_and_partly_by_a_related_word() {
        let lexicon = Lexicon::default();
        let wording =
            Wording::new(&Label { terms: vec!["Partial Thyroidectomy".into()], ..Label::default() }, &lexicon);
        let covered = |title: &str| {
            let document = Document { title: Some(title.into()), ..Document::default() };
            wording.signals(&Text::new(&document, &lexicon), place(0))[0]
        };
        assert_eq!(covered("Thyroidectomies, total or partial"), 1.0);
        // Ten of the word's twelve runs, squared, at half the weight.
        assert!((covered("Thyroidectomized rats") - (10.0_f32 / 12.0).powi(2) / 2.0).abs() < 1e-6);
        assert_eq!(covered("Ferns"), 0.0);
    }
}
