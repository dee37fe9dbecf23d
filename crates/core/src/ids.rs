//! Identifiers that are easy to confuse when they are all text and numbers.

use std::{borrow::Borrow, fmt, str::FromStr};

use serde::{Deserialize, Serialize};

macro_rules! text_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            /// The identifier as text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

text_id! {
    /// The unique identifier of a MeSH record, such as `D000077320` or `C451232`.
    Ui
}

text_id! {
    /// An article's identifier within a corpus: the PMID where there is one.
    DocId
}

impl DocId {
    /// The PMID that it would be, if it has the form of one.
    pub fn pmid(&self) -> Option<u32> {
        let number: u32 = self.0.parse().ok()?;
        // `007` and `+7` parse too, but are not how PubMed writes a PMID.
        (number.to_string() == self.0).then_some(number)
    }

    /// Its place in a seeded shuffle of all ids. A random sample is the lowest ranks, so it depends
    /// on neither the order of files nor the threads, and a smaller sample lies inside a larger one.
    pub fn rank(&self, seed: u64) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(self.0.as_bytes(), seed)
    }
}

impl Ui {
    /// Whether `text` is a descriptor's or a supplementary record's UI rather than a name.
    pub fn is_well_formed(text: &str) -> bool {
        matches!(text.as_bytes(), [b'D' | b'C', digits @ ..]
            if matches!(digits.len(), 6 | 9) && digits.iter().all(u8::is_ascii_digit))
    }
}

/// A yearly release of MeSH.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Release(pub i32);

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse() {
            Ok(year @ 1960..=2999) => Ok(Self(year)),
            _ => Err("a release is a year of four digits, such as 2019"),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
