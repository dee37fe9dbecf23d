//! The text that a BibTeX value stands for: `Malm{\"o}` is `Malmö`.

use std::sync::LazyLock;

use biblatex::{
    Bibliography, Chunk, Chunks, ChunksExt, Pair, Person, RawBibliography, RawChunk, RawEntry,
    Spanned,
};
use regex::{Captures, Regex};

use crate::{error::ReadError, limits::check_record_items, text::pattern};

/// The parser recurses at each level.
const MAX_DEPTH: usize = 32;
/// The parser's time grows with the square of their number.
const MAX_GROUPS: usize = 10_000;

/// Commands that only set the type of their argument.
const STYLES: [&str; 14] = [
    "textit",
    "textbf",
    "textsc",
    "textrm",
    "texttt",
    "textsubscript",
    "textsuperscript",
    "emph",
    "mathrm",
    "ensuremath",
    "mkbibemph",
    "it",
    "em",
    "bf",
];
/// Commands that HTML has entities of the same name for, as it has for the Greek letters.
const SYMBOLS: [&str; 7] = ["pm", "times", "le", "leq", "ge", "geq", "approx"];

pub(super) fn to_text(value: &str) -> Result<String, ReadError> {
    Ok(decode(value)?.format_verbatim())
}

/// The names in a list with `and` between them, each as `Family, Given`.
pub(super) fn to_names(value: &str) -> Result<Vec<String>, ReadError> {
    let mut names = Vec::new();
    let mut words = Vec::new();
    let mut open_braces = 0;
    for word in value.split_whitespace() {
        if open_braces == 0 && word.eq_ignore_ascii_case("and") {
            names.push(to_name(&words.join(" "))?);
            check_record_items(names.len())?;
            words.clear();
        } else {
            open_braces += word.matches('{').count();
            open_braces = open_braces.saturating_sub(word.matches('}').count());
            words.push(word);
            check_record_items(words.len())?;
        }
    }
    names.push(to_name(&words.join(" "))?);
    names.retain(|name| name != "others");
    Ok(names)
}

fn to_name(value: &str) -> Result<String, ReadError> {
    let chunks = decode(value)?;
    let written = chunks.format_verbatim().replace('~', " ");
    if written.contains([',', '=']) {
        return Ok(written);
    }
    let person = Person::parse(&chunks);
    if person.given_name.is_empty() {
        return Ok(written);
    }
    let name = format!("{} {}, {}", person.prefix, person.name, person.given_name);
    Ok(name.replace('~', " "))
}

/// A value that is not valid LaTeX, as many a database's abstract, only loses its braces.
fn decode(value: &str) -> Result<Chunks, ReadError> {
    check_braces(value)?;
    let value = simplify(value);
    // The crate decodes only whole bibliographies.
    let field = vec![Spanned::zero(RawChunk::Normal(&value))];
    let entry = RawEntry {
        key: Spanned::zero("key"),
        kind: Spanned::zero("misc"),
        fields: vec![Pair::new(Spanned::zero("title"), Spanned::zero(field))],
    };
    let bibliography = Bibliography::from_raw(RawBibliography {
        preamble: String::new(),
        entries: vec![Spanned::zero(entry)],
        abbreviations: Vec::new(),
    });
    let decoded = bibliography
        .ok()
        .and_then(|entries| entries.into_vec().pop()?.fields.remove("title"));
    let plain = || vec![Spanned::zero(Chunk::Normal(value.replace(['{', '}'], "")))];
    Ok(decoded.unwrap_or_else(plain))
}

/// Escaped braces count too, as they do where the parser looks for the end of an argument.
fn check_braces(value: &str) -> Result<(), ReadError> {
    let mut depth = 0_usize;
    let mut groups = 0;
    for byte in value.bytes() {
        if byte == b'{' {
            depth += 1;
            groups += 1;
        } else if byte == b'}' {
            depth = depth.saturating_sub(1);
        }
        if depth > MAX_DEPTH {
            return Err(ReadError::new(format!(
                "braces nest more than {MAX_DEPTH} deep"
            )));
        }
        if groups > MAX_GROUPS {
            return Err(ReadError::new(format!(
                "the limit of {MAX_GROUPS} pairs of braces in one value is passed"
            )));
        }
    }
    Ok(())
}

/// Replaces what the crate would leave as LaTeX: styles, Greek letters and short formulas such as `$_2$`.
/// Any other dollar is money.
fn simplify(value: &str) -> String {
    static FORMULA_OR_DOLLAR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\\.|\$(?<formula>[^$\s]{0,40}[\\_^<>][^$\s]{0,40})\$|\$"));
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(?:(?<name>[A-Za-z]+) ?|.)"));
    let without_formulas = FORMULA_OR_DOLLAR.replace_all(value, |found: &Captures<'_>| {
        match (found.name("formula"), &found[0]) {
            (Some(formula), _) => formula.as_str().replace(['_', '^'], ""),
            (None, "$") => r"\$".to_owned(),
            (None, escape) => escape.to_owned(),
        }
    });
    let simple = COMMAND.replace_all(&without_formulas, |found: &Captures<'_>| {
        let name = found.name("name").map_or("", |name| name.as_str());
        if STYLES.contains(&name) {
            return String::new();
        }
        match symbol(name) {
            Some(symbol) => found[0].replacen(&format!("\\{name}"), &symbol, 1),
            None => found[0].to_owned(),
        }
    });
    simple.into_owned()
}

fn symbol(command: &str) -> Option<String> {
    let name = command.strip_prefix("text").unwrap_or(command);
    let symbol = html_escape::decode_html_entities(&format!("&{name};")).into_owned();
    let is_greek = symbol.starts_with(|letter| ('Α'..='ω').contains(&letter));
    (is_greek || SYMBOLS.contains(&name)).then_some(symbol)
}
