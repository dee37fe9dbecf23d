//! `import labels`: a user's own vocabulary, as a table.

use std::{collections::HashMap, path::PathBuf};

use litlabel_core::{OwnLabel, Progress};
use litlabel_store::{Counts, Fingerprint, Key, Outcome, StoreError, Summary, Workspace};

use crate::{
    Encoding, Format, IngestError,
    error::Fault,
    input::{Member, read_each},
    table::{Cell, Column, ListSyntax, Places, Row, for_each_row, listed},
};

/// More than all of MeSH with its supplementary records.
const MOST_LABELS: usize = 500_000;

/// Columns that the user names. Each that is not named is looked for under its usual names.
#[derive(Clone, Debug, Default)]
#[allow(
    missing_docs,
    reason = "the fields are named after what the columns hold"
)]
pub struct LabelColumns {
    pub name: Option<String>,
    pub id: Option<String>,
    pub synonyms: Option<String>,
    pub definition: Option<String>,
    pub broader: Option<String>,
    /// What separates the items of a list in one cell.
    pub list_separator: Option<char>,
}

/// Replaces the vocabulary of that name with the labels in these tables.
pub fn import_labels(
    workspace: &Workspace,
    vocabulary: &str,
    files: &[PathBuf],
    (columns, encoding): (&LabelColumns, Option<Encoding>),
    progress: &dyn Progress,
) -> Result<Outcome, IngestError> {
    let per_file = read_each(files, progress, |input, progress| {
        let mut labels = Vec::new();
        input.for_each_member(encoding, progress, |member| {
            read(member, columns, &mut labels)
        })?;
        Ok((input.name(), labels))
    })?;
    let (names, labels): (Vec<_>, Vec<_>) = per_file.into_iter().unzip();
    let labels = link(labels.concat()).map_err(|fault| fault.in_file(names.join(", ")))?;

    let fingerprint = Fingerprint::of(&labels);
    Ok(
        workspace.ensure(Key::Vocabulary(vocabulary.into()), &fingerprint, |draft| {
            let shard = draft.shard::<StoreError>(&fingerprint, &names.join(", "), |shard| {
                shard.count("labels", labels.len());
                shard.write(&labels)
            })?;
            let summary = Summary::new(fingerprint.clone()).counting(Counts::total([&shard]));
            draft.publish(vec![shard], summary)
        })?,
    )
}

fn read(member: Member<'_>, given: &LabelColumns, labels: &mut Vec<OwnLabel>) -> Result<(), Fault> {
    let columns = [
        Column::new(
            &given.name,
            &[
                "name",
                "preferredlabel",
                "preflabel",
                "label",
                "labels",
                "labelname",
                "term",
                "topic",
            ],
        ),
        Column::new(&given.id, &["id", "code", "ui", "labelid", "classid"]),
        Column::new(
            &given.synonyms,
            &[
                "synonyms",
                "synonym",
                "entryterms",
                "terms",
                "aliases",
                "altlabels",
                "altlabel",
            ],
        ),
        Column::new(
            &given.definition,
            &["definition", "definitions", "scopenote", "description"],
        ),
        Column::new(
            &given.broader,
            &[
                "broader",
                "broaderterm",
                "broaderterms",
                "parent",
                "parents",
            ],
        ),
    ];
    let (format, mut rows, mut places) = (
        Format::of(&member)?,
        Vec::<[Cell; 5]>::new(),
        Places::new(&columns),
    );
    for_each_row(member, format, &columns.each_ref(), &mut |row: Row| {
        if rows.is_empty() {
            columns
                .iter()
                .try_for_each(|column| column.check(&row.columns))?;
        }
        let cells = places
            .in_row(&row)
            .map(|place| place.map_or(Cell::Null, |at| row.cells[at].clone()));
        if cells[0].text().is_none() {
            let problem = format!(
                "a label has no name (the columns are {})",
                listed(&row.columns)
            );
            return Err(Fault::with_help(
                problem,
                "fill it in, or name the column with `--name-column`",
            ));
        }
        rows.push(cells);
        if rows.len() > MOST_LABELS {
            Err(Fault::new(format!(
                "the limit of {MOST_LABELS} labels is passed"
            )))
        } else {
            Ok(())
        }
    })?;

    let synonyms: Vec<_> = rows.iter().map(|row| &row[2]).collect();
    if given.list_separator.is_none() && ListSyntax::may_use_commas(&synonyms) {
        return Err(ListSyntax::ambiguous(&synonyms));
    }
    let lists = given
        .list_separator
        .map(ListSyntax::separated_by)
        .unwrap_or_default();
    labels.extend(
        rows.iter()
            .map(|[name, id, synonyms, definition, broader]| OwnLabel {
                name: name.text().unwrap_or_default(),
                id: id.text(),
                synonyms: lists.split(synonyms).unwrap_or_default(),
                definition: definition.text(),
                broader: lists.split(broader).unwrap_or_default(),
            }),
    );
    Ok(())
}

/// Refuses a name that stands twice, and turns broader terms that are given by id into names.
fn link(mut labels: Vec<OwnLabel>) -> Result<Vec<OwnLabel>, Fault> {
    labels.sort_by_key(|label| label.name.to_lowercase());
    labels.dedup();
    if let Some(pair) = labels
        .windows(2)
        .find(|pair| pair[0].name.to_lowercase() == pair[1].name.to_lowercase())
    {
        return Err(Fault::with_help(
            format!("two rows differ for the label `{}`", pair[0].name),
            "give each label one row",
        ));
    }
    if labels.is_empty() {
        return Err(Fault::new("it has no label"));
    }
    let names: HashMap<_, _> = labels
        .iter()
        .filter_map(|label| Some((label.id.clone()?, label.name.clone())))
        .collect();
    for broader in labels.iter_mut().flat_map(|label| &mut label.broader) {
        *broader = names.get(broader).unwrap_or(broader).clone();
    }
    Ok(labels)
}
