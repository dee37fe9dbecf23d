//! The queries of `sql/`, built into the program.
//!
//! A file's first line is its question, and `-- @name: meaning` declares a parameter. Parameters are DuckDB's
//! variables, so the files also run as they are in its shell.

/// A query of the library.
#[derive(Clone, Copy, Debug)]
pub struct NamedQuery {
    /// Its file's name, without `.sql`.
    pub name: &'static str,
    /// Its SQL.
    pub text: &'static str,
}

macro_rules! library {
    ($($name:literal),* $(,)?) => {
        &[$(NamedQuery { name: $name, text: include_str!(concat!("../../../sql/", $name, ".sql")) }),*]
    };
}

/// All of them, in the order of a year's work.
pub const LIBRARY: &[NamedQuery] = library![
    "merges",
    "doubtful-pairs",
    "new-descriptors",
    "new-by-branch",
    "descriptor-hosts",
    "descriptor-frequency",
    "top-articles",
    "passed-over",
    "leaderboard",
    "threshold-sweep",
    "disagreements",
    "worst-errors",
    "run-changes",
    "dataset-balance",
    "dataset-leakage",
    "label-cooccurrence",
];

impl NamedQuery {
    /// The query of that name, in any letter case and with `_` for `-`.
    pub fn find(name: &str) -> Option<Self> {
        LIBRARY
            .iter()
            .find(|query| query.name.eq_ignore_ascii_case(&name.replace('_', "-")))
            .copied()
    }

    /// What it answers.
    pub fn question(self) -> &'static str {
        self.text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("-- ")
    }

    /// Each parameter's name and meaning.
    pub fn parameters(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        declared(self.text)
    }
}

/// The name and meaning of each parameter that a query declares.
pub(crate) fn declared(sql: &str) -> impl Iterator<Item = (&str, &str)> {
    sql.lines()
        .filter_map(|line| line.strip_prefix("-- @")?.split_once(": "))
}
