//! Lists written in one cell: `a;b`, `a|b`, a line each, `['a', 'b']` and, where that is certain, `a, b`.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use litlabel_core::Advice;
use regex::Regex;

use super::row::Cell;
use crate::{
    error::ReadError,
    text::{clean, pattern},
};

/// Unlike a comma, these are never part of an item.
const USUAL_SEPARATORS: [char; 3] = [';', '|', '\n'];

/// What separates the items of one column's lists.
#[derive(Clone, Debug)]
pub(crate) struct ListSyntax {
    separators: Vec<char>,
}

impl ListSyntax {
    /// Lists with this separator or, if none is given, with the usual ones.
    pub fn new(separator: Option<char>) -> Self {
        let separators = match separator {
            Some(separator) => vec![separator],
            None => USUAL_SEPARATORS.to_vec(),
        };
        Self { separators }
    }

    /// Tells the separator of a column of labels.
    ///
    /// A comma may separate labels or belong to one (`Injuries, Traumatic`). It belongs to the label if none of the
    /// pieces around it occurs in any other value, and it separates if each of them also stands alone.
    pub fn detect_for_labels(cells: &[&Cell]) -> Result<Self, ReadError> {
        let doubtful = values_with_doubtful_commas(cells);
        let Some(example) = doubtful.first() else {
            return Ok(Self::new(None));
        };
        let values: BTreeSet<_> = cells.iter().filter_map(|cell| cell.text()).collect();
        let mut occurrences = HashMap::<&str, usize>::new();
        for piece in comma_pieces(&values) {
            *occurrences.entry(piece).or_default() += 1;
        }

        let look_like_names = doubtful.iter().all(|value| has_space_after_commas(value));
        let is_unique = |piece: &str| occurrences.get(piece) == Some(&1);
        if look_like_names && comma_pieces(&doubtful).all(is_unique) {
            return Ok(Self::new(None));
        }
        if comma_pieces(&doubtful).all(|piece| values.contains(piece)) {
            return Ok(Self::new(Some(',')));
        }
        Err(ambiguous_comma(example))
    }

    /// Fails if any of a column's cells has a comma that could be the separator.
    pub fn refuse_doubtful_commas(cells: &[&Cell]) -> Result<(), ReadError> {
        match values_with_doubtful_commas(cells).first() {
            Some(example) => Err(ambiguous_comma(example)),
            None => Ok(()),
        }
    }

    /// A cell's items; none if the cell is null.
    pub fn split(&self, cell: &Cell) -> Option<Vec<String>> {
        match cell {
            Cell::Null => None,
            Cell::List(items) => Some(items.clone()),
            Cell::Text(_) if cell.text().is_none() => Some(Vec::new()),
            Cell::Text(text) => Some(self.split_text(text)),
        }
    }

    fn split_text(&self, text: &str) -> Vec<String> {
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"'([^']*)'|"([^"]*)""#));
        if let Ok(items) = serde_json::from_str::<Vec<String>>(text) {
            return items.iter().filter_map(|item| clean(item)).collect();
        }
        let Some(list) = inside_brackets(text) else {
            return text.split(&self.separators[..]).filter_map(clean).collect();
        };
        if !list.starts_with(['\'', '"']) {
            return list.split([',', ';']).filter_map(clean).collect();
        }
        // This is how Python prints a list of strings.
        let mut items = Vec::new();
        for quoted in QUOTED.captures_iter(list) {
            let (_, [item]) = quoted.extract();
            items.extend(clean(item));
        }
        items
    }
}

fn inside_brackets(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// The values of a column that have a comma outside brackets. There are none if any value has a usual separator,
/// which shows that commas do not separate.
fn values_with_doubtful_commas(cells: &[&Cell]) -> BTreeSet<String> {
    let mut values = BTreeSet::new();
    for cell in cells {
        let Cell::Text(text) = cell else {
            continue;
        };
        if text.contains(USUAL_SEPARATORS) {
            return BTreeSet::new();
        }
        if text.contains(',') && inside_brackets(text).is_none() {
            values.extend(clean(text));
        }
    }
    values
}

fn comma_pieces(values: &BTreeSet<String>) -> impl Iterator<Item = &str> {
    values
        .iter()
        .flat_map(|value| value.split(','))
        .map(str::trim)
}

fn has_space_after_commas(value: &str) -> bool {
    value.split(',').skip(1).all(|piece| piece.starts_with(' '))
}

fn ambiguous_comma(example: &str) -> ReadError {
    ReadError::with_advice(
        format!("`{example}` could be one item or several"),
        Advice::NameListSeparator,
    )
}
