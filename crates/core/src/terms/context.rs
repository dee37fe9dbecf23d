//! Whether the words around a term deny it.

use std::ops::Range;

use super::{mention::Denial, pattern::Pattern, sentence::SentenceContext};
use crate::words::{Gap, is_stop_word};

/// `run` has the indexes of the words that fit the pattern.
pub(super) fn denial(
    sentence: &SentenceContext<'_>,
    run: &Range<usize>,
    pattern: &Pattern,
) -> Option<Denial> {
    if pattern.is_cut_by_list(sentence.words, run) {
        Some(Denial::ListItems)
    } else if is_negated(sentence, run.start) {
        Some(Denial::Negated)
    } else if pattern.ends_in_letter_a && is_indefinite_article(sentence, run.end - 1) {
        Some(Denial::IndefiniteArticle)
    } else {
        None
    }
}

fn is_negated(sentence: &SentenceContext<'_>, start: usize) -> bool {
    let Some(cue) = sentence.cue_before(start) else {
        return false;
    };
    let words = sentence.words;
    match words.form(cue) {
        "non" => cue + 1 == start,
        // `NO` is nitric oxide.
        "no" => words.spelling(cue) != "NO",
        // `with or without` denies nothing.
        "without" => cue == 0 || !matches!(words.form(cue - 1), "and" | "or"),
        _ => false,
    }
}

/// The `a` of `each vitamin a code`, and not that of `chlorophyll a levels` or
/// `chlorophyll a in algae`. In a sentence without capitals, a small `a` shows nothing.
fn is_indefinite_article(sentence: &SentenceContext<'_>, index: usize) -> bool {
    let words = sentence.words;
    let Some(next) = words.all().get(index + 1) else {
        return false;
    };
    let singular_noun_follows =
        !is_stop_word(words.form(index + 1)) && !words.spelling(index + 1).ends_with('s');
    sentence.has_capitals()
        && words.spelling(index) == "a"
        && words.all()[index].gap == Gap::Space
        && next.gap == Gap::Space
        && singular_noun_follows
}
