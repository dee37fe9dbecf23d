//! A checkpoint's configuration: its dimensions, and how token vectors become a sentence's.

use std::{fmt, fs, io, ops::RangeInclusive, path::Path, str::FromStr};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Device, ModelError, Precision};

/// The widths and lengths that a configuration may state. They bound what a damaged one can allocate.
const PLAUSIBLE_SIZES: RangeInclusive<usize> = 2..=65_536;
const MOST_LAYERS: usize = 1000;
/// Every text gets `[CLS]` before it and `[SEP]` after it.
pub(crate) const SPECIAL_TOKENS: usize = 2;

/// Choices that override what a model's files say.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// If neither this nor sentence-transformers' files name one, it is the mean.
    pub pooling: Option<Pooling>,
    /// Whether text is lower-cased. If neither this nor the files say, the vocabulary decides.
    pub lowercase: Option<bool>,
    /// Put before each text that is embedded, for a model that was trained so.
    pub prefix: Option<String>,
    /// Where it runs.
    pub device: Device,
    /// [`Precision::F32`], or the device's [`Device::fastest_precision`].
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

impl fmt::Display for Pooling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mean => "mean",
            Self::Cls => "cls",
            Self::Max => "max",
            Self::Setn => "setn",
        })
    }
}

/// The sizes in `config.json`. Old checkpoints lack the optional keys.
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
///
/// Its JSON is part of the encoder's fingerprint, so the fields must keep their names and order.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct EncoderSettings {
    pub dimensions: Dimensions,
    pub pooling: Pooling,
    /// Whether vectors are scaled to unit length.
    pub normalize: bool,
    /// Texts are cut to this many tokens, the special ones included.
    pub max_tokens: usize,
    /// Whether the text is lower-cased before the tokenizer sees it.
    pub lowercase: bool,
    /// Whether the tokenizer's own lower-casing is turned off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_case: bool,
    /// Put before each text that is embedded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefix: Option<String>,
}

impl EncoderSettings {
    pub fn read(folder: &Path, options: &ModelOptions) -> Result<Self, ModelError> {
        let dimensions = read_dimensions(&folder.join("config.json"))?;
        let sentence_config = optional_json(&folder.join("sentence_bert_config.json"))?;
        let tokenizer_config = optional_json(&folder.join("tokenizer_config.json"))?;

        let positions = dimensions.max_position_embeddings as u64;
        let stated_length = sentence_config["max_seq_length"]
            .as_u64()
            .or(tokenizer_config["model_max_length"].as_u64());
        let max_tokens = stated_length
            .unwrap_or(positions)
            .clamp(SPECIAL_TOKENS as u64, positions);
        let lowercase_by_default =
            sentence_config["do_lower_case"] == true || options.pooling == Some(Pooling::Setn);

        let mut settings = Self {
            dimensions,
            pooling: options.pooling.unwrap_or(Pooling::Mean),
            normalize: false,
            max_tokens: max_tokens as usize,
            lowercase: options.lowercase.unwrap_or(lowercase_by_default),
            keep_case: options.lowercase == Some(false),
            prefix: options.prefix.clone(),
        };
        settings.apply_modules(folder, options)?;
        Ok(settings)
    }

    /// Follows `modules.json`, in which sentence-transformers lists the steps from text to vector.
    fn apply_modules(&mut self, folder: &Path, options: &ModelOptions) -> Result<(), ModelError> {
        let path = folder.join("modules.json");
        for module in read_json::<Vec<Value>>(&path)?.unwrap_or_default() {
            let class_path = module["type"].as_str().unwrap_or_default();
            match class_path.rsplit('.').next().unwrap_or_default() {
                "Pooling" if options.pooling.is_none() => {
                    let module_folder = folder.join(module["path"].as_str().unwrap_or_default());
                    self.pooling = read_pooling(&module_folder.join("config.json"))?;
                }
                "Transformer" | "Pooling" => {}
                "Normalize" => self.normalize = true,
                other => {
                    let problem = format!("its `{other}` module is not supported");
                    return Err(ModelError::new(&path, problem));
                }
            }
        }
        Ok(())
    }
}

fn read_dimensions(path: &Path) -> Result<Dimensions, ModelError> {
    let config = required_json(path)?;
    for (key, supported) in [
        ("model_type", "bert"),
        ("hidden_act", "gelu"),
        ("position_embedding_type", "absolute"),
    ] {
        if let Some(found) = config[key].as_str()
            && found != supported
        {
            let problem = format!("its {key} is `{found}`, and only `{supported}` is supported");
            return Err(ModelError::new(path, problem));
        }
    }
    let sizes = Dimensions::deserialize(config).map_err(|error| ModelError::new(path, error))?;
    let plausible = PLAUSIBLE_SIZES.contains(&sizes.hidden_size)
        && PLAUSIBLE_SIZES.contains(&sizes.intermediate_size)
        && PLAUSIBLE_SIZES.contains(&sizes.max_position_embeddings)
        && sizes.num_hidden_layers <= MOST_LAYERS
        && sizes.hidden_size.is_multiple_of(sizes.num_attention_heads);
    if !plausible {
        return Err(ModelError::new(
            path,
            "the limits are sizes from 2 to 65,536 and 1,000 layers, and the heads must divide hidden_size",
        ));
    }
    Ok(sizes)
}

/// Old files have a flag for each mode, and new ones name the mode.
fn read_pooling(path: &Path) -> Result<Pooling, ModelError> {
    let config = required_json(path)?;
    let mut modes = Vec::new();
    for (key, value) in config.as_object().into_iter().flatten() {
        if let Some(mode) = key.strip_prefix("pooling_mode_")
            && *value == true
        {
            modes.push(mode);
        }
    }
    modes.extend(config["pooling_mode"].as_str());
    // Several modes at once make a name that no pooling has.
    modes
        .join("+")
        .parse()
        .map_err(|problem| ModelError::new(path, problem))
}

fn required_json(path: &Path) -> Result<Value, ModelError> {
    read_json(path)?.ok_or_else(|| ModelError::new(path, "the file is missing"))
}

/// Gives null, in which every key is null too, if the file does not exist.
pub(crate) fn optional_json(path: &Path) -> Result<Value, ModelError> {
    Ok(read_json(path)?.unwrap_or_default())
}

/// Gives `None` if the file does not exist.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, ModelError> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(ModelError::new(path, error)),
        Ok(bytes) => serde_json::from_slice(&bytes)
            .map(Some)
            .map_err(|error| ModelError::new(path, error)),
    }
}
