//! One article as a record of RIS, the format of reference managers.

use std::io::{self, Write};

use litlabel_core::Document;
use litlabel_store::{LabelKind, Prediction};

/// Each of the article's predicted labels becomes a keyword, and a note with its evidence.
pub(crate) fn write_record(
    out: &mut dyn Write,
    document: &Document,
    predictions: &[&Prediction],
) -> io::Result<()> {
    let mut field = |tag: &str, value: Option<&str>| match value {
        // A line break in a value would begin a field of its own.
        Some(value) => write!(out, "{tag}  - {}\r\n", value.replace(breaks_line, " ")),
        None => Ok(()),
    };
    let year = document.year.map(|year| year.to_string());
    field("TY", Some("JOUR"))?;
    field("TI", document.title.as_deref())?;
    field("T2", document.journal.as_deref())?;
    field("PY", year.as_deref())?;
    field("AB", document.abstract_text.as_deref())?;

    let id = document.doc_id.as_str();
    if document.doc_id.pmid().is_some() {
        field(
            "UR",
            Some(&format!("https://pubmed.ncbi.nlm.nih.gov/{id}/")),
        )?;
        field("DB", Some("PubMed"))?;
        field("AN", Some(id))?;
    } else if id.starts_with("10.") {
        field("DO", Some(id))?;
    } else {
        field("ID", Some(id))?;
    }
    for prediction in predictions {
        // M3 is RIS's "type of work".
        let tag = match prediction.label_kind {
            Some(LabelKind::PublicationType) => "M3",
            _ => "KW",
        };
        field(tag, Some(&prediction.name))?;
        field("N1", Some(&note(prediction)))?;
    }
    write!(out, "ER  - \r\n\r\n")
}

fn note(prediction: &Prediction) -> String {
    let Prediction { name, method, .. } = prediction;
    match (prediction.score, &prediction.evidence) {
        (None, _) => format!("{name} (a curator's verdict)"),
        (Some(score), None) => format!("{name} ({method}, {score:.2})"),
        (Some(score), Some(evidence)) => format!("{name} ({method}, {score:.2}): {evidence}"),
    }
}

fn breaks_line(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}
