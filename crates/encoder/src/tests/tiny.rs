//! A small random checkpoint, and candle's own BERT to compare with.

use std::{collections::HashMap, fs, path::Path};

use candle_core::{DType, Device::Cpu, Shape, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::bert::{BertModel, Config};
use serde_json::json;

use crate::{BertEncoder, Device, ModelOptions, Precision};

pub const VOCABULARY: [&str; 9] = [
    "[PAD]", "[UNK]", "[CLS]", "[SEP]", "moss", "grows", "on", "stone", ".",
];
pub const WIDTH: usize = 84;
pub const LAYERS: usize = 2;

/// Its sizes fit no vector width, and its inner one spans two depth blocks.
pub struct TinyBert {
    folder: tempfile::TempDir,
    config: Config,
    pub tensors: HashMap<String, Tensor>,
}

impl TinyBert {
    pub fn new() -> Self {
        let config_json = json!({
            "vocab_size": 9, "hidden_size": WIDTH, "num_hidden_layers": LAYERS, "num_attention_heads": 4,
            "intermediate_size": 403, "hidden_act": "gelu", "hidden_dropout_prob": 0.0, "max_position_embeddings": 300,
            "type_vocab_size": 2, "initializer_range": 0.02, "layer_norm_eps": 1e-12, "pad_token_id": 0,
        });
        let config = serde_json::from_value(config_json.clone()).unwrap();
        // Loading the stock model from an empty map fills the map with the tensors that it needs.
        let variables = VarMap::new();
        BertModel::load(
            VarBuilder::from_varmap(&variables, DType::F32, &Cpu),
            &config,
        )
        .unwrap();
        let mut tensors = HashMap::new();
        for (name, variable) in variables.data().lock().unwrap().iter() {
            tensors.insert(name.clone(), random_tensor(name, variable.shape()));
        }

        let tiny = Self {
            folder: tempfile::tempdir().unwrap(),
            config,
            tensors,
        };
        tiny.write("config.json", config_json.to_string());
        tiny.write("vocab.txt", VOCABULARY.join("\n") + "\n");
        tiny.save(&tiny.tensors);
        tiny
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path().join(file), content).unwrap();
    }

    pub fn save(&self, tensors: &HashMap<String, Tensor>) {
        candle_core::safetensors::save(tensors, self.path().join("model.safetensors")).unwrap();
    }

    pub fn open(&self) -> BertEncoder {
        self.open_on(Device::default(), Precision::F32)
    }

    pub fn open_on(&self, device: Device, precision: Precision) -> BertEncoder {
        let options = ModelOptions {
            device,
            precision,
            ..ModelOptions::default()
        };
        BertEncoder::open("tiny", self.path(), &options).unwrap()
    }

    /// The stock model's row for each token of a text, after the first `layers` layers.
    pub fn stock_token_vectors(&self, text: &str, layers: usize) -> Tensor {
        let weights = VarBuilder::from_tensors(self.tensors.clone(), DType::F32, &Cpu);
        let config = Config {
            num_hidden_layers: layers,
            ..self.config.clone()
        };
        let stock = BertModel::load(weights, &config).unwrap();
        let ids = Tensor::new(vec![self.open().token_ids(text).unwrap()], &Cpu).unwrap();
        let hidden = stock.forward(&ids, &ids.zeros_like().unwrap(), None);
        hidden.unwrap().squeeze(0).unwrap()
    }
}

/// Its values follow from its name.
fn random_tensor(name: &str, shape: &Shape) -> Tensor {
    let seed = name
        .bytes()
        .fold(0, |seed: u64, byte| seed.rotate_left(5) ^ u64::from(byte));
    let mut rng = fastrand::Rng::with_seed(seed);
    let centre = f32::from(name.ends_with("LayerNorm.weight"));
    let values = (0..shape.elem_count()).map(|_| centre + (rng.f32() - 0.5) * 0.6);
    Tensor::from_vec(values.collect(), shape, &Cpu).unwrap()
}

/// A text of this many tokens.
pub fn sentence(length: usize) -> String {
    let words = &VOCABULARY[4..];
    let chosen: Vec<_> = (0..length)
        .map(|n| words[n * n % 7 % words.len()])
        .collect();
    chosen.join(" ")
}
