//! Tables that say something of articles and labels: verdicts, gold labels and others' predictions.

use std::{collections::HashMap, path::Path};

use litlabel_core::{DocId, Silent};

use crate::{
    Encoding, Format, IngestError,
    error::Fault,
    input::read_each,
    table::{Column, Places, Row, for_each_row, identifier, listed, truth},
};

/// What a curator writes for "I cannot tell".
const UNDECIDED: [&str; 6] = ["?", "-", "maybe", "unsure", "unclear", "skip"];

/// What a table says of one article and one label.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// Whether it deserves the label. A bare score must be above one half.
    pub value: bool,
    /// The score, else 0 or 1.
    pub score: f32,
    /// Whether the column `chosen` says `random`.
    pub random: bool,
}

/// The filled-in rows of a sheet for review.
pub fn read_verdicts(path: &Path, encoding: Option<Encoding>) -> Result<Vec<Mark>, IngestError> {
    read(path, encoding, &["verdict"], false)
}

/// A table with a row per article and label, or with a row per article and a column per label.
/// In the first, `value` is from the column `name`, such as `gold`.
pub fn read_marks(path: &Path, name: &str) -> Result<Vec<Mark>, IngestError> {
    read(path, None, &[name], true)
}

fn read(
    path: &Path,
    encoding: Option<Encoding>,
    names: &[&str],
    may_be_wide: bool,
) -> Result<Vec<Mark>, IngestError> {
    let columns = [
        &["docid", "pmid", "pubmedid", "id"][..],
        &["label"],
        names,
        &["score"],
        &["chosen"],
    ]
    .map(|names| Column::new(None, names));
    let files = read_each(&[path.into()], &Silent, |input, progress| {
        let (mut marks, mut seen, mut places) = (Vec::new(), HashMap::new(), Places::new(&columns));
        input.for_each_member(encoding, progress, |member| {
            let format = Format::of(&member)?;
            for_each_row(member, format, &columns.each_ref(), &mut |row| {
                for mark in row_marks(&row, places.in_row(&row), (names[0], may_be_wide))? {
                    match seen.insert((mark.label.clone(), mark.doc_id.clone()), mark.value) {
                        None => marks.push(mark),
                        Some(earlier) if earlier == mark.value => {}
                        Some(_) => {
                            return Err(Fault::new(format!(
                                "article {} is both right and wrong for `{}`",
                                mark.doc_id, mark.label
                            )));
                        }
                    }
                }
                Ok(())
            })
        })?;
        Ok(marks)
    })?;
    Ok(files.concat())
}

fn row_marks(
    row: &Row,
    places: [Option<usize>; 5],
    (name, may_be_wide): (&str, bool),
) -> Result<Vec<Mark>, Fault> {
    let missing = |name: &str| {
        Fault::new(format!(
            "no column is named `{name}` among {}",
            listed(&row.columns)
        ))
    };
    let [id, label, value, score, chosen] = places.map(|place| row.cells[place?].text());
    let id_place = places[0].ok_or_else(|| missing("doc_id"))?;
    let doc_id = || {
        Ok::<_, Fault>(DocId::from(identifier(unguarded(
            id.clone()
                .ok_or_else(|| Fault::new("the article's id is missing"))?,
        ))?))
    };

    if places[1].is_none() && may_be_wide {
        let cells = row
            .columns
            .iter()
            .zip(&row.cells)
            .enumerate()
            .filter(|(place, (name, _))| *place != id_place && !name.is_empty());
        let mark = |(_, (label, cell)): (usize, (&String, &crate::table::Cell))| {
            let score = number(&cell.text().unwrap_or("0".into()))?;
            Ok(Mark {
                label: label.clone(),
                doc_id: doc_id()?,
                value: score > 0.5,
                score,
                random: false,
            })
        };
        return cells.map(mark).collect();
    }
    places[1].ok_or_else(|| missing("label"))?;
    let score = score
        .filter(|_| may_be_wide)
        .map(|text| number(&text))
        .transpose()?;
    let value = match (
        places[2],
        value.filter(|text| !UNDECIDED.contains(&&*text.to_lowercase())),
    ) {
        (None, _) => score.ok_or_else(|| missing(name))? > 0.5,
        (_, None) => return Ok(Vec::new()),
        (_, Some(text)) => truth(&text).ok_or_else(|| {
            Fault::with_help(
                format!("`{text}` is neither yes nor no"),
                "write yes or no, or leave the cell empty",
            )
        })?,
    };
    let label = unguarded(label.ok_or_else(|| Fault::new("the label is missing"))?);
    let random = chosen.is_some_and(|how| how.eq_ignore_ascii_case("random"));
    Ok(vec![Mark {
        label,
        doc_id: doc_id()?,
        value,
        score: score.unwrap_or(f32::from(value)),
        random,
    }])
}

fn number(text: &str) -> Result<f32, Fault> {
    let parsed = text
        .replace(',', ".")
        .parse::<f32>()
        .ok()
        .filter(|number| number.is_finite());
    parsed
        .or(truth(text).map(f32::from))
        .ok_or_else(|| Fault::new(format!("`{text}` is not a number")))
}

/// Without the apostrophe that an export put before a formula's sign.
fn unguarded(text: String) -> String {
    text.strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .map_or(text.clone(), str::to_owned)
}
