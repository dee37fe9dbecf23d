//! Finds a column in a header by any of the names that it goes by.

use litlabel_core::Advice;

use crate::error::ReadError;

/// A message shows at most this many names, with at most this many characters of each.
const MAX_NAMES_SHOWN: usize = 20;
const MAX_CHARACTERS_SHOWN: usize = 30;

/// The names under which one kind of column is looked for, the best first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ColumnNames {
    names: Vec<Name>,
    /// Whether the user gave the names. Then each of them must be in the header.
    pub from_user: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Name {
    as_written: String,
    normalized: String,
}

impl Name {
    fn new(name: &str) -> Self {
        Self {
            as_written: name.to_owned(),
            normalized: normalize_name(name),
        }
    }

    fn positions(&self, normalized_header: &[String]) -> Vec<usize> {
        (0..normalized_header.len())
            .filter(|&position| normalized_header[position] == self.normalized)
            .collect()
    }
}

impl ColumnNames {
    pub fn usual(names: &[&str]) -> Self {
        Self {
            names: names.iter().copied().map(Name::new).collect(),
            from_user: false,
        }
    }

    /// The names that the user gave or, if there are none, the usual ones.
    pub fn given_or_usual(given: &[String], usual: &[&str]) -> Self {
        if given.is_empty() {
            return Self::usual(usual);
        }
        Self {
            names: given.iter().map(|name| Name::new(name)).collect(),
            from_user: true,
        }
    }

    /// Whether a column of this name is of this kind.
    pub fn matches(&self, column: &str) -> bool {
        let column = normalize_name(column);
        self.names.iter().any(|name| name.normalized == column)
    }

    /// The positions of the columns of this kind, the best first.
    pub fn positions(&self, header: &[String]) -> Vec<usize> {
        let header = normalize_header(header);
        self.names
            .iter()
            .flat_map(|name| name.positions(&header))
            .collect()
    }

    pub fn best_position(&self, header: &[String]) -> Option<usize> {
        self.positions(header).first().copied()
    }

    /// Fails if the header lacks a column that the user named, or has the chosen name twice.
    pub fn check(&self, header: &[String]) -> Result<(), ReadError> {
        let normalized_header = normalize_header(header);
        for name in &self.names {
            let count = name.positions(&normalized_header).len();
            if count > 1 {
                return Err(ReadError::with_advice(
                    format!("two columns are named `{}`", name.as_written),
                    Advice::General("rename or remove one"),
                ));
            }
            if count == 0 && self.from_user {
                return Err(missing_column(&name.as_written, header));
            }
            if count == 1 && !self.from_user {
                // The best usual name has been found, so the others do not matter.
                break;
            }
        }
        Ok(())
    }
}

/// A column's name without case, spaces and punctuation: `PubMed_ID` is `pubmedid`.
pub(crate) fn normalize_name(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn normalize_header(header: &[String]) -> Vec<String> {
    header.iter().map(|name| normalize_name(name)).collect()
}

pub(crate) fn missing_column(name: &str, header: &[String]) -> ReadError {
    ReadError::new(format!(
        "no column is named `{name}` among {}",
        quote_names(header)
    ))
}

/// Lists a header's names for a message. They are cut short, because the header may be a row of data.
pub(crate) fn quote_names(header: &[String]) -> String {
    let mut quoted = Vec::new();
    for name in header.iter().take(MAX_NAMES_SHOWN) {
        let start: String = name.chars().take(MAX_CHARACTERS_SHOWN).collect();
        quoted.push(format!("`{}`", start.escape_debug()));
    }
    quoted.join(", ")
}
