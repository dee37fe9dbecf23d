//! A run's thresholds, from the scores that it has stored.

use std::collections::HashMap;

use litlabel_core::DocId;
use litlabel_store::{
    BackgroundScore, Draft, LabelKind, Remark, Score, Shard, StoreError, Table, Threshold,
};
use rayon::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Job, Method,
    thresholds::rule::{GoldScore, LabelScores, for_precision},
};

const NONE_FOUND: &str = "none found";
const PUBLICATION_TYPE: &str = "proposed as a publication type";
const MOVED_BY_NLM: &str = "NLM moves the old annotations over itself";

#[derive(Deserialize)]
struct Row {
    label: String,
    doc_id: DocId,
    score: f32,
    candidate: bool,
}

/// What is known of one label.
#[derive(Default)]
struct Scores {
    candidates: Vec<f32>,
    outsiders: Vec<f32>,
    background: Vec<f32>,
    judged: Vec<GoldScore>,
    remark: Option<String>,
}

fn each<Row: DeserializeOwned + Send>(
    draft: &Draft<'_>,
    shards: &[Shard],
    table: &str,
    mut take: impl FnMut(Row),
) -> Result<(), StoreError> {
    let mut parts = shards.iter().flat_map(|shard| shard.parts_of(table));
    parts.try_for_each(|part| {
        draft
            .read(part)
            .map(|rows| rows.into_iter().for_each(&mut take))
    })
}

pub(crate) fn thresholds(
    job: &Job<'_>,
    draft: &Draft<'_>,
    shards: &[Shard],
) -> Result<Vec<Threshold>, StoreError> {
    let mut by_label = HashMap::<String, Scores>::new();
    each(draft, shards, Score::NAME, |row: Row| {
        let gold = job
            .oracle
            .as_ref()
            .and_then(|oracle| (oracle.gold)(&row.label, &row.doc_id));
        let scores = by_label.entry(row.label).or_default();
        scores.judged.extend(gold.map(|gold| GoldScore {
            score: row.score,
            gold,
        }));
        if row.candidate {
            &mut scores.candidates
        } else {
            &mut scores.outsiders
        }
        .push(row.score);
    })?;
    each(
        draft,
        shards,
        BackgroundScore::NAME,
        |row: BackgroundScore| {
            by_label
                .entry(row.label)
                .or_default()
                .background
                .push(row.score)
        },
    )?;
    each(draft, shards, Remark::NAME, |row: Remark| {
        by_label.entry(row.label).or_default().remark = Some(row.note)
    })?;

    let (settings, corpus, none) = (
        job.settings,
        job.candidates.corpus().name(),
        Scores::default(),
    );
    let thresholds = job.labels.par_iter().map(|label| {
        let Scores {
            candidates,
            outsiders,
            background,
            judged,
            remark,
        } = by_label.get(&label.id).unwrap_or(&none);
        let evidence = LabelScores {
            candidates,
            outsiders,
            background,
            with_gold: judged,
        };
        let all = evidence.all();
        let cut = match remark {
            Some(remark) => Err(remark.as_str()),
            None => settings.rule.cut(&evidence),
        };
        let cut = cut.map(|cut| {
            settings
                .min_precision
                .map_or(cut, |precision| for_precision(cut, &all, precision))
        });
        let equal = settings.method != Method::Match
            && all.len() > 1
            && all.iter().all(|score| (score - all[0]).abs() < 1e-6);
        let predicted = all
            .iter()
            .filter(|&&score| cut.is_ok_and(|cut| score > cut))
            .count() as u64;
        let obstacle = match candidates[..] {
            [] if predicted == 0 => Some("no candidates"),
            _ => cut
                .err()
                .or(equal.then_some("all candidates have the same score")),
        };
        let outcome = obstacle.or((predicted == 0).then_some(NONE_FOUND));
        let moved = label.has_ground_truth.then_some(MOVED_BY_NLM);
        let kind = label.is_publication_type().then_some(PUBLICATION_TYPE);
        let notes: Vec<_> = [outcome, moved, kind].into_iter().flatten().collect();
        Threshold {
            corpus: corpus.into(),
            label: label.id.clone(),
            name: label.name.clone(),
            method: settings.method.to_string(),
            rule: settings.rule.name().into(),
            threshold: cut.ok(),
            note: (!notes.is_empty()).then(|| notes.join(Threshold::NOTE_SEPARATOR)),
            candidates: all.len() as u64,
            predicted,
            label_kind: Some(if label.is_publication_type() {
                LabelKind::PublicationType
            } else {
                LabelKind::Subject
            }),
        }
    });
    Ok(thresholds.collect())
}
