//! Vocabularies in tables: a user's own, Annif's CSV and BioPortal's CSV.

use std::sync::Arc;

use litlabel_core::{Advice, OwnLabel};
use serde::{Deserialize, Serialize};

use super::collected::{Collected, check_label_count};
use crate::{
    error::ReadError,
    format::Format,
    input::DataFile,
    table::{Cell, ColumnNames, ListSyntax, Row, for_each_row, parse_bool, quote_names},
};

// The usual names of each column, the best first.
const NAME_COLUMNS: &[&str] = &[
    "name",
    "preferredlabel",
    "preflabel",
    "label",
    "labels",
    "labelname",
    "term",
    "topic",
    "labelen",
];
const ID_COLUMNS: &[&str] = &["id", "code", "ui", "labelid", "classid", "uri"];
const SYNONYM_COLUMNS: &[&str] = &[
    "synonyms",
    "synonym",
    "entryterms",
    "terms",
    "aliases",
    "altlabels",
    "altlabel",
];
const DEFINITION_COLUMNS: &[&str] = &["definition", "definitions", "scopenote", "description"];
const BROADER_COLUMNS: &[&str] = &[
    "broader",
    "broaderterm",
    "broaderterms",
    "parent",
    "parents",
];
const OBSOLETE_COLUMNS: &[&str] = &["obsolete", "isobsolete", "deprecated"];

/// Columns that the user names. Each that is not named is looked for under its usual names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LabelColumns {
    /// The column of the labels' names.
    pub name: Option<String>,
    /// The column of their ids.
    pub id: Option<String>,
    /// The column of lists of synonyms.
    pub synonyms: Option<String>,
    /// The column of definitions.
    pub definition: Option<String>,
    /// The column of lists of broader labels, by name or id.
    pub broader: Option<String>,
    /// What separates the items of a list in one cell.
    pub list_separator: Option<char>,
}

impl LabelColumns {
    /// The column of names, or what shows that a table is Annif's.
    pub(super) fn name_column(&self) -> ColumnNames {
        ColumnNames::given_or_usual(self.name.as_slice(), &[NAME_COLUMNS, &["uri"]].concat())
    }
}

/// The names under which each column of a vocabulary is looked for.
struct WantedColumns {
    name: ColumnNames,
    id: ColumnNames,
    synonyms: ColumnNames,
    definition: ColumnNames,
    broader: ColumnNames,
    obsolete: ColumnNames,
}

impl WantedColumns {
    fn new(given: &LabelColumns) -> Self {
        Self {
            name: ColumnNames::given_or_usual(given.name.as_slice(), NAME_COLUMNS),
            id: ColumnNames::given_or_usual(given.id.as_slice(), ID_COLUMNS),
            synonyms: ColumnNames::given_or_usual(given.synonyms.as_slice(), SYNONYM_COLUMNS),
            definition: ColumnNames::given_or_usual(
                given.definition.as_slice(),
                DEFINITION_COLUMNS,
            ),
            broader: ColumnNames::given_or_usual(given.broader.as_slice(), BROADER_COLUMNS),
            obsolete: ColumnNames::usual(OBSOLETE_COLUMNS),
        }
    }

    fn all(&self) -> [&ColumnNames; 5] {
        [
            &self.name,
            &self.id,
            &self.synonyms,
            &self.definition,
            &self.broader,
        ]
    }

    fn locate(&self, header: &Arc<[String]>) -> LabelPositions {
        let mut name = Vec::from_iter(self.name.best_position(header));
        let publisher = Publisher::of(header);
        if publisher == Some(Publisher::Annif) && !self.name.from_user {
            // A concept without an English name takes one in another language.
            name.extend((0..header.len()).filter(|&position| is_annif_label(&header[position])));
        }
        LabelPositions {
            header: header.clone(),
            publisher,
            name,
            obsolete: self.obsolete.best_position(header),
            id: self.id.best_position(header),
            synonyms: self.synonyms.best_position(header),
            definition: self.definition.best_position(header),
            broader: self.broader.best_position(header),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Publisher {
    Annif,
    BioPortal,
}

impl Publisher {
    fn of(header: &[String]) -> Option<Self> {
        let has = |name| ColumnNames::usual(&[name]).best_position(header).is_some();
        if has("classid") && has("preferredlabel") && has("obsolete") {
            Some(Self::BioPortal)
        } else if has("uri") && header.iter().any(|column| is_annif_label(column)) {
            Some(Self::Annif)
        } else {
            None
        }
    }
}

/// Annif has a column of names for each language, such as `label_fi`.
fn is_annif_label(column: &str) -> bool {
    column.to_lowercase().starts_with("label_")
}

/// Where each column is in one header.
#[derive(Default)]
struct LabelPositions {
    header: Arc<[String]>,
    publisher: Option<Publisher>,
    name: Vec<usize>,
    obsolete: Option<usize>,
    id: Option<usize>,
    synonyms: Option<usize>,
    definition: Option<usize>,
    broader: Option<usize>,
}

/// A label whose lists are not yet split. Whether a comma separates them depends on the whole column.
struct LabelRow {
    name: String,
    id: Option<String>,
    synonyms: Cell,
    definition: Option<String>,
    broader: Cell,
}

impl LabelRow {
    fn read(row: &Row, positions: &LabelPositions) -> Result<Self, ReadError> {
        let Some(name) = row.first_text(&positions.name) else {
            let problem = format!(
                "a label has no name (the columns are {})",
                quote_names(&row.columns)
            );
            return Err(ReadError::with_advice(problem, Advice::NameColumnOfNames));
        };
        Ok(Self {
            name,
            id: row.cell(positions.id).text(),
            synonyms: row.cell(positions.synonyms).clone(),
            definition: row.cell(positions.definition).text(),
            broader: row.cell(positions.broader).clone(),
        })
    }

    fn into_label(self, lists: &ListSyntax) -> OwnLabel {
        OwnLabel {
            name: self.name,
            id: self.id,
            synonyms: lists.split(&self.synonyms).unwrap_or_default(),
            definition: self.definition,
            broader: lists.split(&self.broader).unwrap_or_default(),
        }
    }
}

pub(super) fn read(
    file: DataFile<'_>,
    format: Format,
    given: &LabelColumns,
) -> Result<Collected, ReadError> {
    let wanted = WantedColumns::new(given);
    let mut positions = LabelPositions::default();
    let mut rows = Vec::new();
    for_each_row(file, format, &wanted.all(), |row| {
        if rows.is_empty() {
            for names in wanted.all() {
                names.check(&row.columns)?;
            }
        }
        if positions.header != row.columns {
            positions = wanted.locate(&row.columns);
        }
        let obsolete = row.cell(positions.obsolete).text();
        if obsolete.as_deref().and_then(parse_bool) != Some(true) {
            rows.push(LabelRow::read(&row, &positions)?);
        }
        check_label_count(rows.len())
    })?;

    let is_from_bioportal = positions.publisher == Some(Publisher::BioPortal);
    let separator = given.list_separator.or(is_from_bioportal.then_some('|'));
    if separator.is_none() {
        let synonyms: Vec<_> = rows.iter().map(|row| &row.synonyms).collect();
        ListSyntax::refuse_doubtful_commas(&synonyms)?;
    }
    let lists = ListSyntax::new(separator);
    Ok(Collected {
        labels: rows.into_iter().map(|row| row.into_label(&lists)).collect(),
        is_published: positions.publisher.is_some(),
    })
}
