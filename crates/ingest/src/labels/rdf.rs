//! RDF's statements, from Turtle and from RDF/XML.

use std::{
    fmt::Display,
    io::{BufRead, BufReader, Read, Seek},
};

use litlabel_core::{Advice, Progress};
use oxrdfxml::RdfXmlParser;
use oxttl::TurtleParser;
use quick_xml::events::Event;

use crate::{
    error::ReadError,
    limits::{MAX_RECORD_BYTES, too_long},
    table::seekable_copy,
    xml::MAX_DEPTH,
};

/// Relative addresses are resolved against this, which is then taken off again.
const BASE: &str = "file:///vocabulary/";
/// A prefix is written once and repeated in every statement, so a long one would cost without bound.
const MAX_IRI_BYTES: usize = 4096;

pub(super) struct Statement {
    pub subject: String,
    pub predicate: String,
    pub object: Object,
}

pub(super) enum Object {
    Resource(String),
    Literal(Literal),
}

pub(super) struct Literal {
    /// In lower case; empty if it has none.
    pub language: String,
    pub text: String,
}

type ReadStatement<'a> = &'a mut dyn FnMut(Statement) -> Result<(), ReadError>;

pub(super) fn read_turtle(text: impl Read, read: ReadStatement<'_>) -> Result<(), ReadError> {
    let parser = TurtleParser::new().lenient().with_base_iri(BASE);
    for triple in parser.expect("a valid address").for_reader(text) {
        let triple =
            triple.map_err(|error| ReadError::new(format!("the Turtle is wrong ({error})")))?;
        read(statement(triple.subject, triple.predicate, triple.object)?)?;
    }
    Ok(())
}

pub(super) fn read_xml(
    text: impl Read,
    progress: &dyn Progress,
    read: ReadStatement<'_>,
) -> Result<(), ReadError> {
    let mut copy = seekable_copy(text)?;
    check_xml(BufReader::new(&mut copy), progress)?;
    copy.rewind()?;
    let parser = RdfXmlParser::new().lenient().with_base_iri(BASE);
    for triple in parser.expect("a valid address").for_reader(copy) {
        progress.check()?;
        let triple = triple.map_err(wrong_xml)?;
        read(statement(triple.subject, triple.predicate, triple.object)?)?;
    }
    Ok(())
}

fn wrong_xml(error: impl Display) -> ReadError {
    ReadError::new(format!("the RDF/XML is wrong ({error})"))
}

/// The RDF parser would expand entities, nest without limit, and take a file that is cut short.
fn check_xml(text: impl BufRead, progress: &dyn Progress) -> Result<(), ReadError> {
    let mut reader = quick_xml::Reader::from_reader(text.take(MAX_RECORD_BYTES));
    let mut buffer = Vec::new();
    let mut depth = 0_usize;
    loop {
        progress.check()?;
        buffer.clear();
        reader.get_mut().set_limit(MAX_RECORD_BYTES);
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(too_long());
        }
        match event.map_err(wrong_xml)? {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth == 0 => return Ok(()),
            Event::Eof => return Err(ReadError::incomplete("the XML ends inside an element")),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return Err(ReadError::new(format!(
                "elements nest more than {MAX_DEPTH} deep"
            )));
        }
        if memchr::memmem::find(&buffer, b"!ENTITY").is_some() {
            return Err(ReadError::with_advice(
                "it defines XML entities, which are never expanded",
                Advice::General("save the vocabulary as Turtle"),
            ));
        }
    }
}

/// The parsers display their terms as N-Triples: `<address>`, `_:blank`, `"text"@en` or `"1"^^<type>`.
fn statement(
    subject: impl Display,
    predicate: impl Display,
    object: impl Display,
) -> Result<Statement, ReadError> {
    let object = object.to_string();
    Ok(Statement {
        subject: resource(&subject.to_string())?,
        predicate: resource(&predicate.to_string())?,
        object: if object.starts_with('"') {
            Object::Literal(literal(&object)?)
        } else {
            Object::Resource(resource(&object)?)
        },
    })
}

fn resource(term: &str) -> Result<String, ReadError> {
    if term.len() > MAX_IRI_BYTES {
        return Err(ReadError::new(format!(
            "the limit of {MAX_IRI_BYTES} bytes for a URI is passed"
        )));
    }
    let address = term.trim_matches(['<', '>']);
    Ok(address.strip_prefix(BASE).unwrap_or(address).to_owned())
}

/// N-Triples escapes a text as JSON does.
fn literal(term: &str) -> Result<Literal, ReadError> {
    let mut texts = serde_json::Deserializer::from_str(term).into_iter::<String>();
    let text = texts.next().transpose()?.unwrap_or_default();
    let language = term[texts.byte_offset()..].strip_prefix('@');
    Ok(Literal {
        language: language.unwrap_or_default().to_lowercase(),
        text,
    })
}
