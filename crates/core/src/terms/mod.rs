//! Finds many terms in one pass over a sentence.
//!
//! ```
//! use litlabel_core::{terms::{Term, TermFinder}, words::Words};
//!
//! let finder = TermFinder::new([Term::new("Injuries, Brain", &[])])?;
//! let words = Words::of("Two brain-injury cases");
//! assert_eq!(words.span(&finder.find(&words)[0].words), 4..16);
//! # Ok::<(), litlabel_core::terms::TooManyTerms>(())
//! ```

mod context;
mod pattern;

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use self::pattern::Pattern;
use crate::{
    Label,
    words::{Gap, Words, uninverted},
};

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

/// A term in a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The term's place among those that the finder was given.
    pub term: usize,
    /// The indexes of its words.
    pub words: Range<usize>,
    /// Whether the words stand in the order of an inverted term, as `school nursing` does for `Schools, Nursing`.
    pub is_inverted: bool,
    /// Why it does not count, if it does not.
    pub denial: Option<Denial>,
}

/// How the words around a term take it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// As in `non-small cell` and `no sign of fever`. This takes back the shorter terms inside it too.
    Negated,
    /// Its words are items of a list: `lidocaine, prilocaine, bupivacaine`.
    ListItems,
    /// Its last word is the `a` of `is this vitamin a cure?`
    IndefiniteArticle,
}

impl Mention {
    /// Whether another mention is the better reading of these words: it is longer, or has them in their natural order.
    pub fn yields_to(&self, other: &Self) -> bool {
        if self.words == other.words {
            return self.is_inverted && !other.is_inverted;
        }
        other.words.start <= self.words.start && self.words.end <= other.words.end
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
        let mut mentions = Vec::new();
        for found in self.automaton.find_overlapping_iter(sentence.normal_form()) {
            let Some(words) = whole_words(sentence, found.range()) else {
                continue;
            };
            for pattern in &self.patterns[found.pattern()] {
                if pattern.fits(sentence, &words) {
                    let denial = context::denial(sentence, &words, pattern);
                    let is_inverted = pattern.is_inverted;
                    mentions.push(Mention {
                        term: pattern.term,
                        words: words.clone(),
                        is_inverted,
                        denial,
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
    let end = 1 + words
        .binary_search_by_key(&form.end, |word| word.form.end)
        .ok()?;
    let stands_apart = |index: usize| words.get(index).is_none_or(|word| word.gap != Gap::None);
    (stands_apart(start) && stands_apart(end)).then_some(start..end)
}

/// A term with its signs reversed, as `HER2-negative cancer` is for `HER2+ cancer`.
#[derive(Debug, PartialEq, Eq)]
pub struct Opposite {
    /// The reversed term.
    pub text: String,
    /// The base form of the sign that the term itself has.
    pub own_sign: &'static str,
}

/// The opposites of a term, one for each of its signs.
pub fn opposites(term: &str) -> Vec<Opposite> {
    let words = Words::of(term);
    let mut opposites = Vec::new();
    for (word, form) in words.all().iter().zip(words.forms()) {
        let (own_sign, other_sign) = match form {
            "positive" => ("positive", "negative"),
            "negative" => ("negative", "positive"),
            _ => continue,
        };
        let before = &term[..word.span.start];
        let after = &term[word.span.end..];
        opposites.push(Opposite {
            text: format!("{before} {other_sign} {after}"),
            own_sign,
        });
    }
    opposites
}

/// Fills in each label's [`Label::longer_terms`], from the terms of its whole vocabulary.
pub fn add_longer_terms(labels: &mut [Label], vocabulary: &[&str]) -> Result<(), TooManyTerms> {
    let mut owners = Vec::new();
    let mut terms = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        owners.extend(label.terms.iter().map(|_| index));
        terms.extend(
            label
                .terms
                .iter()
                .map(|term| Term::new(term, &label.abbreviations)),
        );
    }
    let finder = TermFinder::new(terms)?;
    let contained = vocabulary.par_iter().flat_map_iter(|&longer| {
        let natural = uninverted(longer);
        let words = Words::of(&natural);
        let mut mentions = finder.find(&words);
        mentions.retain(|mention| mention.is_inverted || mention.words.len() < words.all().len());
        mentions
            .into_iter()
            .map(move |mention| (mention.term, longer))
    });
    for (term, longer) in contained.collect::<Vec<_>>() {
        let label = &mut labels[owners[term]];
        if !label.terms.iter().any(|own| own == longer) {
            label.longer_terms.push(uninverted(longer));
        }
    }
    for label in labels {
        label.longer_terms.sort_unstable();
        label.longer_terms.dedup();
    }
    Ok(())
}

#[cfg(test)]
mod tests;
