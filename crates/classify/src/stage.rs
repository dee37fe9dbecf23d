//! Scoring as a stage: one shard per part of the corpus, and a last one for the thresholds.

use std::collections::HashMap;

use litlabel_core::{Document, Label, Progress, Unit};
use litlabel_store::{
    Artifact, Corpus, CorpusPart, Counts, Draft, EmbeddedSentences, Embeddings, Fingerprint, Key, Outcome, Score,
    Shard, ShardWriter, StoreError, Summary, Table, Threshold, Workspace,
};
use rayon::prelude::*;
use serde::Deserialize;

use crate::{
    ClassifyError, Method, mixture_threshold,
    scorer::{Scorer, TERM_BONUS},
};

/// Raised when the same inputs would give other scores or thresholds.
const METHODS_VERSION: u32 = 1;

/// What to classify, and how.
pub struct Job<'a> {
    /// The name to store the result under.
    pub run: &'a str,
    /// The articles.
    pub corpus: &'a Corpus,
    /// The labels.
    pub labels: &'a [Label],
    /// The pairs to judge, selected from this corpus for these labels.
    pub candidates: &'a Artifact,
    /// The method.
    pub method: Method,
}

/// Scores every candidate, embedding those that are not yet, and replaces the run. It holds one part
/// of the corpus at a time. `embeddings` may be left out if the method needs no model.
pub fn classify(
    workspace: &Workspace,
    job: &Job<'_>,
    mut embeddings: Option<&mut Embeddings<'_>>,
    progress: &dyn Progress,
) -> Result<Outcome, ClassifyError> {
    let model =
        embeddings.as_ref().map(|embeddings| (embeddings.encoder().name().to_owned(), embeddings.fingerprint()));
    let settings = Fingerprint::of(&(METHODS_VERSION, job.method.to_string(), &model, job.corpus.name(), job.labels));
    let fingerprint = Fingerprint::of(&(&settings, job.candidates.fingerprint()));

    workspace.ensure(Key::Run(job.run.into()), &fingerprint, |draft| {
        let scorer = Scorer::new(job.method, job.labels, embeddings.as_deref_mut())?;
        progress.start("Scoring", job.candidates.counts().get("articles"), Unit::Items("articles"));
        let mut shards = Vec::new();
        for (part, candidates) in job.corpus.parts().iter().zip(job.candidates.shards()) {
            let mut unreported = candidates.counts.get("articles");
            let key = Fingerprint::of(&(&settings, part.id(), &candidates.parts));
            shards.push(draft.shard(&key, part.id(), |shard| {
                unreported = 0;
                let pool = Pool::read(job, part)?;
                pool.score(job, &scorer, embeddings.as_deref_mut(), shard, progress)
            })?);
            progress.advance(unreported);
        }
        let thresholds = draft.shard::<StoreError>(&fingerprint, "", |shard| {
            let thresholds = thresholds(job, &draft, &shards)?;
            shard.count("labels", thresholds.len());
            shard.count("predicted", thresholds.iter().map(|row| row.predicted as usize).sum());
            shard.write(&thresholds)
        })?;
        shards.push(thresholds);

        let mut summary =
            Summary::new(fingerprint.clone()).with("method", job.method).with("corpus", job.corpus.name());
        summary.parameters.extend(model.map(|(name, _)| ("model".into(), name)));
        let counts = Counts::total(&shards);
        Ok(draft.publish(shards, summary.counting(counts))?)
    })
}

/// The candidates in one part of the corpus.
struct Pool<'a> {
    part: &'a CorpusPart,
    documents: Vec<Document>,
    /// For each document, the indexes of the labels to judge it for.
    labels: Vec<Vec<usize>>,
}

impl<'a> Pool<'a> {
    fn read(job: &Job<'_>, part: &'a CorpusPart) -> Result<Self, StoreError> {
        let index: HashMap<_, _> = job.labels.iter().map(|label| label.id.as_str()).zip(0..).collect();
        let indexes =
            |ids: Vec<String>| ids.iter().filter_map(|id| index.get(id.as_str()).copied()).collect::<Vec<_>>();
        let pairs = job.corpus.candidates(part, job.candidates)?.into_iter();
        let (documents, labels) = pairs.map(|(document, ids)| (document, indexes(ids))).unzip();
        Ok(Self { part, documents, labels })
    }

    fn score(
        &self,
        job: &Job<'_>,
        scorer: &Scorer<'_>,
        embeddings: Option<&mut Embeddings<'_>>,
        shard: &ShardWriter<'_>,
        progress: &dyn Progress,
    ) -> Result<(), ClassifyError> {
        let mut table = shard.table::<Score>()?;
        let mut write = |articles: &[(usize, EmbeddedSentences)]| {
            let scores: Vec<_> =
                articles.par_iter().flat_map_iter(|(index, found)| self.scores(job, scorer, *index, found)).collect();
            shard.count("candidates", scores.len());
            scores.iter().try_for_each(|score| table.push(score))
        };
        let mut unscored = vec![true; self.documents.len()];
        if let Some(embeddings) = embeddings {
            embeddings.embed(self.part, &self.documents, progress)?;
            embeddings.visit(self.part, &self.documents, |articles| {
                articles.iter().for_each(|(index, _)| unscored[*index] = false);
                write(&articles)
            })?;
        } else {
            progress.advance(self.documents.len() as u64);
        }
        let rest: Vec<_> =
            (0..unscored.len()).filter(|&index| unscored[index]).map(|index| (index, Default::default())).collect();
        rest.chunks(1024).try_for_each(&mut write)?;
        Ok(table.finish()?)
    }

    fn scores(&self, job: &Job<'_>, scorer: &Scorer<'_>, index: usize, vectors: &EmbeddedSentences) -> Vec<Score> {
        let (document, labels) = (&self.documents[index], &self.labels[index]);
        let sentences: HashMap<_, _> = document.sentences().collect();
        let judgements = scorer.judge(document, vectors, labels).into_iter().zip(labels);
        let scores = judgements.map(|(judgement, &label)| Score {
            corpus: job.corpus.name().into(),
            label: job.labels[label].id.clone(),
            doc_id: document.doc_id.clone(),
            score: judgement.score,
            evidence: judgement.evidence.map(|ordinal| sentences[&ordinal].to_owned()),
            term: judgement.term.map(str::to_owned),
        });
        scores.collect()
    }
}

fn thresholds(job: &Job<'_>, draft: &Draft<'_>, shards: &[Shard]) -> Result<Vec<Threshold>, StoreError> {
    #[derive(Deserialize)]
    struct Row {
        label: String,
        score: f32,
    }
    let mut scores = HashMap::<String, Vec<f32>>::new();
    for part in shards.iter().flat_map(|shard| shard.parts_of(Score::NAME)) {
        draft.read::<Row>(part)?.into_iter().for_each(|row| scores.entry(row.label).or_default().push(row.score));
    }
    let thresholds = job.labels.par_iter().map(|label| {
        let scores = scores.get(&label.id).map_or(&[][..], Vec::as_slice);
        let (rule, threshold, note) = cut(job.method, scores);
        let mut row = Threshold {
            corpus: job.corpus.name().into(),
            label: label.id.clone(),
            name: label.name.clone(),
            method: job.method.to_string(),
            rule: rule.into(),
            threshold,
            note: note.map(str::to_owned),
            candidates: scores.len() as u64,
            predicted: 0,
        };
        row.predicted = scores.iter().filter(|&&score| row.accepts(score)).count() as u64;
        row
    });
    Ok(thresholds.collect())
}

/// The rule's name, the threshold, and why the usual rule failed.
fn cut(method: Method, scores: &[f32]) -> (&'static str, Option<f32>, Option<&'static str>) {
    let terms_only = TERM_BONUS / 2.0;
    let similarities = scores.iter().map(|&score| if score > terms_only { score - TERM_BONUS } else { score });
    // Exactly 0 is the score of an article without a sentence, which says nothing about the others.
    let mixture = || mixture_threshold(&similarities.clone().filter(|&score| score != 0.0).collect::<Vec<_>>());
    match method {
        Method::Match => ("fixed", Some(0.5), scores.is_empty().then_some("no candidates")),
        Method::Zsl => {
            mixture().map_or_else(|reason| ("mixture", None, Some(reason)), |at| ("mixture", Some(at), None))
        }
        Method::Auto => match mixture() {
            Ok(threshold) => ("mixture", Some(threshold.max(0.0)), None),
            Err(reason) => ("fixed", Some(terms_only), Some(reason)),
        },
    }
}
