//! EndNote's XML, which Zotero and Mendeley also write. Its fields are those of RIS under other names.

use std::io::BufRead;

use super::{ris, tagged::TaggedRecord, writer::ArticleWriter};
use crate::{
    error::ReadError,
    limits::MAX_RECORD_ITEMS,
    xml::{Element, XmlRecords},
};

/// The path of each field, and its tag in RIS. The last element of a path may repeat.
const FIELDS: [(&str, &str); 25] = [
    ("titles/title", "TI"),
    ("titles/secondary-title", "T2"),
    ("periodical/full-title", "JF"),
    ("contributors/authors/author", "AU"),
    ("dates/year", "PY"),
    ("dates/pub-dates/date", "DA"),
    ("volume", "VL"),
    ("number", "IS"),
    ("issue", "IS"),
    ("pages", "SP"),
    ("isbn", "SN"),
    ("publisher", "PB"),
    ("language", "LA"),
    ("keywords/keyword", "KW"),
    ("work-type", "M3"),
    ("notes", "N1"),
    ("electronic-resource-num", "DO"),
    ("urls/related-urls/url", "UR"),
    ("urls/web-urls/url", "UR"),
    ("accession-num", "AN"),
    ("remote-database-name", "DB"),
    ("remote-database-provider", "DP"),
    ("custom2", "C2"),
    ("custom3", "C3"),
    ("custom5", "C5"),
];

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let mut xml = XmlRecords::open(text)?;
    if xml.root_name() == "xml" {
        xml.enter_first_child()?;
    }
    if xml.root_name() != "records" {
        return Err(ReadError::new(format!(
            "it has <{}> where EndNote's XML has <records>",
            xml.root_name()
        )));
    }
    let is_unused = |name: &str| name == "auth-address";
    xml.for_each(is_unused, |record| match record.name() {
        "record" => ris::add_record(with_ris_tags(record)?, writer),
        other => Err(ReadError::new(format!("<{other}> is not a record"))),
    })
}

fn with_ris_tags(element: Element<'_>) -> Result<TaggedRecord, ReadError> {
    let mut record = TaggedRecord::default();
    let type_name = element
        .find("ref-type")
        .and_then(|kind| kind.attribute("name"));
    if let Some(name) = type_name {
        record.push("TY", work_type(&name))?;
    }
    for (path, tag) in FIELDS {
        let (parent, name) = match path.rsplit_once('/') {
            Some((parent, name)) => (element.find(parent), name),
            None => (Some(element), path),
        };
        for field in parent.into_iter().flat_map(|parent| parent.children(name)) {
            record.push(tag, &lines_of(field).join("\n"))?;
        }
    }
    for section in element.children("abstract").flat_map(lines_of) {
        record.push("AB", &section)?;
    }
    Ok(record)
}

/// EndNote breaks a line with a lone carriage return. Other line endings are the file's layout.
fn lines_of(field: Element<'_>) -> Vec<String> {
    let text = field.raw_text().replace("\r\n", " ").replace('\n', " ");
    let lines = text.split('\r').filter(|line| !line.trim().is_empty());
    // One more than the limit on items, which the record then refuses.
    lines
        .take(MAX_RECORD_ITEMS + 1)
        .map(str::to_owned)
        .collect()
}

fn work_type(name: &str) -> &'static str {
    match name.to_lowercase().as_str() {
        "journal article" => "JOUR",
        "electronic article" => "EJOUR",
        "book" | "edited book" | "electronic book" => "BOOK",
        "book section" | "electronic book section" => "CHAP",
        "conference paper" => "CPAPER",
        "conference proceedings" => "CONF",
        "thesis" => "THES",
        "report" => "RPRT",
        "web page" => "ELEC",
        _ => "GEN",
    }
}
