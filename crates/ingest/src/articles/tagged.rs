//! A record of tags and values, as MEDLINE's text, RIS, Web of Science and Ovid write them.

use regex::Regex;

use crate::{
    error::ReadError,
    limits::{check_record_bytes, check_record_items},
    text::{clean, first_year, leading_year},
};

/// What R and publishers write for a missing value, in any letter case.
const PLACEHOLDERS: [&str; 4] = [
    "N/A",
    "No abstract available",
    "No abstract available.",
    "[No abstract available]",
];

/// The tag and the value that a pattern's two groups capture in a line.
pub(super) fn split_field<'a>(line: &'a str, pattern: &Regex) -> Option<(&'a str, &'a str)> {
    let (_, [tag, value]) = pattern.captures(line)?.extract();
    Some((tag.trim(), value))
}

struct Field {
    /// In upper case.
    tag: String,
    /// With a line break before each continued line.
    value: String,
}

/// One record's tags and values, within the limits on a record.
#[derive(Default)]
pub(super) struct TaggedRecord {
    fields: Vec<Field>,
    bytes: u64,
    /// The number of lines and of items in lists.
    items: usize,
}

impl TaggedRecord {
    pub fn push(&mut self, tag: &str, value: &str) -> Result<(), ReadError> {
        self.count(value)?;
        self.fields.push(Field {
            tag: tag.to_ascii_uppercase(),
            value: value.into(),
        });
        Ok(())
    }

    /// Adds a line without a tag to the last field. Before the first field it is the file's title, and is ignored.
    pub fn continue_last_field(&mut self, line: &str) -> Result<(), ReadError> {
        if line.trim().is_empty() {
            return Ok(());
        }
        let Some(field) = self.fields.last_mut() else {
            return Ok(());
        };
        field.value.push('\n');
        field.value.push_str(line);
        self.count(line)
    }

    fn count(&mut self, text: &str) -> Result<(), ReadError> {
        self.bytes += text.len() as u64;
        self.items += 1 + memchr::memchr2_iter(b';', b'\n', text.as_bytes()).count();
        check_record_bytes(self.bytes)?;
        check_record_items(self.items)
    }

    /// Removes the fields that only say that there is no value.
    pub fn remove_placeholders(&mut self) {
        self.fields.retain(|field| {
            let value = field.value.trim();
            // `Na` is sodium, and a name.
            value != "NA" && !PLACEHOLDERS.iter().any(|p| p.eq_ignore_ascii_case(value))
        });
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn has(&self, tag: &str) -> bool {
        self.fields.iter().any(|field| field.tag == tag)
    }

    /// The values of any of these tags as they are written, in the order of the tags.
    pub fn raw<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = &'a str> + 'a {
        tags.iter()
            .flat_map(|tag| self.fields.iter().filter(move |field| field.tag == *tag))
            .map(|field| field.value.as_str())
    }

    /// Those that are not blank, each on one line.
    pub fn all<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        self.raw(tags).filter_map(clean)
    }

    /// The items of lists that have one to a line.
    pub fn lines<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        self.raw(tags).flat_map(str::lines).filter_map(clean)
    }

    /// The items of lists that have semicolons between them.
    pub fn items<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        self.raw(tags)
            .flat_map(|list| list.split(';'))
            .filter_map(clean)
    }

    pub fn first(&self, tags: &[&str]) -> Option<String> {
        self.all(tags).next()
    }

    /// The first year in the dates with these tags.
    pub fn year(&self, tags: &[&str]) -> Option<i32> {
        self.all(tags)
            .find_map(|date| first_year(&date).or_else(|| leading_year(&date)))
    }
}
