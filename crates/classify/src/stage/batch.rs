//! Fits and scores some labels together. Its shards are work in progress: they are never published.

use litlabel_core::Unit;
use litlabel_store::{
    Draft, Embedded, Fingerprint, Fitted, Key, Pairs, Score, Shard, StoreError, Verdicts, Workspace,
};

use super::{
    basis::read_lexicon,
    coverage::ScoredExtent,
    fit::{Shared, fit, load_scorer},
    plan::LabelGroup,
    subset::Subset,
    timed::timed_shard,
};
use crate::{
    ClassifyError, Job,
    reading::{reader::Reader, rows::Purpose},
};

/// What every step of one attempt at a run needs.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub workspace: &'a Workspace,
    pub draft: &'a Draft<'a>,
    pub run: &'a Key,
    pub job: &'a Job<'a>,
    pub basis: &'a Shard,
    /// Of the published run.
    pub coverage: &'a ScoredExtent,
}

/// The workers of a job array can make nothing that all of them need.
pub(super) fn check_prepared(
    workspace: &Workspace,
    draft: &Draft<'_>,
    run: &Key,
    shard: &Fingerprint,
) -> Result<(), StoreError> {
    if workspace.is_parallel_worker() && draft.finished(shard).is_none() {
        return Err(StoreError::Unprepared(run.clone()));
    }
    Ok(())
}

pub(super) struct Batch<'a> {
    stage: Stage<'a>,
    subset: Subset<'a>,
    /// Changes when a score could.
    key: Fingerprint,
}

impl<'a> Batch<'a> {
    pub fn new(stage: Stage<'a>, groups: &[&LabelGroup]) -> Self {
        let keys: Vec<_> = groups.iter().map(|group| &group.scores_key).collect();
        // What the published run has paid for is free for this batch.
        let published = stage.draft.published().map(|run| run.fingerprint());
        Self {
            stage,
            subset: Subset::new(stage.job, groups),
            key: Fingerprint::of(&(keys, published)),
        }
    }

    /// One shard with all its labels' fits.
    pub fn fit(
        &self,
        verdicts: &Verdicts,
        reader: &mut Reader<'_, '_>,
    ) -> Result<Shard, ClassifyError> {
        let stage = self.stage;
        let key = Fingerprint::of(&(&self.key, "fit"));
        check_prepared(stage.workspace, stage.draft, stage.run, &key)?;
        timed_shard(stage.draft, &key, "", |shard| {
            fit(&self.subset.job(), self.shared()?, verdicts, reader, shard)
        })
    }

    /// One shard of scores for each of these parts of the corpus, unless it is another task's. The
    /// shards of `fits` hold the labels' fits.
    pub fn score(
        &self,
        fits: &[&Shard],
        parts: &[usize],
        reader: &mut Reader<'_, '_>,
    ) -> Result<Vec<Shard>, ClassifyError> {
        let job = self.subset.job();
        let progress = reader.progress;
        progress.start("Scoring", job.articles_to_read(), Unit::Items("articles"));
        // Loaded when the first part needs it.
        let mut scorer = None;
        let mut shards = Vec::new();
        for (index, part) in job.corpus().parts().iter().enumerate() {
            if !self.stage.workspace.owns_shard(index) {
                continue;
            }
            progress.check()?;
            let key = Fingerprint::of(&(&self.key, part.id()));
            let finished = self.stage.draft.finished(&key);
            if finished.is_some() || !parts.contains(&index) {
                progress.advance(articles_to_read_in(&job, index)?);
                shards.extend(finished);
                continue;
            }
            let scorer = match &mut scorer {
                Some(scorer) => scorer,
                none => none.insert(load_scorer(job, self.shared()?, &self.read(fits)?, reader)?),
            };
            shards.push(timed_shard(self.stage.draft, &key, part.id(), |shard| {
                let mut table = shard.table()?;
                let mut write = |rows: Vec<Score>| rows.iter().try_for_each(|row| table.push(row));
                let records = scorer.score_part(Purpose::Predictions, index, reader, &mut write)?;
                table.finish()?;
                let source = &part.source;
                let embedded: Vec<_> = records
                    .into_iter()
                    .map(|record| Embedded {
                        source: source.clone(),
                        record,
                    })
                    .collect();
                Ok(shard.write(&embedded)?)
            })?);
        }
        Ok(shards)
    }

    /// The scores of the labels' background articles, which carry neither a host nor the label.
    pub fn score_background(
        &self,
        fits: &[&Shard],
        reader: &mut Reader<'_, '_>,
        mut sink: impl FnMut(Vec<Score>) -> Result<(), StoreError>,
    ) -> Result<(), ClassifyError> {
        let job = self.subset.job();
        let mut scorer = load_scorer(job, self.shared()?, &self.read(fits)?, reader)?;
        let (corpus, sample) = job.samples.training(true)?;
        let pairs = Pairs::listed(corpus, sample.background);
        reader.progress.start(
            "Scoring the background",
            pairs.article_count(),
            Unit::Items("articles"),
        );
        for part in 0..corpus.parts().len() {
            scorer.score_part(Purpose::Background(&pairs), part, reader, &mut sink)?;
        }
        Ok(())
    }

    fn shared(&self) -> Result<Shared, ClassifyError> {
        Ok(Shared {
            lexicon: read_lexicon(self.stage.draft, self.stage.basis)?,
            already_embedded: self.stage.coverage.already_embedded.clone(),
        })
    }

    fn read(&self, fits: &[&Shard]) -> Result<Vec<Fitted>, StoreError> {
        let mut rows = Vec::new();
        for shard in fits {
            rows.extend(self.stage.draft.rows::<Fitted>(shard)?);
        }
        Ok(rows)
    }
}

fn articles_to_read_in(job: &Job<'_>, part: usize) -> Result<u64, StoreError> {
    let articles = if job.looks_outside_hosts() {
        job.corpus().parts()[part].live_records().count()
    } else {
        job.candidates.records(part)?.len()
    };
    Ok(articles as u64)
}
