//! Bags of words in which a word is known by its hash, so that no text has to be kept.

use litlabel_core::words::is_stop_word;
use xxhash_rust::xxh3::xxh3_64;

use crate::{sparse::Sparse, tfidf::count_terms};

/// Hashed terms with their counts or weights, in the order of the hashes.
pub type Bag = Sparse<u64>;

/// A term's key in a [`Bag`].
pub fn hash_term(term: &str) -> u64 {
    xxh3_64(term.as_bytes())
}

/// Counts the terms as they are.
pub fn bag_of_terms<'a>(terms: impl Iterator<Item = &'a str>) -> Bag {
    count_terms(terms.map(hash_term).collect())
}

/// Counts a text's words as scikit-learn's `TfidfVectorizer(stop_words="english")` does: those of
/// two characters or more, in lower case, less the stop words.
pub fn bag_of_words(text: &str) -> Bag {
    bag_of_words_without(text, is_stop_word)
}

pub(crate) fn bag_of_words_without(text: &str, is_left_out: fn(&str) -> bool) -> Bag {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    bag_of_terms(words.filter(|word| word.chars().nth(1).is_some() && !is_left_out(word)))
}
