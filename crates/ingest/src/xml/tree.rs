//! One XML record as a tree, and the elements by which readers walk it.
//!
//! Readers ask for children by name, so an element that also occurs deeper down (`PMID`,
//! `DescriptorUI`) is never mistaken. A record's text is kept in one buffer in document order, which
//! makes an element's mixed content a single slice.

use std::{iter, ops::Range};

use quick_xml::{
    XmlVersion,
    events::attributes::{Attribute, Attributes},
};

use crate::{error::ReadError, limits::check_record_items, text::clean};

/// A longer text is not quoted in an error as a record's identifier.
const MAX_IDENTIFIER_BYTES: usize = 20;

/// The record that is being read. Its buffers serve one record after another.
#[derive(Default)]
pub(super) struct Tree {
    /// The elements in document order, so that each one's descendants follow it directly.
    nodes: Vec<Node>,
    /// The indexes of the elements that have started and not yet ended.
    open: Vec<usize>,
    /// Each start tag's name and attributes.
    tags: String,
    text: String,
}

struct Node {
    /// Where its name is in `tags`. Its attributes follow, up to `tag_end`.
    name: Range<usize>,
    tag_end: usize,
    /// Where its text, with that of its descendants, is in `text`.
    text: Range<usize>,
    /// The index of the node after its last descendant.
    subtree_end: usize,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.open.clear();
        self.tags.clear();
        self.text.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The number of elements that have started and not yet ended.
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Starts an element. `tag` is its name followed by its attributes.
    pub fn start_element(&mut self, tag: &str, name: &str) -> Result<(), ReadError> {
        check_record_items(self.nodes.len())?;
        let tag_start = self.tags.len();
        self.tags.push_str(tag);
        self.open.push(self.nodes.len());
        self.nodes.push(Node {
            name: tag_start..tag_start + name.len(),
            tag_end: self.tags.len(),
            // Both ends are set when the element ends.
            text: self.text.len()..self.text.len(),
            subtree_end: 0,
        });
        Ok(())
    }

    /// Ends the innermost open element.
    pub fn end_element(&mut self) {
        if let Some(index) = self.open.pop() {
            self.nodes[index].text.end = self.text.len();
            self.nodes[index].subtree_end = self.nodes.len();
        }
    }

    pub fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_char(&mut self, character: char) {
        self.text.push(character);
    }

    /// The record's own element. The tree must not be empty.
    pub fn root(&self) -> Element<'_> {
        Element {
            tree: self,
            index: 0,
        }
    }

    /// The first PMID or UI that has been read, by which an error can name the record.
    pub fn identifier(&self) -> Option<&str> {
        let node = self.nodes.iter().find(|node| {
            let name = &self.tags[node.name.clone()];
            let names_an_identifier = name == "PMID" || name.ends_with("UI");
            names_an_identifier && (1..=MAX_IDENTIFIER_BYTES).contains(&node.text.len())
        })?;
        Some(&self.text[node.text.clone()])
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
        let tag = &self.tree.tags[node.name.start..node.tag_end];
        Attributes::new(tag, node.name.len())
            .with_checks(false)
            .flatten()
            .find(|attribute| attribute.key.as_ref() == name)
    }

    /// An attribute's value; none if that is blank.
    pub fn attribute(self, name: &str) -> Option<String> {
        let attribute = self.raw_attribute(name)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
        clean(&value)
    }

    /// Whether a `…YN` attribute is `Y`.
    pub fn is_yes(self, name: &str) -> bool {
        self.has_attribute(name, "Y")
    }

    /// Whether an attribute has this value.
    pub fn has_attribute(self, name: &str, value: &str) -> bool {
        self.raw_attribute(name)
            .is_some_and(|attribute| attribute.value.trim() == value)
    }

    /// All the text inside it, with its white space as it is.
    pub fn raw_text(self) -> &'a str {
        &self.tree.text[self.node().text.clone()]
    }

    /// All the text inside it, without markup; none if that is blank.
    pub fn text(self) -> Option<String> {
        clean(self.raw_text())
    }

    /// Its own children of that name.
    pub fn children(self, name: &'a str) -> impl Iterator<Item = Self> {
        let tree = self.tree;
        let end = self.node().subtree_end;
        let child_at = move |index: usize| (index < end).then_some(Self { tree, index });
        let first_child = child_at(self.index + 1);
        let next_sibling = move |child: &Self| child_at(child.node().subtree_end);
        iter::successors(first_child, next_sibling).filter(move |child| child.name() == name)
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
