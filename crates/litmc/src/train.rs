//! From labelled articles to a model. Members and models are named by their fingerprints, so what has been
//! trained once is never trained again.

use std::{collections::BTreeMap, fs, path::Path, time::Duration};

use litlabel_core::{Encoder, Progress, Unit};
use litlabel_encoder::{BertEncoder, Device};
use litlabel_store::{Epoch, Fingerprint, Workspace};

use crate::{
    Card, Data, Method, Model, Settings, Thresholds, TrainError,
    cut::Cut,
    folders::{checksums, ensure, read_json, write_json},
    model::{FORMAT_VERSION, Manifest, Member, Members, Scorer},
    network::Network,
    tfidf::Tfidf,
    trainer::{Watch, fit},
};

/// Raised when the same inputs would give another model.
const TRAINING_VERSION: u32 = 1;
/// A member's curve, and how many texts it cut.
const HISTORY: &str = "training.json";
/// Each has a module or a backbone of its own.
const MOST_SEPARATE_LABELS: usize = 200;

/// What to train.
#[derive(Clone)]
pub struct Recipe<'a> {
    /// Any but an ensemble.
    pub method: Method,
    /// Its hyperparameters.
    pub settings: Settings,
    /// The pretrained model, and the letter case that it was opened with. Tf-idf needs none.
    pub backbone: Option<(&'a BertEncoder, Option<bool>)>,
    /// How to choose thresholds.
    pub thresholds: Thresholds,
    /// How often the state is saved.
    pub checkpoint_interval: Duration,
}

/// Trains a model, going on from a checkpoint if there is one.
pub fn train(
    workspace: &Workspace,
    data: &Data,
    recipe: &Recipe<'_>,
    progress: &dyn Progress,
) -> Result<Model, TrainError> {
    let Recipe {
        method,
        settings,
        backbone,
        ..
    } = recipe;
    let trainable =
        Vec::from_iter((0..data.labels.len()).filter(|&label| data.positives(label) > 0));
    if matches!(method, Method::Litmc | Method::Binary) && trainable.len() > MOST_SEPARATE_LABELS {
        return Err(TrainError::Unfit(format!(
            "{method} takes at most {MOST_SEPARATE_LABELS} labels\n  help: choose some with `--label`, or use linear or tfidf"
        )));
    }
    if let Some((encoder, _)) = backbone.filter(|(encoder, _)| {
        *method == Method::Litmc && !encoder.width().is_multiple_of(settings.attention_heads)
    }) {
        return Err(TrainError::Unfit(format!(
            "`attention_heads` must divide the backbone's width of {}",
            encoder.width()
        )));
    }
    let groups: Vec<_> = trainable
        .chunks(if *method == Method::Binary {
            1
        } else {
            trainable.len()
        })
        .collect();
    let key = Fingerprint::of(&(
        TRAINING_VERSION,
        method,
        settings,
        backbone.map(|(encoder, _)| encoder.fingerprint()),
        data.fingerprint(),
    ));
    let folder = workspace.models_folder().join(format!(
        "{method}-{}",
        Fingerprint::of(&(&key, recipe.thresholds)).as_str()
    ));
    if folder.exists() {
        return Model::open(&folder);
    }

    let (mut members, mut curve, mut truncated) = (Members::new(), Vec::new(), 0);
    for (number, labels) in groups.iter().enumerate() {
        let own = workspace
            .checkpoints_folder()
            .join(format!("{}-{number}", key.as_str()));
        let task = if groups.len() > 1 {
            format!("Training label {} of {}", number + 1, groups.len())
        } else {
            "Training".into()
        };
        let watch = Watch {
            checkpoint: &own.with_extension("state.safetensors"),
            interval: recipe.checkpoint_interval,
            task: &task,
            progress,
        };
        ensure(&own, |folder| {
            train_member(&data.narrowed(labels), recipe, &watch, folder)
        })?;
        let _ = fs::remove_file(watch.checkpoint);
        let (epochs, cut): (Vec<Epoch>, usize) = read_json(&own.join(HISTORY))?;
        curve.extend(epochs.into_iter().map(|epoch| Epoch {
            member: number as u32,
            ..epoch
        }));
        truncated = truncated.max(cut);
        let mut files = checksums(&own)?;
        files.remove(HISTORY);
        members.push((
            Member {
                labels: labels.to_vec(),
                weight: 1.0,
                files,
            },
            own,
        ));
    }
    let mut facts = BTreeMap::from([(
        "settings".into(),
        serde_json::to_string(settings).expect("settings are plain data"),
    )]);
    facts.extend(backbone.map(|(encoder, _)| ("backbone".into(), encoder.name().into())));
    let card = Card {
        method: *method,
        labels: data.labels.clone(),
        facts,
        dev: BTreeMap::new(),
        curve,
        truncated,
    };
    finish(
        &folder,
        (card, &members),
        (
            data,
            recipe.thresholds,
            &backbone
                .map(|(encoder, _)| encoder.device().clone())
                .unwrap_or_default(),
        ),
        data.train.iter().map(|example| example.text_hash),
        progress,
    )
}

fn train_member(
    data: &Data,
    recipe: &Recipe<'_>,
    watch: &Watch<'_>,
    folder: &Path,
) -> Result<(), TrainError> {
    let history = match recipe.backbone {
        Some((encoder, lowercase)) => {
            let trained = fit(encoder, recipe.method, &recipe.settings, data, watch)?;
            Network::save(encoder, lowercase, &trained, folder)?;
            (trained.curve, trained.truncated)
        }
        None => Tfidf::fit(data, &recipe.settings, watch.progress)
            .save(folder)
            .map(|()| Default::default())?,
    };
    write_json(&folder.join(HISTORY), &history)
}

/// A model whose score is the mean of these models'. Its thresholds are chosen on `data`'s dev split.
pub fn combine(
    workspace: &Workspace,
    data: &Data,
    models: &[Model],
    (thresholds, device): (Thresholds, &Device),
    progress: &dyn Progress,
) -> Result<Model, TrainError> {
    if let Some(other) = models
        .iter()
        .find(|model| model.card().labels != data.labels)
    {
        return Err(TrainError::Unfit(format!(
            "the {} model has other labels than the corpus: {}",
            other.card().method,
            other.card().labels.join(", ")
        )));
    }
    let key = Fingerprint::of(&(
        Vec::from_iter(models.iter().map(Model::fingerprint)),
        thresholds,
        data.fingerprint(),
    ));
    let folder = workspace
        .models_folder()
        .join(format!("{}-{}", Method::Ensemble, key.as_str()));
    if folder.exists() {
        return Model::open(&folder);
    }
    let mut members: Members = models.iter().flat_map(Model::members).collect();
    members
        .iter_mut()
        .for_each(|(member, _)| member.weight /= models.len() as f32);
    let facts = [(
        "members".into(),
        Vec::from_iter(models.iter().map(|model| model.card().method.to_string())).join(", "),
    )]
    .into();
    let card = Card {
        method: Method::Ensemble,
        labels: data.labels.clone(),
        facts,
        dev: BTreeMap::new(),
        curve: Vec::new(),
        truncated: 0,
    };
    finish(
        &folder,
        (card, &members),
        (data, thresholds, device),
        models
            .iter()
            .flat_map(|model| model.manifest.trained_on.iter().copied()),
        progress,
    )
}

/// Scores the dev split as `predict` will, chooses the thresholds, and writes the model.
fn finish(
    folder: &Path,
    (mut card, members): (Card, &Members),
    (data, thresholds, device): (&Data, Thresholds, &Device),
    trained_on: impl Iterator<Item = u64>,
    progress: &dyn Progress,
) -> Result<Model, TrainError> {
    let (scorer, mut scores) = (
        Scorer::load(data.labels.len(), members, device)?,
        Vec::new(),
    );
    progress.start(
        "Scoring the dev split",
        data.dev.len() as u64,
        Unit::Items("articles"),
    );
    for examples in data.dev.chunks(crate::predict::ARTICLES_AT_ONCE) {
        scores.extend(
            scorer
                .score(&Vec::from_iter(
                    examples.iter().map(|example| example.text.as_str()),
                ))?
                .0,
        );
        progress.advance(examples.len() as u64);
    }
    let cut = Cut::choose(thresholds, data, &scores);
    card.dev = cut.grid(data, &scores).measures().0;
    card.dev.retain(|name, _| {
        !["accept_all", "term_occurs", "calibration"]
            .iter()
            .any(|part| name.contains(part))
    });
    card.facts.insert(
        "articles".into(),
        format!(
            "{} for training, {} for dev",
            data.train.len(),
            data.dev.len()
        ),
    );
    let entries = members.iter().map(|(member, _)| member.clone()).collect();
    Model::assemble(
        folder,
        &Manifest {
            format_version: FORMAT_VERSION,
            card,
            cut,
            members: entries,
            trained_on: trained_on.collect(),
        },
        members,
    )
}
