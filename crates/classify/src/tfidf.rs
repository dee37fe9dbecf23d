//! Tf-idf as scikit-learn's `TfidfVectorizer(stop_words="english")` computes it. A word is known by its hash.

use std::collections::HashMap;

use litlabel_core::words::is_stop_word;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::linear::Sparse;

/// Words with their counts, in the order of their hashes.
pub(crate) type Bag = Vec<(u64, f32)>;

pub(crate) fn hash(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}

/// The dot product of two bags. It is quickest with the smaller first.
pub(crate) fn sparse_dot(one: &Bag, other: &Bag) -> f32 {
    let value_in_other =
        |word: &u64| Some(other[other.binary_search_by_key(word, |cell| cell.0).ok()?].1);
    one.iter()
        .filter_map(|(word, value)| Some(value * value_in_other(word)?))
        .fold(0.0, |sum, product| sum + product)
}

pub(crate) fn count<'a>(words: impl Iterator<Item = &'a str>) -> Bag {
    let mut hashes: Vec<_> = words.map(hash).collect();
    hashes.sort_unstable();
    hashes
        .chunk_by(|a, b| a == b)
        .map(|same| (same[0], same.len() as f32))
        .collect()
}

/// The words of two characters or more, in lower case, less the stop words.
pub(crate) fn bag(text: &str) -> Bag {
    bag_without(text, is_stop_word)
}

pub(crate) fn bag_without(text: &str, left_out: fn(&str) -> bool) -> Bag {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    count(words.filter(|word| word.chars().nth(1).is_some() && !left_out(word)))
}

/// The words of a training set.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tfidf {
    /// Each word's column, and how many texts have it.
    #[serde(serialize_with = "crate::stage::fit::in_order")]
    words: HashMap<u64, (u32, u32)>,
    texts: u32,
}

impl Tfidf {
    pub fn fit<'a>(bags: impl IntoIterator<Item = &'a Bag>) -> Self {
        let mut fitted = Self::default();
        bags.into_iter().for_each(|bag| fitted.add(bag));
        fitted
    }

    pub fn add(&mut self, bag: &Bag) {
        self.texts += 1;
        for (word, _) in bag {
            let column = self.words.len() as u32;
            self.words.entry(*word).or_insert((column, 0)).1 += 1;
        }
    }

    pub fn width(&self) -> usize {
        self.words.len()
    }

    pub fn idf(&self, word: u64) -> f32 {
        let texts = self.words.get(&word).map_or(0, |(_, texts)| *texts);
        ((1 + self.texts) as f32 / (1 + texts) as f32).ln() + 1.0
    }

    /// A row of unit length. Unknown words are left out.
    pub fn row(&self, bag: &Bag) -> Sparse {
        unit(
            bag.iter()
                .filter_map(|(word, count)| {
                    Some((self.words.get(word)?.0, count * self.idf(*word)))
                })
                .collect(),
        )
    }
}

pub(crate) fn unit<Key>(mut row: Vec<(Key, f32)>) -> Vec<(Key, f32)> {
    let length = row
        .iter()
        .map(|(_, value)| value * value)
        .sum::<f32>()
        .sqrt();
    row.iter_mut().for_each(|(_, value)| *value /= length);
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_counts_times_smoothed_idf_at_unit_length() {
        let bags = ["The moss, a MOSS and peat", "peat x"].map(bag);
        let fitted = Tfidf::fit(&bags);
        let mut values: Vec<_> = fitted
            .row(&bags[0])
            .into_iter()
            .map(|(_, value)| value)
            .collect();
        values.sort_by(f32::total_cmp);
        let moss = 2.0 * (1.5_f32.ln() + 1.0);
        assert_eq!(fitted.width(), 2);
        assert!(
            (values[0] - 1.0 / moss.hypot(1.0)).abs() < 1e-6
                && (values[1] - moss / moss.hypot(1.0)).abs() < 1e-6
        );
        assert!(fitted.row(&bag("unseen words")).is_empty());
    }
}
