//! What PubMed is asked.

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
    /// Take only this many, the most recent.
    pub limit: Option<usize>,
    /// Whether a phrase that PubMed does not know means no hits, as for a descriptor not yet in use.
    pub may_be_unknown: bool,
}
