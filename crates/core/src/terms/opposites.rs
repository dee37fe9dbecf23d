//! Terms that differ only in a sign.

use crate::words::Words;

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
