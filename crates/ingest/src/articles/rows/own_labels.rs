//! The user's own labels in a table of articles.
//!
//! They are written as a list in one column, or as binary columns: a column of 0 and 1 for each label.

use std::collections::HashMap;

use litlabel_core::Advice;

use super::{columns::ArticleFields, database::Database, sample::ColumnSample};
use crate::{
    articles::writer::ArticleWriter,
    error::ReadError,
    table::{ListSyntax, Row, normalize_name, parse_bool},
    text::{is_whole_number, remove_repeats},
};

/// Columns of small numbers, and databases' flags, that are no labels.
const NEVER_LABELS: &[&str] = &[
    "",
    "unnamed0",
    "index",
    "row",
    "no",
    "number",
    "volume",
    "issue",
    "page",
    "pages",
    "version",
    "citations",
    "citedby",
    "citedbycount",
    "timescited",
    "vol",
    "issuenumber",
    "journalvolume",
    "startpage",
    "endpage",
    "firstpage",
    "lastpage",
    "pagestart",
    "pageend",
    "pagecount",
    "numpages",
    "numberofpages",
    "month",
    "publishedmonth",
    "day",
    "edition",
    "supplement",
    "partnumber",
    "retracted",
    "isretracted",
    "isparatext",
    "isxpac",
    "isoa",
    "isopenaccess",
    "hasfulltext",
    "inepmc",
    "inpmc",
];

/// A list of this many values or more, all of them 0 or 1, is a vector and not a list of names.
const MIN_VECTOR_LENGTH: usize = 3;

/// How a table writes its labels.
pub(super) enum LabelLayout {
    /// The columns of these names are one label each.
    BinaryColumns(Vec<String>),
    /// A cell lists an article's labels. A table without labels has no such cell.
    Lists(ListSyntax),
}

impl LabelLayout {
    /// Tells the layout from the first rows, and notes for the user which columns are taken for labels.
    pub fn detect(
        sample: &ColumnSample<'_>,
        fields: &ArticleFields,
        database: Option<Database>,
        list_separator: Option<char>,
        writer: &ArticleWriter<'_>,
    ) -> Result<Self, ReadError> {
        let positions = fields.labels.positions(&sample.header);
        let label_columns: Vec<_> = positions
            .into_iter()
            .map(|position| sample.header[position].clone())
            .collect();
        let syntax = match (list_separator, label_columns.first()) {
            (None, Some(column)) => ListSyntax::detect_for_labels(sample.cells(column))?,
            _ => ListSyntax::new(list_separator),
        };

        let is_binary = |column: &String| sample.is_binary(column);
        let binary_columns = if label_columns.is_empty() {
            find_binary_columns(sample, fields, database, writer)
        } else if fields.labels.from_user && label_columns.iter().any(is_binary) {
            label_columns
        } else {
            Vec::new()
        };
        if binary_columns.is_empty() {
            return Ok(Self::Lists(syntax));
        }
        for column in &binary_columns {
            writer.note(&format!("label column {column}"));
        }
        Ok(Self::BinaryColumns(binary_columns))
    }

    /// The positions of the columns that hold labels.
    pub fn locate(&self, header: &[String], fields: &ArticleFields) -> Vec<usize> {
        match self {
            Self::BinaryColumns(columns) => {
                let mut first_positions = HashMap::new();
                for (position, name) in header.iter().enumerate() {
                    first_positions.entry(name).or_insert(position);
                }
                columns
                    .iter()
                    .filter_map(|name| first_positions.get(name).copied())
                    .collect()
            }
            Self::Lists(_) if fields.labels.from_user => fields.labels.positions(header),
            Self::Lists(_) => Vec::from_iter(fields.labels.best_position(header)),
        }
    }

    /// A row's labels. None means that the article was not labelled, and an empty list that no label applies.
    pub fn read(&self, row: &Row, positions: &[usize]) -> Result<Option<Vec<String>>, ReadError> {
        match self {
            Self::BinaryColumns(_) => read_binary_columns(row, positions).map(Some),
            Self::Lists(syntax) => read_lists(row, positions, syntax),
        }
    }
}

/// The binary columns among those that hold no other field.
fn find_binary_columns(
    sample: &ColumnSample<'_>,
    fields: &ArticleFields,
    database: Option<Database>,
    writer: &ArticleWriter<'_>,
) -> Vec<String> {
    let mut binary_columns = Vec::new();
    for column in &sample.header {
        if fields.includes(column)
            || database.is_some_and(|database| database.wrote_column(column))
            || NEVER_LABELS.contains(&normalize_name(column).as_str())
        {
            continue;
        }
        if sample.is_binary(column) {
            binary_columns.push(column.clone());
        } else if is_nearly_binary(sample, column) {
            writer.note(&format!("doubtful column {column}"));
        }
    }
    binary_columns
}

/// Whether a column may be a label with a few stray values: at least half of its values are yes or no.
fn is_nearly_binary(sample: &ColumnSample<'_>, column: &str) -> bool {
    let values: Vec<_> = sample.values(column).collect();
    let others: Vec<_> = values
        .iter()
        .filter(|value| parse_bool(value).is_none())
        .collect();
    // A column of counts is mostly 0 and 1 too, and is nobody's label.
    let holds_counts = others.iter().all(|value| is_whole_number(value));
    !holds_counts && 2 * others.len() <= values.len()
}

fn read_binary_columns(row: &Row, positions: &[usize]) -> Result<Vec<String>, ReadError> {
    let mut labels = Vec::new();
    for &position in positions {
        let label = &row.columns[position];
        let Some(value) = row.cells[position].text() else {
            continue;
        };
        let applies = parse_bool(&value).ok_or_else(|| {
            ReadError::with_advice(
                format!("`{value}` is neither 0 nor 1 in the label column `{label}`"),
                Advice::NameLabelColumns,
            )
        })?;
        if applies {
            labels.push(label.clone());
        }
    }
    Ok(labels)
}

fn read_lists(
    row: &Row,
    positions: &[usize],
    syntax: &ListSyntax,
) -> Result<Option<Vec<String>>, ReadError> {
    let lists: Vec<_> = positions
        .iter()
        .filter_map(|&position| syntax.split(&row.cells[position]))
        .collect();
    if lists.is_empty() {
        return Ok(None);
    }
    let mut labels = lists.concat();
    let is_binary = |label: &String| parse_bool(label).is_some();
    if labels.len() >= MIN_VECTOR_LENGTH && labels.iter().all(is_binary) {
        return Err(ReadError::with_advice(
            "the labels are a vector of 0 and 1 without names",
            Advice::General("give their names, or a column each"),
        ));
    }
    remove_repeats(&mut labels);
    Ok(Some(labels))
}
