//! Fits any method, as rows that each belong to one label, and makes a scorer of such rows.
//!
//! Scoring always starts from the stored rows, so a task, a resumed job and a later update all score
//! alike.

use std::{collections::HashMap, sync::Arc};

use litlabel_store::{Fitted, Remark, ShardWriter, Verdicts};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    ClassifyError, Job, Method,
    auto::{self, Judge, Lexicon, Profiles},
    baselines::{
        candidate_scorer::{BudgetFilter, CandidateScorer},
        scorer::{Scorer, TermMatch, ZeroShot},
        weak::{WeakScorer, fit_weak_classifiers},
        windows::WindowScorer,
    },
    budget::{
        cutoffs::{CutoffSearch, Cutoffs},
        paid::EmbeddedRecords,
        quota::quotas,
    },
    reading::{matcher::Matcher, reader::Reader, rows::PartScorer},
};

/// The values of [`Fitted::kind`].
const CUTOFFS: &str = "cutoffs";
const MODEL: &str = "model";

/// What the run's labels share.
pub(super) struct Shared {
    /// Given for `auto`, and wherever the budget is too small for a label.
    pub lexicon: Option<Lexicon>,
    pub already_embedded: Arc<EmbeddedRecords>,
}

/// Fits the method and finds what the budget affords. It also embeds the labels, so that the tasks
/// that score have nothing left to publish.
pub(super) fn fit(
    job: &Job<'_>,
    shared: Shared,
    verdicts: &Verdicts,
    reader: &mut Reader<'_, '_>,
    shard: &ShardWriter<'_>,
) -> Result<(), ClassifyError> {
    let method = job.settings.method;
    if let Some(lexicon) = shared.lexicon {
        let profiles = Profiles::new(job.labels, lexicon, job.links)?;
        let search = CutoffSearch::new(job, &quotas(job)?, shared.already_embedded);
        let cutoffs = if method == Method::Auto {
            let learnt = auto::learn(job, &profiles, verdicts, search, reader)?;
            write_by_label(job, shard, MODEL, &learnt.fits)?;
            learnt.cutoffs
        } else {
            search.run(job, &profiles, reader.progress)?
        };
        write_by_label(job, shard, CUTOFFS, &cutoffs.by_label)?;
    }
    match method {
        Method::Match | Method::Auto => {}
        Method::Zsl | Method::Lws => {
            reader.names(job.labels)?;
        }
        Method::WslTfidf | Method::WslEmbedding | Method::WslOccurrence | Method::WslCombined => {
            let fits = fit_weak_classifiers(job, &Matcher::new(job.labels)?, reader)?;
            let mut failures = Vec::new();
            for (label, fit) in job.labels.iter().zip(&fits) {
                if let Err(reason) = fit {
                    failures.push(Remark {
                        label: label.id.clone(),
                        note: reason.clone(),
                    });
                }
            }
            shard.write(&failures)?;
            write_by_label(job, shard, MODEL, &fits)?;
        }
    }
    Ok(())
}

/// The method, from the rows that [`fit`] wrote for the job's labels.
pub(super) fn load_scorer<'a, 'e: 'a>(
    job: Job<'a>,
    shared: Shared,
    rows: &[Fitted],
    reader: &mut Reader<'_, 'e>,
) -> Result<Box<dyn PartScorer + 'a>, ClassifyError> {
    let method = job.settings.method;
    let mut budget_filter = None;
    if let Some(lexicon) = shared.lexicon {
        let profiles = Profiles::new(job.labels, lexicon, job.links)?;
        let by_label = read_by_label(&job, rows, CUTOFFS)?;
        let cutoffs = Cutoffs::new(method, by_label, shared.already_embedded);
        if method == Method::Auto {
            let fits = read_by_label(&job, rows, MODEL)?;
            return Ok(Box::new(Judge::new(job, profiles, fits, cutoffs, reader)?));
        }
        if cutoffs.is_limiting() {
            budget_filter = Some(BudgetFilter { profiles, cutoffs });
        }
    }
    let scorer: Box<dyn Scorer> = match method {
        Method::Auto => unreachable!("the basis of `auto` has a lexicon"),
        Method::Match => Box::new(TermMatch),
        Method::Zsl => Box::new(ZeroShot {
            names: reader.names(job.labels)?,
        }),
        Method::Lws => {
            let names = reader.names(job.labels)?;
            Box::new(WindowScorer::new(job.settings.window, names))
        }
        Method::WslTfidf | Method::WslEmbedding | Method::WslOccurrence | Method::WslCombined => {
            let fits = read_by_label(&job, rows, MODEL)?;
            Box::new(WeakScorer::new(method, fits, reader))
        }
    };
    Ok(Box::new(CandidateScorer {
        job,
        matcher: Matcher::new(job.labels)?,
        scorer,
        budget_filter,
    }))
}

fn write_by_label<T: Serialize>(
    job: &Job<'_>,
    shard: &ShardWriter<'_>,
    kind: &str,
    states: &[T],
) -> Result<(), ClassifyError> {
    let mut table = shard.table()?;
    for (label, state) in job.labels.iter().zip(states) {
        table.push(&Fitted {
            kind: kind.into(),
            state: serde_json::to_string(state)?,
            label: Some(label.id.clone()),
        })?;
    }
    Ok(table.finish()?)
}

fn read_by_label<T: DeserializeOwned>(
    job: &Job<'_>,
    rows: &[Fitted],
    kind: &str,
) -> serde_json::Result<Vec<T>> {
    let states: HashMap<_, _> = rows
        .iter()
        .filter(|row| row.kind == kind)
        .map(|row| (row.label.as_deref(), row.state.as_str()))
        .collect();
    let state_of = |id: &str| states.get(&Some(id)).copied().unwrap_or_default();
    job.labels
        .iter()
        .map(|label| serde_json::from_str(state_of(&label.id)))
        .collect()
}
