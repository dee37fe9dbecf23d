//! A row's keywords, which databases spread over several columns.

use std::sync::LazyLock;

use regex::Regex;

use super::database::Database;
use crate::{
    table::{ListSyntax, Row, normalize_name},
    text::{clean, pattern, remove_repeats},
};

pub(super) fn read_keywords(
    row: &Row,
    positions: &[usize],
    syntax: &ListSyntax,
    database: Option<Database>,
) -> Vec<String> {
    let mut keywords = Vec::new();
    for &position in positions {
        let items = syntax.split(&row.cells[position]).unwrap_or_default();
        let is_emtree = || normalize_name(&row.columns[position]).starts_with("emtree");
        match (database, items.as_slice()) {
            (Some(Database::Embase), [list]) if is_emtree() => keywords.extend(split_emtree(list)),
            (Some(Database::Abstrackr | Database::Embase), [list]) => {
                keywords.extend(split_at_bare_commas(list))
            }
            _ => keywords.extend(items),
        }
    }
    if positions.len() > 1 {
        remove_repeats(&mut keywords);
    }
    keywords
}

/// In `Humans,Databases, Protein`, a comma with a space after it belongs to the keyword.
fn split_at_bare_commas(list: &str) -> Vec<String> {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| pattern("(?:[^,]|, )+"));
    let keywords = KEYWORD.find_iter(list);
    keywords.filter_map(|found| clean(found.as_str())).collect()
}

/// In `moss (adverse reaction, drug therapy), 1,2 diol`, only the comma after the bracket separates.
fn split_emtree(list: &str) -> Vec<String> {
    static TERM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\([^()]*\)|,\S|[^,])+"));
    let terms = TERM.find_iter(list);
    terms.filter_map(|found| clean(found.as_str())).collect()
}
