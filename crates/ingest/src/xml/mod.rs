//! Streams the records of an XML file, each as a small tree.
//!
//! Readers then ask for children by name, so an element that also occurs deeper down (`PMID`,
//! `DescriptorUI`) is never mistaken. A record's text is kept in one buffer in document order, which
//! makes an element's mixed content a single slice. No DTD or entity definition is ever read.

mod shortcuts;

use std::{
    io::{BufRead, Take},
    ops::Range,
};

use quick_xml::{
    Reader, XmlVersion,
    errors::{Error, IllFormedError},
    escape::resolve_xml_entity,
    events::{
        Event,
        attributes::{Attribute, Attributes},
    },
};

use self::shortcuts::{Leaf, Leaves, plain_content};
use crate::{
    error::Fault,
    limits::{MAX_RECORD_BYTES, check_items, too_long},
    text::clean,
};

/// MathML in abstracts nests a few dozen deep.
const MAX_DEPTH: usize = 512;

/// The children of a file's root element.
pub(crate) struct Records<R> {
    reader: Reader<Take<R>>,
    buffer: Vec<u8>,
    root: String,
    tree: Tree,
    /// Records read in full.
    count: u64,
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    /// Each start tag's name and attributes.
    tags: String,
    text: String,
}

struct Node {
    name: Range<usize>,
    tag_end: usize,
    text: Range<usize>,
    /// The index after its last descendant.
    end: usize,
}

impl<R: BufRead> Records<R> {
    /// Reads up to the root element.
    pub fn open(text: R) -> Result<Self, Fault> {
        let mut reader = Reader::from_reader(text.take(MAX_RECORD_BYTES));
        reader.config_mut().expand_empty_elements = true;
        let mut records = Self {
            reader,
            buffer: Vec::new(),
            root: String::new(),
            tree: Tree::default(),
            count: 0,
        };
        records.root = records
            .next_root()?
            .ok_or_else(|| Fault::cut_off("the XML has no root element"))?;
        Ok(records)
    }

    /// The root element's name.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// Calls `read` on each record. Elements for which `skip` holds are left out with all they contain.
    /// Several documents with the same root may follow one another, as E-utilities' batches often do.
    pub fn for_each(
        mut self,
        skip: impl Fn(&str) -> bool,
        mut read: impl FnMut(Element<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        loop {
            let step = match self.next_record(&skip) {
                Ok(true) => read(Element {
                    tree: &self.tree,
                    index: 0,
                })
                .map(|()| self.count += 1),
                Ok(false) => match self.next_root() {
                    Ok(None) => return Ok(()),
                    Ok(Some(root)) if root == self.root => Ok(()),
                    Ok(Some(root)) => Err(Fault::new(format!(
                        "<{root}> follows the end of <{}>",
                        self.root
                    ))),
                    Err(fault) => Err(fault),
                },
                Err(fault) => Err(fault),
            };
            step.map_err(|fault| fault.at(self.place()))?;
        }
    }

    fn place(&self) -> String {
        let byte = self.reader.buffer_position();
        let identifier = self.tree.nodes.iter().find(|node| {
            let name = &self.tree.tags[node.name.clone()];
            (name == "PMID" || name.ends_with("UI")) && (1..=20).contains(&node.text.len())
        });
        match identifier {
            Some(node) => {
                format!(
                    "in record {} ({}), at byte {byte}",
                    self.count + 1,
                    &self.tree.text[node.text.clone()]
                )
            }
            None if self.tree.nodes.is_empty() => {
                format!("after record {}, at byte {byte}", self.count)
            }
            None => format!("in record {}, at byte {byte}", self.count + 1),
        }
    }

    fn next_root(&mut self) -> Result<Option<String>, Fault> {
        loop {
            self.buffer.clear();
            match self
                .reader
                .read_event_into(&mut self.buffer)
                .map_err(fault)?
            {
                Event::Start(start) => return Ok(Some(start.name().as_ref().to_owned())),
                Event::Eof => return Ok(None),
                Event::Text(text) if !text.trim().is_empty() => {
                    return Err(Fault::new("there is text outside the XML's root element"));
                }
                _ => {}
            }
        }
    }

    /// False at the root's end.
    fn next_record(&mut self, skip: &impl Fn(&str) -> bool) -> Result<bool, Fault> {
        self.reader.get_mut().set_limit(MAX_RECORD_BYTES);
        let read = self.read_tree(skip);
        if read.is_err() && self.reader.get_ref().limit() == 0 {
            return Err(too_long());
        }
        read
    }

    fn read_tree(&mut self, skip: &impl Fn(&str) -> bool) -> Result<bool, Fault> {
        let tree = &mut self.tree;
        tree.nodes.clear();
        tree.tags.clear();
        tree.text.clear();
        let mut open = Vec::new();
        let mut skipping = 0;
        loop {
            // After text or an empty tag, the parser is in the middle of something.
            if matches!(self.buffer[..], [b'<', .., last, b'>'] if last != b'/') && !open.is_empty()
            {
                let mut stream = self.reader.stream();
                let mut leaves = Leaves::new(stream.fill_buf()?);
                for leaf in leaves.by_ref().filter(|_| skipping == 0) {
                    tree.push_leaf(&leaf, skip)?;
                }
                let (indented, length) = leaves.finish();
                if indented && skipping == 0 {
                    tree.text.push(' ');
                }
                stream.consume(length);
            }
            self.buffer.clear();
            match self
                .reader
                .read_event_into(&mut self.buffer)
                .map_err(fault)?
            {
                Event::Eof => return Err(Fault::cut_off("the file ends early")),
                Event::Start(_) if open.len() + skipping >= MAX_DEPTH => {
                    return Err(Fault::new(format!(
                        "elements nest more than {MAX_DEPTH} deep"
                    )));
                }
                Event::Start(start)
                    if skipping > 0 || (!open.is_empty() && skip(start.name().as_ref())) =>
                {
                    let (name, record) = (
                        start.name().as_ref().len(),
                        &tree.tags[tree.nodes[0].name.clone()],
                    );
                    if !self.buffer.ends_with(b"/>") {
                        let mut stream = self.reader.stream();
                        let length =
                            plain_content(stream.fill_buf()?, &self.buffer[1..=name], record);
                        stream.consume(length.unwrap_or(0));
                    }
                    skipping += 1;
                }
                Event::End(_) if skipping > 0 => skipping -= 1,
                _ if skipping > 0 => {}
                Event::Start(start) => open.push(tree.push(&start, start.name().as_ref())?),
                Event::End(_) => {
                    let Some(index) = open.pop() else {
                        return Ok(false);
                    };
                    tree.close(index);
                    if open.is_empty() {
                        return Ok(true);
                    }
                }
                Event::Text(text) => tree.text.push_str(&text),
                Event::CData(text) => tree.text.push_str(&text),
                Event::GeneralRef(entity) => {
                    match (
                        entity.resolve_char_ref().map_err(fault)?,
                        resolve_xml_entity(&entity),
                    ) {
                        (Some(character), _) => tree.text.push(character),
                        (None, Some(text)) => tree.text.push_str(text),
                        (None, None) => {
                            return Err(Fault::new(format!(
                                "`&{};` is not one of XML's entities",
                                &*entity
                            )));
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

impl Tree {
    fn push(&mut self, tag: &str, name: &str) -> Result<usize, Fault> {
        check_items(self.nodes.len())?;
        let at = self.tags.len();
        self.tags.push_str(tag);
        self.nodes.push(Node {
            name: at..at + name.len(),
            tag_end: self.tags.len(),
            text: self.text.len()..0,
            end: 0,
        });
        Ok(self.nodes.len() - 1)
    }

    fn close(&mut self, index: usize) {
        (self.nodes[index].text.end, self.nodes[index].end) = (self.text.len(), self.nodes.len());
    }

    fn push_leaf(&mut self, leaf: &Leaf<'_>, skip: &impl Fn(&str) -> bool) -> Result<(), Fault> {
        if leaf.indented {
            self.text.push(' ');
        }
        if !skip(leaf.name) {
            let index = self.push(leaf.tag, leaf.name)?;
            self.text.push_str(leaf.text);
            self.close(index);
        }
        Ok(())
    }
}

fn fault(error: Error) -> Fault {
    match error {
        Error::Io(error) => Fault::from(&*error),
        Error::Encoding(_) => Fault::not_utf8(),
        Error::Syntax(_) | Error::IllFormed(IllFormedError::UnclosedReference) => {
            Fault::cut_off(format!("the XML is broken ({error})"))
        }
        _ => Fault::new(format!("the XML is broken ({error})")),
    }
}

/// An element of the current record.
#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Element<'a> {
    fn node(self) -> &'a Node {
        &self.tree.nodes[self.index]
    }

    pub fn name(self) -> &'a str {
        &self.tree.tags[self.node().name.clone()]
    }

    fn raw_attribute(self, name: &str) -> Option<Attribute<'a>> {
        let node = self.node();
        let mut attributes = Attributes::new(
            &self.tree.tags[node.name.start..node.tag_end],
            node.name.len(),
        );
        attributes
            .with_checks(false)
            .flatten()
            .find(|attribute| attribute.key.as_ref() == name)
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        clean(
            &self
                .raw_attribute(name)?
                .normalized_value(XmlVersion::Implicit1_0)
                .ok()?,
        )
    }

    /// Whether a `…YN` attribute is `Y`.
    pub fn flag(self, name: &str) -> bool {
        self.raw_attribute(name)
            .is_some_and(|attribute| attribute.value.trim() == "Y")
    }

    /// All the text inside it, without markup; none if that is blank.
    pub fn text(self) -> Option<String> {
        clean(&self.tree.text[self.node().text.clone()])
    }

    /// Its own children of that name.
    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        let (tree, end) = (self.tree, self.node().end);
        let inside = move |index: usize| (index < end).then_some(index);
        let indexes = std::iter::successors(inside(self.index + 1), move |&index| {
            inside(tree.nodes[index].end)
        });
        indexes
            .map(move |index| Self { tree, index })
            .filter(move |child| child.name() == name)
    }

    /// The first element at a path such as `Journal/Title`.
    pub fn find(self, path: &'a str) -> Option<Self> {
        path.split('/')
            .try_fold(self, |element, name| element.children(name).next())
    }

    /// The text of the first element at a path.
    pub fn text_at(self, path: &'a str) -> Option<String> {
        self.find(path)?.text()
    }

    /// The `item` children of every `list` child.
    pub fn items(self, list: &'a str, item: &'a str) -> impl Iterator<Item = Self> {
        self.children(list)
            .flat_map(move |list| list.children(item))
    }
}
