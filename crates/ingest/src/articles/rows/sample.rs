//! The first rows of a table, seen column by column.

use std::collections::{HashMap, HashSet};

use super::columns::ArticleFields;
use crate::table::{Cell, Row, parse_bool};

pub(super) struct ColumnSample<'a> {
    /// The first row's columns, and then those that only later rows have.
    pub header: Vec<String>,
    /// The cells of the rows that have a title or an abstract. Any other row may be a footer, such as a total.
    cells_by_column: HashMap<&'a str, Vec<&'a Cell>>,
}

impl<'a> ColumnSample<'a> {
    /// `rows` must not be empty.
    pub fn new(rows: &'a [Row], fields: &ArticleFields) -> Self {
        let mut header = rows[0].columns.to_vec();
        let mut seen: HashSet<_> = rows[0].columns.iter().collect();
        let mut cells_by_column = HashMap::<&str, Vec<&Cell>>::new();
        for rows_alike in rows.chunk_by(|a, b| a.columns == b.columns) {
            let columns = &rows_alike[0].columns;
            for name in columns.iter() {
                if seen.insert(name) {
                    header.push(name.clone());
                }
            }
            let text_positions = fields.text_positions(columns);
            for row in rows_alike {
                if row.first_text(&text_positions).is_none() {
                    continue;
                }
                for (name, cell) in columns.iter().zip(&row.cells) {
                    cells_by_column.entry(name).or_default().push(cell);
                }
            }
        }
        Self {
            header,
            cells_by_column,
        }
    }

    pub fn cells(&self, column: &str) -> &[&'a Cell] {
        self.cells_by_column.get(column).map_or(&[], Vec::as_slice)
    }

    /// The texts of a column's cells that are not blank.
    pub fn values(&self, column: &str) -> impl Iterator<Item = String> {
        self.cells(column).iter().filter_map(|cell| cell.text())
    }

    /// Whether a column has values, and each is yes or no.
    pub fn is_binary(&self, column: &str) -> bool {
        let mut values = self.values(column).peekable();
        values.peek().is_some() && values.all(|value| parse_bool(&value).is_some())
    }
}
