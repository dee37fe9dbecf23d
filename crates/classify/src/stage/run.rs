//! Classifying as a stage: a shard for the fit, one per part of the corpus, and a last one for the thresholds.
//! Only the last depends on the rule.
//!
//! A small update of the corpus keeps the fit. The parts that it touches then keep their scores, less those of
//! the articles that were revised or deleted, and only its own parts are scored.

use std::time::Instant;

use litlabel_core::{Progress, Unit};
use litlabel_store::{
    Artifact, CorpusPart, Counts, Draft, Embeddings, Fingerprint, Key, Outcome, Score, Shard,
    ShardWriter, StoreError, Summary, Table, Unscored, Verdicts, Workspace,
};

use crate::{
    ClassifyError, Job, Method, Rule,
    auto::BUILT_IN_TEXT,
    reading::reader::Reader,
    stage::fit::{learn, recall},
    stage::scoring::{PartScorer, score_background},
    thresholds::table::thresholds,
};

/// Raised when the same inputs would give other scores or thresholds, or the stored fit another form.
const METHODS_VERSION: u32 = 5;
/// A fit is kept until the corpus has grown by one part in so many.
const GROWTH_TO_REFIT: u64 = 10;

/// Scores every candidate for all labels in one pass, and replaces the run. It holds one part of the
/// corpus at a time. `embeddings` may be left out if the method needs no model. A task returns nothing.
///
/// The counts are `passed_over`, of pairs, and `kept_scores`, of the articles that were not scored again.
pub fn classify(
    workspace: &Workspace,
    job: &Job<'_>,
    embeddings: Option<&mut Embeddings<'_>>,
    progress: &dyn Progress,
) -> Result<Option<Outcome>, ClassifyError> {
    let (corpus, settings, method) = (job.candidates.corpus(), job.settings, job.settings.method);
    let model = embeddings.as_ref().map(|embeddings| {
        (
            embeddings.encoder().name().to_owned(),
            embeddings.fingerprint(),
        )
    });
    let verdicts = Verdicts::read(workspace, corpus.name())?;
    let own = match method {
        Method::Auto => Fingerprint::of(&(verdicts.fingerprint(), settings.include_later)),
        Method::Lws => Fingerprint::of(&settings.window),
        _ => Fingerprint::of(&settings.weak_rule),
    };
    let sought = (
        corpus.name(),
        job.labels,
        &job.source,
        job.whole_corpus,
        job.links.is_some(),
    );
    let recipe = Fingerprint::of(&(
        METHODS_VERSION,
        BUILT_IN_TEXT,
        method.to_string(),
        own,
        settings.budget,
        &model,
        sought,
    ));
    let articles = (
        job.candidates.fingerprint(),
        corpus.artifact().fingerprint(),
        job.samples.fingerprint(),
    );

    let draft = workspace.draft(Key::Run(job.run.into()))?;
    let lineage = |parts: &[CorpusPart]| {
        Fingerprint::of(&(&recipe, Vec::from_iter(parts.iter().map(CorpusPart::id))))
    };
    let still_fits = |fit: &&Shard| {
        let seen = corpus
            .parts()
            .get(..fit.counts.get("fitted_parts") as usize)
            .unwrap_or_default();
        let records: u64 = seen.iter().map(|part| part.part.rows).sum();
        fit.input == lineage(seen).as_str()
            && corpus.records() - records <= records / GROWTH_TO_REFIT
            && draft.finished(&fit.key).is_some()
    };
    let earlier = draft
        .published()
        .filter(|_| job.whole_corpus && !settings.refit)
        .and_then(|run| run.shards().first());
    let fit = earlier.filter(still_fits).map_or_else(
        || Fingerprint::of(&(&recipe, &articles)),
        |fit| fit.key.clone(),
    );
    let oracle = job.oracle.as_ref().map(|oracle| &oracle.fingerprint);
    let fingerprint = Fingerprint::of(&(
        &fit,
        &articles,
        settings.rule,
        settings.min_precision,
        oracle,
    ));
    if let Some(run) = draft
        .published()
        .filter(|run| *run.fingerprint() == fingerprint && run.check_present().is_ok())
    {
        return Ok(workspace.task().is_none().then(|| Outcome {
            artifact: run.clone(),
            unchanged: true,
        }));
    }

    if workspace.is_shared() && draft.finished(&fit).is_none() {
        return Err(StoreError::Unprepared(Key::Run(job.run.into())).into());
    }
    let mut reader = Reader {
        embeddings,
        progress,
    };
    let fit = timed(&draft, &fit, lineage(corpus.parts()).as_str(), |shard| {
        shard.count("fitted_parts", corpus.parts().len());
        learn(job, &verdicts, &mut reader, shard)
    })?;
    // By its content, since a fit on other articles may well be the same.
    let scorer = Fingerprint::of(&(&recipe, &fit.parts));
    let mut stage = Stage {
        job,
        draft: &draft,
        fit: &fit,
        reader,
        scoring: None,
    };
    let (mut shards, mut kept) = (vec![fit.clone()], 0);
    progress.start("Scoring", job.articles_to_read(), Unit::Items("articles"));
    for index in (0..corpus.parts().len()).filter(|&index| workspace.makes(index)) {
        shards.push(stage.part(index, &scorer, &mut kept)?);
    }
    if workspace.task().is_some() {
        return Ok(None);
    }
    if let Some(embeddings) = &mut stage.reader.embeddings {
        embeddings.gather(corpus.name())?;
    }

    let background = Fingerprint::of(&(&scorer, "background", job.samples.fingerprint()));
    if matches!(settings.rule, Rule::Background(_)) {
        shards.push(timed(&draft, &background, "", |shard| {
            stage.with_scoring(|scorer, reader| score_background(job, scorer, reader, shard))
        })?);
    } else {
        shards.extend(draft.finished(&background));
    }
    drop(stage);
    shards.push(draft.shard::<StoreError>(&fingerprint, "", |shard| {
        shard.write(&thresholds(job, &draft, &shards)?)
    })?);

    let summary = Summary::new(fingerprint)
        .with("method", method)
        .with("corpus", corpus.name());
    let mut summary = summary
        .made_from([corpus.artifact().as_source(), job.source.clone()])
        .counting(Counts::total(&shards));
    summary.counts.add("kept_scores", kept);
    let model = model.map(|(name, _)| ("model", name));
    let scale = (method == Method::Auto).then(|| ("scores", "probabilities".into()));
    summary.parameters.extend(
        job.parameters
            .iter()
            .cloned()
            .chain(model)
            .chain(scale)
            .map(|(name, value)| (name.into(), value)),
    );
    Ok(Some(Outcome {
        artifact: draft.publish(shards, summary)?,
        unchanged: false,
    }))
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
    draft: &'a Draft<'a>,
    fit: &'a Shard,
    reader: Reader<'a, 'e>,
    /// Recalled when the first shard needs it.
    scoring: Option<Box<dyn PartScorer + 'a>>,
}

impl<'a, 'e> Stage<'a, 'e> {
    fn with_scoring(
        &mut self,
        work: impl FnOnce(&mut dyn PartScorer, &mut Reader<'a, 'e>) -> Result<(), ClassifyError>,
    ) -> Result<(), ClassifyError> {
        let scoring = match &mut self.scoring {
            Some(scoring) => scoring,
            none => none.insert(recall(self.job, (self.draft, self.fit), &mut self.reader)?),
        };
        work(scoring.as_mut(), &mut self.reader)
    }

    /// The shard of one part. Its candidates are added to `kept` if the published run had scored them.
    fn part(
        &mut self,
        index: usize,
        scorer: &Fingerprint,
        kept: &mut u64,
    ) -> Result<Shard, ClassifyError> {
        let (draft, part, records) = (
            self.draft,
            &self.job.candidates.corpus().parts()[index],
            self.job.candidates.records(index)?,
        );
        let (key, input) = (
            Fingerprint::of(&(scorer, part.fingerprint(), &records)),
            format!("{} {}", part.id(), scorer.as_str()),
        );
        let earlier = draft
            .published()
            .and_then(|run| Some((run, run.shards().iter().find(|shard| shard.input == input)?)));
        let mut scored = false;
        let shard = timed(draft, &key, &input, |shard| {
            shard.write(&Vec::from_iter(
                part.superseded.iter().map(|&record| Unscored { record }),
            ))?;
            let (mut table, mut passed_over) = (shard.table()?, 0);
            let mut take = |score: &Score| {
                passed_over += usize::from(score.passed_over);
                table.push(score)
            };
            match earlier.and_then(|earlier| {
                Some((earlier.1, still_right(self.job, earlier, part, &records)?))
            }) {
                Some((earlier, scores)) => {
                    shard.count("milliseconds", earlier.counts.get("milliseconds") as usize);
                    scores.iter().try_for_each(take)?;
                }
                None => {
                    scored = true;
                    self.with_scoring(|scorer, reader| {
                        scorer.score_part(None, index, reader, &mut take)
                    })?;
                }
            }
            shard.count("passed_over", passed_over);
            Ok(table.finish()?)
        })?;
        if !scored {
            let articles = if self.job.looks_outside_hosts() {
                part.live_records().count()
            } else {
                records.len()
            };
            self.reader.progress.advance(articles as u64);
            *kept += earlier.map_or(0, |_| records.len() as u64);
        }
        Ok(shard)
    }
}

/// An earlier shard's scores of the live articles, if it lacks none and can be read.
fn still_right(
    job: &Job<'_>,
    (run, earlier): (&Artifact, &Shard),
    part: &CorpusPart,
    records: &[(u32, Vec<usize>)],
) -> Option<Vec<Score>> {
    let mut scores = Vec::new();
    for file in earlier.parts_of(Unscored::NAME) {
        // Deleting a citation's last version brings the one before it back.
        run.read::<Unscored>(file)
            .ok()?
            .iter()
            .all(|row| !part.is_live(row.record))
            .then_some(())?;
    }
    for file in earlier.parts_of(Score::NAME) {
        scores.extend(
            run.read::<Score>(file)
                .ok()?
                .into_iter()
                .filter(|score| part.is_live(score.record)),
        );
    }
    let mut had = Vec::from_iter(
        scores
            .iter()
            .filter(|score| score.candidate)
            .map(|score| (score.record, &score.label)),
    );
    let mut wanted =
        Vec::from_iter(records.iter().flat_map(|(record, labels)| {
            labels.iter().map(|&label| (*record, &job.labels[label].id))
        }));
    had.sort_unstable();
    wanted.sort_unstable();
    (had == wanted).then_some(scores)
}
