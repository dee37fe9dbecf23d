//! From labelled articles to a model. Members and models are named by their fingerprints, so what has been
//! trained once is never trained again.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    time::Duration,
};

use litlabel_core::{Advice, Encoder, Progress, Unit};
use litlabel_encoder::{BertEncoder, Device};
use litlabel_store::{Epoch, Fingerprint, Workspace};

use crate::{
    Method, ModelCard, Thresholds, TrainError, TrainedModel, TrainingData, TrainingSettings,
    epochs::{TrainingJob, train_network},
    folders::{checksums, ensure_folder, read_json, write_json},
    heads::Head,
    model::{FORMAT_VERSION, MemberEntry, ModelManifest, StoredMember, model_folder},
    network::{BertClassifier, ClassifierConfig},
    scorer::{ARTICLES_AT_ONCE, Scorer},
    tfidf::Tfidf,
    thresholds::DecisionRule,
};

/// Raise this when the same inputs would give another model.
const TRAINING_VERSION: u32 = 1;
/// The file of a [`MemberHistory`]. It stays behind when the member is put into a model.
const HISTORY_FILE: &str = "training.json";
/// The limit of the methods in which each label has a module or a backbone of its own.
const MOST_SEPARATE_LABELS: usize = 200;
/// A model's card leaves out the measures whose names contain one of these.
const OMITTED_MEASURES: [&str; 3] = ["accept_all", "term_occurs", "calibration"];

/// What to train.
#[derive(Clone)]
pub struct TrainingRecipe<'a> {
    /// Any but an ensemble, which [`combine`] makes.
    pub method: Method,
    /// Its hyperparameters.
    pub settings: TrainingSettings,
    /// The model to start from. Tf-idf has none.
    pub backbone: Option<Pretrained<'a>>,
    /// How to choose thresholds.
    pub thresholds: Thresholds,
    /// How often the state is saved.
    pub checkpoint_interval: Duration,
}

/// The pretrained model that a network starts from.
#[derive(Clone, Copy)]
pub struct Pretrained<'a> {
    /// The model, on the device that is to train it.
    pub encoder: &'a BertEncoder,
    /// The [`litlabel_encoder::ModelOptions::lowercase`] that it was opened with.
    pub lowercase: Option<bool>,
}

/// How a member's training went.
#[derive(Default)]
struct MemberHistory {
    curve: Vec<Epoch>,
    /// How many training and dev texts were cut.
    truncated: usize,
}

impl MemberHistory {
    fn write(&self, folder: &Path) -> Result<(), TrainError> {
        write_json(&folder.join(HISTORY_FILE), &(&self.curve, self.truncated))
    }

    fn read(folder: &Path) -> Result<Self, TrainError> {
        let (curve, truncated) = read_json(&folder.join(HISTORY_FILE))?;
        Ok(Self { curve, truncated })
    }
}

/// Trains a model, going on from a checkpoint if there is one.
pub fn train(
    workspace: &Workspace,
    data: &TrainingData,
    recipe: &TrainingRecipe<'_>,
    progress: &dyn Progress,
) -> Result<TrainedModel, TrainError> {
    let labels: Vec<_> = (0..data.labels.len())
        .filter(|&label| data.positives(label) > 0)
        .collect();
    recipe.check(labels.len())?;
    let encoder = recipe.backbone.map(|backbone| backbone.encoder);
    let members_key = Fingerprint::of(&(
        TRAINING_VERSION,
        recipe.method,
        &recipe.settings,
        encoder.map(BertEncoder::fingerprint),
        data.fingerprint(),
    ));
    let model_key = Fingerprint::of(&(&members_key, recipe.thresholds));
    let folder = model_folder(&workspace.models_folder(), recipe.method, &model_key);
    if folder.exists() {
        return TrainedModel::open(&folder);
    }

    let mut draft = ModelDraft::new(recipe.method, data);
    draft
        .trained_on
        .extend(data.train.iter().map(|example| example.text_hash));
    let settings = serde_json::to_string(&recipe.settings).expect("settings are plain data");
    draft.card.facts.insert("settings".into(), settings);
    if let Some(encoder) = encoder {
        draft
            .card
            .facts
            .insert("backbone".into(), encoder.name().into());
    }

    let labels_per_member = if recipe.method == Method::Binary {
        1
    } else {
        labels.len()
    };
    let member_count = labels.len() / labels_per_member;
    for (number, own_labels) in labels.chunks(labels_per_member).enumerate() {
        progress.check()?;
        let member_folder = workspace
            .checkpoints_folder()
            .join(format!("{}-{number}", members_key.as_str()));
        let title = if member_count > 1 {
            format!("Training label {} of {member_count}", number + 1)
        } else {
            "Training".into()
        };
        let job = TrainingJob {
            checkpoint_path: &member_folder.with_extension("state.safetensors"),
            checkpoint_interval: recipe.checkpoint_interval,
            title: &title,
            progress,
        };
        ensure_folder(&member_folder, |partial| {
            train_member(&data.with_only(own_labels), recipe, &job, partial)
        })?;
        // A member that was trained quickly has no checkpoint.
        let _ = fs::remove_file(job.checkpoint_path);
        draft.add_trained_member(&member_folder, own_labels)?;
    }
    let device = encoder
        .map(|encoder| encoder.device().clone())
        .unwrap_or_default();
    draft.finish(&folder, recipe.thresholds, &device, progress)
}

impl TrainingRecipe<'_> {
    fn check(&self, label_count: usize) -> Result<(), TrainError> {
        self.settings
            .check()
            .map_err(|problem| TrainError::Unsuitable {
                problem,
                advice: None,
            })?;
        let method = self.method;
        if matches!(method, Method::Litmc | Method::Binary) && label_count > MOST_SEPARATE_LABELS {
            return Err(TrainError::Unsuitable {
                problem: format!("{method} takes at most {MOST_SEPARATE_LABELS} labels"),
                advice: Some(Advice::ChooseLabelsOrMethod),
            });
        }
        if let Some(backbone) = self.backbone {
            let width = backbone.encoder.width();
            if method == Method::Litmc && !width.is_multiple_of(self.settings.attention_heads) {
                return Err(TrainError::Unsuitable {
                    problem: format!(
                        "`attention_heads` must divide the backbone's width of {width}"
                    ),
                    advice: None,
                });
            }
        }
        Ok(())
    }
}

/// Trains one member on all the labels of `data`, and writes it into `folder`.
fn train_member(
    data: &TrainingData,
    recipe: &TrainingRecipe<'_>,
    job: &TrainingJob<'_>,
    folder: &Path,
) -> Result<(), TrainError> {
    let Some(Pretrained { encoder, lowercase }) = recipe.backbone else {
        Tfidf::fit(data, &recipe.settings, job.progress)?.save(folder)?;
        return MemberHistory::default().write(folder);
    };
    let head = Head::for_data(recipe.method, &recipe.settings, data);
    let network = train_network(encoder, head, data, job)?;
    let config = ClassifierConfig {
        head: network.head,
        lowercase,
    };
    BertClassifier::save(encoder.backbone(), &config, &network.parameters, folder)?;
    let history = MemberHistory {
        curve: network.curve,
        truncated: network.truncated,
    };
    history.write(folder)
}

/// A model whose score is the mean of these models'. Its thresholds are chosen on `data`'s dev split.
pub fn combine(
    workspace: &Workspace,
    data: &TrainingData,
    models: &[TrainedModel],
    thresholds: Thresholds,
    device: &Device,
    progress: &dyn Progress,
) -> Result<TrainedModel, TrainError> {
    for card in models.iter().map(TrainedModel::card) {
        if card.labels != data.labels {
            return Err(TrainError::Unsuitable {
                problem: format!(
                    "the {} model has other labels than the corpus: {}",
                    card.method,
                    card.labels.join(", ")
                ),
                advice: None,
            });
        }
    }
    let fingerprints: Vec<_> = models.iter().map(TrainedModel::fingerprint).collect();
    let key = Fingerprint::of(&(fingerprints, thresholds, data.fingerprint()));
    let folder = model_folder(&workspace.models_folder(), Method::Ensemble, &key);
    if folder.exists() {
        return TrainedModel::open(&folder);
    }

    let mut draft = ModelDraft::new(Method::Ensemble, data);
    let mut methods = Vec::new();
    for model in models {
        methods.push(model.card().method.to_string());
        draft.trained_on.extend(&model.manifest.trained_on);
        for mut member in model.members() {
            member.entry.weight /= models.len() as f32;
            draft.members.push(member);
        }
    }
    draft
        .card
        .facts
        .insert("members".into(), methods.join(", "));
    draft.finish(&folder, thresholds, device, progress)
}

/// A model that has no thresholds and no folder yet.
struct ModelDraft<'a> {
    data: &'a TrainingData,
    card: ModelCard,
    members: Vec<StoredMember>,
    /// The hashes of the training texts.
    trained_on: BTreeSet<u64>,
}

impl<'a> ModelDraft<'a> {
    fn new(method: Method, data: &'a TrainingData) -> Self {
        let articles = format!(
            "{} for training, {} for dev",
            data.train.len(),
            data.dev.len()
        );
        let card = ModelCard {
            method,
            labels: data.labels.clone(),
            facts: BTreeMap::from([("articles".into(), articles)]),
            dev: BTreeMap::new(),
            curve: Vec::new(),
            truncated: 0,
        };
        Self {
            data,
            card,
            members: Vec::new(),
            trained_on: BTreeSet::new(),
        }
    }

    /// Adds what [`train_member`] has written into this folder.
    fn add_trained_member(&mut self, folder: &Path, labels: &[usize]) -> Result<(), TrainError> {
        let history = MemberHistory::read(folder)?;
        let member = self.members.len() as u32;
        for epoch in history.curve {
            self.card.curve.push(Epoch { member, ..epoch });
        }
        self.card.truncated = self.card.truncated.max(history.truncated);

        let mut files = checksums(folder)?;
        files.remove(HISTORY_FILE);
        let entry = MemberEntry {
            labels: labels.to_vec(),
            weight: 1.0,
            files,
        };
        self.members.push(StoredMember {
            entry,
            folder: folder.into(),
        });
        Ok(())
    }

    /// Chooses the thresholds on the dev split, and writes the model.
    fn finish(
        mut self,
        folder: &Path,
        thresholds: Thresholds,
        device: &Device,
        progress: &dyn Progress,
    ) -> Result<TrainedModel, TrainError> {
        let scores = self.score_dev(device, progress)?;
        let decision_rule = DecisionRule::choose(thresholds, self.data, &scores);
        let grid = decision_rule.dev_grid(self.data, &scores);
        let mut averages = grid.measures().averages;
        averages.retain(|name, _| !OMITTED_MEASURES.iter().any(|part| name.contains(part)));
        self.card.dev = averages;

        let manifest = ModelManifest {
            format_version: FORMAT_VERSION,
            card: self.card,
            decision_rule,
            members: self
                .members
                .iter()
                .map(|member| member.entry.clone())
                .collect(),
            trained_on: self.trained_on,
        };
        TrainedModel::assemble(folder, &manifest, &self.members)
    }

    /// Scores the dev split from the members' files, just as a prediction will.
    fn score_dev(
        &self,
        device: &Device,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<f32>>, TrainError> {
        let scorer = Scorer::load(self.data.labels.len(), &self.members, device, progress)?;
        let texts: Vec<_> = self
            .data
            .dev
            .iter()
            .map(|example| example.text.as_str())
            .collect();
        progress.start(
            "Scoring the dev split",
            texts.len() as u64,
            Unit::Items("articles"),
        );
        let mut scores = Vec::new();
        for batch in texts.chunks(ARTICLES_AT_ONCE) {
            scores.extend(scorer.score(batch, progress)?.scores);
            progress.advance(batch.len() as u64);
        }
        Ok(scores)
    }
}
