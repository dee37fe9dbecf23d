//! The methods, by name.

use std::{fmt, str::FromStr};

use crate::{
    Rule,
    thresholds::rule::{CUT_WITH_HEADINGS, CUT_WITHOUT_HEADINGS},
};

/// A way to score an article for a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Many signals, weighed as old descriptors teach. Its scores are probabilities.
    Auto,
    /// Any entry term occurs.
    Match,
    /// The highest cosine between a sentence and the label's name.
    Zsl,
    /// The same over windows of a few words.
    Lws,
    /// An SVM on tf-idf, trained on ZSL's labels.
    WslTfidf,
    /// An SVM on the articles' vectors, trained on ZSL's labels.
    WslEmbedding,
    /// An SVM on tf-idf, trained on whether the name occurs.
    WslOccurrence,
    /// Logistic regressions on tf-idf and on vectors, trained on likely candidates against the background.
    WslCombined,
}

const NAMES: [(Method, &str); 8] = [
    (Method::Auto, "auto"),
    (Method::Match, "match"),
    (Method::Zsl, "zsl"),
    (Method::Lws, "lws"),
    (Method::WslTfidf, "wsl-tfidf"),
    (Method::WslEmbedding, "wsl-embedding"),
    (Method::WslOccurrence, "wsl-occurrence"),
    (Method::WslCombined, "wsl-combined"),
];

impl Method {
    /// Whether it embeds anything.
    pub fn needs_model(self) -> bool {
        !matches!(self, Self::Match | Self::WslOccurrence)
    }

    /// The rule for its scores where the user names none.
    pub fn usual_rule(self, with_headings: bool) -> Rule {
        match self {
            Self::Auto => Rule::Presence(if with_headings {
                CUT_WITH_HEADINGS
            } else {
                CUT_WITHOUT_HEADINGS
            }),
            Self::Match => Rule::Fixed(0.5),
            Self::Zsl | Self::Lws => Rule::Mixture,
            _ => Rule::Fixed(0.0),
        }
    }

    /// Whether it embeds the articles that it judges, and so is under the budget.
    pub(crate) fn embeds_candidates(self) -> bool {
        self.needs_model() && self != Self::WslTfidf
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(
            NAMES
                .iter()
                .find(|(method, _)| method == self)
                .map_or("", |(_, name)| name),
        )
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = NAMES
            .iter()
            .find(|(_, name)| name.eq_ignore_ascii_case(&text.replace('_', "-")));
        found
            .map(|(method, _)| *method)
            .ok_or_else(|| format!("the methods are {}", NAMES.map(|(_, name)| name).join(", ")))
    }
}
