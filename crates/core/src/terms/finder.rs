//! Searches a sentence's normal form for the terms' normal forms, and then checks each hit.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::AhoCorasick;

use super::{context, mention::Mention, pattern::Pattern, sentence::SentenceContext};
use crate::words::{Gap, Words, uninverted};

/// A word in capitals is taken for an abbreviation up to this length.
const LONGEST_UNMARKED_ABBREVIATION: usize = 6;

/// More terms than one search can hold.
#[derive(Debug, thiserror::Error)]
#[error("the labels have too many terms to search for\n  {0}")]
pub struct TooManyTerms(#[from] aho_corasick::BuildError);

/// A term to look for.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// As the vocabulary spells it.
    pub text: &'a str,
    /// Whether it counts in its own letter case only: `AIDS` is not in `hearing aids`.
    pub is_abbreviation: bool,
}

impl<'a> Term<'a> {
    /// An abbreviation is a single word that is among the `marked` ones, or a short one in capitals. A longer phrase
    /// is unambiguous in any case.
    pub fn new(text: &'a str, marked: &[String]) -> Self {
        let is_short = (2..=LONGEST_UNMARKED_ABBREVIATION).contains(&text.len());
        let is_in_capitals = !text.trim_end_matches('s').contains(char::is_lowercase);
        let is_marked = marked.iter().any(|abbreviation| abbreviation == text);
        Self {
            text,
            is_abbreviation: !text.contains(' ') && (is_marked || (is_short && is_in_capitals)),
        }
    }
}

/// Terms, ready to be searched for.
#[derive(Debug)]
pub struct TermFinder {
    /// Of the terms' normal forms.
    automaton: AhoCorasick,
    /// For each normal form, the spellings that have it.
    patterns: Vec<Vec<Pattern>>,
}

impl TermFinder {
    /// An inverted term is also found in its natural order.
    pub fn new<'a>(terms: impl IntoIterator<Item = Term<'a>>) -> Result<Self, TooManyTerms> {
        let mut by_form = BTreeMap::<String, Vec<Pattern>>::new();
        for (index, term) in terms.into_iter().enumerate() {
            let natural = term.text.contains(", ").then(|| uninverted(term.text));
            for spelling in [term.text].into_iter().chain(natural.as_deref()) {
                let words = Words::of(spelling);
                if !words.all().is_empty() {
                    let pattern = Pattern::new(index, &words, term.is_abbreviation);
                    by_form
                        .entry(words.normal_form().into())
                        .or_default()
                        .push(pattern);
                }
            }
        }
        let automaton = AhoCorasick::new(by_form.keys())?;
        Ok(Self {
            automaton,
            patterns: by_form.into_values().collect(),
        })
    }

    /// Every mention in a sentence, also those that overlap.
    pub fn find(&self, sentence: &Words<'_>) -> Vec<Mention> {
        let sentence = SentenceContext::new(sentence);
        let mut mentions = Vec::new();
        for hit in self
            .automaton
            .find_overlapping_iter(sentence.words.normal_form())
        {
            let Some(run) = whole_words(sentence.words, hit.range()) else {
                continue;
            };
            for pattern in &self.patterns[hit.pattern()] {
                if pattern.fits(&sentence, &run) {
                    mentions.push(Mention {
                        term: pattern.term,
                        words: run.clone(),
                        is_inverted: pattern.is_inverted,
                        denial: context::denial(&sentence, &run, pattern),
                    });
                }
            }
        }
        mentions
    }
}

/// The words that have exactly this part of the normal form. `ACE` is no whole word of `ACE2`.
fn whole_words(sentence: &Words<'_>, form: Range<usize>) -> Option<Range<usize>> {
    let words = sentence.all();
    let start = words
        .binary_search_by_key(&form.start, |word| word.form.start)
        .ok()?;
    let last = words
        .binary_search_by_key(&form.end, |word| word.form.end)
        .ok()?;
    let end = last + 1;
    let stands_apart = |index: usize| words.get(index).is_none_or(|word| word.gap != Gap::None);
    (stands_apart(start) && stands_apart(end)).then_some(start..end)
}
