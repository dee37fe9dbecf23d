//! Reads one line in PubMed's syntax.

use super::{
    parser::{Chain, LONGEST_NAME, Parser, is_quote, operator_named},
    pubmed_fields::{Field, Tag, heading, tagged, untagged},
};
use crate::{
    error::Remark,
    expression::{Expression, Operator},
};

pub(super) fn line(parser: &mut Parser<'_>) -> Result<Expression, Remark> {
    let expression = parser.level(|parser| chain(parser, None))?;
    parser.expect_end_of_line()?;
    Ok(expression)
}

/// `outer` is the tag after the group that this is in.
fn chain(parser: &mut Parser<'_>, outer: Option<&Tag>) -> Result<Expression, Remark> {
    let mut chain = Chain::new(operand(parser, outer)?);
    loop {
        parser.skip_spaces();
        if parser.is_at_end_of_group() {
            return Ok(chain.finish());
        }
        let operator = take_operator(parser)?;
        if chain.changes_to(operator) {
            parser.go_deeper()?;
        }
        chain.push(operator, operand(parser, outer)?);
    }
}

fn operator_of(word: &str) -> Option<Operator> {
    match word {
        "&" => Some(Operator::And),
        "|" => Some(Operator::Or),
        _ => operator_named(word),
    }
}

/// Where none is written, it is AND.
fn take_operator(parser: &mut Parser<'_>) -> Result<Operator, Remark> {
    let word = parser.next_word();
    let Some(operator) = operator_of(word) else {
        if word.starts_with(['.', ',']) {
            return Err(parser.error(parser.offset, format!("`{word}` is not PubMed's syntax")));
        }
        return Ok(Operator::And);
    };
    if word.contains(char::is_lowercase) {
        parser.note(
            parser.offset,
            "an operator in small letters is taken for one; PubMed asks for capitals",
        );
    }
    parser.take(word);
    Ok(operator)
}

fn operand(parser: &mut Parser<'_>, outer: Option<&Tag>) -> Result<Expression, Remark> {
    parser.skip_spaces();
    let start = parser.offset;
    let bracketed_heading = take_bracketed_heading(parser);
    if bracketed_heading.is_none() && parser.rest().starts_with('(') {
        return group(parser, outer);
    }
    let word = parser.next_word();
    if let Some(number) = word.strip_prefix('#') {
        parser.take(word);
        return parser.reference(start, number);
    }

    let is_quoted = parser.rest().starts_with(is_quote);
    let mut term = match bracketed_heading {
        Some(name) => name.into(),
        None => take_term(parser)?,
    };
    let Some(tag) = take_tag(parser)?.or(outer.cloned()) else {
        if !is_quoted && parser.has_line(&term) {
            return parser.reference(start, &term);
        }
        return untagged(parser, start, &term, is_quoted);
    };
    if tag.is_date() && parser.rest().trim_start().starts_with(':') {
        parser.skip_spaces();
        parser.take(":");
        parser.skip_spaces();
        term = format!("{term}:{}", take_term(parser)?);
        take_tag(parser)?;
    }
    tagged(parser, start, &term, &tag)
}

fn group(parser: &mut Parser<'_>, outer: Option<&Tag>) -> Result<Expression, Remark> {
    let after = parser.after_group()?;
    let own = tag_at_start_of(after);
    let expression = parser.group(after, |parser| chain(parser, own.as_ref().or(outer)))?;
    if own.is_some() {
        parser.note(
            parser.offset,
            "a tag after brackets is given to each term in them; PubMed ignores it",
        );
    }
    take_tag(parser)?;
    Ok(expression)
}

fn tag_at_start_of(text: &str) -> Option<Tag> {
    let (inside, _) = text.trim_start().strip_prefix('[')?.split_once(']')?;
    Tag::parse(inside)
}

fn take_tag(parser: &mut Parser<'_>) -> Result<Option<Tag>, Remark> {
    if !parser.rest().trim_start().starts_with('[') {
        return Ok(None);
    }
    parser.skip_spaces();
    let Some((inside, _)) = parser.rest()[1..].split_once(']') else {
        return Err(parser.error(parser.offset, "this field tag is never closed"));
    };
    let Some(tag) = Tag::parse(inside) else {
        return Err(parser.error(
            parser.offset,
            format!("`[{inside}]` is no field tag of PubMed's"),
        ));
    };
    parser.offset += inside.len() + "[]".len();
    Ok(Some(tag))
}

/// A heading without quotes whose name has brackets, such as `Benzo(a)pyrene`.
fn take_bracketed_heading<'a>(parser: &mut Parser<'a>) -> Option<&'a str> {
    let rest = parser.rest();
    let length = rest[..rest.floor_char_boundary(LONGEST_NAME)].find('[')?;
    let (term, after) = rest.split_at(length);
    let is_heading = term.contains('(')
        && !term
            .split(' ')
            .any(|word| matches!(word, "AND" | "OR" | "NOT"))
        && matches!(tag_at_start_of(after)?.field, Field::Heading { .. })
        && parser.is_heading(&heading(term.trim(), false, false).name);
    parser.offset += if is_heading { length } else { 0 };
    is_heading.then_some(term)
}

/// A quoted text with what clings to it, or words up to an operator, a bracket or a tag.
fn take_term(parser: &mut Parser<'_>) -> Result<String, Remark> {
    if let Some(quoted) = parser.take_quoted()? {
        let clings = parser.rest().starts_with(['/', '*']);
        let more = if clings { take_words(parser)? } else { "" };
        return Ok(format!("{quoted}{more}"));
    }
    Ok(take_words(parser)?.into())
}

fn take_words<'a>(parser: &mut Parser<'a>) -> Result<&'a str, Remark> {
    let start = parser.offset;
    let mut end = start;
    // Where the words would end if a small `and` or `not`, or a small `or`, were an operator.
    let mut before_small_operator = None;
    let mut before_small_or = None;
    loop {
        let word = parser.next_word();
        let operator = operator_of(word);
        let is_certain = operator.is_some() && word != "&" && !word.contains(char::is_lowercase);
        if word.is_empty() || is_certain || (end > start && word.starts_with('#')) {
            break;
        }
        if operator.is_some() && end > start {
            before_small_operator.get_or_insert(end);
            before_small_or = before_small_or.or((operator == Some(Operator::Or)).then_some(end));
        }
        parser.take(word);
        end = parser.offset;
        parser.skip_spaces();
    }
    // `Wounds and Injuries[mh]` is one heading, and `head and neck cancer[tiab]` one phrase.
    let earlier_end = match tag_at_start_of(parser.rest()).map(|tag| tag.field) {
        Some(Field::Text(_) | Field::AllFields) => before_small_or,
        Some(_) => None,
        None => before_small_operator,
    };
    parser.offset = earlier_end.unwrap_or(end);
    if parser.offset == start {
        return Err(parser.missing_term());
    }
    Ok(&parser.text[start..parser.offset])
}
