//! Small conversions that every reader needs.

use std::{collections::HashSet, ops::Range};

use regex::Regex;

/// Other numbers of four digits in a date are taken for something else, such as a page.
const PLAUSIBLE_YEARS: Range<i32> = 1500..3000;
const YEAR_DIGITS: usize = 4;

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text on one line with single spaces, or none if it is blank.
pub(crate) fn clean(text: &str) -> Option<String> {
    let text = text.trim();
    if text.is_empty() {
        return None;
    }
    if !has_irregular_spacing(text.as_bytes()) {
        return Some(text.to_owned());
    }
    let mut cleaned = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        if !cleaned.is_empty() {
            cleaned.push(' ');
        }
        cleaned.push_str(word);
    }
    Some(cleaned)
}

/// Whether a control character, such as a tab or a line break, or a double space precedes the last byte.
fn has_irregular_spacing(bytes: &[u8]) -> bool {
    // Nearly every byte of a file passes through this loop. It has no early exit and no branch, so that it
    // compiles to vector instructions.
    let mut found = false;
    for (&byte, &next) in bytes.iter().zip(&bytes[1..]) {
        found |= (byte < b' ') | ((byte == b' ') & (next == b' '));
    }
    found
}

/// The sections of an abstract with a line break between them, or none if there is no text.
pub(crate) fn join_sections(sections: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let mut joined = String::new();
    for section in sections {
        if !joined.is_empty() {
            joined.push('\n');
        }
        joined.push_str(section.as_ref());
    }
    (!joined.is_empty()).then_some(joined)
}

/// The first year in free text such as `2003 Nov-2004 Feb`.
pub(crate) fn first_year(text: &str) -> Option<i32> {
    text.split(|character: char| !character.is_ascii_digit())
        .filter(|digits| digits.len() == YEAR_DIGITS)
        .filter_map(|digits| digits.parse().ok())
        .find(|year| PLAUSIBLE_YEARS.contains(year))
}

/// The year that opens a date without separators, such as `20031104`.
pub(crate) fn leading_year(date: &str) -> Option<i32> {
    first_year(date.get(..YEAR_DIGITS)?)
}

/// Whether the text is a number without a fraction or a minus sign, as a PMID is.
pub(crate) fn is_whole_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

/// Removes repeated texts, and keeps the first of each in its place.
pub(crate) fn remove_repeats(texts: &mut Vec<String>) {
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
}

/// Compiles a regular expression that is part of the program.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_text_dates_give_their_first_year() {
        assert_eq!(first_year("Autumn 2014"), Some(2014));
        assert_eq!(first_year("2003 Nov-2004 Feb"), Some(2003));
        assert_eq!(first_year("Spring"), None);
        assert_eq!(first_year("98"), None);
    }

    #[test]
    fn white_space_collapses_and_blank_text_is_none() {
        assert_eq!(clean(" a\r\n  b\tc \n ").as_deref(), Some("a b c"));
        assert_eq!(clean(" \n"), None);
    }
}
