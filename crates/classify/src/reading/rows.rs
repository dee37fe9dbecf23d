//! What every fitted method is to the stage: something that turns a part of a corpus into rows of
//! scores.

use litlabel_core::Document;
use litlabel_store::{Pairs, Score, StoreError};

use super::reader::Reader;
use crate::{ClassifyError, Job};

/// Where rows go.
pub(crate) type RowSink<'a> = &'a mut dyn FnMut(Vec<Score>) -> Result<(), StoreError>;

/// Which articles are scored.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// The job's own, within the budget.
    Predictions,
    /// These, whatever the budget, to draw a threshold from.
    Background(&'a Pairs<'a>),
}

impl<'a> Purpose<'a> {
    pub fn is_background(self) -> bool {
        matches!(self, Self::Background(_))
    }

    pub fn pairs(self, job: &Job<'a>) -> &'a Pairs<'a> {
        match self {
            Self::Predictions => job.candidates,
            Self::Background(pairs) => pairs,
        }
    }
}

/// A fitted method, with all that it needs.
pub(crate) trait PartScorer {
    /// Scores the articles of one part. Returns the records that the budget paid to embed.
    fn score_part(
        &mut self,
        purpose: Purpose<'_>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        sink: RowSink<'_>,
    ) -> Result<Vec<u32>, ClassifyError>;
}

/// Makes one article's rows.
pub(crate) struct ArticleRows<'a> {
    job: &'a Job<'a>,
    document: &'a Document,
    /// Each with its ordinal.
    sentences: Vec<(u32, &'a str)>,
}

impl<'a> ArticleRows<'a> {
    pub fn new(job: &'a Job<'a>, document: &'a Document) -> Self {
        Self {
            job,
            document,
            sentences: document.sentences().collect(),
        }
    }

    pub fn sentence(&self, ordinal: u32) -> Option<String> {
        let (_, text) = self.sentences.iter().find(|(own, _)| *own == ordinal)?;
        Some(text.to_string())
    }

    /// A candidate's row.
    pub fn without_evidence(&self, label: usize, score: f32) -> Score {
        Score {
            corpus: self.job.corpus().name().into(),
            label: self.job.labels[label].id.clone(),
            doc_id: self.document.doc_id.clone(),
            score,
            candidate: true,
            source: Some(self.document.source.clone()),
            record: self.document.record,
            ..Score::default()
        }
    }
}
