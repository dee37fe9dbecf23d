//! What a search for terms finds.

use std::ops::Range;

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

/// Why the words of a term, where they stand, do not assert it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    /// As in `non-small cell` and `no sign of fever`. This denies the shorter terms inside it too.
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
