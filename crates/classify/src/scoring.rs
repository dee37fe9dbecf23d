//! Turns one part of the corpus into rows of scores.

use std::collections::HashMap;

use litlabel_core::{Document, Unit};
use litlabel_store::{BackgroundScore, Pairs, Score, ShardWriter, StoreError};
use rayon::prelude::*;

use crate::{
    ClassifyError, Job, Method,
    auto::Screen,
    matcher::Matcher,
    reader::{Article, Reader},
    scorer::{Judgement, Scorer},
};

/// A fitted method, with all that it needs.
pub(crate) struct Scoring<'a> {
    pub job: &'a Job<'a>,
    pub matcher: Matcher,
    pub scorer: Box<dyn Scorer + 'a>,
    pub screen: Screen<'a>,
}

impl Scoring<'_> {
    /// Judges the pairs in one part. Only candidates are `screened`.
    fn judge(
        &mut self,
        (pairs, index): (&Pairs<'_>, usize),
        screened: bool,
        reader: &mut Reader<'_, '_>,
        mut take: impl FnMut(&Score) -> Result<(), StoreError>,
    ) -> Result<(), ClassifyError> {
        let Self { job, matcher, scorer, screen } = self;
        let (documents, labels) = pairs.articles(index)?;
        let passed_over = if screened { screen.passes_over(index, &documents)? } else { vec![false; documents.len()] };
        let chosen = documents.iter().zip(&labels).zip(&passed_over).filter(|(_, passed)| !**passed);
        scorer.prepare(&Vec::from_iter(chosen.map(|(article, _)| article)), reader)?;
        let look = |article: &Article<'_>| {
            let found = matcher.find(article.document);
            let judged = article.labels.iter().zip(scorer.judge(article, &found)?);
            let sentences: Vec<_> = article.document.sentences().collect();
            let term = |label| found.get(label).map(|occurrence| occurrence.term);
            let rows = judged
                .map(|(label, judgement)| row(job, (article.document, &sentences), *label, judgement, term(label)));
            Ok(rows.map(|row| Score { passed_over: article.passed_over, ..row }).collect())
        };
        let part = &pairs.corpus().parts()[index];
        reader.walk(part, (&documents, &labels, &passed_over), scorer.reads_vectors(), look, |scores| {
            Ok(scores.iter().try_for_each(&mut take)?)
        })
    }

    /// Scores one part's candidates, and then its articles outside the hosts.
    pub fn score(
        &mut self,
        index: usize,
        reader: &mut Reader<'_, '_>,
        mut take: impl FnMut(&Score) -> Result<(), StoreError>,
    ) -> Result<(), ClassifyError> {
        self.judge((self.job.candidates, index), true, reader, &mut take)?;
        Ok(self.outsiders(index)?.iter().try_for_each(take)?)
    }

    /// The articles that have a label's term, but carry neither the label nor a host.
    fn outsiders(&self, index: usize) -> Result<Vec<Score>, ClassifyError> {
        let (job, corpus, matcher) = (self.job, self.job.candidates.corpus(), &self.matcher);
        let searched = job.whole_corpus && job.settings.method == Method::Auto;
        let (true, Some(links), scorer) = (searched, job.links, &self.scorer) else { return Ok(Vec::new()) };
        let candidates: HashMap<_, _> = job.candidates.records(index)?.into_iter().collect();
        let (labels, documents) = (job.labels, corpus.documents(&corpus.parts()[index])?);
        let found = documents.par_iter().flat_map_iter(|document| {
            let mut found = Vec::from_iter(matcher.find(document));
            found.retain(|(label, _)| {
                let candidate = candidates.get(&document.record).is_some_and(|labels| labels.contains(label));
                !candidate && links.headings_of(document).all(|heading| heading != labels[*label].id)
            });
            found.sort_unstable_by_key(|(label, _)| *label);
            found.into_iter().filter_map(move |(label, occurrence)| {
                Some((document, label, occurrence, scorer.judge_outsider(document, label, &occurrence)?))
            })
        });
        let scores = found.collect::<Vec<_>>().into_iter().map(|(document, label, occurrence, score)| {
            let (sentences, judgement) =
                (Vec::from_iter(document.sentences()), Judgement { score, evidence: Some(occurrence.ordinal) });
            Score { candidate: false, ..row(job, (document, &sentences), label, judgement, Some(occurrence.term)) }
        });
        Ok(scores.collect())
    }

    pub fn score_background(
        &mut self,
        reader: &mut Reader<'_, '_>,
        shard: &ShardWriter<'_>,
    ) -> Result<(), ClassifyError> {
        let (corpus, sample) = self.job.samples.training(true)?;
        let (pairs, mut table) = (Pairs::listed(corpus, sample.background), shard.table()?);
        reader.progress.start("Scoring the background", pairs.article_count(), Unit::Items("articles"));
        for index in 0..corpus.parts().len() {
            self.judge((&pairs, index), false, reader, |row| {
                table.push(&BackgroundScore { label: row.label.clone(), score: row.score })
            })?;
        }
        Ok(table.finish()?)
    }
}

fn row(
    job: &Job<'_>,
    (document, sentences): (&Document, &[(u32, &str)]),
    label: usize,
    judgement: Judgement,
    term: Option<&str>,
) -> Score {
    Score {
        corpus: job.candidates.corpus().name().into(),
        label: job.labels[label].id.clone(),
        doc_id: document.doc_id.clone(),
        score: judgement.score,
        evidence: sentences
            .iter()
            .find(|(ordinal, _)| Some(*ordinal) == judgement.evidence)
            .map(|(_, text)| text.to_string()),
        term: term.map(str::to_owned),
        candidate: true,
        passed_over: false,
        record: document.record,
    }
}
