//! Whether the words around a term take it back.

use std::ops::Range;

use super::{Denial, pattern::Pattern};
use crate::words::{Gap, Words, is_stop_word};

/// These may stand between a negation and the term: `without any evidence of`.
const FILLERS: [&str; 8] = [
    "of", "any", "sign", "evidence", "history", "known", "prior", "previous",
];

pub(super) fn denial(
    sentence: &Words<'_>,
    run: &Range<usize>,
    pattern: &Pattern,
) -> Option<Denial> {
    if pattern.is_cut_by_list(sentence, run) {
        Some(Denial::ListItems)
    } else if is_negated(sentence, run.start) {
        Some(Denial::Negated)
    } else if pattern.ends_in_letter_a && is_indefinite_article(sentence, run.end - 1) {
        Some(Denial::IndefiniteArticle)
    } else {
        None
    }
}

fn is_negated(sentence: &Words<'_>, start: usize) -> bool {
    let in_same_clause = |index: &usize| sentence.all()[index + 1].gap < Gap::Comma;
    let mut earlier = (0..start).rev().take_while(in_same_clause);
    let Some(cue) = earlier.find(|&index| !FILLERS.contains(&sentence.form(index))) else {
        return false;
    };
    match sentence.form(cue) {
        "non" => cue + 1 == start,
        // `NO` is nitric oxide.
        "no" => sentence.spelling(cue) != "NO",
        // `with or without`.
        "without" => cue == 0 || !matches!(sentence.form(cue - 1), "and" | "or"),
        _ => false,
    }
}

/// The `a` of `each vitamin a code`, and not that of `chlorophyll a levels` or `chlorophyll a in algae`.
fn is_indefinite_article(sentence: &Words<'_>, index: usize) -> bool {
    let Some(next) = sentence.all().get(index + 1) else {
        return false;
    };
    let is_singular_noun =
        !is_stop_word(sentence.form(index + 1)) && !sentence.spelling(index + 1).ends_with('s');
    let has_case = sentence.text().contains(char::is_uppercase);
    has_case
        && sentence.spelling(index) == "a"
        && sentence.all()[index].gap == Gap::Space
        && next.gap == Gap::Space
        && is_singular_noun
}
