//! Articles from the rows of a table.
//!
//! The first rows are held back to see how the labels are written: as a list in one column, or as a
//! column each.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use litlabel_core::{Document, Heading, Ui};
use serde::Serialize;

use super::{Sink, tagged::heading};
use crate::{
    Format,
    error::Fault,
    input::Member,
    table::{
        Cell, Column, ListSyntax, Row, for_each_row, identifier, listed, plain_name, plain_number,
        truth,
    },
    text::first_year,
};

const SURVEY_ROWS: usize = 5000;

/// Columns of small numbers that are no labels.
const NEVER_LABELS: [&str; 12] = [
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
];

/// Columns that the user names. Each that is not named is looked for under its usual names.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(
    missing_docs,
    reason = "the fields are named after what the columns hold"
)]
pub struct ArticleColumns {
    pub id: Option<String>,
    pub title: Option<String>,
    pub abstract_text: Option<String>,
    pub year: Option<String>,
    pub mesh: Option<String>,
    /// One column of lists, or a column of 0 and 1 for each label.
    pub labels: Vec<String>,
    /// What separates the items of a list in one cell.
    pub list_separator: Option<char>,
}

/// Something for each kind of column.
#[derive(Default)]
struct Kinds<T> {
    id: T,
    title: T,
    text: T,
    year: T,
    mesh: T,
    labels: T,
    journal: T,
    keywords: T,
    types: T,
    split: T,
}

impl<T> Kinds<T> {
    fn all(&self) -> [&T; 10] {
        let Self {
            id,
            title,
            text,
            year,
            mesh,
            labels,
            journal,
            keywords,
            types,
            split,
        } = self;
        [
            id, title, text, year, mesh, labels, journal, keywords, types, split,
        ]
    }

    fn map<U>(&self, convert: impl Fn(&T) -> U) -> Kinds<U> {
        let [
            id,
            title,
            text,
            year,
            mesh,
            labels,
            journal,
            keywords,
            types,
            split,
        ] = self.all().map(convert);
        Kinds {
            id,
            title,
            text,
            year,
            mesh,
            labels,
            journal,
            keywords,
            types,
            split,
        }
    }
}

fn columns(given: &ArticleColumns) -> Kinds<Column> {
    Kinds {
        id: Column::new(
            &given.id,
            &[
                "pmid",
                "pubmedid",
                "docid",
                "documentid",
                "articleid",
                "id",
                "uid",
                "doi",
            ],
        ),
        title: Column::new(
            &given.title,
            &["title", "articletitle", "documenttitle", "ti"],
        ),
        text: Column::new(
            &given.abstract_text,
            &["abstract", "abstracttext", "abstractnote", "ab", "text"],
        ),
        year: Column::new(
            &given.year,
            &[
                "year",
                "publicationyear",
                "pubyear",
                "publicationdate",
                "pubdate",
                "date",
            ],
        ),
        mesh: Column::new(
            &given.mesh,
            &["meshmajor", "meshheadings", "meshterms", "mesh", "headings"],
        ),
        labels: Column::new(
            &given.labels,
            &[
                "labels",
                "label",
                "topics",
                "categories",
                "category",
                "class",
            ],
        ),
        journal: Column::new(
            None,
            &["journal", "journalbook", "publicationtitle", "sourcetitle"],
        ),
        keywords: Column::new(None, &["keywords", "authorkeywords"]),
        types: Column::new(
            None,
            &["publicationtypes", "publicationtype", "pubtypes", "pubtype"],
        ),
        split: Column::new(None, &["split"]),
    }
}

pub(super) fn read(
    member: Member<'_>,
    format: Format,
    given: &ArticleColumns,
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    let columns = columns(given);
    let (mut held, mut reader) = (Vec::new(), None::<Reader<'_>>);
    let begin = |held: Vec<Row>, sink: &mut Sink<'_>| {
        let mut reader = Reader::survey(&columns, given, &held, sink)?;
        reader
            .flags
            .iter()
            .for_each(|name| sink.note(&format!("label column {name}")));
        for (number, row) in (1..).zip(&held) {
            reader
                .add(row, sink)
                .map_err(|fault| fault.at(format!("in row {number} of the data")))?;
        }
        Ok::<_, Fault>(reader)
    };
    // A fault in the held rows names its own place, not that of the row that ended the survey.
    let mut earlier = Ok(());
    let streamed = for_each_row(member, format, &columns.all(), &mut |row| {
        match &mut reader {
            Some(reader) => return reader.add(&row, sink),
            None => held.push(row),
        }
        if held.len() == SURVEY_ROWS {
            earlier = begin(std::mem::take(&mut held), sink).map(|begun| reader = Some(begun));
        }
        if earlier.is_ok() {
            Ok(())
        } else {
            Err(Fault::new(""))
        }
    });
    earlier.and(streamed)?;
    match reader {
        Some(_) => Ok(()),
        None if held.is_empty() => Err(Fault::new("it has no row of data")),
        None => begin(held, sink).map(drop),
    }
}

struct Reader<'a> {
    columns: &'a Kinds<Column>,
    /// The columns that are one label each.
    flags: Vec<String>,
    labels: ListSyntax,
    lists: ListSyntax,
    layout: Layout,
}

/// The last row's column names, and where each kind and each flag is among them.
#[derive(Default)]
struct Layout {
    columns: Arc<[String]>,
    kinds: Kinds<Vec<usize>>,
    flags: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn survey(
        columns: &'a Kinds<Column>,
        given: &ArticleColumns,
        rows: &[Row],
        sink: &Sink<'_>,
    ) -> Result<Self, Fault> {
        let mut names = rows[0].columns.to_vec();
        let mut seen: HashSet<_> = rows[0].columns.iter().collect();
        names.extend(
            rows.iter()
                .flat_map(|row| row.columns.iter())
                .filter(|&name| seen.insert(name))
                .cloned(),
        );
        columns
            .all()
            .iter()
            .try_for_each(|column| column.check(&names))?;
        if columns.title.find(&names).is_empty() && columns.text.find(&names).is_empty() {
            let problem = format!(
                "no column holds a title or an abstract among {}",
                listed(&names)
            );
            return Err(Fault::with_help(
                problem,
                "name one with `--title-column` or `--abstract-column`",
            ));
        }

        let mut by_name = HashMap::<&String, Vec<&Cell>>::new();
        for rows in rows.chunk_by(|a, b| a.columns == b.columns) {
            let texts = [&columns.title, &columns.text]
                .map(|column| column.find(&rows[0].columns))
                .concat();
            for row in rows
                .iter()
                .filter(|row| texts.iter().any(|&place| row.cells[place].text().is_some()))
            {
                row.columns
                    .iter()
                    .zip(&row.cells)
                    .for_each(|(name, cell)| by_name.entry(name).or_default().push(cell));
            }
        }
        let cells = |name: &String| by_name.get(name).cloned().unwrap_or_default();
        let is_flag = |name: &&String| {
            let mut values = cells(name).into_iter().filter_map(Cell::text).peekable();
            values.peek().is_some() && values.all(|value| truth(&value).is_some())
        };
        let listing: Vec<_> = columns
            .labels
            .find(&names)
            .into_iter()
            .map(|place| &names[place])
            .collect();
        let flags = match listing[..] {
            [] => {
                let unknown = |name: &&String| !columns.all().iter().any(|column| column.is(name));
                let plausible = |name: &&String| !NEVER_LABELS.contains(&&*plain_name(name));
                let (flags, others): (Vec<_>, Vec<_>) = names
                    .iter()
                    .filter(unknown)
                    .filter(plausible)
                    .partition(is_flag);
                for name in others {
                    let values: Vec<_> = cells(name).into_iter().filter_map(Cell::text).collect();
                    let odd: Vec<_> = values
                        .iter()
                        .filter(|value| truth(value).is_none())
                        .collect();
                    // A column of counts is mostly 0 and 1 too, and is nobody's label.
                    if odd.iter().any(|value| value.parse::<u64>().is_err())
                        && 2 * odd.len() <= values.len()
                    {
                        sink.note(&format!("doubtful column {name}"));
                    }
                }
                flags.into_iter().cloned().collect()
            }
            _ if columns.labels.named && listing.iter().any(is_flag) => {
                listing.iter().copied().cloned().collect()
            }
            _ => Vec::new(),
        };
        let labels = match (given.list_separator, listing.first()) {
            (Some(separator), _) => ListSyntax::separated_by(separator),
            (None, Some(name)) => ListSyntax::of_labels(&cells(name))?,
            (None, None) => ListSyntax::default(),
        };
        let lists = given
            .list_separator
            .map(ListSyntax::separated_by)
            .unwrap_or_default();
        Ok(Self {
            columns,
            flags,
            labels,
            lists,
            layout: Default::default(),
        })
    }

    fn add(&mut self, row: &Row, sink: &mut Sink<'_>) -> Result<(), Fault> {
        if self.layout.columns != row.columns {
            let places: HashMap<_, _> = row
                .columns
                .iter()
                .enumerate()
                .rev()
                .map(|(place, name)| (name, place))
                .collect();
            self.layout = Layout {
                columns: row.columns.clone(),
                kinds: self.columns.map(|column| column.find(&row.columns)),
                flags: self
                    .flags
                    .iter()
                    .filter_map(|name| places.get(name).copied())
                    .collect(),
            };
        }
        let places = &self.layout.kinds;
        let text = |places: &[usize]| places.iter().find_map(|&place| row.cells[place].text());
        let list = |places: &[usize]| {
            places
                .first()
                .and_then(|&place| self.lists.split(&row.cells[place]))
        };
        let date = text(&places.year);
        let mut document = Document {
            title: text(&places.title),
            abstract_text: text(&places.text),
            journal: text(&places.journal),
            year: date.as_ref().and_then(|date| {
                first_year(&plain_number(date))
                    .or_else(|| first_year(date.get(..4).filter(|_| date.len() == 8)?))
            }),
            keywords: list(&places.keywords).unwrap_or_default(),
            publication_types: list(&places.types),
            split: text(&places.split).and_then(|split| split.parse().ok()),
            ..Document::new(identifier(text(&places.id).unwrap_or_default())?)
        };
        // A row with a number for its id is an article even so. Any other is a footer or a stray note.
        if document.title.is_none()
            && document.abstract_text.is_none()
            && document.doc_id.as_str().parse::<u64>().is_err()
        {
            sink.note("rows_without_text");
            return Ok(());
        }
        if date.is_some() && document.year.is_none() {
            sink.note("unread_years");
        }

        let mut headings = list(&places.mesh).unwrap_or_default();
        match self.own_labels(row)? {
            Some(labels)
                if headings.is_empty()
                    && !labels.is_empty()
                    && labels.iter().all(|label| Ui::is_well_formed(label)) =>
            {
                headings = labels;
            }
            labels => document.own_labels = labels,
        }
        for text in headings {
            // Some tools write `D000818:Animals`.
            document.push_heading(
                match text
                    .split_once(':')
                    .filter(|(ui, _)| Ui::is_well_formed(ui))
                {
                    Some((ui, name)) => Heading {
                        ui: Some(ui.into()),
                        ..heading(name)
                    },
                    None => heading(&text),
                },
            );
        }
        sink.add_with_markup(document)
    }

    fn own_labels(&self, row: &Row) -> Result<Option<Vec<String>>, Fault> {
        if !self.flags.is_empty() {
            let mut labels = Vec::new();
            for (name, value) in self
                .layout
                .flags
                .iter()
                .filter_map(|&at| Some((&row.columns[at], row.cells[at].text()?)))
            {
                let wrong = || {
                    Fault::with_help(
                        format!("`{value}` is neither 0 nor 1 in the label column `{name}`"),
                        "name the label columns with `--label-column`",
                    )
                };
                labels.extend(truth(&value).ok_or_else(wrong)?.then(|| name.clone()));
            }
            return Ok(Some(labels));
        }
        let places = &self.layout.kinds.labels;
        let places = if self.columns.labels.named {
            places
        } else {
            &places[..places.len().min(1)]
        };
        let lists: Vec<_> = places
            .iter()
            .filter_map(|&place| self.labels.split(&row.cells[place]))
            .collect();
        let mut labels = lists.concat();
        if labels.len() > 2 && labels.iter().all(|label| truth(label).is_some()) {
            return Err(Fault::with_help(
                "the labels are a vector of 0 and 1 without names",
                "give their names, or a column each",
            ));
        }
        let mut seen = HashSet::new();
        labels.retain(|label| seen.insert(label.clone()));
        Ok((!lists.is_empty()).then_some(labels))
    }
}
