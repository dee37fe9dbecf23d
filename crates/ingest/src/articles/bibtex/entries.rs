//! Cuts a BibTeX file into entries, so that memory holds one at a time.
//!
//! Databases write what BibTeX itself would refuse: keys and names of fields with spaces, or one key twice. So each
//! entry is given in a plain form, without its key, with braces for all delimiters, and without space outside values.

use std::{io::BufRead, sync::LazyLock};

use regex::Regex;

use crate::{error::ReadError, limits::check_record_bytes, lines::for_each_line, text::pattern};

static OPENING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[\s,]*@\s*(?<kind>[A-Za-z]+)\s*(?<bracket>[{(])"));

/// Calls `read` with each entry's kind, in lower case, and its fields. Text between entries is a comment.
pub(super) fn for_each_entry(
    text: impl BufRead,
    mut read: impl FnMut(&str, &str) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let mut open: Option<OpenEntry> = None;
    for_each_line(text, |mut line| {
        loop {
            let mut entry = match open.take() {
                Some(entry) => entry,
                None => {
                    let Some(opening) = OPENING.captures(line) else {
                        return Ok(());
                    };
                    let entry = OpenEntry::new(&opening["kind"], &opening["bracket"]);
                    line = &line[opening[0].len()..];
                    entry
                }
            };
            let Some(rest) = entry.add_line(line) else {
                check_record_bytes(entry.fields.len() as u64)?;
                open = Some(entry);
                return Ok(());
            };
            read(&entry.kind, &entry.fields).map_err(|error| error.at("in the entry that ends"))?;
            line = rest;
        }
    })?;
    match open {
        Some(_) => Err(ReadError::incomplete(
            "a brace or a quote of the last entry is never closed",
        )),
        None => Ok(()),
    }
}

struct OpenEntry {
    kind: String,
    closing_bracket: char,
    fields: String,
    is_in_key: bool,
    is_in_quotes: bool,
    open_braces: usize,
}

impl OpenEntry {
    fn new(kind: &str, opening_bracket: &str) -> Self {
        let kind = kind.to_ascii_lowercase();
        Self {
            is_in_key: !matches!(kind.as_str(), "string" | "comment" | "preamble"),
            kind,
            closing_bracket: if opening_bracket == "(" { ')' } else { '}' },
            fields: String::new(),
            is_in_quotes: false,
            open_braces: 0,
        }
    }

    fn is_in_value(&self) -> bool {
        self.is_in_quotes || self.open_braces > 0
    }

    /// Returns the rest of the line if the entry ends on it.
    fn add_line<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        let is_comment = self.kind == "comment";
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            match character {
                _ if character == self.closing_bracket && !self.is_in_value() => {
                    return Some(characters.as_str());
                }
                '{' => {
                    self.open_braces += 1;
                    self.push('{');
                }
                '}' => {
                    self.open_braces = self.open_braces.saturating_sub(1);
                    self.push('}');
                }
                _ if is_comment => {}
                '\\' => {
                    self.push('\\');
                    self.push(characters.next().unwrap_or(' '));
                }
                _ if self.is_in_key => self.is_in_key = character != ',',
                '"' if self.open_braces == 0 => {
                    self.is_in_quotes = !self.is_in_quotes;
                    self.push(if self.is_in_quotes { '{' } else { '}' });
                }
                _ if self.is_in_value() => self.push(character),
                '%' => break,
                _ if character.is_whitespace() => {}
                _ => self.push(character),
            }
        }
        if self.is_in_value() {
            self.push('\n');
        }
        None
    }

    fn push(&mut self, character: char) {
        if !self.is_in_key {
            self.fields.push(character);
        }
    }
}
