//! Truth values, numbers and identifiers, in the forms that spreadsheets give them.

use litlabel_core::Advice;

use crate::{error::ReadError, text::is_whole_number};

const ZERO_FRACTIONS: [&str; 4] = [".0", ".00", ",0", ",00"];
/// The two escapes are the no-break space and its narrow form.
const THOUSANDS_SEPARATORS: [char; 6] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\''];
const DIGITS_PER_GROUP: usize = 3;

/// Reads 1 and 0, and the usual words for yes and no.
pub(crate) fn parse_bool(text: &str) -> Option<bool> {
    // Here `1.000` has three decimals, and no separator of thousands.
    let decimal = text.replace(',', ".").parse::<f32>();
    match decimal.or(plain_number(text).parse()) {
        Ok(1.0) => return Some(true),
        Ok(0.0) => return Some(false),
        _ => {}
    }
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "x" => Some(true),
        "false" | "no" | "n" => Some(false),
        _ => None,
    }
}

/// A whole number without what a spreadsheet adds to it: `32,169,119`, `32169119.0`, `="32169119"`.
/// Any other text is returned as it is.
pub(crate) fn plain_number(text: &str) -> String {
    let ascii: String = text.chars().map(to_ascii_digit).collect();
    let unquoted = ascii.trim_start_matches(['=', '\'']).trim_matches('"');
    let number = ZERO_FRACTIONS
        .iter()
        .find_map(|fraction| unquoted.strip_suffix(fraction))
        .unwrap_or(unquoted);
    if is_grouped_digits(number) {
        number.replace(THOUSANDS_SEPARATORS, "")
    } else {
        text.to_owned()
    }
}

/// Converts the full-width digits of East Asian text, and leaves any other character as it is.
fn to_ascii_digit(character: char) -> char {
    if ('０'..='９').contains(&character) {
        let value = character as u32 - '０' as u32;
        char::from(b'0' + value as u8)
    } else {
        character
    }
}

/// Whether the text is one run of digits, or digits in groups of three such as `32,169,119`.
fn is_grouped_digits(text: &str) -> bool {
    let is_digits =
        |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    let Some((first, rest)) = text.split_once(THOUSANDS_SEPARATORS) else {
        return is_digits(text);
    };
    let is_full_group = |group: &str| is_digits(group) && group.len() == DIGITS_PER_GROUP;
    is_digits(first)
        && first.len() <= DIGITS_PER_GROUP
        && rest.split(THOUSANDS_SEPARATORS).all(is_full_group)
}

/// Reads an article's id. `PMID: 17` and `17.0` are both `17`; `3.2E+07` has lost digits and is refused.
pub(crate) fn parse_id(text: &str) -> Result<String, ReadError> {
    let has_exponent = text.to_lowercase().contains("e+");
    if has_exponent && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(ReadError::with_advice(
            format!("the id `{text}` was rounded by a spreadsheet"),
            Advice::General("format the column as text and save it again"),
        ));
    }
    Ok(plain_number(number_after_pmid(text).unwrap_or(text)))
}

fn number_after_pmid(text: &str) -> Option<&str> {
    let (prefix, rest) = text.split_at_checked("pmid".len())?;
    let number = rest.trim_start_matches([':', ' ']);
    (prefix.eq_ignore_ascii_case("pmid") && is_whole_number(number)).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_truth_value_may_have_any_number_of_decimals() {
        let parsed = ["1.000", "0,000", "0.001", "=\"1\""].map(parse_bool);
        assert_eq!(parsed, [Some(true), Some(false), None, Some(true)]);
    }
}
