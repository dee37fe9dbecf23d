//! Abstracts of 10 MB that are one sentence. A step that takes quadratic time would need hours for
//! one of these, so the tests measure no time.

use crate::{
    split_sentences,
    terms::{Term, TermFinder},
    words::Words,
};

const ABSTRACT_BYTES: usize = 10_000_000;
/// For the words of a text and the mentions in it, together.
const MAX_MEMORY_BYTES: usize = 20 * ABSTRACT_BYTES;

/// Repeats `piece` to make an abstract, and searches that.
#[track_caller]
fn assert_mentions_per_piece(piece: &str, expected: usize) {
    let repeats = ABSTRACT_BYTES / piece.len();
    let text = piece.repeat(repeats);
    let sentences = split_sentences(&text);
    assert_eq!(sentences.len(), 1);

    let terms = ["AIDS", "History", "Vitamin A", "Moss"];
    let finder = TermFinder::new(terms.map(|term| Term::new(term, &[]))).unwrap();
    let words = Words::of(sentences[0]);
    let mentions = finder.find(&words);
    assert_eq!(mentions.len(), expected * repeats);

    let memory = words.normal_form().len() + size_of_val(words.all()) + size_of_val(&mentions[..]);
    assert!(memory < MAX_MEMORY_BYTES, "{memory} bytes");
}

#[test]
fn a_huge_abstract_without_a_full_stop_is_searched() {
    assert_mentions_per_piece("the moss (Sphagnum), like cytochrome c', has DATA: ", 1);
}

#[test]
fn a_huge_word_is_searched() {
    assert_mentions_per_piece("moss", 0);
}

#[test]
fn the_letter_case_of_a_huge_sentence_is_not_checked_for_each_mention() {
    // An abbreviation does not count in a sentence without small letters.
    assert_mentions_per_piece("AIDS ", 0);
    assert_mentions_per_piece("vitamin a cure ", 1);
}

#[test]
fn a_negation_is_not_sought_through_a_huge_sentence_for_each_mention() {
    // `history` is a term here, and also a word that may stand between a negation and a term.
    assert_mentions_per_piece("history ", 1);
}
