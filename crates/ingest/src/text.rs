//! Small conversions that every reader needs.

/// The text on one line with single spaces, or none if it is blank.
pub(crate) fn clean(text: &str) -> Option<String> {
    let text = text.trim();
    let irregular = |(&byte, &next): (&u8, &u8)| (byte < b' ') | ((byte == b' ') & (next == b' '));
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..)?);
    // Without an early exit, this test of nearly every byte of a file compiles to vector instructions.
    if pairs.fold(false, |found, pair| found | irregular(pair)) {
        return Some(text.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
    }
    Some(text.to_owned())
}

/// The first year in free text such as `2003 Nov-2004 Feb`.
pub(crate) fn first_year(text: &str) -> Option<i32> {
    let numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| digits.len() == 4);
    numbers
        .filter_map(|digits| digits.parse().ok())
        .find(|year| (1500..3000).contains(year))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_text_dates_give_their_first_year() {
        assert_eq!(
            ["Autumn 2014", "2003 Nov-2004 Feb", "Spring", "98"].map(first_year),
            [Some(2014), Some(2003), None, None]
        );
    }

    #[test]
    fn white_space_collapses_and_blank_text_is_none() {
        assert_eq!(clean(" a\r\n  b\tc \n ").as_deref(), Some("a b c"));
        assert_eq!(clean(" \n"), None);
    }
}
