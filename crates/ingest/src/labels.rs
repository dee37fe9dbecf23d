//! Imports a user's own vocabulary from tables.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use litlabel_core::{Advice, OwnLabel, Progress};
use litlabel_store::{Counts, Fingerprint, Key, Outcome, StoreError, Summary, Workspace};
use serde::{Deserialize, Serialize};

use crate::{
    encoding::Encoding,
    error::{IngestError, ReadError},
    format::Format,
    input::{DataFile, read_inputs},
    table::{Cell, ColumnNames, ListSyntax, Row, for_each_row, quote_names},
};

/// This is more than all of MeSH with its supplementary records.
const MAX_LABELS: usize = 500_000;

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
];
const ID_COLUMNS: &[&str] = &["id", "code", "ui", "labelid", "classid"];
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

/// Replaces the vocabulary of that name with the labels in these tables.
pub fn import_labels(
    workspace: &Workspace,
    vocabulary: &str,
    files: &[PathBuf],
    columns: &LabelColumns,
    encoding: Option<Encoding>,
    progress: &dyn Progress,
) -> Result<Outcome, IngestError> {
    let per_input = read_inputs(files, progress, |input| {
        let mut labels = Vec::new();
        input.for_each_file(encoding, |file| {
            labels.extend(read_table(file, columns)?);
            Ok(())
        })?;
        Ok((input.name(), labels))
    })?;
    let mut file_names = Vec::new();
    let mut labels = Vec::new();
    for (file_name, labels_of_file) in per_input {
        file_names.push(file_name);
        labels.extend(labels_of_file);
    }
    let file_names = file_names.join(", ");
    sort_and_check(&mut labels).map_err(|error| error.in_file(&file_names))?;
    resolve_broader_ids(&mut labels);

    let fingerprint = Fingerprint::of(&labels);
    let outcome = workspace.ensure(Key::Vocabulary(vocabulary.into()), &fingerprint, |draft| {
        let shard = draft.shard::<StoreError>(&fingerprint, &file_names, |shard| {
            shard.count("labels", labels.len());
            shard.write(&labels)
        })?;
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total([&shard]));
        draft.publish(vec![shard], summary)
    })?;
    Ok(outcome)
}

/// The names under which each column of a vocabulary is looked for.
struct WantedColumns {
    name: ColumnNames,
    id: ColumnNames,
    synonyms: ColumnNames,
    definition: ColumnNames,
    broader: ColumnNames,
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
        LabelPositions {
            header: header.clone(),
            name: self.name.best_position(header),
            id: self.id.best_position(header),
            synonyms: self.synonyms.best_position(header),
            definition: self.definition.best_position(header),
            broader: self.broader.best_position(header),
        }
    }
}

/// Where each column is in one header.
#[derive(Default)]
struct LabelPositions {
    header: Arc<[String]>,
    name: Option<usize>,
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
        let Some(name) = row.cell(positions.name).text() else {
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

fn read_table(file: DataFile<'_>, given: &LabelColumns) -> Result<Vec<OwnLabel>, ReadError> {
    let format = Format::detect(&file)?;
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
        rows.push(LabelRow::read(&row, &positions)?);
        if rows.len() > MAX_LABELS {
            return Err(ReadError::new(format!(
                "the limit of {MAX_LABELS} labels is passed"
            )));
        }
        Ok(())
    })?;

    if given.list_separator.is_none() {
        let synonyms: Vec<_> = rows.iter().map(|row| &row.synonyms).collect();
        ListSyntax::refuse_doubtful_commas(&synonyms)?;
    }
    let lists = ListSyntax::new(given.list_separator);
    Ok(rows.into_iter().map(|row| row.into_label(&lists)).collect())
}

/// Sorts the labels by name and drops exact repeats. Refuses two different labels of one name, and no label at all.
fn sort_and_check(labels: &mut Vec<OwnLabel>) -> Result<(), ReadError> {
    if labels.is_empty() {
        return Err(ReadError::new("it has no label"));
    }
    labels.sort_by_cached_key(|label| label.name.to_lowercase());
    labels.dedup();
    for (label, next) in labels.iter().zip(&labels[1..]) {
        if label.name.to_lowercase() == next.name.to_lowercase() {
            return Err(ReadError::with_advice(
                format!("two rows differ for the label `{}`", label.name),
                Advice::General("give each label one row"),
            ));
        }
    }
    Ok(())
}

/// Where a broader label is given by its id, puts its name instead.
fn resolve_broader_ids(labels: &mut [OwnLabel]) {
    let names_by_id: HashMap<_, _> = labels
        .iter()
        .filter_map(|label| Some((label.id.clone()?, label.name.clone())))
        .collect();
    for broader in labels.iter_mut().flat_map(|label| &mut label.broader) {
        if let Some(name) = names_by_id.get(broader) {
            broader.clone_from(name);
        }
    }
}
