//! A row's ids. Only a column whose name says so holds PMIDs: any other number is the table's own.

use std::sync::LazyLock;

use regex::Regex;

use super::{columns::ArticlePositions, sample::ColumnSample};
use crate::{
    error::ReadError,
    identifiers::normal_pmid,
    table::{Cell, Row, parse_id},
    text::pattern,
};

/// What stands for a missing id, beside the placeholders of any cell. A failed formula leaves the last five.
const NO_ID: [&str; 9] = [
    "none", "-", "?", ".", "#div/0!", "#name?", "#num!", "#ref!", "#value!",
];

pub(super) struct RowIds {
    /// Empty if the article is to be known by its PMID, its DOI or its text.
    pub own: String,
    pub pmid: Option<String>,
}

pub(super) struct IdReader {
    /// Whether the user named the column of ids, which then goes before the PMID.
    own_id_comes_first: bool,
    /// One row with the id 0 is the first of a numbering. In several rows, it stands for none.
    zero_is_an_id: bool,
}

impl IdReader {
    pub fn new(sample: &ColumnSample<'_>, id_positions: &[usize], is_named_by_user: bool) -> Self {
        let zeros = id_positions
            .iter()
            .flat_map(|&position| sample.values(&sample.header[position]))
            .filter(|text| parse_id(text).is_ok_and(|id| id == "0"));
        Self {
            own_id_comes_first: is_named_by_user,
            zero_is_an_id: zeros.count() == 1,
        }
    }

    pub fn read(&self, row: &Row, positions: &ArticlePositions) -> Result<RowIds, ReadError> {
        let in_pmid_column = first_id(row, &positions.pmid, false)?;
        let pmid = match &in_pmid_column {
            Some(text) => first_pmid(text),
            None => pmid_in_extra(row.cell(positions.extra)),
        };
        let ids_are_pmids = positions.id.iter().any(|id| positions.pmid.contains(id));
        let zero_is_an_id = self.zero_is_an_id && !ids_are_pmids;
        let own = if self.own_id_comes_first {
            first_id(row, &positions.id, zero_is_an_id)?
        } else if pmid.is_some() {
            None
        } else if in_pmid_column.is_some() {
            // Users fill the gaps of a column of PMIDs with ids of their own, such as `thesis-1`.
            in_pmid_column
        } else {
            first_id(row, &positions.id, zero_is_an_id)?
        };
        Ok(RowIds {
            own: own.unwrap_or_default(),
            pmid,
        })
    }
}

fn first_id(
    row: &Row,
    positions: &[usize],
    zero_is_an_id: bool,
) -> Result<Option<String>, ReadError> {
    for &position in positions {
        let Some(text) = row.cells[position].text() else {
            continue;
        };
        let id = parse_id(&text)?;
        let is_missing =
            NO_ID.contains(&id.to_lowercase().as_str()) || (id == "0" && !zero_is_an_id);
        if !is_missing {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Cochrane may list several, as in `PUBMED 17,18`.
fn first_pmid(text: &str) -> Option<String> {
    match text.split_once([',', ';']) {
        Some((first, _)) if first.to_lowercase().starts_with("pubmed") => normal_pmid(first),
        _ => normal_pmid(text),
    }
}

/// Zotero's `Extra` has lines such as `PMID: 17`, which its CSV may join with spaces.
/// A PMID that follows `Comment on` or the like in its line is another article's.
fn pmid_in_extra(extra: &Cell) -> Option<String> {
    static PMID: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:PMID|PubMed ID): *(\d+)"));
    static CROSS_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(?:comment|erratum|retraction|update|republished) (?:on|in|for|of|from)\b")
    });
    let Cell::Text(text) = extra else {
        return None;
    };
    text.lines().find_map(|line| {
        let about_this_article = CROSS_REFERENCE.split(line).next()?;
        normal_pmid(&PMID.captures(about_this_article)?[1])
    })
}
