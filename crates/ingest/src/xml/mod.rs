//! Streams the records of an XML file, each as a small tree. No DTD or entity definition is ever read.

mod shortcuts;
mod tree;

use std::io::{BufRead, Take};

use quick_xml::{
    Reader,
    errors::{Error, IllFormedError},
    escape::resolve_xml_entity,
    events::{BytesRef, Event},
};

pub(crate) use self::tree::Element;
use self::{
    shortcuts::{Leaves, skippable_length},
    tree::Tree,
};
use crate::{
    error::ReadError,
    limits::{MAX_RECORD_BYTES, too_long},
};

/// MathML in abstracts nests a few dozen deep.
pub(crate) const MAX_DEPTH: usize = 512;

/// Reads records, which are the children of a file's root element.
pub(crate) struct XmlRecords<R> {
    reader: Reader<Take<R>>,
    /// The bytes of the parser's last event.
    buffer: Vec<u8>,
    root_name: String,
    tree: Tree,
    /// The number of records that have been read in full.
    count: u64,
}

/// What came next inside the root element.
enum Next {
    Record,
    EndOfRoot,
}

impl<R: BufRead> XmlRecords<R> {
    /// Reads up to the root element.
    pub fn open(text: R) -> Result<Self, ReadError> {
        let mut reader = Reader::from_reader(text.take(MAX_RECORD_BYTES));
        reader.config_mut().expand_empty_elements = true;
        let mut records = Self {
            reader,
            buffer: Vec::new(),
            root_name: String::new(),
            tree: Tree::default(),
            count: 0,
        };
        records.root_name = records
            .next_root()?
            .ok_or_else(|| ReadError::incomplete("the XML has no root element"))?;
        Ok(records)
    }

    pub fn root_name(&self) -> &str {
        &self.root_name
    }

    /// Makes the root's first child the root, in a format that wraps its records twice.
    pub fn enter_first_child(&mut self) -> Result<(), ReadError> {
        self.root_name = self
            .next_root()?
            .ok_or_else(|| ReadError::incomplete("the file ends early"))?;
        Ok(())
    }

    /// Calls `read` on each record. Elements whose name `is_unused` are left out with all they contain.
    /// Several documents with the same root may follow one another, as E-utilities' batches often do.
    pub fn for_each(
        mut self,
        is_unused: impl Fn(&str) -> bool,
        read: impl FnMut(Element<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.read_documents(&is_unused, read)
            .map_err(|error| error.at(self.place()))
    }

    fn read_documents(
        &mut self,
        is_unused: &impl Fn(&str) -> bool,
        mut read: impl FnMut(Element<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        loop {
            while let Next::Record = self.next_record(is_unused)? {
                read(self.tree.root())?;
                self.count += 1;
            }
            let Some(next_root) = self.next_root()? else {
                return Ok(());
            };
            if next_root != self.root_name {
                return Err(ReadError::new(format!(
                    "<{next_root}> follows the end of <{}>",
                    self.root_name
                )));
            }
        }
    }

    /// Where the parser is, for an error.
    fn place(&self) -> String {
        let byte = self.reader.buffer_position();
        if self.tree.is_empty() {
            return format!("after record {}, at byte {byte}", self.count);
        }
        let number = self.count + 1;
        match self.tree.identifier() {
            Some(identifier) => format!("in record {number} ({identifier}), at byte {byte}"),
            None => format!("in record {number}, at byte {byte}"),
        }
    }

    /// The name of the next document's root element, or none at the end of the file.
    fn next_root(&mut self) -> Result<Option<String>, ReadError> {
        loop {
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer)? {
                Event::Start(start) => return Ok(Some(start.name().as_ref().to_owned())),
                Event::Eof => return Ok(None),
                Event::Text(text) if !text.trim().is_empty() => {
                    return Err(ReadError::new(
                        "there is text outside the XML's root element",
                    ));
                }
                _ => {}
            }
        }
    }

    /// Reads the next record into the tree, within the limit on a record's size.
    fn next_record(&mut self, is_unused: &impl Fn(&str) -> bool) -> Result<Next, ReadError> {
        self.reader.get_mut().set_limit(MAX_RECORD_BYTES);
        let next = self.build_tree(is_unused);
        // To the parser, the limit looks like the end of the file.
        if next.is_err() && self.reader.get_ref().limit() == 0 {
            return Err(too_long());
        }
        next
    }

    fn build_tree(&mut self, is_unused: &impl Fn(&str) -> bool) -> Result<Next, ReadError> {
        self.tree.clear();
        // The number of open elements that are unused, or inside an unused one.
        let mut unused_depth = 0;
        loop {
            let in_record = self.tree.depth() > 0;
            let skipping = unused_depth > 0;
            if in_record && self.parser_is_idle() {
                self.read_leaves(skipping, is_unused)?;
            }
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer)? {
                Event::Eof => return Err(ReadError::incomplete("the file ends early")),
                Event::Start(_) if self.tree.depth() + unused_depth >= MAX_DEPTH => {
                    return Err(ReadError::new(format!(
                        "elements nest more than {MAX_DEPTH} deep"
                    )));
                }
                Event::Start(start)
                    if skipping || (in_record && is_unused(start.name().as_ref())) =>
                {
                    let name_length = start.name().as_ref().len();
                    self.skip_content(name_length)?;
                    unused_depth += 1;
                }
                Event::End(_) if skipping => unused_depth -= 1,
                _ if skipping => {}
                Event::Start(start) => self.tree.start_element(&start, start.name().as_ref())?,
                Event::End(_) if !in_record => return Ok(Next::EndOfRoot),
                Event::End(_) => {
                    self.tree.end_element();
                    if self.tree.depth() == 0 {
                        return Ok(Next::Record);
                    }
                }
                Event::Text(text) => self.tree.push_text(&text),
                Event::CData(text) => self.tree.push_text(&text),
                Event::GeneralRef(entity) => push_entity(&mut self.tree, &entity)?,
                _ => {}
            }
        }
    }

    /// Whether bytes may be taken from the stream without the parser. After text or an empty tag such as
    /// `<a/>`, it has already begun its next event.
    fn parser_is_idle(&self) -> bool {
        matches!(self.buffer[..], [b'<', .., last, b'>'] if last != b'/')
    }

    /// Consumes the plain elements that come next without the parser, and keeps them unless `skipping`.
    fn read_leaves(
        &mut self,
        skipping: bool,
        is_unused: &impl Fn(&str) -> bool,
    ) -> Result<(), ReadError> {
        let mut stream = self.reader.stream();
        let mut leaves = Leaves::new(stream.fill_buf()?);
        for leaf in &mut leaves {
            if skipping {
                continue;
            }
            if leaf.follows_space {
                self.tree.push_char(' ');
            }
            if !is_unused(leaf.name) {
                self.tree.start_element(leaf.tag, leaf.name)?;
                self.tree.push_text(leaf.text);
                self.tree.end_element();
            }
        }
        let trailing_space = leaves.space_ahead();
        if trailing_space > 0 && !skipping {
            self.tree.push_char(' ');
        }
        let length = leaves.bytes_read() + trailing_space;
        stream.consume(length);
        Ok(())
    }

    /// Passes over the content of the unused element whose start tag is in the buffer, if that is safe
    /// without the parser.
    fn skip_content(&mut self, name_length: usize) -> Result<(), ReadError> {
        if self.buffer.ends_with(b"/>") {
            return Ok(());
        }
        let name = &self.buffer["<".len()..][..name_length];
        let mut stream = self.reader.stream();
        if let Some(length) = skippable_length(stream.fill_buf()?, name, self.tree.root().name()) {
            stream.consume(length);
        }
        Ok(())
    }
}

/// Adds the text of a character reference such as `&#946;`, or of one of XML's five entities.
fn push_entity(tree: &mut Tree, entity: &BytesRef<'_>) -> Result<(), ReadError> {
    if let Some(character) = entity.resolve_char_ref()? {
        tree.push_char(character);
    } else if let Some(text) = resolve_xml_entity(entity) {
        tree.push_text(text);
    } else {
        let name: &str = entity;
        return Err(ReadError::new(format!(
            "`&{name};` is not one of XML's entities"
        )));
    }
    Ok(())
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => Self::from(&*error),
            Error::Encoding(_) => Self::not_utf8(),
            Error::Syntax(_) | Error::IllFormed(IllFormedError::UnclosedReference) => {
                Self::incomplete(format!("the XML is broken ({error})"))
            }
            _ => Self::new(format!("the XML is broken ({error})")),
        }
    }
}
