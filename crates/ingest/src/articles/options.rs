//! What a user can say about files of articles.
//!
//! The options are part of each imported file's fingerprint. A change to how they are serialised makes every
//! file count as a new one.

use litlabel_core::Split;
use serde::{Deserialize, Serialize};

use crate::{encoding::Encoding, format::Format};

/// How to read files of articles.
#[derive(Clone, Debug, Default)]
pub struct ArticleOptions {
    /// The split that all their articles belong to.
    pub split: Option<Split>,
    /// Their encoding, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// Their format, if it is not to be told from their content.
    pub format: Option<Format>,
    /// The columns of tables, where their names are not the usual ones.
    pub columns: ArticleColumns,
    /// Whether to turn merging off, for the whole corpus and until it is turned on again.
    pub no_merge: bool,
}

/// Columns that the user names. Each that is not named is looked for under its usual names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ArticleColumns {
    /// The column of the articles' ids.
    pub id: Option<String>,
    /// The column of PMIDs. It is serialised only if it is set, so that files keep their fingerprints.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pmid: Option<String>,
    /// The column of titles.
    pub title: Option<String>,
    /// The column of abstracts.
    pub abstract_text: Option<String>,
    /// The column of years or dates of publication.
    pub year: Option<String>,
    /// The column of lists of MeSH headings, by name or UI.
    pub mesh: Option<String>,
    /// One column of lists, or a column of 0 and 1 for each label.
    pub labels: Vec<String>,
    /// What separates the items of a list in one cell.
    pub list_separator: Option<char>,
}
