//! Reads one line in Ovid's syntax. `adj` binds more tightly than the Boolean operators.

use std::sync::LazyLock;

use litlabel_index::{Span, TextField};
use regex::Regex;

use super::{
    ovid_fields::{Suffix, in_fields},
    ovid_limits::limit,
    parser::{Chain, LONGEST_NAME, Parser, is_quote, operator_named, qualifier},
};
use crate::{
    error::Remark,
    expression::{ALL_TEXT, Expression, Heading, Operator},
};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:limit\s+(?<limited>\d+)\s+to\s|remove duplicates from\s+(?<unique>\d+)$|(?<other>from\s+\d+\s+keep\b|\d+\s+use\s))",
    )
});
static LINE_RANGES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?<operator>or|and)\s?/\s?(?<ranges>\d+(?:\s?[-–‐,]\s?\d+)*)"));
static PROXIMITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^adj(?<distance>\d{0,3})$"));
/// The slash after a heading, with the abbreviations of any qualifiers.
static SLASH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<all>\s?/(?<codes>[a-zA-Z]{2}(?:\s?,\s?[a-zA-Z]{2})*)?)(?:[\s)\[]|$)")
});

/// What the terms of a group are.
#[derive(Clone, Copy)]
enum Terms<'s> {
    /// With the suffix after the group, if it has one.
    Searched(Option<&'s Suffix>),
    Limits,
}

pub(super) fn line(parser: &mut Parser<'_>) -> Result<Expression, Remark> {
    let start = parser.offset;
    let mut terms = Terms::Searched(None);
    let mut limited = None;
    if let Some(command) = COMMAND.captures(parser.rest()) {
        if let Some(number) = command.name("unique") {
            return parser.reference(start, number.as_str());
        }
        let Some(number) = command.name("limited") else {
            return Ok(Expression::Unsupported {
                offset: start,
                construct: format!("the command `{}`", parser.rest()),
            });
        };
        limited = Some(parser.reference(start, number.as_str())?);
        terms = Terms::Limits;
        parser.take(&command[0]);
    }
    let expression = parser.level(|parser| chain(parser, terms))?;
    parser.expect_end_of_line()?;
    Ok(match limited {
        Some(line) => Expression::Combined(Operator::And, vec![line, expression]),
        None => expression,
    })
}

/// Ovid keeps comments, and its own explanations, in square brackets.
fn skip_comments(parser: &mut Parser<'_>) {
    parser.skip_spaces();
    while parser.rest().starts_with('[') {
        let rest = parser.rest();
        parser.offset += rest.find(']').map_or(rest.len(), |end| end + 1);
        parser.skip_spaces();
    }
}

fn chain(parser: &mut Parser<'_>, terms: Terms<'_>) -> Result<Expression, Remark> {
    let mut chain = Chain::new(parser.level(|parser| proximity(parser, terms))?);
    while !parser.is_at_end_of_group() {
        let word = parser.next_word();
        let Some(operator) = operator_named(word) else {
            let next: String = parser.rest().chars().take(20).collect();
            return Err(parser.error(
                parser.offset,
                format!("an operator is missing before `{next}`"),
            ));
        };
        if chain.changes_to(operator) {
            parser.go_deeper()?;
            parser.note(
                parser.offset,
                "operators that no brackets set apart are applied from left to right",
            );
        }
        parser.take(word);
        chain.push(operator, parser.level(|parser| proximity(parser, terms))?);
    }
    Ok(chain.finish())
}

/// Words in some fields.
struct Located {
    fields: Vec<TextField>,
    span: Span,
}

/// None unless it is text, or texts joined by OR.
fn as_span(expression: Expression) -> Option<Located> {
    match expression {
        Expression::Text { fields, span } => Some(Located { fields, span }),
        Expression::Combined(Operator::Or, parts) => {
            let parts: Vec<_> = parts.into_iter().map(as_span).collect::<Option<_>>()?;
            Some(Located {
                fields: parts.last()?.fields.clone(),
                span: Span::Any(parts.into_iter().map(|part| part.span).collect()),
            })
        }
        _ => None,
    }
}

/// Operands with `adj` between them, or one alone.
fn proximity(parser: &mut Parser<'_>, terms: Terms<'_>) -> Result<Expression, Remark> {
    let mut expression = operand(parser, terms)?;
    loop {
        skip_comments(parser);
        let start = parser.offset;
        let word = parser.next_word();
        let Some(found) = PROXIMITY.captures(word) else {
            return Ok(expression);
        };
        parser.go_deeper()?;
        parser.take(word);
        let (Some(left), Some(right)) = (as_span(expression), as_span(operand(parser, terms)?))
        else {
            return Err(parser.error(
                start,
                format!("`{word}` joins only words, phrases and their alternatives"),
            ));
        };
        let spans = vec![left.span, right.span];
        expression = Expression::Text {
            fields: if right.fields == ALL_TEXT {
                left.fields
            } else {
                right.fields
            },
            span: match found["distance"].parse::<u32>() {
                Ok(distance) => Span::Near {
                    spans,
                    most_between: distance.saturating_sub(1),
                },
                Err(_) => Span::Sequence(spans),
            },
        };
    }
}

fn operand(parser: &mut Parser<'_>, terms: Terms<'_>) -> Result<Expression, Remark> {
    skip_comments(parser);
    let start = parser.offset;
    let Terms::Searched(outer) = terms else {
        if parser.rest().starts_with('(') {
            let after = parser.after_group()?;
            return parser.group(after, |parser| chain(parser, terms));
        }
        let text = take_words(parser)?;
        return Ok(limit(parser, start, &text));
    };
    if let Some(found) = LINE_RANGES.captures(parser.rest()) {
        parser.take(&found[0]);
        return line_ranges(parser, start, &found["operator"], &found["ranges"]);
    }
    if let Some(heading) = take_heading(parser)? {
        return Ok(parser.mention(start, Expression::Heading(heading)));
    }
    if parser.rest().starts_with('(') {
        let after = parser.after_group()?;
        let own = Suffix::at_start_of(after);
        let inner_terms = Terms::Searched(own.as_ref().or(outer));
        let expression = parser.group(after, |parser| chain(parser, inner_terms))?;
        parser.offset += own.map_or(0, |suffix| suffix.length);
        return Ok(expression);
    }

    let is_quoted = parser.rest().starts_with(is_quote);
    let text = take_words(parser)?;
    let own = Suffix::at_start_of(parser.rest());
    parser.offset += own.as_ref().map_or(0, |suffix| suffix.length);
    let suffix = own.as_ref().or(outer);
    let number = text.trim_start_matches('#');
    if suffix.is_none() && !is_quoted && number.parse::<u32>().is_ok() {
        return parser.reference(start, number);
    }
    in_fields(parser, start, &text, suffix)
}

/// `or/1-4,7`.
fn line_ranges(
    parser: &Parser<'_>,
    start: usize,
    operator: &str,
    ranges: &str,
) -> Result<Expression, Remark> {
    let mut lines = Vec::new();
    for range in ranges.replace(' ', "").split(',') {
        let (first, last) = range.split_once(['-', '–', '‐']).unwrap_or((range, range));
        let (Expression::Line(first), Expression::Line(last)) = (
            parser.reference(start, first)?,
            parser.reference(start, last)?,
        ) else {
            unreachable!("a reference is to a line");
        };
        for number in first..=last {
            lines.push(parser.reference(start, &number.to_string())?);
        }
    }
    let operator = operator_named(operator).expect("the pattern has only operators");
    Expression::combine(operator, lines)
        .ok_or_else(|| parser.error(start, format!("`{ranges}` runs backwards")))
}

/// The slash after a heading.
struct Slash {
    qualifiers: Vec<&'static str>,
    length: usize,
}

impl Slash {
    fn at_start_of(text: &str) -> Option<Self> {
        let found = SLASH.captures(text)?;
        let codes = found
            .name("codes")
            .into_iter()
            .flat_map(|codes| codes.as_str().split(','));
        Some(Self {
            qualifiers: codes.map(qualifier).collect::<Option<_>>()?,
            length: found["all"].len(),
        })
    }
}

/// `exp *Heading/dt`, if that comes next.
fn take_heading(parser: &mut Parser<'_>) -> Result<Option<Heading>, Remark> {
    let start = parser.offset;
    let explode = parser.take("exp ");
    parser.skip_spaces();
    let major = parser.take("*");
    let name = match take_known_name(parser) {
        Some(name) => Ok(name.into()),
        None => take_words(parser),
    };
    let (Ok(name), Some(slash)) = (name, Slash::at_start_of(parser.rest())) else {
        if explode {
            return Err(parser.error(start, "`exp` needs a heading with a slash after it"));
        }
        parser.offset = start;
        return Ok(None);
    };
    parser.offset += slash.length;
    Ok(Some(Heading {
        name,
        explode,
        major,
        qualifiers: slash.qualifiers,
        explode_qualifiers: false,
    }))
}

/// A heading's name that has brackets or an operator, and no quotes around it.
fn take_known_name<'a>(parser: &mut Parser<'a>) -> Option<&'a str> {
    let rest = parser.rest();
    let slashes = rest[..rest.floor_char_boundary(LONGEST_NAME)].match_indices('/');
    let length = slashes
        .map(|(length, _)| length)
        .find(|&length| Slash::at_start_of(&rest[length..]).is_some())?;
    let name = rest[..length].trim_end();
    let has_operator = name.split(' ').any(|word| operator_named(word).is_some());
    if !(has_operator || name.contains(['(', '['])) || !parser.is_heading(name) {
        return None;
    }
    if has_operator {
        parser.note(
            parser.offset,
            format!("`{name}` is taken for one heading, but Ovid needs quotes around it"),
        );
    }
    parser.offset += length;
    Some(name)
}

/// Words and quoted texts, up to an operator, a bracket, a suffix or a heading's slash.
fn take_words(parser: &mut Parser<'_>) -> Result<String, Remark> {
    let ends_term =
        |text: &str| Suffix::at_start_of(text).is_some() || Slash::at_start_of(text).is_some();
    let start = parser.offset;
    let mut end = start;
    let mut term = String::new();
    while !ends_term(&parser.text[end..parser.offset + parser.rest().len()]) {
        let gap = &parser.text[end..parser.offset];
        let word = parser.next_word();
        let piece = match parser.take_quoted()? {
            Some(quoted) => quoted,
            None if word.is_empty()
                || operator_named(word).is_some()
                || PROXIMITY.is_match(word) =>
            {
                break;
            }
            None => {
                let mut marks = word.match_indices(['.', '/']).map(|(length, _)| length);
                let length =
                    marks.find(|&length| length > 0 && ends_term(&parser.rest()[length..]));
                let piece = &word[..length.unwrap_or(word.len())];
                parser.take(piece);
                piece
            }
        };
        term.extend([if gap.is_empty() { "" } else { " " }, piece]);
        end = parser.offset;
        parser.skip_spaces();
    }
    if end == start {
        return Err(parser.missing_term());
    }
    parser.offset = end;
    Ok(term)
}
