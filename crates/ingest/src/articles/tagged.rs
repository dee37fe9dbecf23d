//! What MEDLINE's text format and RIS share: a tag, a dash and a value on each line, which may be continued.

use std::io::BufRead;

use regex::Regex;

use crate::{
    error::ReadError,
    limits::{check_record_bytes, check_record_items},
    lines::for_each_line,
    text::{clean, first_year, leading_year},
};

/// RIS may list its keywords one to a line, with this tag on the first line only.
const KEYWORD_TAG: &str = "KW";

struct Field {
    /// The tag, in upper case.
    tag: String,
    value: String,
}

impl Field {
    fn parse(line: &str, field_pattern: &Regex) -> Option<Self> {
        let (_, [tag, value]) = field_pattern.captures(line)?.extract();
        Some(Self {
            tag: tag.trim().to_ascii_uppercase(),
            value: value.to_owned(),
        })
    }
}

/// One record's tags and values.
#[derive(Default)]
pub(super) struct TaggedRecord {
    fields: Vec<Field>,
}

impl TaggedRecord {
    pub fn has(&self, tag: &str) -> bool {
        self.fields.iter().any(|field| field.tag == tag)
    }

    /// The values of any of these tags that are not blank, in the order of the tags.
    pub fn all<'a>(&'a self, tags: &'a [&str]) -> impl Iterator<Item = String> + 'a {
        tags.iter()
            .flat_map(|tag| self.fields.iter().filter(move |field| field.tag == *tag))
            .filter_map(|field| clean(&field.value))
    }

    pub fn first(&self, tags: &[&str]) -> Option<String> {
        self.all(tags).next()
    }

    /// The first year in the dates with these tags.
    pub fn year(&self, tags: &[&str]) -> Option<i32> {
        self.all(tags)
            .find_map(|date| first_year(&date).or_else(|| leading_year(&date)))
    }

    /// Adds a line without a tag to the last field. Before the first field it is the file's title, and is ignored.
    fn continue_last_field(&mut self, line: &str) {
        match self.fields.last_mut() {
            Some(field) if field.tag == KEYWORD_TAG => self.fields.push(Field {
                tag: KEYWORD_TAG.into(),
                value: line.into(),
            }),
            Some(field) => {
                field.value.push(' ');
                field.value.push_str(line);
            }
            None => {}
        }
    }
}

/// Calls `read` on each record. `field_pattern` captures a line's tag and value, and `opening_tag` starts a record.
pub(super) fn for_each_record(
    text: impl BufRead,
    field_pattern: &Regex,
    opening_tag: &str,
    mut read: impl FnMut(&TaggedRecord) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut record = TaggedRecord::default();
    let mut record_bytes = 0;
    for_each_line(text, |line| {
        match Field::parse(line, field_pattern) {
            Some(field) if field.tag == opening_tag => {
                if !record.fields.is_empty() {
                    // The message goes on with "on line …".
                    read(&record).map_err(|error| error.at("in the record before the one"))?;
                }
                record.fields = vec![field];
                record_bytes = 0;
            }
            Some(_) if record.fields.is_empty() => {
                return Err(ReadError::incomplete(format!(
                    "a record does not start with {opening_tag}"
                )));
            }
            Some(field) => record.fields.push(field),
            None => record.continue_last_field(line),
        }
        record_bytes += (line.len() + "\n".len()) as u64;
        check_record_bytes(record_bytes)?;
        check_record_items(record.fields.len())
    })?;
    if record.fields.is_empty() {
        return Err(ReadError::new(format!("no line starts with {opening_tag}")));
    }
    read(&record).map_err(|error| error.at("in the last record"))
}
