//! The methods, and every hyperparameter. `docs/training.md` says what each means.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What to train.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// A shared backbone, with a module per label and per frequent pair of labels.
    Litmc,
    /// One sigmoid layer on a shared backbone.
    Linear,
    /// A backbone per label.
    Binary,
    /// A recurrent network on a frozen backbone, which ranks labels and predicts their number.
    Mlnet,
    /// Logistic regressions on words and pairs of words.
    Tfidf,
    /// The mean of trained models.
    Ensemble,
}

/// Where the settings start from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// For a small backbone on a few cores.
    Cpu,
    /// The paper's.
    Paper,
}

pub(crate) fn by_name<T: serde::de::DeserializeOwned>(name: &str) -> Result<T, String> {
    serde_json::from_value(name.to_lowercase().into())
        .map_err(|error| error.to_string().replace("variant", "name"))
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        by_name(name)
    }
}

impl FromStr for Preset {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        by_name(name)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Which vector stands for the text in `linear` and `binary`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    Cls,
    Mean,
}

/// The hyperparameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the manual has a table of them")]
pub struct Settings {
    pub seed: u64,
    pub epochs: usize,
    pub patience: usize,
    pub batch_size: usize,
    pub accumulation: usize,
    pub learning_rate: f64,
    pub head_learning_rate: f64,
    pub warmup: f64,
    pub decay: bool,
    pub weight_decay: f64,
    pub clip: f64,
    pub dropout: f64,
    pub max_tokens: usize,
    pub start_share: f64,
    pub train_word_embeddings: bool,
    pub pooling: Pooling,

    pub label_module: bool,
    pub pair_module: bool,
    pub attention_heads: usize,
    pub mlp: Vec<usize>,
    pub pair_threshold: f64,
    pub pair_weight: f64,
    pub focal_gamma: f64,
    pub label_epochs: usize,
    pub label_learning_rate: f64,

    pub max_characters: usize,
    pub rnn_units: usize,
    pub attention_units: usize,
    pub count_mlp: Vec<usize>,

    pub ngrams: usize,
    pub min_articles: usize,
    pub cost: f64,
}

/// The least and the most that a number, or each number of a list, may be.
fn range(name: &str) -> (f64, f64) {
    match name {
        "seed" | "clip" | "focal_gamma" | "pair_weight" | "weight_decay" => (0.0, 1e18),
        "warmup" | "start_share" | "pair_threshold" => (0.0, 1.0),
        "dropout" => (0.0, 0.95),
        "label_epochs" => (0.0, 1e4),
        "max_tokens" | "max_characters" => (3.0, 1e6),
        "ngrams" => (1.0, 5.0),
        "cost" | "learning_rate" | "head_learning_rate" | "label_learning_rate" => (1e-12, 1e30),
        _ => (1.0, 1e4),
    }
}

impl Settings {
    /// A preset's values for a method.
    pub fn new(method: Method, preset: Preset) -> Self {
        let mut settings = Self {
            seed: 0,
            epochs: 50,
            patience: 2,
            batch_size: 16,
            accumulation: 1,
            learning_rate: 2e-5,
            head_learning_rate: if method == Method::Mlnet { 1e-3 } else { 2e-5 },
            warmup: 0.0,
            decay: false,
            weight_decay: 0.0,
            clip: 1.0,
            dropout: 0.1,
            max_tokens: 512,
            start_share: 1.0,
            train_word_embeddings: true,
            pooling: Pooling::Cls,
            label_module: true,
            pair_module: true,
            attention_heads: 16,
            mlp: vec![512, 256, 128],
            pair_threshold: 0.4,
            pair_weight: 0.25,
            focal_gamma: 2.0,
            label_epochs: 50,
            label_learning_rate: 2e-5,
            max_characters: 2000,
            rnn_units: 50,
            attention_units: 50,
            count_mlp: vec![128, 128, 64],
            ngrams: 2,
            min_articles: 2,
            cost: 1.0,
        };
        if preset == Preset::Cpu {
            (settings.epochs, settings.label_epochs, settings.batch_size) =
                (if method == Method::Litmc { 3 } else { 4 }, 1, 8);
            (settings.learning_rate, settings.head_learning_rate) =
                (1.5e-4, if method == Method::Litmc { 1e-4 } else { 3e-3 });
            (
                settings.warmup,
                settings.decay,
                settings.weight_decay,
                settings.dropout,
            ) = (0.1, true, 0.01, 0.05);
            (settings.max_tokens, settings.start_share) =
                (if method == Method::Litmc { 384 } else { 256 }, 0.25);
            (settings.train_word_embeddings, settings.pooling) = (false, Pooling::Mean);
        }
        settings
    }

    /// Applies `name=value`.
    pub fn set(&mut self, assignment: &str) -> Result<(), String> {
        let (name, text) = assignment
            .split_once('=')
            .ok_or(format!("`{assignment}` is not of the form name=value"))?;
        let (name, text) = (
            name.trim().to_lowercase().replace('-', "_"),
            text.trim().to_lowercase(),
        );
        let mut all = serde_json::to_value(&*self).map_err(|error| error.to_string())?;
        let Some(old) = all.get(&name) else {
            let names: Vec<_> = all
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys().map(String::as_str))
                .collect();
            return Err(format!(
                "there is no setting `{name}`\n  the settings are {}",
                names.join(", ")
            ));
        };
        let number = |text: &str| {
            text.trim()
                .parse::<u64>()
                .map(Value::from)
                .or(text.trim().parse::<f64>().map(Value::from))
                .unwrap_or(text.into())
        };
        let value = match old {
            Value::Array(_) => text
                .trim_matches(['[', ']'])
                .split(',')
                .map(number)
                .collect(),
            _ => text
                .parse::<bool>()
                .map_or_else(|_| number(&text), Value::from),
        };
        let (low, high) = range(&name);
        if value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice)
            .iter()
            .filter_map(Value::as_f64)
            .any(|number| number < low || number > high)
        {
            return Err(format!("`{name}` must be from {low:?} to {high:?}"));
        }
        all[&name] = value;
        *self = serde_json::from_value(all)
            .map_err(|error| format!("`{text}` is no value for `{name}`: {error}"))?;
        Ok(())
    }
}
