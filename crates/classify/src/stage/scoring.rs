//! Turns one part of the corpus into rows of scores.

use litlabel_core::{Document, Unit};
use litlabel_store::{BackgroundScore, EvidenceKind, Pairs, Score, ShardWriter, StoreError};

use crate::{
    ClassifyError, Job, Method,
    auto::Profiles,
    baselines::scorer::Scorer,
    budget::cutoffs::{Cutoffs, screen_candidates},
    reading::matcher::Matcher,
    reading::reader::{Article, Reader},
};

/// Where rows go.
pub(crate) type Take<'a> = &'a mut dyn FnMut(&Score) -> Result<(), StoreError>;

/// A fitted method, with all that it needs.
pub(crate) trait PartScorer {
    /// Scores the job's articles in one part. Given a `background`, it scores those pairs instead, whatever the budget.
    fn score_part(
        &mut self,
        background: Option<&Pairs<'_>>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        take: Take<'_>,
    ) -> Result<(), ClassifyError>;
}

pub(crate) fn score_background(
    job: &Job<'_>,
    scorer: &mut dyn PartScorer,
    reader: &mut Reader<'_, '_>,
    shard: &ShardWriter<'_>,
) -> Result<(), ClassifyError> {
    let (corpus, sample) = job.samples.training(true)?;
    let pairs = Pairs::listed(corpus, sample.background);
    let mut table = shard.table()?;
    reader.progress.start(
        "Scoring the background",
        pairs.article_count(),
        Unit::Items("articles"),
    );
    for part in 0..corpus.parts().len() {
        let mut take = |row: &Score| {
            table.push(&BackgroundScore {
                label: row.label.clone(),
                score: row.score,
            })
        };
        scorer.score_part(Some(&pairs), part, reader, &mut take)?;
    }
    Ok(table.finish()?)
}

/// Makes one article's rows.
pub(crate) struct Rows<'a> {
    job: &'a Job<'a>,
    document: &'a Document,
    sentences: Vec<(u32, &'a str)>,
}

impl<'a> Rows<'a> {
    pub fn new(job: &'a Job<'a>, document: &'a Document) -> Self {
        Self {
            job,
            document,
            sentences: document.sentences().collect(),
        }
    }

    pub fn sentence(&self, ordinal: u32) -> Option<String> {
        self.sentences
            .iter()
            .find(|sentence| sentence.0 == ordinal)
            .map(|sentence| sentence.1.into())
    }

    /// A candidate's row, without evidence.
    pub fn bare(&self, label: usize, score: f32) -> Score {
        Score {
            corpus: self.job.candidates.corpus().name().into(),
            label: self.job.labels[label].id.clone(),
            doc_id: self.document.doc_id.clone(),
            score,
            evidence: None,
            term: None,
            candidate: true,
            passed_over: false,
            record: self.document.record,
            evidence_kind: None,
        }
    }
}

/// Any method but `auto`. These judge candidates alone.
pub(crate) struct CandidateScorer<'a> {
    pub job: &'a Job<'a>,
    pub matcher: Matcher,
    pub scorer: Box<dyn Scorer + 'a>,
    /// None if the budget affords every candidate.
    pub rationing: Option<(Profiles<'a>, Cutoffs)>,
}

impl CandidateScorer<'_> {
    fn rows(&self, article: &Article<'_>) -> Result<Vec<Score>, ClassifyError> {
        let found = self.matcher.find(article.document);
        let rows = Rows::new(self.job, article.document);
        let goes_by_terms = matches!(
            self.job.settings.method,
            Method::Match | Method::WslCombined
        );
        let judged = article
            .labels
            .iter()
            .zip(self.scorer.judge(article, &found)?);
        let scores = judged.map(|(&label, judgement)| {
            let term = found
                .occurrences
                .get(&label)
                .map(|occurrence| occurrence.term.to_owned());
            let kind = if goes_by_terms && term.is_some() {
                EvidenceKind::Term
            } else {
                EvidenceKind::Sentence
            };
            Score {
                evidence: judgement
                    .evidence
                    .and_then(|ordinal| rows.sentence(ordinal)),
                evidence_kind: judgement.evidence.map(|_| kind),
                term,
                passed_over: article.passed_over,
                ..rows.bare(label, judgement.score)
            }
        });
        Ok(scores.collect())
    }
}

impl PartScorer for CandidateScorer<'_> {
    fn score_part(
        &mut self,
        background: Option<&Pairs<'_>>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        take: Take<'_>,
    ) -> Result<(), ClassifyError> {
        let pairs = background.unwrap_or(self.job.candidates);
        let (documents, labels) = pairs.articles(part)?;
        let passed_over: Vec<bool> = match self.rationing.as_ref().filter(|_| background.is_none())
        {
            Some((profiles, cutoffs)) => {
                let screened = documents
                    .iter()
                    .zip(screen_candidates(profiles, &documents, &labels));
                screened
                    .map(|(document, pairs)| !cutoffs.affords(&document.doc_id, &pairs))
                    .collect()
            }
            None => vec![false; documents.len()],
        };
        let chosen = documents
            .iter()
            .zip(&labels)
            .zip(&passed_over)
            .filter(|(_, passed)| !**passed);
        self.scorer
            .prepare(&Vec::from_iter(chosen.map(|(article, _)| article)), reader)?;

        let reads_vectors = self.scorer.reads_vectors();
        let wanted: Vec<_> = documents
            .iter()
            .zip(&passed_over)
            .map(|(document, passed)| (document, reads_vectors && !passed))
            .collect();
        let score = |index: usize, vectors: &_| {
            self.rows(&Article {
                document: &documents[index],
                vectors,
                labels: &labels[index],
                passed_over: passed_over[index],
            })
        };
        reader.with_vectors(&pairs.corpus().parts()[part], &wanted, score, |scores| {
            Ok(scores.iter().try_for_each(&mut *take)?)
        })
    }
}
