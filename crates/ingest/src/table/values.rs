//! Truth values, numbers and identifiers, after a spreadsheet has had them.

use crate::error::Fault;

pub(crate) fn truth(value: &str) -> Option<bool> {
    match (plain_number(value).parse::<f32>(), &*value.to_lowercase()) {
        (Ok(1.0), _) | (_, "true" | "yes" | "y" | "x") => Some(true),
        (Ok(0.0), _) | (_, "false" | "no" | "n") => Some(false),
        _ => None,
    }
}

/// A whole number without what a spreadsheet adds to it: `32,169,119`, `32169119.0`, `="32169119"`.
pub(crate) fn plain_number(text: &str) -> String {
    let narrow = |c: char| {
        if ('０'..='９').contains(&c) {
            char::from((c as u32 - '０' as u32) as u8 + b'0')
        } else {
            c
        }
    };
    let narrowed: String = text.chars().map(narrow).collect();
    let bare = narrowed.trim_start_matches(['=', '\'']).trim_matches('"');
    let bare = [".0", ".00", ",0", ",00"]
        .iter()
        .find_map(|zeros| bare.strip_suffix(zeros))
        .unwrap_or(bare);
    let groups: Vec<_> = bare
        .split([',', '.', ' ', '\u{a0}', '\u{202f}', '\''])
        .collect();
    let grouped = groups.len() == 1
        || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    let digits = groups
        .iter()
        .all(|group| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit()));
    if grouped && digits {
        groups.concat()
    } else {
        text.into()
    }
}

pub(crate) fn identifier(text: String) -> Result<String, Fault> {
    if text.to_lowercase().contains("e+") && text.replace(',', ".").parse::<f64>().is_ok() {
        return Err(Fault::with_help(
            format!("the id `{text}` was rounded by a spreadsheet"),
            "format the column as text and save it again",
        ));
    }
    let bare = text
        .get(..4)
        .filter(|start| start.eq_ignore_ascii_case("pmid"))
        .map(|_| text[4..].trim_start_matches([':', ' ']));
    Ok(plain_number(
        bare.filter(|rest| rest.parse::<u64>().is_ok())
            .unwrap_or(&text),
    ))
}
