//! Splits a cell of authors, which each database writes in its own way:
//!
//! - `Moss, A.; Fern, B.`, also with bars, line breaks or `and`
//! - `Moss A, Fern B` and `Moss, A., Fern, B.`
//! - `Moss A.Fern B. C.`, where the line breaks of EndNote were lost

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    table::{Cell, ListSyntax},
    text::{clean, pattern},
};

/// `AB`, `A.B.`, `A. B.` or `A.-B.`
const INITIALS: &str = r"(?:\p{Lu}{1,3}\.?|(?:\p{Lu}\.[ -]?|\p{Lu}-)+\p{Lu}\.?)";
const NO_BREAK_SPACE: char = '\u{a0}';
const NO_AUTHORS: [&str; 3] = ["et al", "et al.", "no author name available"];

static ONLY_INITIALS: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{INITIALS}$")));
static FAMILY_THEN_INITIALS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<family>[^,]*?\p{{L}}{{2}}[^,]*?) (?<initials>{INITIALS})$"
    ))
});

/// Each author, as `Family, Given` where the cell shows which is which.
pub(super) fn split_authors(cell: &Cell) -> Vec<String> {
    let mut names = ListSyntax::new(None).split(cell).unwrap_or_default();
    if let [whole] = names.as_slice() {
        names = split_at_and(whole)
            .into_iter()
            .flat_map(split_at_commas)
            .flat_map(|name| split_glued(&name))
            .collect();
    }
    names.iter().filter_map(|name| tidy(name)).collect()
}

fn split_at_and(text: &str) -> Vec<&str> {
    static ORGANISATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(?:for|of|on|the|group|committee|society|association|administration)\b")
    });
    static AND: LazyLock<Regex> = LazyLock::new(|| pattern(",? (?:and|&) "));
    if !text.contains(',') && ORGANISATION.is_match(text) {
        return vec![text];
    }
    AND.split(text).collect()
}

/// A single comma is taken to stand between a family name and a given name, unless initials precede it.
fn split_at_commas(text: &str) -> Vec<String> {
    let parts: Vec<_> = text.split(',').filter_map(clean).collect();
    let is_pair = |pair: &[String]| matches!(pair, [_, given] if ONLY_INITIALS.is_match(given));
    if parts.chunks(2).all(is_pair) {
        return parts.chunks(2).map(|pair| pair.join(", ")).collect();
    }
    let are_full_names = parts.len() > 2 && parts.iter().all(|part| part.contains(' '));
    if are_full_names || FAMILY_THEN_INITIALS.is_match(&parts[0]) {
        return parts;
    }
    vec![text.to_owned()]
}

/// Splits where a family name follows an initial's full stop without a space.
fn split_glued(text: &str) -> Vec<String> {
    static JOINT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[ .-]\p{Lu}\.(?<family>\p{L}[\p{L}'’-]+)[ ,]"));
    let mut names = Vec::new();
    let mut start = 0;
    while let Some(joint) = JOINT.captures_at(text, start) {
        let end = joint.name("family").expect("in the pattern").start();
        names.push(text[start..end].to_owned());
        start = end;
    }
    names.push(text[start..].to_owned());
    names
}

fn tidy(name: &str) -> Option<String> {
    // Scopus adds its number for the author, and RefWorks writes `null` for a missing given name.
    static ADDITIONS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^and | \(\d+\)$|, ?null$"));
    let name = clean(&ADDITIONS.replace_all(name, "").replace(NO_BREAK_SPACE, " "))?;
    if NO_AUTHORS.contains(&name.to_lowercase().as_str()) {
        return None;
    }
    if let Some((family, given)) = name.split_once(',') {
        return clean(format!("{family}, {given}").trim_end_matches([',', ' ']));
    }
    let Some(found) = FAMILY_THEN_INITIALS.captures(&name) else {
        return Some(name);
    };
    // PubMed ends its list with a full stop, as in `Fern BC.`
    let initials = match found["initials"].strip_suffix('.') {
        Some(letters) if letters.chars().count() > 1 && !letters.contains('.') => letters,
        _ => &found["initials"],
    };
    Some(format!("{}, {initials}", &found["family"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_databases_list_gives_its_authors() {
        for (cell, expected) in [
            ("Moss, A.; de Fern, B.C.; ", "Moss, A.|de Fern, B.C."),
            ("Moss, A.\n and Fern, B.\n", "Moss, A.|Fern, B."),
            ("Moss, Ann and Fern, Bo", "Moss, Ann|Fern, Bo"),
            ("Moss A, O'Fern BC.", "Moss, A|O'Fern, BC"),
            ("Moss A.-B., Černý D., et al.", "Moss, A.-B.|Černý, D."),
            (
                "Moss, A. B., Fern, C., & Bog, D.",
                "Moss, A. B.|Fern, C.|Bog, D.",
            ),
            (
                "Moss A. B.van Fern C.Li D.",
                "Moss, A. B.|van Fern, C.|Li, D.",
            ),
            ("Moss, A.Fern, B. C.", "Moss, A.|Fern, B. C."),
            ("Ann B. Moss|Bo Fern", "Ann B. Moss|Bo Fern"),
            ("Ann Moss, Bo Fern, Cy Bog", "Ann Moss|Bo Fern|Cy Bog"),
            (
                "Moss, Ann (5701); Fern,Bo;Bog,null",
                "Moss, Ann|Fern, Bo|Bog",
            ),
            ("van der Moss, Ann B.", "van der Moss, Ann B."),
            ("Society for Moss and Fern", "Society for Moss and Fern"),
            ("[No author name available]", ""),
            ("Moss,\u{a0}A.", "Moss, A."),
            (",", ""),
        ] {
            let authors = split_authors(&Cell::Text(cell.into()));
            assert_eq!(authors.join("|"), expected, "{cell}");
        }
    }
}
