//! The text encodings that a user can name.

use std::{fmt, str::FromStr};

/// A text encoding other than UTF-8, by its usual name, such as `latin1` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(crate) &'static encoding_rs::Encoding);

impl Encoding {
    /// Its name in the WHATWG Encoding Standard, where `latin1` is `windows-1252`.
    pub(crate) fn name(self) -> &'static str {
        self.0.name()
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let find = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        find(name)
            .or_else(|| find(&name.replace(['-', '_'], "")))
            .map(Self)
            .ok_or("not a known encoding; try latin1, windows-1252 or utf-16le")
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_displayed_encoding_parses_to_itself() {
        for name in ["latin1", "latin-1", "utf-8", "utf-16le", "sjis", "mac"] {
            let encoding: Encoding = name.parse().unwrap();
            assert_eq!(encoding.to_string().parse(), Ok(encoding));
        }
    }
}
