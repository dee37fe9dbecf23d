//! Whether words that have a term's normal form really are the term.
//!
//! The normal form ignores where words part. Here that is checked, along with commas and letter case.
//! A `run` is a range of indexes of words.

use std::ops::Range;

use super::sentence::SentenceContext;
use crate::words::{Gap, Words, is_stop_word};

/// One spelling of a term.
#[derive(Debug)]
pub(super) struct Pattern {
    /// The term's place among those that the finder was given.
    pub term: usize,
    /// Whether it ends in a capital `A` on its own, as `Vitamin A` does.
    pub ends_in_letter_a: bool,
    /// Whether it has the comma of `Schools, Nursing`.
    pub is_inverted: bool,
    /// An abbreviation's letters, in their case.
    capitals: Option<String>,
    boundaries: Vec<Boundary>,
    /// Whether it is a list itself, as `Hand, Foot and Mouth Disease` is.
    is_list: bool,
}

/// A place where two words part.
#[derive(Clone, Copy, Debug)]
struct Boundary {
    /// From the start of the normal form.
    offset: usize,
    gap: Gap,
    beside_single_letter: bool,
    beside_stop_word: bool,
}

fn boundaries<'a>(words: &'a Words<'_>, run: &Range<usize>) -> impl Iterator<Item = Boundary> + 'a {
    let origin = words.all()[run.start].form.start;
    (run.start + 1..run.end).map(move |index| {
        let neighbours = [words.form(index - 1), words.form(index)];
        Boundary {
            offset: words.all()[index].form.start - origin,
            gap: words.all()[index].gap,
            beside_single_letter: neighbours
                .iter()
                .any(|form| matches!(form.as_bytes(), [b'a'..=b'z'])),
            beside_stop_word: neighbours.iter().any(|form| is_stop_word(form)),
        }
    })
}

/// What tells an abbreviation from a word. Greek letters are left out, since they may be spelled out.
fn capitals(words: &Words<'_>, run: &Range<usize>) -> String {
    words.text()[words.span(run)]
        .chars()
        .filter(char::is_ascii_uppercase)
        .collect()
}

fn is_conjunction(form: &str) -> bool {
    matches!(form, "and" | "or")
}

impl Pattern {
    pub fn new(term: usize, words: &Words<'_>, is_abbreviation: bool) -> Self {
        let all = 0..words.all().len();
        let boundaries: Vec<_> = boundaries(words, &all).collect();
        let commas = boundaries
            .iter()
            .filter(|boundary| boundary.gap == Gap::Comma)
            .count();
        let is_list = commas > 0 && words.forms().any(is_conjunction);
        Self {
            term,
            is_inverted: commas > 0 && !is_list,
            ends_in_letter_a: all.len() > 1 && words.spelling(all.end - 1) == "A",
            capitals: is_abbreviation.then(|| capitals(words, &all)),
            is_list,
            boundaries,
        }
    }

    /// Whether a run of words that has the term's normal form is the term.
    pub fn fits(&self, sentence: &SentenceContext<'_>, run: &Range<usize>) -> bool {
        let words = sentence.words;
        let found: Vec<_> = boundaries(words, run).collect();
        let is_found = |own: &Boundary| found.iter().any(|boundary| boundary.offset == own.offset);
        self.fits_case(sentence, run)
            && found
                .iter()
                .all(|boundary| self.allows(boundary, words, run))
            && self
                .boundaries
                .iter()
                .all(|own| is_found(own) || may_be_joined(own, words, run))
    }

    /// Whether the words are items of a list, as in `lidocaine, prilocaine, bupivacaine`.
    pub fn is_cut_by_list(&self, sentence: &Words<'_>, run: &Range<usize>) -> bool {
        !self.is_list
            && boundaries(sentence, run).any(|boundary| boundary.gap == Gap::Comma)
            && is_in_list(sentence, run)
    }

    fn fits_case(&self, sentence: &SentenceContext<'_>, run: &Range<usize>) -> bool {
        let Some(own) = &self.capitals else {
            return true;
        };
        // In a sentence of capitals, case tells nothing.
        !sentence.is_all_capitals() && *own == capitals(sentence.words, run)
    }

    /// Whether the sentence may part its words at this place.
    fn allows(&self, boundary: &Boundary, sentence: &Words<'_>, run: &Range<usize>) -> bool {
        let own_gap = self
            .boundaries
            .iter()
            .find(|own| own.offset == boundary.offset)
            .map(|own| own.gap);
        match (boundary.gap, own_gap) {
            (Gap::ClauseBreak, own_gap) => own_gap == Some(Gap::ClauseBreak),
            (Gap::Comma, Some(_)) if self.is_list => true,
            (Gap::Comma, Some(Gap::Comma)) => true,
            // It is accepted here so that `denial` can then mark it as items of a list.
            (Gap::Comma, own_gap) => own_gap.is_some() && is_in_list(sentence, run),
            // `health care` is `healthcare`, but `in fertility` is not `infertility`.
            (Gap::Space, None) => {
                !boundary.beside_stop_word
                    && !boundary.beside_single_letter
                    && self.capitals.is_none()
            }
            _ => true,
        }
    }
}

/// Whether the sentence may write two of a term's words as one. `kappaB` is `kappa B`, but `cycling` is not `Cyclin G`.
fn may_be_joined(own: &Boundary, sentence: &Words<'_>, run: &Range<usize>) -> bool {
    if own.gap <= Gap::Hyphen || !own.beside_single_letter {
        return own.gap < Gap::Comma;
    }
    let spelling = &sentence.text()[sentence.span(run)];
    has_capital_after_small_letter(spelling)
}

fn has_capital_after_small_letter(text: &str) -> bool {
    text.as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

/// Whether more items come before or after these words, or the last of them opens a longer item.
fn is_in_list(sentence: &Words<'_>, run: &Range<usize>) -> bool {
    let follows_comma = sentence.all()[run.start].gap == Gap::Comma;
    let goes_on = sentence.all().get(run.end).is_some_and(|next| {
        let form = sentence.form(run.end);
        next.gap == Gap::Comma
            || is_conjunction(form)
            || (next.gap < Gap::Comma && !is_stop_word(form))
    });
    follows_comma || goes_on
}
