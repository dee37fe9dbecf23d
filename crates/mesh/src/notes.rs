//! Reads the prose in which MeSH records its own history.
//!
//! Nothing here has an identifier, and the years come in many shapes: `(1966-2018)`, `(Jan-Jul 1977)`,
//! `(1979-82,89-1992)`, `( 66-1974)`.

use std::sync::LazyLock;

use regex::Regex;

/// A heading as prose names it, perhaps with a qualifier, and the years in which it was used.
#[derive(Debug, PartialEq)]
pub(crate) struct HeadingMention<'a> {
    /// With its years.
    pub raw: &'a str,
    pub heading: &'a str,
    pub start_year: Option<i32>,
    pub end_year: Option<i32>,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Years at the end of a text: in brackets, where months may stand among them, or bare.
static YEARS: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|present)[a-z]*";
    pattern(&format!(
        r"(?:\((?:[\d\s,;./–-]|{month})+\)?|\s(?:\d{{4}}|\d\d-\d\d)[\d\s,–-]*)[\s.]*$"
    ))
});

static INDEXED_UNDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:^|\s)(?:was|were) indexed under\s"));

static SEE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:was see under|see under|was see|see|use|was)\s"));

/// A year or a range of years inside a list of headings.
static YEARS_IN_LIST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\s\(?(?:19|20)\d\d(?:-\d{2,4})?\)?(?:$|[,.\s])"));

/// A year of two digits is in the twentieth century from this one on.
const EARLIEST_SHORT_YEAR: i32 = 50;

/// Reads one heading with its years, such as a `PreviousIndexing` entry.
pub(crate) fn parse_mention(raw: &str) -> HeadingMention<'_> {
    let years_start = YEARS.find(raw).map_or(raw.len(), |years| years.start());
    let (heading, years) = raw.split_at(years_start);
    let years: Vec<_> = years
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(parse_year)
        .collect();
    HeadingMention {
        raw,
        heading: heading.trim(),
        start_year: years.iter().min().copied(),
        end_year: years.iter().max().copied(),
    }
}

fn parse_year(digits: &str) -> Option<i32> {
    let number = digits.parse().ok()?;
    match digits.len() {
        4 => Some(number),
        2 if number >= EARLIEST_SHORT_YEAR => Some(1900 + number),
        2 => Some(2000 + number),
        _ => None,
    }
}

/// A clause `X was indexed under Y <years>`, which marks X as a former supplementary record.
#[derive(Debug)]
pub(crate) struct IndexedUnder<'a> {
    pub former_name: &'a str,
    pub headings: Vec<HeadingMention<'a>>,
}

pub(crate) fn indexed_under(note: &str) -> impl Iterator<Item = IndexedUnder<'_>> {
    note.split(';').filter_map(|clause| {
        let verb = INDEXED_UNDER.find(clause)?;
        let subject = &clause[..verb.start()];
        let former_name = subject
            .split_once("(now ")
            .map_or(subject, |(former, _)| former);
        Some(IndexedUnder {
            former_name: former_name.trim(),
            headings: parse_list(&clause[verb.end()..]),
        })
    })
}

/// The headings after `see`, `use` or `was`, as in `2019; see GIZZARD 1966-2018`.
pub(crate) fn see_references(note: &str) -> impl Iterator<Item = HeadingMention<'_>> {
    note.split(';')
        .flat_map(|clause| SEE.split(clause).skip(1))
        .flat_map(parse_list)
}

/// A list such as `A 1975-1980, and B & C 1981-2018` is cut after each span of years.
fn parse_list(list: &str) -> Vec<HeadingMention<'_>> {
    let cuts = YEARS_IN_LIST.find_iter(list).map(|years| years.end());
    let mut mentions = Vec::new();
    let mut start = 0;
    for end in cuts.chain([list.len()]) {
        let item = list[start..end]
            .trim_matches([' ', ',', '.'])
            .trim_start_matches("and ")
            .trim_start_matches("& ")
            .trim_start_matches("under ");
        let mention = parse_mention(item);
        if mention.heading.contains(char::is_alphabetic) {
            mentions.push(mention);
        }
        start = end;
    }
    mentions
}

/// Keeps the mentions with the latest end year: the headings in use just before the new descriptor.
/// One without years cannot be shown to be older, and stays.
pub(crate) fn latest(mut mentions: Vec<HeadingMention<'_>>) -> Vec<HeadingMention<'_>> {
    let latest = mentions.iter().filter_map(|mention| mention.end_year).max();
    mentions.retain(|mention| mention.end_year.is_none() || mention.end_year == latest);
    mentions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_of_years_is_read() {
        for (raw, heading, years) in [
            (
                "Anti-Infective Agents, Urinary (1981-1988)",
                "Anti-Infective Agents, Urinary",
                Some((1981, 1988)),
            ),
            (
                "Dapsone/analogs & derivatives (1975)",
                "Dapsone/analogs & derivatives",
                Some((1975, 1975)),
            ),
            ("Moss (1968-Jul 1977)", "Moss", Some((1968, 1977))),
            ("Moss (Jan-Jul 1977)", "Moss", Some((1977, 1977))),
            ("Moss (1979-82,89-1992)", "Moss", Some((1979, 1992))),
            ("Moss ( 66-1974)", "Moss", Some((1966, 1974))),
            (
                "ATROPINE/*analogs (81-86)",
                "ATROPINE/*analogs",
                Some((1981, 1986)),
            ),
            ("Moss (1998-03)", "Moss", Some((1998, 2003))),
            ("Moss 1966-2018", "Moss", Some((1966, 2018))),
            ("Poly(A) (1970-1980)", "Poly(A)", Some((1970, 1980))),
            ("Stress (Psychology)", "Stress (Psychology)", None),
            ("Interleukin-12", "Interleukin-12", None),
        ] {
            let found = parse_mention(raw);
            assert_eq!(
                (found.heading, found.start_year.zip(found.end_year)),
                (heading, years),
                "{raw}"
            );
        }
    }

    #[test]
    fn a_public_note_gives_the_former_record_and_its_headings() {
        let note = "2019; MOSSIN (now MOSSINS) was indexed under PLANT PROTEINS 1990-2001, and GLOBINS 2002-2018";
        let [
            IndexedUnder {
                former_name,
                headings: mentions,
            },
        ] = indexed_under(note).collect::<Vec<_>>().try_into().unwrap();
        assert_eq!(former_name, "MOSSIN");
        assert_eq!(
            mentions.iter().map(|m| m.heading).collect::<Vec<_>>(),
            ["PLANT PROTEINS", "GLOBINS"]
        );
        assert_eq!(
            latest(mentions)
                .iter()
                .map(|m| m.heading)
                .collect::<Vec<_>>(),
            ["GLOBINS"]
        );
    }
}
