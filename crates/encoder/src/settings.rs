//! A checkpoint's configuration: its dimensions, and how token vectors become a sentence's.

use std::{fs, io, path::Path, str::FromStr};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Device, ModelError, Precision};

/// Choices that override what a model's files say.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// Without this or sentence-transformers' files, the mean.
    pub pooling: Option<Pooling>,
    /// Whether text is lower-cased. Without this or a word in the files, a vocabulary with capitals is cased.
    pub lowercase: Option<bool>,
    /// Where it runs.
    pub device: Device,
    /// One of the device's [`Device::precisions`].
    pub precision: Precision,
}

/// How the last layer's token vectors become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Pooling {
    /// The mean of all tokens, the special ones included.
    Mean,
    /// The first token.
    Cls,
    /// The largest value of each dimension.
    Max,
    /// The recipe of Mylonas, Karlos and Tsoumakas (2020). Text is lower-cased, and a sentence is the mean. A
    /// label is the sum of the last four layers over its first word. An article is its first 1,000 characters.
    Setn,
}

impl FromStr for Pooling {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "mean" | "mean_tokens" => Ok(Self::Mean),
            "cls" | "cls_token" => Ok(Self::Cls),
            "max" | "max_tokens" => Ok(Self::Max),
            "setn" => Ok(Self::Setn),
            _ => Err("the supported poolings are mean, cls, max and setn"),
        }
    }
}

/// `config.json`. Old checkpoints lack the optional keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dimensions {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub max_position_embeddings: usize,
    #[serde(default = "original_epsilon")]
    pub layer_norm_eps: f32,
}

fn original_epsilon() -> f32 {
    1e-12
}

/// Everything but the weights and the vocabulary that decides a vector.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Settings {
    pub dimensions: Dimensions,
    pub pooling: Pooling,
    pub normalize: bool,
    /// Texts are cut to this many tokens, the special ones included.
    pub max_tokens: usize,
    /// Whether the text is lower-cased before the tokenizer sees it.
    pub lowercase: bool,
    /// Whether the tokenizer's own lower-casing is turned off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_case: bool,
}

impl Settings {
    pub fn read(folder: &Path, options: &ModelOptions) -> Result<Self, ModelError> {
        let dimensions = read_dimensions(&folder.join("config.json"))?;
        let sentence =
            read_json::<Value>(&folder.join("sentence_bert_config.json"))?.unwrap_or_default();
        let tokenizer =
            read_json::<Value>(&folder.join("tokenizer_config.json"))?.unwrap_or_default();
        let stated = sentence["max_seq_length"]
            .as_u64()
            .or(tokenizer["model_max_length"].as_u64());
        let positions = dimensions.max_position_embeddings;
        let mut settings = Self {
            max_tokens: stated.map_or(positions, |stated| {
                stated.clamp(2, positions as u64) as usize
            }),
            lowercase: options.lowercase.unwrap_or(
                sentence["do_lower_case"] == true || options.pooling == Some(Pooling::Setn),
            ),
            keep_case: options.lowercase == Some(false),
            pooling: options.pooling.unwrap_or(Pooling::Mean),
            normalize: false,
            dimensions,
        };

        let modules = folder.join("modules.json");
        for module in read_json::<Vec<Value>>(&modules)?.unwrap_or_default() {
            match module["type"]
                .as_str()
                .and_then(|name| name.rsplit('.').next())
                .unwrap_or_default()
            {
                "Pooling" if options.pooling.is_none() => {
                    let path = folder.join(module["path"].as_str().unwrap_or_default());
                    settings.pooling = read_pooling(&path.join("config.json"))?;
                }
                "Transformer" | "Pooling" => {}
                "Normalize" => settings.normalize = true,
                other => {
                    return Err(ModelError::new(
                        &modules,
                        format!("its `{other}` module is not supported"),
                    ));
                }
            }
        }
        Ok(settings)
    }
}

fn read_dimensions(path: &Path) -> Result<Dimensions, ModelError> {
    let config = required_json(path)?;
    for (key, supported) in [
        ("model_type", "bert"),
        ("hidden_act", "gelu"),
        ("position_embedding_type", "absolute"),
    ] {
        if let Some(found) = config[key].as_str().filter(|&found| found != supported) {
            let problem = format!("its {key} is `{found}`, and only `{supported}` is supported");
            return Err(ModelError::new(path, problem));
        }
    }
    let sizes = Dimensions::deserialize(config).map_err(|error| ModelError::new(path, error))?;
    let plausible = [
        sizes.hidden_size,
        sizes.intermediate_size,
        sizes.max_position_embeddings,
    ]
    .iter()
    .all(|size| (2..=1 << 16).contains(size));
    if !plausible
        || sizes.num_hidden_layers > 1000
        || !sizes.hidden_size.is_multiple_of(sizes.num_attention_heads)
    {
        return Err(ModelError::new(
            path,
            "the limits are sizes from 2 to 65,536 and 1,000 layers, and the heads must divide hidden_size",
        ));
    }
    Ok(sizes)
}

fn read_pooling(path: &Path) -> Result<Pooling, ModelError> {
    let config = required_json(path)?;
    let flags = config
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| **value == true);
    let modes = flags
        .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))
        .chain(config["pooling_mode"].as_str());
    modes
        .collect::<Vec<_>>()
        .join("+")
        .parse()
        .map_err(|problem| ModelError::new(path, problem))
}

fn required_json(path: &Path) -> Result<Value, ModelError> {
    read_json(path)?.ok_or_else(|| ModelError::new(path, "the file is missing"))
}

/// None if the file does not exist.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, ModelError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(ModelError::new(path, error)),
        Ok(bytes) => serde_json::from_slice(&bytes)
            .map(Some)
            .map_err(|error| ModelError::new(path, error)),
    }
}
