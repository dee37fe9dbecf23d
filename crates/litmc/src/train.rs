//! From labelled articles to a model. Members and models are named by their fingerprints, so what has been
//! trained once is never trained again.

use std::{fs, path::Path, time::Duration};

use litlabel_core::{Advice, Encoder, Progress};
use litlabel_encoder::BertEncoder;
use litlabel_store::{Fingerprint, Workspace};

use crate::{
    Method, Thresholds, TrainError, TrainedModel, TrainingData, TrainingSettings,
    dev_scores::DevScorer,
    draft::{MemberHistory, ModelDraft},
    epochs::{TrainingJob, train_network},
    folders::ensure_folder,
    heads::Head,
    model::model_folder,
    network::{BertClassifier, ClassifierConfig},
    tfidf::Tfidf,
};

/// Raise this when the same inputs would give another model.
const TRAINING_VERSION: u32 = 2;
/// The limit of the methods in which each label has a module or a backbone of its own.
pub(crate) const MOST_SEPARATE_LABELS: usize = 200;

/// What to train.
#[derive(Clone)]
pub struct TrainingRecipe<'a> {
    /// Any but an ensemble, which [`crate::combine`] makes.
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
        let mut title = String::from("Training");
        if member_count > 1 {
            title += &format!(" label {} of {member_count}", number + 1);
        }
        // A repeat would otherwise look as if the first training had started over.
        if recipe.settings.seed != 0 {
            title += &format!(" with seed {}", recipe.settings.seed);
        }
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
    let scorer = DevScorer {
        workspace,
        data,
        device: &device,
        progress,
    };
    draft.finish(&folder, recipe.thresholds, scorer)
}

impl TrainingRecipe<'_> {
    pub(crate) fn check(&self, label_count: usize) -> Result<(), TrainError> {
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
