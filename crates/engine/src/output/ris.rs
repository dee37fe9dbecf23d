//! One article as a record of RIS, the format of reference managers.

use std::io::{self, Write};

use litlabel_core::{Document, IdKind, Ui};
use litlabel_ingest::ris_marks::{
    HEADINGS_NOTE, LIST_SEPARATOR, RETRACTED_NOTE, RETRACTED_TITLE, SECTION_INDENT, SUBSTANCES_NOTE,
};
use litlabel_store::{LabelKind, Prediction};

/// Each of the article's predicted labels becomes a keyword, and a note with its evidence.
pub(crate) fn write_record(
    out: &mut dyn Write,
    document: &Document,
    predictions: &[&Prediction],
) -> io::Result<()> {
    let mut record = RecordWriter { out };
    if document.id_kind.is_none() {
        record.citation_of_format_1(document)?;
    } else {
        record.citation(document)?;
        record.identifiers(document)?;
        record.indexing(document)?;
    }
    for prediction in predictions {
        // M3 is RIS's "type of work".
        let tag = match prediction.label_kind {
            Some(LabelKind::PublicationType) => "M3",
            _ => "KW",
        };
        record.field(tag, &prediction.name)?;
        record.field("N1", &note(prediction))?;
    }
    write!(record.out, "ER  - \r\n\r\n")
}

struct RecordWriter<'a> {
    out: &'a mut dyn Write,
}

impl RecordWriter<'_> {
    fn field(&mut self, tag: &str, value: &str) -> io::Result<()> {
        write!(self.out, "{tag}  - {}\r\n", on_one_line(value))
    }

    /// A field for each value of a list, or for an optional value.
    fn fields(
        &mut self,
        tag: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> io::Result<()> {
        for value in values {
            self.field(tag, &value.to_string())?;
        }
        Ok(())
    }

    /// The rows of format 1 lack most of the citation, and are exported as they always were.
    fn citation_of_format_1(&mut self, document: &Document) -> io::Result<()> {
        self.field("TY", "JOUR")?;
        self.fields("TI", &document.title)?;
        self.fields("T2", &document.journal)?;
        self.fields("PY", document.year)?;
        self.fields("AB", &document.abstract_text)?;
        let id = document.doc_id.as_str();
        if document.doc_id.pmid().is_some() {
            self.field("UR", &pubmed_link(id))?;
            self.field("DB", "PubMed")?;
            self.field("AN", id)
        } else if id.starts_with("10.") {
            self.field("DO", id)
        } else {
            self.field("ID", id)
        }
    }

    fn citation(&mut self, document: &Document) -> io::Result<()> {
        self.field("TY", document.work_type.as_deref().unwrap_or("JOUR"))?;
        self.fields("TI", marked_title(document))?;
        self.fields("AU", document.authors.iter().flatten())?;
        self.fields("T2", &document.journal)?;
        self.fields("PY", document.year)?;
        self.fields("VL", &document.volume)?;
        self.fields("IS", &document.issue)?;
        if let Some((first, last)) = document.pages.as_deref().and_then(first_and_last_page) {
            self.field("SP", first)?;
            self.field("EP", last)?;
        } else {
            self.fields("SP", &document.pages)?;
        }
        self.fields("SN", &document.issn)?;
        self.fields("PB", &document.publisher)?;
        self.fields("LA", &document.language)?;

        let mut sections = document.abstract_text.iter().flat_map(|text| text.lines());
        self.fields("AB", sections.next())?;
        for section in sections {
            write!(self.out, "{SECTION_INDENT}{}\r\n", on_one_line(section))?;
        }
        if document.is_retracted() {
            self.field("N1", RETRACTED_NOTE)?;
        }
        Ok(())
    }

    fn identifiers(&mut self, document: &Document) -> io::Result<()> {
        let pmid = document.exported_pmid();
        let link = pmid.map(pubmed_link);
        self.fields("DO", &document.doi)?;
        self.fields("UR", &document.url)?;
        if link != document.url {
            self.fields("UR", link)?;
        }
        self.fields("DB", &document.database)?;
        self.fields("AN", pmid)?;
        if matches!(document.id_kind, Some(IdKind::Own | IdKind::Text)) {
            self.field("ID", document.doc_id.as_str())?;
        }
        Ok(())
    }

    /// See [`litlabel_ingest::ris_marks`]. PT is Ovid's tag, and keeps these types apart from predicted ones.
    fn indexing(&mut self, document: &Document) -> io::Result<()> {
        let headings = heading_texts(document);
        self.fields("PT", document.publication_types.iter().flatten())?;
        self.fields("KW", &document.keywords)?;
        self.fields("KW", &headings)?;

        let keys = document.headings.as_deref().unwrap_or_default();
        self.list_note(HEADINGS_NOTE, keys, &headings)?;
        self.list_note(
            SUBSTANCES_NOTE,
            &document.supplementary,
            &document.supplementary_names,
        )
    }

    /// Lists the texts, each after its key if that is a UI.
    fn list_note(&mut self, opening: &str, keys: &[String], texts: &[String]) -> io::Result<()> {
        let mut items = Vec::new();
        for (key, text) in keys.iter().zip(texts) {
            if Ui::is_well_formed(key) {
                items.push(format!("{key}:{text}"));
            } else {
                items.push(text.clone());
            }
        }
        if items.is_empty() {
            return Ok(());
        }
        self.field("N1", &format!("{opening}{}", items.join(LIST_SEPARATOR)))
    }
}

/// A retracted article's title is marked, unless its publisher has done that.
fn marked_title(document: &Document) -> Option<String> {
    let title = document.title.as_deref()?;
    if document.is_retracted() && !title.starts_with("RETRACTED") {
        return Some(format!("{RETRACTED_TITLE}{title}"));
    }
    Some(title.into())
}

/// None unless the pages are one range in full. MEDLINE's `111-9` does not end on page 9.
fn first_and_last_page(pages: &str) -> Option<(&str, &str)> {
    let (first, last) = pages.split_once('-')?;
    let is_page = |text: &str| !text.is_empty() && text.chars().all(char::is_alphanumeric);
    let is_range = is_page(first) && is_page(last) && first != last && last.len() >= first.len();
    is_range.then_some((first, last))
}

/// Each heading as MEDLINE writes it: `*Cornea/injuries`.
fn heading_texts(document: &Document) -> Vec<String> {
    let mut texts = Vec::new();
    for (index, name) in document.heading_names.iter().enumerate() {
        let asterisk = if document.major[index] { "*" } else { "" };
        let mut text = format!("{asterisk}{name}");
        for qualifier in &document.qualifiers[index] {
            text.push('/');
            text.push_str(qualifier);
        }
        texts.push(text);
    }
    texts
}

fn pubmed_link(pmid: &str) -> String {
    format!("https://pubmed.ncbi.nlm.nih.gov/{pmid}/")
}

/// A line break in a value would begin a field of its own.
fn on_one_line(value: &str) -> String {
    value.replace(breaks_line, " ")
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
