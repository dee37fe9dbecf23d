//! What a method learns from all candidates together. It is stored with the run, and scoring always starts from
//! the stored form, so a task, a resumed run and a later update all score alike.

use litlabel_store::{Draft, Fitted, Remark, Shard, ShardWriter, Table, Verdicts};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    ClassifyError, Job, Method,
    auto::{self, Judge, LabelFit, Lexicon, Profiles},
    baselines::scorer::{Scorer, TermMatch, ZeroShot},
    baselines::weak::{WeakScorer, fit_weak_classifiers},
    baselines::windows::WindowScorer,
    budget::cutoffs::{CutoffSearch, Cutoffs},
    budget::quota::quotas,
    reading::matcher::Matcher,
    reading::reader::Reader,
    stage::scoring::{CandidateScorer, PartScorer},
};

fn keep<T: Serialize>(
    shard: &ShardWriter<'_>,
    kind: &str,
    pieces: &[T],
) -> Result<(), ClassifyError> {
    let mut table = shard.table()?;
    for piece in pieces {
        table.push(&Fitted {
            kind: kind.into(),
            state: serde_json::to_string(piece)?,
        })?;
    }
    Ok(table.finish()?)
}

fn kept<T: DeserializeOwned>(rows: &[Fitted], kind: &str) -> serde_json::Result<Vec<T>> {
    rows.iter()
        .filter(|row| row.kind == kind)
        .map(|row| serde_json::from_str(&row.state))
        .collect()
}

/// Fits the method, finds what the budget affords, and embeds the labels, so that scoring has nothing left to publish.
pub(crate) fn learn(
    job: &Job<'_>,
    verdicts: &Verdicts,
    reader: &mut Reader<'_, '_>,
    shard: &ShardWriter<'_>,
) -> Result<(), ClassifyError> {
    let method = job.settings.method;
    let quotas = if method.embeds_candidates() {
        quotas(job)?
    } else {
        Vec::new()
    };
    if method == Method::Auto || quotas.iter().any(|quota| quota.is_short()) {
        let profiles = Profiles::new(
            job.labels,
            Lexicon::of_corpus(job.candidates.corpus(), job.links, reader.progress)?,
            job.links,
        )?;
        let search = CutoffSearch::new(job, &quotas);
        keep(shard, "lexicon", &[&profiles.lexicon])?;
        if method == Method::Auto {
            let (fits, cutoffs) = auto::learn(job, &profiles, verdicts, search, reader)?;
            keep(shard, "cutoffs", &[cutoffs])?;
            keep(shard, "label", &fits)?;
        } else {
            keep(
                shard,
                "cutoffs",
                &[search.run(job, &profiles, reader.progress)?],
            )?;
        }
    }
    match method {
        Method::Match | Method::Auto => Ok(()),
        Method::Zsl | Method::Lws => reader.names(job.labels).map(drop),
        _ => {
            let fits = fit_weak_classifiers(job, &Matcher::new(job.labels)?, reader)?;
            let failures =
                job.labels.iter().zip(&fits).filter_map(|(label, fit)| {
                    Some((label.id.clone(), fit.as_ref().err()?.clone()))
                });
            shard.write(&Vec::from_iter(
                failures.map(|(label, note)| Remark { label, note }),
            ))?;
            keep(shard, "label", &fits)
        }
    }
}

/// The method, from what [`learn`] wrote.
pub(crate) fn recall<'a, 'e: 'a>(
    job: &'a Job<'a>,
    (draft, shard): (&Draft<'_>, &Shard),
    reader: &mut Reader<'_, 'e>,
) -> Result<Box<dyn PartScorer + 'a>, ClassifyError> {
    let mut rows = Vec::new();
    for part in shard.parts_of(Fitted::NAME) {
        rows.append(&mut draft.read(part)?);
    }
    let cutoffs: Cutoffs = kept(&rows, "cutoffs")?.pop().unwrap_or_default();
    let profiles = || {
        Profiles::new(
            job.labels,
            kept(&rows, "lexicon")?.pop().unwrap_or_default(),
            job.links,
        )
    };
    let scorer: Box<dyn Scorer> = match job.settings.method {
        Method::Auto => {
            let fits: Vec<LabelFit> = kept(&rows, "label")?;
            return Ok(Box::new(Judge::new(
                job,
                profiles()?,
                fits,
                cutoffs,
                reader,
            )?));
        }
        Method::Match => Box::new(TermMatch),
        Method::Zsl => Box::new(ZeroShot(reader.names(job.labels)?)),
        Method::Lws => Box::new(WindowScorer::new(
            job.settings.window,
            reader.names(job.labels)?,
        )),
        method => Box::new(WeakScorer::new(method, kept(&rows, "label")?, reader)),
    };
    let rationing = if cutoffs.is_limiting() {
        Some((profiles()?, cutoffs))
    } else {
        None
    };
    Ok(Box::new(CandidateScorer {
        job,
        matcher: Matcher::new(job.labels)?,
        scorer,
        rationing,
    }))
}
