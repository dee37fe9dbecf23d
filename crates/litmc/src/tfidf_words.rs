//! The words of the `tfidf` model.
//!
//! A trained model stores its vocabulary in these forms, so they are part of its format and must
//! not change. That is why they are kept apart from `litlabel_core::words`, which may.

use std::borrow::Cow;

use litlabel_core::words::is_stop_word;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const GREEK: [(char, &str); 12] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('γ', "gamma"),
    ('δ', "delta"),
    ('ε', "epsilon"),
    ('ζ', "zeta"),
    ('θ', "theta"),
    ('κ', "kappa"),
    ('λ', "lambda"),
    ('μ', "mu"),
    ('σ', "sigma"),
    ('ω', "omega"),
];

/// Shorter words, in bytes, keep their endings.
const SHORTEST_INFLECTED: usize = 4;
/// An ending stays if it would leave a shorter stem.
const SHORTEST_STEM: usize = 2;
/// Shorter words keep their spelling.
const SHORTEST_RESPELLED: usize = 5;

/// The text's words in their own case, with a space before and after each. Accents and a possessive
/// `'s` go, Greek letters are spelled out, and digits part from letters, so `IL6` is `IL-6`.
fn spaced(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 8);
    out.push(' ');
    let text = without_accents(text);
    let mut characters = text.chars();
    while let Some(c) = characters.next() {
        if c.is_ascii_alphabetic() && out.as_bytes().last().is_some_and(u8::is_ascii_alphabetic) {
            out.push(c);
        } else if let Some(name) = greek_name(c) {
            end_word(&mut out);
            out.push_str(name);
            end_word(&mut out);
        } else if c.is_alphanumeric() {
            if out.ends_with(|last: char| last.is_numeric() != c.is_numeric()) {
                end_word(&mut out);
            }
            out.push(c);
        } else {
            if matches!(c, '\'' | '’')
                && let Some(rest) = characters.as_str().strip_prefix('s')
                && !rest.starts_with(char::is_alphanumeric)
            {
                characters = rest.chars();
            }
            end_word(&mut out);
        }
    }
    end_word(&mut out);
    out
}

fn without_accents(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfkd().filter(|&c| !is_combining_mark(c)).collect()
}

fn greek_name(c: char) -> Option<&'static str> {
    if c.is_ascii() {
        return None;
    }
    let (_, name) = GREEK
        .iter()
        .find(|(letter, _)| c.to_lowercase().eq([*letter]))?;
    Some(name)
}

fn end_word(out: &mut String) {
    if !out.ends_with(' ') {
        out.push(' ');
    }
}

/// [`spaced`] text with each word in its base form.
fn base_forms(spaced: &str) -> String {
    let mut out = String::with_capacity(spaced.len());
    out.push(' ');
    for word in spaced.to_lowercase().split_ascii_whitespace() {
        push_base_form(word, &mut out);
        out.push(' ');
    }
    out
}

/// The base forms of a text's words, less the stop words.
pub(crate) fn content_words(text: &str) -> Vec<String> {
    base_forms(&spaced(text))
        .split_ascii_whitespace()
        .filter(|word| !is_stop_word(word))
        .map(str::to_owned)
        .collect()
}

/// Endings, and what replaces them. The first that fits applies.
const ENDINGS: [(&str, &str); 20] = [
    ("sses", "ss"),
    ("ss", "ss"),
    ("ies", "y"),
    ("ie", "y"),
    ("ches", "ch"),
    ("che", "ch"),
    ("shes", "sh"),
    ("xes", "x"),
    ("ses", "s"),
    ("sis", "s"),
    ("se", "s"),
    ("us", "us"),
    ("is", "is"),
    ("ae", "a"),
    ("um", "a"),
    ("ums", "a"),
    ("oes", "o"),
    ("mata", "ma"),
    ("i", "us"),
    ("s", ""),
];

/// British spellings, and the American ones that MeSH uses.
const SPELLINGS: [(&str, &str); 6] = [
    ("ae", "e"),
    ("oe", "e"),
    ("our", "or"),
    ("isation", "ization"),
    ("sulph", "sulf"),
    ("leuc", "leuk"),
];

fn push_base_form(word: &str, out: &mut String) {
    let start = out.len();
    push_singular(word, out);
    if word.len() >= SHORTEST_RESPELLED {
        respell_as_american(out, start);
    }
}

/// The result need not be a real word, as long as a singular and its plural give the same.
fn push_singular(word: &str, out: &mut String) {
    let replacement = ENDINGS
        .iter()
        .filter(|(ending, _)| ending.as_bytes().last() == word.as_bytes().last())
        .find_map(|(ending, base)| Some((word.strip_suffix(ending)?, *base)));
    match replacement {
        Some((stem, base)) if word.len() >= SHORTEST_INFLECTED && stem.len() >= SHORTEST_STEM => {
            out.extend([stem, base]);
        }
        _ => out.push_str(word),
    }
}

/// Changes the last word of `out`, which begins at `start`.
fn respell_as_american(out: &mut String, start: usize) {
    for (british, american) in SPELLINGS {
        // `str::find` spends more on preparing than a word takes to search.
        let sought = british.as_bytes();
        let found = out.as_bytes()[start..]
            .windows(sought.len())
            .position(|run| run[..2] == sought[..2] && run == sought);
        if let Some(offset) = found {
            let at = start + offset;
            out.replace_range(at..at + british.len(), american);
        }
    }
    if out.ends_with("tre") || out.ends_with("bre") {
        out.replace_range(out.len() - 2.., "er");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base(text: &str) -> String {
        base_forms(&spaced(text))
    }

    #[test]
    fn number_spelling_and_punctuation_do_not_matter() {
        for (a, b) in [
            (
                "Injuries Abscesses Viruses Diseases Reflexes",
                "injury abscess virus disease reflex",
            ),
            (
                "Neuroses Larvae Bacteria Fungi Headaches",
                "neurosis larva bacterium fungus headache",
            ),
            (
                "Leukaemia oestrogen tumours fibres",
                "leukemia estrogens tumor fiber",
            ),
            ("Sjögren's IL6 TNF-α", "Sjogren il-6 tnf alpha"),
        ] {
            assert_eq!(base(a), base(b));
        }
    }

    #[test]
    fn different_words_stay_different() {
        for (a, b) in [
            ("organ", "organization"),
            ("as", "a"),
            ("loss", "lose"),
            ("type ii", "type i"),
        ] {
            assert_ne!(base(a), base(b));
        }
    }
}
