//! Scoring as a stage: a shard for the fit, one per part of the corpus, and a last one for the thresholds.
//! Only the last depends on the rule.

use std::{collections::HashMap, time::Instant};

use litlabel_core::{Document, Progress, Unit};
use litlabel_store::{
    BackgroundScore, Counts, Draft, Embeddings, Fingerprint, Key, Outcome, Pairs, Score, Shard, ShardWriter,
    StoreError, Summary, Verdicts, Workspace,
};
use rayon::prelude::*;

use crate::{
    ClassifyError, Job, Method, Rule,
    auto::{Auto, FALLBACK_WEIGHTS},
    cuts::thresholds,
    matcher::Matcher,
    reader::{Article, Reader},
    scorer::{Judgement, Scorer, TermMatch, ZeroShot},
    weak::Weak,
    windows::Windows,
};

/// Raised when the same inputs would give other scores or thresholds.
const METHODS_VERSION: u32 = 2;

/// Scores every candidate for all labels in one pass, and replaces the run. It holds one part of the
/// corpus at a time. `embeddings` may be left out if the method needs no model.
pub fn classify(
    workspace: &Workspace,
    job: &Job<'_>,
    embeddings: Option<&mut Embeddings<'_>>,
    progress: &dyn Progress,
) -> Result<Outcome, ClassifyError> {
    let (corpus, settings, method) = (job.candidates.corpus(), job.settings, job.settings.method);
    let model =
        embeddings.as_ref().map(|embeddings| (embeddings.encoder().name().to_owned(), embeddings.fingerprint()));
    let verdicts = Verdicts::read(workspace, corpus.name())?;
    let articles = (job.candidates.fingerprint(), corpus.artifact().fingerprint(), job.samples.fingerprint());
    let own = match method {
        Method::Auto => {
            Fingerprint::of(&(FALLBACK_WEIGHTS, verdicts.fingerprint(), job.whole_corpus, job.links.is_some()))
        }
        Method::Lws => Fingerprint::of(&settings.window),
        _ => Fingerprint::of(&settings.weak_rule),
    };
    let fit = Fingerprint::of(&(
        METHODS_VERSION,
        method.to_string(),
        own,
        &model,
        corpus.name(),
        job.labels,
        method.learns().then_some(&articles),
    ));
    let background = Fingerprint::of(&(&fit, "background", job.samples.fingerprint()));
    let oracle = job.oracle.as_ref().map(|oracle| &oracle.fingerprint);
    let fingerprint = Fingerprint::of(&(&fit, &articles, settings.rule, settings.min_precision, oracle));

    workspace.ensure(Key::Run(job.run.into()), &fingerprint, |draft| {
        let mut stage = Stage {
            job,
            verdicts: &verdicts,
            matcher: Matcher::new(job.labels)?,
            reader: Reader { embeddings, progress },
            scorer: None,
        };
        let mut shards = vec![timed(&draft, &fit, "", |shard| {
            stage.fit()?;
            Ok(shard.write(&stage.scorer.iter().flat_map(|scorer| scorer.remarks()).collect::<Vec<_>>())?)
        })?];
        progress.start("Scoring", job.candidates.article_count(), Unit::Items("articles"));
        for (index, part) in corpus.parts().iter().enumerate() {
            let records = job.candidates.records(index)?;
            let mut unreported = records.len() as u64;
            shards.push(timed(&draft, &Fingerprint::of(&(&fit, part.fingerprint(), records)), part.id(), |shard| {
                unreported = 0;
                stage.score(index, shard)
            })?);
            progress.advance(unreported);
        }
        if matches!(settings.rule, Rule::Background(_)) {
            shards.push(timed(&draft, &background, "", |shard| stage.score_background(shard))?);
        } else {
            shards.extend(
                draft.published().and_then(|run| run.shards().iter().find(|shard| shard.key == background).cloned()),
            );
        }
        shards.push(
            draft.shard::<StoreError>(&fingerprint, "", |shard| shard.write(&thresholds(job, &draft, &shards)?))?,
        );

        let mut summary = Summary::new(fingerprint.clone()).with("method", method).with("corpus", corpus.name());
        let model = model.map(|(name, _)| ("model", name));
        let scale = (method == Method::Auto).then(|| ("scores", "probabilities".into()));
        summary
            .parameters
            .extend(job.parameters.iter().cloned().chain(model).chain(scale).map(|(name, value)| (name.into(), value)));
        let counts = Counts::total(&shards);
        Ok(draft.publish(shards, summary.counting(counts))?)
    })
}

fn timed(
    draft: &Draft<'_>,
    key: &Fingerprint,
    input: &str,
    make: impl FnOnce(&ShardWriter<'_>) -> Result<(), ClassifyError>,
) -> Result<Shard, ClassifyError> {
    draft.shard(key, input, |shard| {
        let start = Instant::now();
        make(shard)?;
        shard.count("milliseconds", start.elapsed().as_millis() as usize);
        Ok(())
    })
}

struct Stage<'a, 'e> {
    job: &'a Job<'a>,
    verdicts: &'a Verdicts,
    matcher: Matcher,
    reader: Reader<'a, 'e>,
    /// Fitted when the first shard needs it.
    scorer: Option<Box<dyn Scorer + 'a>>,
}

impl Stage<'_, '_> {
    fn fit(&mut self) -> Result<(), ClassifyError> {
        let (job, reader) = (self.job, &mut self.reader);
        if self.scorer.is_none() {
            self.scorer = Some(match job.settings.method {
                Method::Auto => Box::new(Auto::fit(job, self.verdicts, reader)?),
                Method::Match => Box::new(TermMatch),
                Method::Zsl => Box::new(ZeroShot(reader.names(job.labels)?)),
                Method::Lws => Box::new(Windows::new(job.settings.window, reader.names(job.labels)?)),
                _ => Box::new(Weak::fit(job, &self.matcher, reader)?),
            });
        }
        Ok(())
    }

    /// Judges the pairs in one part.
    fn judge(
        &mut self,
        pairs: &Pairs<'_>,
        index: usize,
        mut take: impl FnMut(&Score) -> Result<(), StoreError>,
    ) -> Result<(), ClassifyError> {
        self.fit()?;
        let Self { job, matcher, reader, scorer: Some(scorer), .. } = self else { return Ok(()) };
        let (documents, labels) = pairs.articles(index)?;
        scorer.prepare(&documents, &labels, reader)?;
        let look = |article: &Article<'_>| {
            let found = matcher.find(article.document);
            let judged = article.labels.iter().zip(scorer.judge(article, &found)?);
            let sentences: Vec<_> = article.document.sentences().collect();
            let term = |label| found.get(label).map(|occurrence| occurrence.term);
            Ok(judged
                .map(|(label, judgement)| row(job, (article.document, &sentences), *label, judgement, term(label)))
                .collect())
        };
        let part = &pairs.corpus().parts()[index];
        reader.walk(part, (&documents, &labels), scorer.reads_vectors(), look, |scores| {
            Ok(scores.iter().try_for_each(&mut take)?)
        })
    }

    fn score(&mut self, index: usize, shard: &ShardWriter<'_>) -> Result<(), ClassifyError> {
        let mut table = shard.table::<Score>()?;
        self.judge(self.job.candidates, index, |score| table.push(score))?;
        self.outsiders(index)?.iter().try_for_each(|score| table.push(score))?;
        Ok(table.finish()?)
    }

    /// The articles that have a label's term, but carry neither the label nor a host.
    fn outsiders(&self, index: usize) -> Result<Vec<Score>, ClassifyError> {
        let (job, corpus, matcher) = (self.job, self.job.candidates.corpus(), &self.matcher);
        let searched = job.whole_corpus && job.settings.method == Method::Auto;
        let (true, Some(links), Some(scorer)) = (searched, job.links, &self.scorer) else { return Ok(Vec::new()) };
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

    fn score_background(&mut self, shard: &ShardWriter<'_>) -> Result<(), ClassifyError> {
        let (corpus, sample) = self.job.samples.training(true)?;
        let (pairs, mut table) = (Pairs::listed(corpus, sample.background), shard.table()?);
        self.fit()?;
        self.reader.progress.start("Scoring the background", pairs.article_count(), Unit::Items("articles"));
        for index in 0..corpus.parts().len() {
            self.judge(&pairs, index, |row| {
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
    }
}
