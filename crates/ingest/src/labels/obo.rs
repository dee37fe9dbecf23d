//! Ontologies in the OBO format: stanzas such as `[Term]`, each with lines of `tag: value`.

use std::{io::BufRead, sync::LazyLock};

use litlabel_core::OwnLabel;
use regex::Regex;

use super::collected::{TextBudget, check_label_count};
use crate::{
    error::ReadError,
    lines::for_each_line,
    text::{clean, pattern},
};

/// A text that uses a `BROAD` or `RELATED` synonym need not be about the term.
const USED_SCOPES: [&str; 2] = ["EXACT", "NARROW"];

#[derive(Default)]
struct Term {
    label: OwnLabel,
    is_obsolete: bool,
}

pub(super) fn read(text: impl BufRead) -> Result<Vec<OwnLabel>, ReadError> {
    let mut terms = Vec::<Term>::new();
    let mut is_in_term = false;
    let mut budget = TextBudget::default();
    for_each_line(text, |line| {
        let line = line.trim();
        if line.starts_with('[') {
            is_in_term = line.to_lowercase().starts_with("[term]");
            if is_in_term {
                terms.pop_if(|term| !term.is_usable());
                terms.push(Term::default());
            }
            return check_label_count(terms.len());
        }
        if is_in_term
            && let Some(term) = terms.last_mut()
            && let Some((tag, value)) = line.split_once(':')
            && term.set(&tag.trim().to_lowercase(), value.trim())?
        {
            budget.spend(value)?;
        }
        Ok(())
    })?;
    terms.pop_if(|term| !term.is_usable());
    Ok(terms.into_iter().map(|term| term.label).collect())
}

impl Term {
    /// A stanza without a name stands for a term of another ontology.
    fn is_usable(&self) -> bool {
        !self.is_obsolete && !self.label.name.is_empty()
    }

    /// Returns whether the tag is one that is read.
    fn set(&mut self, tag: &str, value: &str) -> Result<bool, ReadError> {
        let label = &mut self.label;
        match tag {
            "id" => label.id = unquoted_value(value),
            "name" => label.name = unquoted_value(value).unwrap_or_default(),
            "def" => label.definition = unescape(split_quoted(value)?.text),
            "is_a" => label.broader.extend(unquoted_value(value)),
            "is_obsolete" => self.is_obsolete = value.to_lowercase().starts_with("true"),
            "synonym" | "exact_synonym" | "narrow_synonym" => {
                let synonym = split_quoted(value)?;
                let scope = synonym.rest.trim_start().to_uppercase();
                if tag != "synonym" || USED_SCOPES.iter().any(|used| scope.starts_with(used)) {
                    label.synonyms.extend(unescape(synonym.text));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// A value such as `"bog moss" EXACT []`.
struct Quoted<'a> {
    text: &'a str,
    rest: &'a str,
}

fn split_quoted(value: &str) -> Result<Quoted<'_>, ReadError> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^"((?:[^"\\]|\\.)*)"(.*)"#));
    let Some(found) = QUOTED.captures(value) else {
        return Err(ReadError::new("a text in quotes is expected"));
    };
    let (_, [text, rest]) = found.extract();
    Ok(Quoted { text, rest })
}

/// Without what may follow it, as in `EX:1 {source="x"} ! a comment`.
fn unquoted_value(value: &str) -> Option<String> {
    static TRAILER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\s\{[^{}]*=[^{}]*\})?(?:\s+!.*)?$"));
    unescape(&TRAILER.replace(value, ""))
}

fn unescape(text: &str) -> Option<String> {
    let mut plain = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('n' | 't' | 'W') => plain.push(' '),
            escaped => plain.extend(escaped),
        }
    }
    clean(&plain)
}
