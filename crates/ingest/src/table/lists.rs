//! Lists written in one cell: `a;b`, `a|b`, a line each, `['a', 'b']` and, where it is sure, `a, b`.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use regex::Regex;

use super::Cell;
use crate::{error::Fault, text::clean};

const SURE: [char; 3] = [';', '|', '\n'];

/// What separates the items of one column's lists.
#[derive(Clone, Debug)]
pub(crate) struct ListSyntax(Vec<char>);

impl Default for ListSyntax {
    fn default() -> Self {
        Self(SURE.into())
    }
}

impl ListSyntax {
    pub fn separated_by(separator: char) -> Self {
        Self(vec![separator])
    }

    /// Whether any of these cells has a comma that could be the separator.
    pub fn may_use_commas(cells: &[&Cell]) -> bool {
        !comma_values(cells).is_empty()
    }

    /// A comma may separate labels or belong to one (`Injuries, Traumatic`). It separates if the pieces
    /// also stand alone, and belongs if none of them occurs in any other value.
    pub fn of_labels(cells: &[&Cell]) -> Result<Self, Fault> {
        let with_commas = comma_values(cells);
        let values: BTreeSet<_> = cells.iter().filter_map(|cell| cell.text()).collect();
        let mut uses = HashMap::<&str, usize>::new();
        values
            .iter()
            .flat_map(|value| value.split(','))
            .for_each(|piece| *uses.entry(piece.trim()).or_default() += 1);
        let mut pieces = with_commas
            .iter()
            .flat_map(|value| value.split(','))
            .map(str::trim);
        // Prose has a space after its commas.
        let is_name = |value: &String| value.split(',').skip(1).all(|piece| piece.starts_with(' '));
        if with_commas.iter().all(is_name)
            && pieces.clone().all(|piece| uses.get(piece) == Some(&1))
        {
            return Ok(Self::default());
        }
        if pieces.all(|piece| values.contains(piece)) {
            return Ok(Self::separated_by(','));
        }
        Err(Self::ambiguous(cells))
    }

    pub fn ambiguous(cells: &[&Cell]) -> Fault {
        let example = comma_values(cells).pop_first().unwrap_or_default();
        let help = "add `--list-separator ,` if the comma separates items, or `--list-separator ';'` if it does not";
        Fault::with_help(format!("`{example}` could be one item or several"), help)
    }

    /// A cell's items; none if the cell is null.
    pub fn split(&self, cell: &Cell) -> Option<Vec<String>> {
        static QUOTED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)""#).expect("a valid pattern"));
        let items: Vec<_> = match cell {
            Cell::Null => return None,
            Cell::List(items) => items.clone(),
            Cell::Text(_) if cell.text().is_none() => Vec::new(),
            Cell::Text(text) => {
                match (bracketed(text), serde_json::from_str::<Vec<String>>(text)) {
                    (_, Ok(items)) => items,
                    (Some(inner), _) if inner.starts_with(['\'', '"']) => QUOTED
                        .captures_iter(inner)
                        .map(|item| item.extract::<1>().1[0].to_owned())
                        .collect(),
                    (Some(inner), _) => inner.split([',', ';']).map(str::to_owned).collect(),
                    (None, _) => text.split(&self.0[..]).map(str::to_owned).collect(),
                }
            }
        };
        Some(items.iter().filter_map(|item| clean(item)).collect())
    }
}

fn bracketed(text: &str) -> Option<&str> {
    Some(text.trim().strip_prefix('[')?.strip_suffix(']')?.trim())
}

/// The values with a comma, unless the column shows another separator.
fn comma_values(cells: &[&Cell]) -> BTreeSet<String> {
    let texts = cells.iter().filter_map(|cell| {
        if let Cell::Text(text) = cell {
            Some(text)
        } else {
            None
        }
    });
    if texts.clone().any(|text| text.contains(SURE)) {
        return BTreeSet::new();
    }
    texts
        .filter(|text| text.contains(',') && bracketed(text).is_none())
        .filter_map(|text| clean(text))
        .collect()
}
