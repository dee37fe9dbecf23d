//! BibTeX and BibLaTeX. An entry's fields are given RIS's tags, and read as a record of RIS.

mod entries;
mod latex;

use std::{collections::HashMap, io::BufRead};

use biblatex::{Field, RawBibliography, RawChunk};

use super::{ris, tagged::TaggedRecord, writer::ArticleWriter};
use crate::{
    error::ReadError,
    limits::{check_inflation, check_record_bytes, check_record_items},
};

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut strings = Strings::default();
    let mut found_entry = false;
    entries::for_each_entry(text, |kind, fields| match kind {
        "comment" | "preamble" => Ok(()),
        "string" => {
            let definitions = parse_fields(fields, &mut strings)?;
            strings.values.extend(definitions);
            Ok(())
        }
        _ => {
            found_entry = true;
            let mut record = TaggedRecord::default();
            record.push("TY", work_type(kind))?;
            for (name, value) in parse_fields(fields, &mut strings)? {
                add_field(&mut record, &name, &value)?;
            }
            ris::add_record(record, writer)
        }
    })?;
    if !found_entry {
        return Err(ReadError::new("no line starts an entry, like `@article{`"));
    }
    Ok(())
}

/// Each field's name, in lower case, and its value as LaTeX.
fn parse_fields(fields: &str, strings: &mut Strings) -> Result<Vec<(String, String)>, ReadError> {
    check_record_items(memchr::memchr2_iter(b'=', b'#', fields.as_bytes()).count())?;
    strings.bytes_read += fields.len() as u64;
    let source = format!("@misc{{key,{fields}}}");
    let bibliography = RawBibliography::parse(&source)
        .map_err(|error| ReadError::new(format!("the BibTeX is broken ({})", error.kind)))?;
    let mut parsed = Vec::new();
    let mut entry_bytes = 0;
    for pair in bibliography
        .entries
        .iter()
        .flat_map(|entry| &entry.v.fields)
    {
        let value = strings.expand(&pair.value.v)?;
        entry_bytes += value.len() as u64;
        check_record_bytes(entry_bytes)?;
        parsed.push((pair.key.v.to_ascii_lowercase(), value));
    }
    Ok(parsed)
}

/// The file's `@string`s. Each is expanded where it is defined, so none can refer to itself.
#[derive(Default)]
struct Strings {
    values: HashMap<String, String>,
    bytes_read: u64,
    bytes_expanded: u64,
}

impl Strings {
    /// A name without a definition, such as a month's, stands for itself.
    fn expand(&mut self, field: &Field<'_>) -> Result<String, ReadError> {
        let mut value = String::new();
        for chunk in field {
            let text = match chunk.v {
                RawChunk::Normal(text) => text,
                RawChunk::Abbreviation(name) => self
                    .values
                    .get(&name.to_ascii_lowercase())
                    .map_or(name, String::as_str),
            };
            self.bytes_expanded += text.len() as u64;
            check_inflation(self.bytes_read, self.bytes_expanded)
                .map_err(|error| ReadError::new(error).at("by @string"))?;
            check_record_bytes((value.len() + text.len()) as u64)?;
            value.push_str(text);
        }
        Ok(value)
    }
}

fn add_field(record: &mut TaggedRecord, name: &str, value: &str) -> Result<(), ReadError> {
    // An address is not LaTeX, though some programs escape it as if it were.
    let address = || value.replace(['\\', '{', '}'], "");
    match name {
        "author" => {
            for author in latex::to_names(value)? {
                record.push("AU", &author)?;
            }
        }
        "keywords" | "keyword" | "author_keywords" | "keywords-plus" => {
            let list = latex::to_text(value)?;
            let separator = if list.contains(';') { ';' } else { ',' };
            for keyword in list.split(separator) {
                record.push("KW", keyword)?;
            }
        }
        "note" => {
            // Its lines stay apart, since one of them may be the PMID.
            for (number, line) in value.lines().enumerate() {
                let line = latex::to_text(line)?;
                match number {
                    0 => record.push("N1", &line)?,
                    _ => record.continue_last_field(&line)?,
                }
            }
        }
        "pages" => record.push(
            "SP",
            &latex::to_text(value)?
                .replace(['–', '—'], "-")
                .replace(" - ", "-"),
        )?,
        "doi" => record.push("DO", &address())?,
        "url" => record.push("UR", &address())?,
        _ => {
            if let Some(tag) = ris_tag(name) {
                record.push(tag, &latex::to_text(value)?)?;
            }
        }
    }
    Ok(())
}

/// The tag of a field that is plain text.
fn ris_tag(name: &str) -> Option<&'static str> {
    Some(match name {
        "title" => "TI",
        "abstract" => "AB",
        "journal" | "journaltitle" => "T2",
        "booktitle" => "JF",
        "year" => "PY",
        "date" => "DA",
        "volume" => "VL",
        "number" | "issue" => "IS",
        "eid" | "article-number" | "art_number" => "C7",
        "issn" | "isbn" => "SN",
        "publisher" | "school" | "institution" => "PB",
        "language" | "langid" => "LA",
        "type" | "document_type" => "M3",
        "pmid" | "pubmed_id" | "pubmed-id" | "pubmedid" => "PM",
        "source" => "DB",
        "unique-id" => "AN",
        _ => return None,
    })
}

fn work_type(kind: &str) -> &'static str {
    match kind {
        "article" => "JOUR",
        "book" | "collection" => "BOOK",
        "inbook" | "incollection" => "CHAP",
        "inproceedings" | "conference" => "CPAPER",
        "proceedings" => "CONF",
        "thesis" | "phdthesis" | "mastersthesis" => "THES",
        "report" | "techreport" => "RPRT",
        "online" => "ELEC",
        "unpublished" => "UNPB",
        _ => "GEN",
    }
}
