//! The rows of a dataset.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::DocId;

/// One article in one of a label's sets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// The label's id.
    pub label: String,
    /// The set's ratio, such as `1:3`.
    pub ratio: String,
    /// The kind of set.
    pub split: SetKind,
    /// The article.
    pub doc_id: DocId,
    /// Why it is in the set.
    pub role: Role,
    /// Whether it deserves the label; none where that is unknown.
    pub gold: Option<bool>,
    /// With `record`, the very revision that was chosen. See [`crate::Document::source`].
    pub source: String,
    /// See [`crate::Document::record`].
    pub record: u32,
}

/// The sets that a label has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetKind {
    /// Candidates and background from before the release.
    Train,
    /// Articles since the release that carry the label, and others that carry no host.
    Test,
    /// The same positives, and articles that carry a host instead.
    TestHard,
}

/// Why an article is in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// It carries a host, or the promoted supplementary record, and not the label.
    Candidate,
    /// It carries none of these.
    Background,
    /// It carries the label.
    Annotated,
}

impl FromStr for SetKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "train" => Ok(Self::Train),
            "test" => Ok(Self::Test),
            "test_hard" => Ok(Self::TestHard),
            _ => Err("a dataset's split is test, test_hard or train"),
        }
    }
}

impl fmt::Display for SetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How many background articles go with how many of the label's own, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Ratio {
    /// The candidates or positives.
    pub own: usize,
    /// The others.
    pub others: usize,
}

/// The range of a side that a user writes. It may have two decimals.
const SIDE_RANGE: RangeInclusive<f64> = 0.01..=1000.0;
/// The range of a side in lowest terms, which is a whole number: `0.01:1000` is `1:100000`.
const WHOLE_SIDE_RANGE: RangeInclusive<usize> = 1..=100_000;
/// How far from a whole number of hundredths a side may be, since `0.07` is not exact in binary.
const ROUNDING_TOLERANCE: f64 = 1e-6;

impl Ratio {
    fn in_lowest_terms(own: usize, others: usize) -> Self {
        let divisor = greatest_common_divisor(own, others);
        Self {
            own: own / divisor,
            others: others / divisor,
        }
    }
}

impl FromStr for Ratio {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "a ratio is two numbers from 0.01 to 1000, such as 1:3";
        let (own, others) = text.split_once(':').ok_or(EXPECTED)?;
        if let (Some(own), Some(others)) = (parse_hundredths(own), parse_hundredths(others)) {
            return Ok(Self::in_lowest_terms(own, others));
        }
        // What `Display` writes can have larger sides.
        if let (Some(own), Some(others)) = (parse_whole(own), parse_whole(others)) {
            return Ok(Self::in_lowest_terms(own, others));
        }
        Err(EXPECTED)
    }
}

/// `1.5` as 150.
fn parse_hundredths(side: &str) -> Option<usize> {
    let value: f64 = side.trim().parse().ok()?;
    let hundredths = value * 100.0;
    let is_whole = (hundredths - hundredths.round()).abs() < ROUNDING_TOLERANCE;
    (SIDE_RANGE.contains(&value) && is_whole).then_some(hundredths.round() as usize)
}

fn parse_whole(side: &str) -> Option<usize> {
    let value = side.trim().parse().ok()?;
    WHOLE_SIDE_RANGE.contains(&value).then_some(value)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.own, self.others)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_kept_in_lowest_terms() {
        let shown = |text: &str| text.parse::<Ratio>().ok().map(|ratio| ratio.to_string());
        assert_eq!(
            ["1:3", "2 : 6", "1:1.5"].map(|text| shown(text).unwrap()),
            ["1:3", "1:3", "2:3"]
        );
        assert_eq!(
            ["3", "1:0", "1:-1", "1:x"].map(shown),
            [None, None, None, None]
        );
    }

    #[test]
    fn a_ratio_reads_back_what_it_displays() {
        for text in ["1:3", "1:1.5", "0.01:1000", "1000:999.99", "1:10.01"] {
            let ratio: Ratio = text.parse().unwrap();
            assert_eq!(ratio.to_string().parse(), Ok(ratio), "{text}");
        }
        assert!("1:100001".parse::<Ratio>().is_err());
    }
}
