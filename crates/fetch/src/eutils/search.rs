//! What PubMed is asked, and what it answers.

use std::ops::RangeInclusive;

/// Every citation has entered PubMed, or will, within these years.
pub(super) const ALL_YEARS: RangeInclusive<i32> = 1700..=2200;

/// One question to PubMed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// In PubMed's query language.
    pub term: String,
    /// The years in which the citations entered PubMed.
    pub years: Option<RangeInclusive<i32>>,
    /// Take only some of the hits.
    pub limit: Option<Limit>,
    /// What to do if PubMed does not know a phrase of the term.
    pub if_unknown: IfUnknown,
}

/// Which of a search's hits to take, if there are more than this many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The most recent.
    Newest(usize),
    /// A sample from the oldest to the newest.
    Spread(usize),
}

/// PubMed drops a word that it does not know and searches for the rest, which is another question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfUnknown {
    /// An unknown word is an error. An unknown phrase in quotes is only reported.
    Fail,
    /// The search has no hits, as for a descriptor that is not yet in use.
    FindNothing,
    /// The rest is still wanted, as in a list of synonyms.
    SearchTheRest,
}

/// PubMed's answer to one [`Search`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hits {
    /// How many there are in PubMed. Downloads of earlier versions do not say.
    pub count: Option<usize>,
    /// Those that were taken.
    pub pmids: Vec<u64>,
    /// The phrases that PubMed does not know.
    pub unknown_phrases: Vec<String>,
}
