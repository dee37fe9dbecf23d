//! Vocabularies with a label on each line and no header: a plain list of names, and Annif's TSV.

use std::io::BufRead;

use litlabel_core::OwnLabel;

use super::collected::{TextBudget, check_label_count};
use crate::{error::ReadError, lines::for_each_line, text::clean};

/// A spreadsheet adds these for its empty columns.
pub(super) const PADDING: [char; 4] = [',', ';', '\t', ' '];

pub(super) fn read_names(text: impl BufRead) -> Result<Vec<OwnLabel>, ReadError> {
    read_lines(text, |line| {
        Ok(clean(&unquote(line)).map(|name| OwnLabel {
            name,
            ..OwnLabel::default()
        }))
    })
}

/// A line is `<URI>`, a tab and the name. A notation may follow after another tab.
pub(super) fn read_annif(text: impl BufRead) -> Result<Vec<OwnLabel>, ReadError> {
    read_lines(text, |line| {
        let mut cells = line.split('\t').map(|cell| clean(&unquote(cell)));
        let (Some(Some(uri)), Some(Some(name))) = (cells.next(), cells.next()) else {
            return Err(ReadError::new("a URI, a tab and a name are expected"));
        };
        Ok(Some(OwnLabel {
            name,
            id: Some(uri.trim_matches(['<', '>']).to_owned()),
            ..OwnLabel::default()
        }))
    })
}

fn read_lines(
    text: impl BufRead,
    parse: impl Fn(&str) -> Result<Option<OwnLabel>, ReadError>,
) -> Result<Vec<OwnLabel>, ReadError> {
    let mut labels = Vec::new();
    let mut budget = TextBudget::default();
    for_each_line(text, |line| {
        let line = line.trim().trim_end_matches(PADDING);
        if !line.is_empty() {
            budget.spend(line)?;
            labels.extend(parse(line)?);
        }
        check_label_count(labels.len())
    })?;
    Ok(labels)
}

/// A spreadsheet puts a name that has a comma in quotes.
fn unquote(cell: &str) -> String {
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inside {
        Some(text) => text.replace("\"\"", "\""),
        None => cell.to_owned(),
    }
}
