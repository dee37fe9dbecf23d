//! Finds the words of the labels' terms in an article, in any inflection and inside compounds.
//!
//! Words are compared by their runs of four bytes, so `thyroidectomized` has most of `thyroidectomy`.

use std::{collections::HashMap, sync::Mutex};

use crate::reading::matcher::{Sentence, SentenceSet};

/// Sharing less of a word's runs than this is chance.
const LEAST_SHARE: f32 = 0.5;
/// A thread forgets the words that it has looked up when they are this many.
const MOST_REMEMBERED: usize = 200_000;

/// A word of the index, by its number.
pub(super) type WordId = u32;

/// How much of one of the index's words a sentence has.
#[derive(Clone, Copy, Debug)]
pub(super) struct WordHit {
    pub word: WordId,
    /// The sentence's index, as in a [`SentenceSet`].
    pub sentence: u8,
    /// From 0 to 1.
    pub strength: f32,
}

/// For an article's word, the index's words that it resembles, each with a strength.
type Resemblances = HashMap<String, Vec<(WordId, f32)>>;

pub(super) struct WordIndex {
    ids: HashMap<String, WordId>,
    by_run: HashMap<[u8; 4], Vec<WordId>>,
    run_counts: Vec<usize>,
    /// One for each thread.
    remembered: Vec<Mutex<Resemblances>>,
}

/// Each once. The spaces make a word's beginning and end count.
fn runs(word: &str) -> Vec<[u8; 4]> {
    let padded = format!(" {word:2} ");
    let mut runs: Vec<_> = padded.as_bytes().array_windows().copied().collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

impl WordIndex {
    pub fn new() -> Self {
        let remembered = (0..rayon::current_num_threads())
            .map(|_| Mutex::default())
            .collect();
        Self {
            ids: HashMap::new(),
            by_run: HashMap::new(),
            run_counts: Vec::new(),
            remembered,
        }
    }

    pub fn insert(&mut self, word: &str) -> WordId {
        if let Some(&id) = self.ids.get(word) {
            return id;
        }
        let id = self.ids.len() as WordId;
        let runs = runs(word);
        self.ids.insert(word.into(), id);
        self.run_counts.push(runs.len());
        for run in runs {
            self.by_run.entry(run).or_default().push(id);
        }
        id
    }

    /// In the order of the index's words.
    pub fn find(&self, sentences: &[Sentence<'_>]) -> Vec<WordHit> {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.remembered.len();
        let mut remembered = self.remembered[thread].lock().expect("no search panicked");
        if remembered.len() > MOST_REMEMBERED {
            remembered.clear();
        }
        let mut hits = Vec::new();
        for (index, Sentence { words, .. }) in sentences.iter().enumerate() {
            let sentence = index.min(SentenceSet::LAST_INDEX) as u8;
            for form in words.content_forms() {
                if !remembered.contains_key(form) {
                    remembered.insert(form.into(), self.resembling(form));
                }
                hits.extend(remembered[form].iter().map(|&(word, strength)| WordHit {
                    word,
                    sentence,
                    strength,
                }));
            }
        }
        hits.sort_unstable_by_key(|hit| hit.word);
        hits
    }

    fn resembling(&self, form: &str) -> Vec<(WordId, f32)> {
        let mut shared: Vec<_> = runs(form)
            .iter()
            .filter_map(|run| self.by_run.get(run))
            .flatten()
            .copied()
            .collect();
        shared.sort_unstable();
        let by_word = shared.chunk_by(|a, b| a == b);
        let shares = by_word.map(|same| {
            (
                same[0],
                same.len() as f32 / self.run_counts[same[0] as usize] as f32,
            )
        });
        shares
            .filter(|&(_, share)| share >= LEAST_SHARE)
            .map(|(word, share)| (word, share * share))
            .collect()
    }
}
