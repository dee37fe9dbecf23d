//! MeSH headings that a file gives as text.

use litlabel_core::{Heading, Ui};

use crate::text::clean;

/// A heading of which only the name is known.
pub(super) fn named_heading(name: String) -> Heading {
    Heading {
        name,
        ..Heading::default()
    }
}

/// Parses MEDLINE's form, such as `*Cornea/injuries/*surgery`, where an asterisk marks a major topic.
pub(crate) fn parse_heading(text: &str) -> Heading {
    let without_asterisks = text.replace('*', "");
    let mut name = without_asterisks.as_str();
    let mut qualifiers = Vec::new();
    while let Some((rest, last)) = name.rsplit_once('/')
        && is_qualifier(last)
    {
        qualifiers.extend(clean(last));
        name = rest;
    }
    qualifiers.reverse();
    Heading {
        ui: None,
        name: name.trim().into(),
        qualifiers,
        major: text.contains('*'),
    }
}

/// Parses MEDLINE's form, which some tools write after a UI: `D000818:Animals`.
pub(super) fn parse_heading_with_ui(text: &str) -> Heading {
    match text.split_once(':') {
        Some((ui, rest)) if Ui::is_well_formed(ui) => Heading {
            ui: Some(ui.into()),
            ..parse_heading(rest)
        },
        _ => parse_heading(text),
    }
}

/// A qualifier has no capital and no digit, which keeps the name `CD4/CD8 Ratio` whole.
fn is_qualifier(text: &str) -> bool {
    !text.contains(|character: char| character.is_uppercase() || character.is_numeric())
}
