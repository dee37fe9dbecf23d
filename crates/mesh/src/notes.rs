//! Reads the prose in which MeSH records its own history.
//!
//! Nothing here has an identifier, and the years come in many shapes: `(1966-2018)`, `(Jan-Jul 1977)`,
//! `(1979-82,89-1992)`, `( 66-1974)`.

use std::sync::LazyLock;

use regex::Regex;

/// A heading as prose names it, perhaps with a qualifier, and the years in which it was used.
#[derive(Debug, PartialEq)]
pub(crate) struct Mention<'a> {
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

/// One `PreviousIndexing` entry.
pub(crate) fn mention(raw: &str) -> Mention<'_> {
    let (heading, years) = raw.split_at(YEARS.find(raw).map_or(raw.len(), |years| years.start()));
    let year = |digits: &str| match (digits.len(), digits.parse::<i32>().ok()?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year >= 50 { 1900 } else { 2000 }),
        _ => None,
    };
    let years: Vec<_> = years
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(year)
        .collect();
    Mention {
        raw,
        heading: heading.trim(),
        start_year: years.iter().min().copied(),
        end_year: years.iter().max().copied(),
    }
}

/// The clauses `X was indexed under Y <years>`, which mark a former supplementary record: each X and Y.
pub(crate) fn indexed_under(note: &str) -> impl Iterator<Item = (&str, Vec<Mention<'_>>)> {
    note.split(';').filter_map(|clause| {
        let verb = INDEXED_UNDER.find(clause)?;
        let subject = &clause[..verb.start()];
        let subject = subject
            .split_once("(now ")
            .map_or(subject, |(former, _)| former);
        Some((subject.trim(), mentions(&clause[verb.end()..])))
    })
}

/// The headings after `see`, `use` or `was`, as in `2019; see GIZZARD 1966-2018`.
pub(crate) fn see_references(note: &str) -> impl Iterator<Item = Mention<'_>> {
    note.split(';')
        .flat_map(|clause| SEE.split(clause).skip(1))
        .flat_map(mentions)
}

/// A list such as `A 1975-1980, and B & C 1981-2018` is cut after each span of years.
fn mentions(list: &str) -> Vec<Mention<'_>> {
    static SPAN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\s\(?(?:19|20)\d\d(?:-\d{2,4})?\)?(?:$|[,.\s])"));
    let mut start = 0;
    let ends = SPAN
        .find_iter(list)
        .map(|span| span.end())
        .chain([list.len()]);
    let items =
        ends.map(|end| list[std::mem::replace(&mut start, end)..end].trim_matches([' ', ',', '.']));
    let items = items.map(|item| {
        item.trim_start_matches("and ")
            .trim_start_matches("& ")
            .trim_start_matches("under ")
    });
    items
        .map(mention)
        .filter(|mention| mention.heading.contains(char::is_alphabetic))
        .collect()
}

/// Keeps the mentions with the latest end year: the headings in use just before the new descriptor.
/// One without years cannot be shown to be older, and stays.
pub(crate) fn latest(mut mentions: Vec<Mention<'_>>) -> Vec<Mention<'_>> {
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
            let found = mention(raw);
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
        let [(subject, mentions)] = indexed_under(note).collect::<Vec<_>>().try_into().unwrap();
        assert_eq!(subject, "MOSSIN");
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
