//! The methods, by name.

use std::{fmt, str::FromStr};

/// A way to score an article for a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Terms and similarity together.
    Auto,
    /// Any entry term occurs.
    Match,
    /// The highest cosine between a sentence and the label's name.
    Zsl,
}

impl Method {
    const ALL: [Self; 3] = [Self::Auto, Self::Match, Self::Zsl];

    /// Whether it embeds sentences.
    pub fn needs_model(self) -> bool {
        self != Self::Match
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Match => "match",
            Self::Zsl => "zsl",
        })
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|method| method.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("the methods are {}", Self::ALL.map(|method| method.to_string()).join(", ")))
    }
}
