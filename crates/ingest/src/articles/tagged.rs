//! MEDLINE's text format and RIS: a tag, a dash and a value on each line, which may be continued.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::{Document, Heading};
use regex::Regex;

use super::Sink;
use crate::{
    error::Fault,
    limits::{check_bytes, check_items},
    lines::for_each_line,
    text::{clean, first_year},
};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// One record's tags and values.
#[derive(Default)]
struct Fields(Vec<(String, String)>);

impl Fields {
    /// The values of any of these tags, in the order of the tags.
    fn all<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        let values = |tag: &'a &str| self.0.iter().filter(move |field| field.0 == *tag);
        tags.iter()
            .flat_map(values)
            .filter_map(|(_, value)| clean(value))
    }

    fn first(&self, tags: &[&str]) -> Option<String> {
        self.all(tags).next()
    }

    fn year(&self, tags: &[&str]) -> Option<i32> {
        self.all(tags)
            .find_map(|date| first_year(&date).or_else(|| first_year(date.get(..4)?)))
    }
}

/// Calls `read` on each record; `opener` is the tag that starts one. What precedes the first is a title.
fn for_each_record(
    text: impl BufRead,
    (field, opener): (&Regex, &str),
    mut read: impl FnMut(&Fields) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let (mut fields, mut bytes) = (Fields::default(), 0);
    for_each_line(text, |line| {
        let tagged = field
            .captures(line)
            .map(|parts| (parts[1].trim().to_ascii_uppercase(), parts[2].to_owned()));
        match (tagged, fields.0.last_mut()) {
            (Some(field), previous) if field.0 == opener => {
                if previous.is_some() {
                    read(&fields).map_err(|fault| fault.at("in the record before the one"))?;
                }
                (fields, bytes) = (Fields(vec![field]), 0);
            }
            (Some(_), None) => {
                return Err(Fault::cut_off(format!(
                    "a record does not start with {opener}"
                )));
            }
            (Some(field), Some(_)) => fields.0.push(field),
            // A list of keywords in RIS may have one to a line.
            (None, Some((tag, _))) if tag == "KW" => fields.0.push(("KW".into(), line.into())),
            (None, Some((_, value))) => value.extend([" ", line]),
            (None, None) => {}
        }
        bytes += line.len() as u64 + 1;
        check_bytes(bytes).and_then(|()| check_items(fields.0.len()))
    })?;
    if fields.0.is_empty() {
        return Err(Fault::new(format!("no line starts with {opener}")));
    }
    read(&fields).map_err(|fault| fault.at("in the last record"))
}

pub(super) fn read_medline(text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    // Continued lines are indented by six spaces, and may look like a tag too.
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s{0,4}([A-Za-z]{2,4})\s*[-–](?:\s|$)(.*)"));
    static SUBSTANCE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:EC )?[0-9A-Z.-]+ \((.*)\)$"));
    for_each_record(text, (&FIELD, "PMID"), |fields| {
        let pmid = fields
            .first(&["PMID"])
            .filter(|pmid| pmid.parse::<u64>().is_ok());
        let mut document = Document {
            title: fields.first(&["TI", "BTI", "TT"]),
            abstract_text: fields.first(&["AB"]),
            journal: fields.first(&["JT", "BTI", "TA"]),
            year: fields.year(&["DP"]),
            indexed_year: fields.year(&["DCOM"]),
            keywords: fields.all(&["OT"]).collect(),
            publication_types: Some(fields.all(&["PT"]).collect()),
            ..Document::new(pmid.ok_or_else(|| Fault::new("the PMID is not a number"))?)
        };
        fields
            .all(&["MH"])
            .for_each(|text| document.push_heading(heading(&text)));
        for text in fields.all(&["RN", "NM"]) {
            document.push_supplementary(None, SUBSTANCE.replace(&text, "$1").into_owned());
        }
        sink.add(document)
    })
}

/// `*Cornea/injuries/*surgery`. A qualifier starts in lower case, which keeps `CD4/CD8 Ratio` whole.
pub(super) fn heading(text: &str) -> Heading {
    let mut heading = Heading {
        major: text.contains('*'),
        ..Heading::default()
    };
    let text = text.replace('*', "");
    let mut name = text.as_str();
    while let Some((rest, last)) = name
        .rsplit_once('/')
        .filter(|(_, last)| !last.contains(|c: char| c.is_uppercase() || c.is_numeric()))
    {
        heading.qualifiers.splice(..0, clean(last));
        name = rest;
    }
    Heading {
        name: name.trim().into(),
        ..heading
    }
}

pub(super) fn read_ris(text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*([A-Z][A-Z0-9][ \t]|[A-Za-z][A-Za-z0-9]  )\s*-(?:\s|$)(.*)")
    });
    static PMID: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:PMID:?\s*|pubmed(?:\.ncbi\.nlm\.nih\.gov)?/)(\d+)"));
    for_each_record(text, (&FIELD, "TY"), |fields| {
        if fields.0.iter().all(|(tag, _)| tag != "ER") {
            return Err(Fault::cut_off("the closing ER is missing"));
        }
        // RIS has no tag for the PMID, and each program picks its own. Another database's accession is none.
        let mentioned = fields
            .all(&["UR", "N1", "L2", "M1"])
            .find_map(|text| Some(PMID.captures(&text)?[1].to_owned()));
        let database = fields
            .first(&["DB"])
            .map_or("pubmed".into(), |name| name.to_lowercase());
        let accession = if database.contains("pubmed") || database.contains("medline") {
            "AN"
        } else {
            "PM"
        };
        let number = fields
            .all(&["PM", accession, "C2"])
            .find(|text| text.parse::<u64>().is_ok());
        let sections: Vec<_> = fields.all(&["AB"]).collect();
        sink.add_with_markup(Document {
            title: fields.first(&["TI", "T1"]),
            abstract_text: Some(sections.join("\n"))
                .filter(|text| !text.is_empty())
                .or_else(|| fields.first(&["N2"])),
            journal: fields.first(&["T2", "JF", "JO", "JA"]),
            year: fields.year(&["PY", "Y1", "DA"]),
            keywords: fields.all(&["KW"]).collect(),
            ..Document::new(
                number
                    .or(mentioned)
                    .or_else(|| fields.first(&["DO"]))
                    .unwrap_or_default(),
            )
        })
    })
}
