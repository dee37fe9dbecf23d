//! Articles from the rows of a table.
//!
//! The first rows are held back as a sample, which shows how the table writes its labels.

mod authors;
mod citation;
mod columns;
mod database;
mod identity;
mod keywords;
mod own_labels;
mod sample;

use std::mem;

use litlabel_core::{Document, Ui};

use self::{
    citation::CitationPositions,
    columns::{ArticleFields, ArticlePositions},
    database::Database,
    identity::IdReader,
    keywords::read_keywords,
    own_labels::LabelLayout,
    sample::ColumnSample,
};
use super::{heading::parse_heading_with_ui, options::ArticleColumns, writer::ArticleWriter};
use crate::{
    error::ReadError,
    format::Format,
    input::DataFile,
    limits::{MEGABYTE, check_record_items},
    table::{ListSyntax, Row, for_each_row, normalize_name, plain_number},
    text::{first_year, is_whole_number, leading_year},
};

/// The sample ends at this many rows or, if the rows are huge, at this much text.
const SAMPLE_ROWS: usize = 5000;
const SAMPLE_BYTES: u64 = 256 * MEGABYTE;

/// What stands for a missing abstract, beside the placeholders of any cell.
const NO_ABSTRACT: [&str; 7] = [
    "",
    "0",
    "none",
    "noabstract",
    "notavailable",
    "abstractnotavailable",
    "noabstractisavailableforthisarticle",
];

pub(super) fn read(
    file: DataFile<'_>,
    format: Format,
    given: &ArticleColumns,
    writer: &mut ArticleWriter<'_>,
) -> Result<(), ReadError> {
    let fields = ArticleFields::new(given, None);
    let mut sample = Vec::new();
    let mut sample_bytes = 0;
    let mut reader = None::<RowReader>;
    // An error in the sample names its own row. It is kept here, since `for_each_row` would add the place of the
    // sample's last row to it.
    let mut sample_error = None;

    let result = for_each_row(file, format, &fields.all(), |row| {
        if let Some(reader) = &mut reader {
            return reader.read_row(&row, writer);
        }
        sample_bytes += row.bytes();
        sample.push(row);
        if sample.len() < SAMPLE_ROWS && sample_bytes < SAMPLE_BYTES {
            return Ok(());
        }
        match RowReader::start(&mem::take(&mut sample), given, writer) {
            Ok(started) => reader = Some(started),
            Err(error) => {
                sample_error = Some(error);
                return Err(ReadError::new("the first rows cannot be read"));
            }
        }
        Ok(())
    });
    if let Some(error) = sample_error {
        return Err(error);
    }
    result?;

    let whole_table_is_sample = reader.is_none();
    if whole_table_is_sample {
        RowReader::start(&sample, given, writer)?;
    }
    Ok(())
}

/// Turns the rows of one table into articles.
struct RowReader {
    database: Option<Database>,
    fields: ArticleFields,
    ids: IdReader,
    label_layout: LabelLayout,
    /// How headings, keywords and publication types are listed.
    list_syntax: ListSyntax,
    /// The positions are looked up again when a row has other columns than the one before.
    positions: ArticlePositions,
    label_positions: Vec<usize>,
    citation: CitationPositions,
}

impl RowReader {
    /// Learns the table's layout from its first rows, and then reads them.
    fn start(
        first_rows: &[Row],
        given: &ArticleColumns,
        writer: &mut ArticleWriter<'_>,
    ) -> Result<Self, ReadError> {
        if first_rows.is_empty() {
            return Err(ReadError::new("it has no row of data"));
        }
        let database = Database::of(&first_rows[0].columns);
        let fields = ArticleFields::new(given, database);
        let sample = ColumnSample::new(first_rows, &fields);
        fields.check(&sample.header)?;
        writer.set_table_layout(&sample.header);
        let mut reader = Self {
            database,
            ids: IdReader::new(
                &sample,
                &fields.id.positions(&sample.header),
                fields.id.from_user,
            ),
            label_layout: LabelLayout::detect(
                &sample,
                &fields,
                database,
                given.list_separator,
                writer,
            )?,
            fields,
            citation: CitationPositions::default(),
            list_syntax: ListSyntax::new(given.list_separator),
            positions: ArticlePositions::default(),
            label_positions: Vec::new(),
        };
        for (index, row) in first_rows.iter().enumerate() {
            reader
                .read_row(row, writer)
                .map_err(|error| error.at(format!("in row {} of the data", index + 1)))?;
        }
        Ok(reader)
    }

    fn read_row(&mut self, row: &Row, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
        if self.positions.header != row.columns {
            self.positions = self.fields.locate(&row.columns);
            self.label_positions = self.label_layout.locate(&row.columns, &self.fields);
            self.citation =
                CitationPositions::locate(&row.columns, self.database, &self.label_positions);
        }
        let positions = &self.positions;
        let list_at = |position| self.list_syntax.split(row.cell(position));

        let ids = self.ids.read(row, positions)?;
        let title = row.first_text(&positions.title);
        let abstract_text = row
            .first_text(&positions.abstract_text)
            .filter(|text| !is_no_abstract(text));
        // A row without text is an article if its id is a number. Any other is a footer or a stray note.
        let has_numeric_id = ids.pmid.is_some() || is_whole_number(&ids.own);
        if title.is_none() && abstract_text.is_none() && !has_numeric_id {
            writer.skip("without a title, an abstract or a numeric id");
            return Ok(());
        }
        let has_only_title = abstract_text.is_none() && ids.pmid.is_none() && ids.own.is_empty();
        if has_only_title && title.as_deref().is_some_and(is_total) {
            writer.skip("with a spreadsheet's totals");
            return Ok(());
        }
        let date = row.first_text(&positions.year);
        let year = date.as_deref().and_then(parse_year);
        if date.is_some() && year.is_none() {
            writer.note("unread_years");
        }

        let mut headings = list_at(positions.mesh).unwrap_or_default();
        let mut own_labels = self.label_layout.read(row, &self.label_positions)?;
        // Labels that are all UIs of MeSH are the article's headings, if it has no others.
        if headings.is_empty()
            && let Some(uis) = own_labels.take_if(|labels| are_mesh_uis(labels))
        {
            headings = uis;
        }

        let named_split = row.first_text(&positions.split);
        let split = named_split.as_deref().and_then(|name| name.parse().ok());
        if named_split.is_some() && split.is_none() {
            writer.note("unread_splits");
        }
        let mut document = Document {
            doc_id: ids.own.into(),
            pmid: ids.pmid,
            doi: row.first_text(&positions.doi),
            title,
            abstract_text,
            journal: row.first_text(&positions.journal),
            year,
            keywords: read_keywords(row, &positions.keywords, &self.list_syntax, self.database),
            publication_types: list_at(positions.publication_types),
            own_labels,
            split,
            ..self.citation.read(row)
        };
        check_record_items(document.authors.as_ref().map_or(0, Vec::len))?;
        for heading in headings {
            document.push_heading(parse_heading_with_ui(&heading));
        }
        writer.add_with_markup(document)
    }
}

fn is_no_abstract(text: &str) -> bool {
    const LONGEST_PLACEHOLDER: usize = 60;
    text.len() <= LONGEST_PLACEHOLDER && NO_ABSTRACT.contains(&normalize_name(text).as_str())
}

fn is_total(title: &str) -> bool {
    ["total", "totals", "grandtotal"].contains(&normalize_name(title).as_str())
}

fn are_mesh_uis(labels: &[String]) -> bool {
    !labels.is_empty() && labels.iter().all(|label| Ui::is_well_formed(label))
}

/// The year in a cell such as `2003-11-04`, `2,003` or `20031104`.
fn parse_year(date: &str) -> Option<i32> {
    let year = first_year(&plain_number(date));
    if year.is_none() && date.len() == "YYYYMMDD".len() {
        return leading_year(date);
    }
    year
}
