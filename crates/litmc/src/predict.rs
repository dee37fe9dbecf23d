//! A trained model's run. It starts with the training curve, and gains a shard for each part of a corpus and
//! each split that is predicted.

use std::time::Instant;

use litlabel_core::{Document, Progress, Split, Unit};
use litlabel_encoder::Device;
use litlabel_store::{
    Artifact, Corpus, Counts, Fingerprint, Key, LabelKind, Outcome, Score, Shard, ShardWriter,
    StoreError, Summary, Threshold, Workspace,
};

use crate::{Model, TrainError, model::Scorer};

pub(crate) const ARTICLES_AT_ONCE: usize = 256;
/// The parameter of a run that names its model's folder.
const TRAINED: &str = "trained";

/// Makes `name` the run of a model that is in the workspace. An earlier run of another model is replaced.
pub fn start_run(workspace: &Workspace, name: &str, model: &Model) -> Result<Outcome, TrainError> {
    let fingerprint = model.fingerprint();
    workspace.ensure(Key::Run(name.into()), &fingerprint, |draft| {
        let curve = draft.shard(&fingerprint, "", |shard| shard.write(&model.card().curve))?;
        let folder = model
            .folder()
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        Ok(draft.publish(
            vec![curve],
            Summary::new(fingerprint.clone())
                .with("method", model.card().method)
                .with(TRAINED, folder),
        )?)
    })
}

/// The model of a run.
pub fn trained_model(workspace: &Workspace, name: &str) -> Result<Model, TrainError> {
    let run = workspace.get(&Key::Run(name.into()))?;
    let folder = run.parameter(TRAINED).ok_or_else(|| {
        TrainError::Unfit(format!(
            "run `{name}` has no trained model\n  help: make one with `litlabel train`"
        ))
    })?;
    Model::open(&workspace.models_folder().join(folder))
}

/// A shard's input: the corpus, and after a line break the split. A name has no line break.
fn input(corpus: &Corpus, split: Option<Split>) -> String {
    format!(
        "{}\n{}",
        corpus.name(),
        split.map_or("none".into(), |split| split.to_string())
    )
}

/// Adds the predictions for one split of a corpus, or for all of it, and brings earlier ones for that corpus
/// up to date. The counts are of this corpus: `articles`, `truncated`, `empty`, and `trained_on` for those
/// outside the training split whose text the model was trained on. A task returns nothing.
pub fn predict(
    workspace: &Workspace,
    name: &str,
    corpus: &Corpus,
    only: Option<Split>,
    device: &Device,
    progress: &dyn Progress,
) -> Result<Option<(Outcome, Counts)>, TrainError> {
    let (model, run): (_, Artifact) = (
        trained_model(workspace, name)?,
        workspace.get(&Key::Run(name.into()))?,
    );
    let (own, mut shards): (Vec<Shard>, Vec<Shard>) = run
        .shards()
        .iter()
        .cloned()
        .partition(|shard| shard.input.lines().next() == Some(corpus.name()));
    let wanted = |split: &Option<Split>| {
        only.is_none()
            || only == *split
            || own.iter().any(|shard| shard.input == input(corpus, *split))
    };
    let splits: Vec<_> = [
        Some(Split::Train),
        Some(Split::Dev),
        Some(Split::Test),
        None,
    ]
    .into_iter()
    .filter(wanted)
    .collect();

    let (draft, mut scorer, mut made) = (workspace.draft(run.key().clone())?, None, Vec::new());
    let mut counted = 0;
    for (_, part) in corpus
        .parts()
        .iter()
        .enumerate()
        .filter(|(index, _)| workspace.makes(*index))
    {
        let mut documents = None;
        for &split in &splits {
            let key = Fingerprint::of(&(
                model.fingerprint(),
                part.fingerprint(),
                input(corpus, split),
            ));
            let shard = draft.shard::<TrainError>(&key, &input(corpus, split), |shard| {
                let documents = match &mut documents {
                    Some(documents) => documents,
                    none => none.insert(corpus.documents(part)?),
                };
                let chosen: Vec<_> = documents
                    .iter()
                    .filter(|document| document.split == split)
                    .collect();
                if chosen.is_empty() {
                    return Ok(());
                }
                let scorer = match &mut scorer {
                    Some(scorer) => scorer,
                    none => none.insert(Scorer::load(
                        model.card().labels.len(),
                        &model.members(),
                        device,
                    )?),
                };
                progress.start("Predicting", chosen.len() as u64, Unit::Items("articles"));
                score((&model, scorer), (corpus, &chosen), shard, progress)
            })?;
            counted += if only.is_none() || only == split {
                shard.counts.get("articles")
            } else {
                0
            };
            made.push(shard);
        }
    }
    if workspace.task().is_some() {
        return Ok(None);
    }
    if counted == 0 {
        let place = only.map_or(String::new(), |split| format!(" in the {split} split"));
        return Err(TrainError::Unfit(format!(
            "corpus `{}` has no article{place}",
            corpus.name()
        )));
    }

    let (counts, key) = (
        Counts::total(&made),
        Fingerprint::of(&Vec::from_iter(made.iter().map(|shard| &shard.key))),
    );
    made.push(
        draft.shard::<StoreError>(&key, &format!("{}\n", corpus.name()), |shard| {
            shard.write(&thresholds(&model, corpus, &counts))
        })?,
    );
    let summary = run
        .summary()
        .clone()
        .made_from([corpus.artifact().as_source()]);
    if own
        .iter()
        .filter(|shard| shard.input.contains('\n'))
        .eq(&made)
        && run.check_present().is_ok()
    {
        return Ok(Some((
            draft.publish_if_changed(run.shards().to_vec(), summary)?,
            counts,
        )));
    }
    // The corpus's measures go, since they are of other predictions.
    shards.extend(made);
    let summary = summary.counting(Counts::total(&shards));
    Ok(Some((
        Outcome {
            artifact: draft.publish(shards, summary)?,
            unchanged: false,
        },
        counts,
    )))
}

fn score(
    (model, scorer): (&Model, &Scorer),
    (corpus, documents): (&Corpus, &[&Document]),
    shard: &ShardWriter<'_>,
    progress: &dyn Progress,
) -> Result<(), TrainError> {
    let (start, mut table, cut) = (Instant::now(), shard.table()?, &model.manifest.cut);
    for documents in documents.chunks(ARTICLES_AT_ONCE) {
        let texts: Vec<_> = documents.iter().map(|document| document.text()).collect();
        let (scores, truncated) =
            scorer.score(&Vec::from_iter(texts.iter().map(String::as_str)))?;
        shard.count("truncated", truncated);
        for (document, mut scores) in documents.iter().zip(scores) {
            match document.text_hash {
                Some(hash) => shard.count(
                    "trained_on",
                    usize::from(
                        document.split.is_some_and(|split| split != Split::Train)
                            && model.manifest.trained_on.contains(&hash),
                    ),
                ),
                None => {
                    shard.count("empty", 1);
                    scores.fill(0.0);
                }
            }
            cut.complete(&mut scores);
            for (index, (label, score)) in model.card().labels.iter().zip(scores).enumerate() {
                if score > cut.thresholds[index] {
                    shard.count(&format!("predicted {index}"), 1);
                }
                table.push(&Score {
                    corpus: corpus.name().into(),
                    label: label.clone(),
                    doc_id: document.doc_id.clone(),
                    score,
                    evidence: None,
                    term: None,
                    candidate: true,
                    passed_over: false,
                    record: document.record,
                    evidence_kind: None,
                })?;
            }
        }
        progress.advance(documents.len() as u64);
    }
    shard.count("articles", documents.len());
    shard.count("milliseconds", start.elapsed().as_millis() as usize);
    Ok(table.finish()?)
}

fn thresholds(model: &Model, corpus: &Corpus, counts: &Counts) -> Vec<Threshold> {
    let (card, manifest) = (model.card(), &model.manifest);
    let rows = card
        .labels
        .iter()
        .enumerate()
        .map(|(index, label)| Threshold {
            corpus: corpus.name().into(),
            label: label.clone(),
            name: label.clone(),
            method: card.method.to_string(),
            rule: manifest.cut.rule.clone(),
            threshold: Some(manifest.cut.thresholds[index]),
            note: manifest
                .members
                .iter()
                .all(|member| !member.labels.contains(&index))
                .then(|| "no training example".into()),
            candidates: counts.get("articles"),
            predicted: counts.get(&format!("predicted {index}")),
            label_kind: Some(LabelKind::Subject),
        });
    rows.collect()
}
