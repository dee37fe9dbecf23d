//! Runs any method but `auto` over a part of the corpus. These judge candidates alone.

use litlabel_store::{EvidenceKind, PairedArticle, Score};

use super::scorer::Scorer;
use crate::{
    ClassifyError, Job, Method,
    auto::Profiles,
    budget::cutoffs::{Cutoffs, screen_candidates},
    reading::{
        matcher::Matcher,
        reader::{Article, Reader, ToRead},
        rows::{ArticleRows, PartScorer, Purpose, RowSink},
    },
};

pub(crate) struct CandidateScorer<'a> {
    pub job: Job<'a>,
    pub matcher: Matcher,
    pub scorer: Box<dyn Scorer + 'a>,
    /// None if the budget affords every candidate.
    pub budget_filter: Option<BudgetFilter<'a>>,
}

/// What tells from an article's words whether it is within the budget.
pub(crate) struct BudgetFilter<'a> {
    pub profiles: Profiles<'a>,
    pub cutoffs: Cutoffs,
}

impl CandidateScorer<'_> {
    /// Whether each article is within the budget.
    fn afforded(&self, purpose: Purpose<'_>, articles: &[PairedArticle]) -> Vec<bool> {
        match &self.budget_filter {
            Some(BudgetFilter { profiles, cutoffs }) if !purpose.is_background() => articles
                .iter()
                .zip(screen_candidates(profiles, articles))
                .map(|(article, pairs)| cutoffs.should_embed(&article.document, &pairs))
                .collect(),
            _ => vec![true; articles.len()],
        }
    }

    fn rows(&self, article: &Article<'_>) -> Result<Vec<Score>, ClassifyError> {
        let found = self.matcher.find(article.document);
        let judgements = self.scorer.judge(article, &found)?;
        let rows = ArticleRows::new(&self.job, article.document);
        let method = self.job.settings.method;
        let goes_by_terms = matches!(method, Method::Match | Method::WslCombined);

        let mut scores = Vec::new();
        for (&label, judgement) in article.labels.iter().zip(judgements) {
            let occurrence = found.occurrences.get(&label);
            let kind = if goes_by_terms && occurrence.is_some() {
                EvidenceKind::Term
            } else {
                EvidenceKind::Sentence
            };
            scores.push(Score {
                evidence: judgement
                    .evidence
                    .and_then(|ordinal| rows.sentence(ordinal)),
                evidence_kind: judgement.evidence.map(|_| kind),
                term: occurrence.map(|occurrence| occurrence.term.to_owned()),
                passed_over: article.passed_over,
                ..rows.without_evidence(label, judgement.score)
            });
        }
        Ok(scores)
    }
}

impl PartScorer for CandidateScorer<'_> {
    fn score_part(
        &mut self,
        purpose: Purpose<'_>,
        part: usize,
        reader: &mut Reader<'_, '_>,
        sink: RowSink<'_>,
    ) -> Result<Vec<u32>, ClassifyError> {
        let pairs = purpose.pairs(&self.job);
        let articles = pairs.articles(part)?;
        let is_afforded = self.afforded(purpose, &articles);
        let mut afforded = Vec::new();
        let mut to_read = Vec::new();
        for (article, &is_afforded) in articles.iter().zip(&is_afforded) {
            if is_afforded {
                afforded.push(article);
            }
            to_read.push(ToRead {
                document: &article.document,
                needs_vectors: is_afforded && self.scorer.reads_vectors(),
            });
        }
        self.scorer.prepare(&afforded, reader)?;

        let score = |index: usize, vectors: &_| {
            self.rows(&Article {
                document: &articles[index].document,
                vectors,
                labels: &articles[index].labels,
                passed_over: !is_afforded[index],
            })
        };
        reader.with_vectors(&pairs.corpus().parts()[part], &to_read, score, |rows| {
            Ok(sink(rows)?)
        })?;
        if !self.job.settings.method.embeds_candidates() {
            return Ok(Vec::new());
        }
        Ok(afforded.iter().map(|paid| paid.document.record).collect())
    }
}
