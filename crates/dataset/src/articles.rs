//! What a draw reads of an article: no text, only its identity and its indexing.

use std::ops::Range;

use litlabel_core::DocId;
use litlabel_store::{Corpus, CorpusPart, StoreError};
use serde::Deserialize;

/// The `indexing_method` of an article that no person has looked at.
const AUTOMATED: &str = "Automated";

/// Some columns of `documents`.
#[derive(Deserialize)]
pub(crate) struct ArticleRow {
    pub record: u32,
    pub doc_id: DocId,
    /// None without a text.
    pub text_hash: Option<u64>,
    year: Option<i32>,
    indexed_year: Option<i32>,
    indexing_method: Option<String>,
    headings: Option<Vec<String>>,
}

/// Which articles may be drawn. They always have a text, and headings if any in the corpus has.
#[derive(Clone, Debug, Default)]
pub(crate) struct Eligibility {
    pub skip_automated: bool,
    /// The years of indexing or, where that is unknown, of publication. Without them, any article.
    pub years: Option<Range<i32>>,
}

impl Eligibility {
    /// A part's live articles that may be drawn.
    pub fn read(&self, corpus: &Corpus, part: &CorpusPart) -> Result<Vec<ArticleRow>, StoreError> {
        let needs_headings = self.years.is_some() || corpus.indexed() > 0;
        let mut rows = corpus.artifact().read::<ArticleRow>(&part.part)?;
        rows.retain(|row| {
            part.is_live(row.record)
                && row.text_hash.is_some()
                && (row.headings.is_some() || !needs_headings)
                && self.allows_year(row.indexed_year.or(row.year))
                && !(self.skip_automated && row.indexing_method.as_deref() == Some(AUTOMATED))
        });
        Ok(rows)
    }

    fn allows_year(&self, year: Option<i32>) -> bool {
        match &self.years {
            Some(years) => year.is_some_and(|year| years.contains(&year)),
            None => true,
        }
    }
}
