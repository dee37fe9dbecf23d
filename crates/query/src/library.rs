//! The queries of `sql/`, built into the program.

const QUERIES: [(&str, &str); 2] = [
    ("new-descriptors", include_str!("../../../sql/new-descriptors.sql")),
    ("top-articles", include_str!("../../../sql/top-articles.sql")),
];

/// The text of the query of that name, if there is one.
pub fn named_query(name: &str) -> Option<&'static str> {
    QUERIES.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
}
