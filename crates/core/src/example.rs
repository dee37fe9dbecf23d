//! The rows of a dataset.

use std::{fmt, str::FromStr};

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

impl FromStr for Ratio {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hundredths = |side: &str| {
            let value = side
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|value| (0.01..=1000.0).contains(value))?
                * 100.0;
            ((value - value.round()).abs() < 1e-6).then_some(value.round() as usize)
        };
        let sides = text
            .split_once(':')
            .and_then(|(own, others)| hundredths(own).zip(hundredths(others)));
        let (own, others) = sides.ok_or("a ratio is two numbers from 0.01 to 1000, such as 1:3")?;
        let divisor = (1..=own)
            .rfind(|n| own % n == 0 && others % n == 0)
            .unwrap_or(1);
        Ok(Self {
            own: own / divisor,
            others: others / divisor,
        })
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
}
