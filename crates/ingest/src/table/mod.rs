//! Rows with named cells, from CSV, TSV, JSON and Parquet alike. What the columns mean is the caller's.

mod delimited;
mod json;
mod lists;
mod parquet;
mod values;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use json::{Frame, for_each_object};
pub(crate) use lists::ListSyntax;
pub(crate) use values::{identifier, plain_number, truth};

use crate::{
    Format,
    error::Fault,
    input::Member,
    limits::{check_bytes, check_items},
    text::clean,
};

/// One row. Rows of JSON need not have the same columns.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub columns: Arc<[String]>,
    pub cells: Vec<Cell>,
}

impl Row {
    /// Any cell may be a list, so its separators count as items.
    fn check_limits(&self) -> Result<(), Fault> {
        let texts = self.cells.iter().flat_map(|cell| match cell {
            Cell::Null => &[],
            Cell::Text(text) => std::slice::from_ref(text),
            Cell::List(items) => &items[..],
        });
        check_bytes(texts.clone().map(|text| text.len() as u64).sum())?;
        check_items(
            texts
                .map(|text| {
                    1 + text
                        .bytes()
                        .filter(|byte| matches!(byte, b',' | b';' | b'|' | b'\n'))
                        .count()
                })
                .sum(),
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    /// No value at all, which CSV cannot say.
    Null,
    Text(String),
    List(Vec<String>),
}

/// What pandas, R, databases and publishers write for a value that is missing.
const PLACEHOLDERS: [&str; 8] = [
    "NA",
    "N/A",
    "#N/A",
    "NaN",
    "NULL",
    "\\N",
    "No abstract available",
    "[No abstract available]",
];

impl Cell {
    /// The value on one line; none if it is blank or a placeholder. A list's items are sections.
    pub fn text(&self) -> Option<String> {
        let is_placeholder = |text: &str| {
            // `Na` is sodium.
            text != "Na"
                && PLACEHOLDERS
                    .iter()
                    .any(|known| known.eq_ignore_ascii_case(text.trim_end_matches('.')))
        };
        match self {
            Self::Null => None,
            Self::Text(text) => clean(text).filter(|text| !is_placeholder(text)),
            Self::List(items) => Some(items.join("\n")).filter(|text| !text.is_empty()),
        }
    }

    fn from_json(value: &Value) -> Self {
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        match value {
            Value::Null => Self::Null,
            Value::Array(items) => Self::List(
                items
                    .iter()
                    .filter(|item| !item.is_null())
                    .filter_map(|item| clean(&text(item)))
                    .collect(),
            ),
            scalar => Self::Text(text(scalar)),
        }
    }
}

/// A column's name without case, spaces and punctuation: `PubMed_ID` is `pubmedid`.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// The names under which one kind of column is looked for, the best first.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// Each as it is written, and as a [`plain_name`].
    names: Vec<(String, String)>,
    /// Whether the user named it, so that it must be there.
    pub named: bool,
}

impl Column {
    pub fn new<'a>(given: impl IntoIterator<Item = &'a String>, usual: &[&str]) -> Self {
        let given: Vec<_> = given.into_iter().cloned().collect();
        let named = !given.is_empty();
        let names = if named {
            given
        } else {
            usual.iter().map(|name| name.to_string()).collect()
        };
        Self {
            names: names
                .into_iter()
                .map(|name| (name.clone(), plain_name(&name)))
                .collect(),
            named,
        }
    }

    pub fn is(&self, column: &str) -> bool {
        let column = plain_name(column);
        self.names.iter().any(|(_, plain)| *plain == column)
    }

    /// Each of its names, with the places of the columns that have it.
    fn places<'a>(&'a self, columns: &[String]) -> impl Iterator<Item = (&'a str, Vec<usize>)> {
        let columns: Vec<_> = columns.iter().map(|name| plain_name(name)).collect();
        self.names.iter().map(move |(name, plain)| {
            (
                &**name,
                (0..columns.len())
                    .filter(|&at| columns[at] == *plain)
                    .collect(),
            )
        })
    }

    /// Its places among `columns`, the best first.
    pub fn find(&self, columns: &[String]) -> Vec<usize> {
        self.places(columns)
            .flat_map(|(_, places)| places)
            .collect()
    }

    /// Fails if the user named a column that is not among these, or if its name stands twice.
    pub fn check(&self, columns: &[String]) -> Result<(), Fault> {
        for (name, places) in self.places(columns) {
            match places.len() {
                0 if self.named => {
                    return Err(Fault::new(format!(
                        "no column is named `{name}` among {}",
                        listed(columns)
                    )));
                }
                0 => {}
                1 if self.named => {}
                1 => return Ok(()),
                _ => {
                    return Err(Fault::with_help(
                        format!("two columns are named `{name}`"),
                        "rename or remove one",
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Where each kind of column is, looked up again only when a row has other columns than the one before.
pub(crate) struct Places<'a, const N: usize> {
    kinds: &'a [Column; N],
    columns: Arc<[String]>,
    places: [Option<usize>; N],
}

impl<'a, const N: usize> Places<'a, N> {
    pub fn new(kinds: &'a [Column; N]) -> Self {
        Self {
            kinds,
            columns: Arc::default(),
            places: [None; N],
        }
    }

    /// The best place of each kind.
    pub fn in_row(&mut self, row: &Row) -> [Option<usize>; N] {
        if self.columns != row.columns {
            self.columns = row.columns.clone();
            self.places = self
                .kinds
                .each_ref()
                .map(|kind| kind.find(&row.columns).first().copied());
        }
        self.places
    }
}

/// Names for a message, cut short if they are a row of data.
pub(crate) fn listed(columns: &[String]) -> String {
    let short = |name: &String| {
        format!(
            "`{}`",
            name.chars().take(30).collect::<String>().escape_debug()
        )
    };
    columns
        .iter()
        .take(20)
        .map(short)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Calls `read` on each row that is not empty. `known` finds the header in a text that has a title
/// above it: it is the row with the most of those columns.
pub(crate) fn for_each_row(
    member: Member<'_>,
    format: Format,
    known: &[&Column],
    read: &mut dyn FnMut(Row) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut read = |row: Row| {
        row.check_limits()?;
        // A table that was copied from Markdown ends in a fence.
        if row
            .cells
            .iter()
            .filter_map(Cell::text)
            .any(|text| text != "```")
        {
            read(row)
        } else {
            Ok(())
        }
    };
    match format {
        Format::Parquet => parquet::read(member.text, &mut read),
        Format::Csv | Format::Tsv => {
            delimited::read(member.text, format == Format::Tsv, known, &mut read)
        }
        Format::Jsonl => {
            let frame = if member.head.starts_with('[') {
                Frame::Wrapped
            } else {
                Frame::Bare
            };
            for_each_object(member.text, frame, |json| {
                let object: serde_json::Map<_, _> = serde_json::from_str(json)?;
                read(Row {
                    columns: object.keys().cloned().collect(),
                    cells: object.values().map(Cell::from_json).collect(),
                })
            })
        }
        _ => Err(Fault::with_help(
            "it is not a table",
            "give CSV, TSV, JSON Lines or Parquet",
        )),
    }
}

/// A copy that can be read more than once, in memory unless it is large.
fn spool(mut text: impl std::io::Read) -> Result<tempfile::SpooledTempFile, Fault> {
    let mut copy = tempfile::spooled_tempfile(64 << 20);
    std::io::copy(&mut text, &mut copy)?;
    Ok(copy)
}
