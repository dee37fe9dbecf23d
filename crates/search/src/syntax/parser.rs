//! What reading either syntax needs: a cursor, Boolean chains, limits, and the notes that are made on the way.

use std::{collections::BTreeSet, ops::Range};

use litlabel_core::{
    qualifiers::{qualifier_abbreviated, qualifier_named},
    words::plain_words,
};

use crate::{
    error::Remark,
    expression::{Expression, Operator},
};

/// Whether a heading has this name. With it, a heading whose name has brackets or an operator needs no quotes.
pub type NameLookup<'a> = &'a dyn Fn(&str) -> bool;

/// A heading, a publication type or a substance, and where it stands in the text with its tag.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub range: Range<usize>,
    pub term: Expression,
}

/// Of brackets, or of changes between operators. Published searches reach about a tenth of it.
const MOST_DEPTH: usize = 100;
const MOST_NOTES: usize = 50;
const LONGEST_WORD: usize = 200;
/// No heading is longer than this, in bytes.
pub(super) const LONGEST_NAME: usize = 300;
/// The limits of a range of years that is open at one end.
pub(super) const FIRST_YEAR: i32 = 1000;
pub(super) const LAST_YEAR: i32 = 3000;

pub(super) fn is_quote(letter: char) -> bool {
    matches!(letter, '"' | '“' | '”' | '„' | '‟' | '″' | '«' | '»')
}

/// By its name or its abbreviation, in any letter case.
pub(super) fn qualifier(text: &str) -> Option<&'static str> {
    let text = text.trim();
    qualifier_named(text).or_else(|| qualifier_abbreviated(&text.to_lowercase()))
}

pub(super) fn operator_named(word: &str) -> Option<Operator> {
    let operators = [
        ("and", Operator::And),
        ("or", Operator::Or),
        ("not", Operator::Not),
    ];
    let (_, operator) = operators
        .into_iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(word))?;
    Some(operator)
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    /// The next byte to read, and the end of the line.
    pub offset: usize,
    end: usize,
    depth: usize,
    earlier_lines: BTreeSet<u32>,
    names: Option<NameLookup<'a>>,
    pub notes: Vec<Remark>,
    pub mentions: Vec<Mention>,
}

/// Operands and the operators between them, which apply from left to right.
pub(super) struct Chain {
    operator: Option<Operator>,
    parts: Vec<Expression>,
}

impl Chain {
    pub fn new(first: Expression) -> Self {
        Self {
            operator: None,
            parts: vec![first],
        }
    }

    /// Whether this operator differs from the one before it.
    pub fn changes_to(&self, operator: Operator) -> bool {
        self.operator.is_some_and(|before| before != operator)
    }

    pub fn push(&mut self, operator: Operator, operand: Expression) {
        if let Some(before) = self.operator.filter(|&before| before != operator) {
            self.parts = vec![Expression::Combined(
                before,
                std::mem::take(&mut self.parts),
            )];
        }
        self.operator = Some(operator);
        self.parts.push(operand);
    }

    pub fn finish(mut self) -> Expression {
        match self.operator {
            Some(operator) => Expression::Combined(operator, self.parts),
            None => self.parts.remove(0),
        }
    }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, names: Option<NameLookup<'a>>) -> Self {
        Self {
            text,
            offset: 0,
            end: 0,
            depth: 0,
            earlier_lines: BTreeSet::new(),
            names,
            notes: Vec::new(),
            mentions: Vec::new(),
        }
    }

    pub fn start_line(&mut self, range: Range<usize>, earlier_lines: BTreeSet<u32>) {
        self.offset = range.start;
        self.end = range.end;
        self.earlier_lines = earlier_lines;
    }

    /// What is left of the line.
    pub fn rest(&self) -> &'a str {
        &self.text[self.offset..self.end]
    }

    pub fn skip_spaces(&mut self) {
        self.offset = self.end - self.rest().trim_start().len();
    }

    /// Moves past this text, if it comes next.
    pub fn take(&mut self, text: &str) -> bool {
        let is_next = self
            .rest()
            .get(..text.len())
            .is_some_and(|next| next.eq_ignore_ascii_case(text));
        self.offset += if is_next { text.len() } else { 0 };
        is_next
    }

    /// The letters up to a space, a bracket or a quote.
    pub fn next_word(&self) -> &'a str {
        let ends_word =
            |letter: char| letter.is_whitespace() || "()[]".contains(letter) || is_quote(letter);
        self.rest().split(ends_word).next().unwrap_or_default()
    }

    /// The text between quotes, if a quote comes next.
    pub fn take_quoted(&mut self) -> Result<Option<&'a str>, Remark> {
        let Some(inside) = self.rest().strip_prefix(is_quote) else {
            return Ok(None);
        };
        let Some((quoted, after)) = inside.split_once(is_quote) else {
            return Err(self.error(self.offset, "this quotation mark is never closed"));
        };
        self.offset = self.end - after.len();
        Ok(Some(quoted))
    }

    /// Whether a group or the line ends here.
    pub fn is_at_end_of_group(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(')')
    }

    pub fn expect_end_of_line(&self) -> Result<(), Remark> {
        match self.rest() {
            "" => Ok(()),
            _ => Err(self.error(self.offset, "this bracket closes nothing")),
        }
    }

    /// What follows the group that opens here. Brackets and quotes count for nothing in square brackets, where
    /// Ovid keeps comments.
    pub fn after_group(&self) -> Result<&'a str, Remark> {
        let mut depth = 0;
        let mut is_quoted = false;
        let mut comment_end = 0;
        for (index, letter) in self.rest().char_indices() {
            match letter {
                _ if index < comment_end => {}
                _ if is_quote(letter) => is_quoted = !is_quoted,
                '[' if !is_quoted => {
                    let inside = &self.rest()[index + 1..];
                    if let Some(length) = inside.find(['[', ']'])
                        && inside[length..].starts_with(']')
                    {
                        comment_end = index + 1 + length;
                    }
                }
                '(' if !is_quoted => depth += 1,
                ')' if !is_quoted => depth -= 1,
                _ => {}
            }
            if depth > MOST_DEPTH {
                return Err(self.too_deep());
            }
            if depth == 0 {
                return Ok(&self.rest()[index + 1..]);
            }
        }
        let unclosed = if is_quoted {
            "a quotation mark after this bracket"
        } else {
            "this bracket"
        };
        Err(self.error(self.offset, format!("{unclosed} is never closed")))
    }

    /// Reads the group that opens here. `after` is what [`Self::after_group`] gave for it.
    pub fn group(
        &mut self,
        after: &str,
        inside: impl FnOnce(&mut Self) -> Result<Expression, Remark>,
    ) -> Result<Expression, Remark> {
        let start = self.offset;
        let depth = self.depth;
        self.go_deeper()?;
        self.take("(");
        let expression = inside(self)?;
        if !self.take(")") {
            return Err(self.error(start, "this bracket is never closed"));
        }
        // The group's terms have been given the tag or the suffix that `after` opens with.
        if self.rest().len() != after.len() {
            return Err(self.error(start, "it is not clear where this bracket is closed"));
        }
        self.depth = depth;
        Ok(expression)
    }

    /// Counts a level of nesting, which lasts until its group or line ends.
    pub fn go_deeper(&mut self) -> Result<(), Remark> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(self.too_deep());
        }
        Ok(())
    }

    /// Reads something whose levels of nesting end with it.
    pub fn level<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Remark>,
    ) -> Result<T, Remark> {
        let depth = self.depth;
        let result = read(self);
        self.depth = depth;
        result
    }

    fn too_deep(&self) -> Remark {
        self.error(
            self.offset,
            format!("the search is nested too deep: the limit is {MOST_DEPTH} levels"),
        )
    }

    pub fn has_line(&self, number: &str) -> bool {
        number
            .parse()
            .is_ok_and(|number| self.earlier_lines.contains(&number))
    }

    pub fn reference(&self, offset: usize, number: &str) -> Result<Expression, Remark> {
        match number.parse() {
            Ok(number) if self.earlier_lines.contains(&number) => Ok(Expression::Line(number)),
            _ => Err(self.error(offset, format!("there is no line {number} before this one"))),
        }
    }

    pub fn is_heading(&self, name: &str) -> bool {
        let is_balanced = name.matches('(').count() == name.matches(')').count()
            && name.find('(') <= name.find(')');
        is_balanced && !name.contains(is_quote) && self.names.is_some_and(|names| names(name))
    }

    /// Records where a heading, a publication type or a substance stands: from `start` to here.
    pub fn mention(&mut self, start: usize, term: Expression) -> Expression {
        self.mentions.push(Mention {
            range: start..self.offset,
            term: term.clone(),
        });
        term
    }

    /// The plain words of a text in which these wildcards stay as they are.
    pub fn words(&self, offset: usize, text: &str, wildcards: &[char]) -> Result<String, Remark> {
        let mut words = String::new();
        for piece in text.split_inclusive(wildcards) {
            let letters = piece.trim_end_matches(wildcards);
            let is_gap = |letter: char| !letter.is_alphanumeric();
            words.push_str(if letters.starts_with(is_gap) { " " } else { "" });
            words.push_str(&plain_words(letters));
            words.push_str(if letters.ends_with(is_gap) { " " } else { "" });
            words.push_str(&piece[letters.len()..]);
        }
        let words: Vec<_> = words
            .split(' ')
            .filter(|word| word.contains(char::is_alphanumeric))
            .collect();
        if words.is_empty() {
            return Err(self.error(offset, format!("`{}` has no word to look for", text.trim())));
        }
        if words.iter().any(|word| word.len() > LONGEST_WORD) {
            return Err(self.error(
                offset,
                format!("a word is too long: the limit is {LONGEST_WORD} letters"),
            ));
        }
        Ok(words.join(" "))
    }

    /// For a term that is missing here.
    pub fn missing_term(&self) -> Remark {
        let next = self.next_word();
        let place = match self.rest().chars().next() {
            None => "at the end".into(),
            Some(letter) if next.is_empty() => format!("before `{letter}`"),
            Some(_) => format!("before `{next}`"),
        };
        self.error(self.offset, format!("a term is missing {place}"))
    }

    pub fn error(&self, offset: usize, message: impl Into<String>) -> Remark {
        Remark::at(self.text, offset, message)
    }

    /// A message is noted once, at its first place.
    pub fn note(&mut self, offset: usize, message: impl Into<String>) {
        let message = message.into();
        if self.notes.len() < MOST_NOTES && self.notes.iter().all(|note| note.message != message) {
            self.notes.push(Remark::at(self.text, offset, message));
        }
    }
}
