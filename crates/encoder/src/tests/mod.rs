mod pickle;

use std::{collections::HashMap, fs, path::Path};

use candle_core::{DType, Device, Tensor};
use candle_nn::{VarBuilder, VarMap};
use candle_transformers::models::bert::{BertModel, Config};
use litlabel_core::{Encoder, dot};
use pulp::Arch;
use serde_json::json;

use crate::*;

const WORDS: [&str; 5] = ["moss", "grows", "on", "stone", "."];

/// A random two-layer BERT. Its sizes fit no vector width, and its inner one spans two depth blocks.
pub(crate) struct Tiny {
    folder: tempfile::TempDir,
    config: Config,
    tensors: HashMap<String, Tensor>,
}

impl Tiny {
    pub fn new() -> Self {
        let config = json!({
            "vocab_size": 9, "hidden_size": 84, "num_hidden_layers": 2, "num_attention_heads": 4,
            "intermediate_size": 403, "hidden_act": "gelu", "hidden_dropout_prob": 0.0, "max_position_embeddings": 300,
            "type_vocab_size": 2, "initializer_range": 0.02, "layer_norm_eps": 1e-12, "pad_token_id": 0,
        });
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        fs::write(
            folder.path().join("vocab.txt"),
            format!("[PAD]\n[UNK]\n[CLS]\n[SEP]\n{}\n", WORDS.join("\n")),
        )
        .unwrap();

        let (config, variables) = (serde_json::from_value(config).unwrap(), VarMap::new());
        BertModel::load(
            VarBuilder::from_varmap(&variables, DType::F32, &Device::Cpu),
            &config,
        )
        .unwrap();
        let random = |(name, variable): (&String, &candle_core::Var)| {
            let mut rng = fastrand::Rng::with_seed(
                name.bytes()
                    .fold(0, |seed: u64, byte| seed.rotate_left(5) ^ u64::from(byte)),
            );
            let centre = if name.ends_with("LayerNorm.weight") {
                1.0
            } else {
                0.0
            };
            let values = (0..variable.elem_count())
                .map(|_| centre + (rng.f32() - 0.5) * 0.6)
                .collect();
            (
                name.clone(),
                Tensor::from_vec(values, variable.shape(), &Device::Cpu).unwrap(),
            )
        };
        let tensors = variables
            .data()
            .lock()
            .unwrap()
            .iter()
            .map(random)
            .collect();
        let tiny = Self {
            folder,
            config,
            tensors,
        };
        tiny.save(|name| Some(name.into()));
        tiny
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    fn save(&self, rename: impl Fn(&str) -> Option<String>) {
        let renamed = self
            .tensors
            .iter()
            .filter_map(|(name, tensor)| Some((rename(name)?, tensor.clone())))
            .collect();
        candle_core::safetensors::save::<String, _>(
            &renamed,
            self.path().join("model.safetensors"),
        )
        .unwrap();
    }

    pub fn open(&self) -> BertEncoder {
        self.open_on(crate::Device::default(), Precision::F32)
    }

    pub fn open_on(&self, device: crate::Device, precision: Precision) -> BertEncoder {
        BertEncoder::open(
            "tiny",
            self.path(),
            &ModelOptions {
                device,
                precision,
                ..ModelOptions::default()
            },
        )
        .unwrap()
    }
}

fn sentence(words: usize) -> String {
    (0..words)
        .map(|n| WORDS[n * n % 7 % 5])
        .collect::<Vec<_>>()
        .join(" ")
}

fn encode(model: &BertEncoder, texts: &[&str]) -> Vec<f32> {
    model.encode(texts, &litlabel_core::Silent).unwrap().values
}

pub(crate) fn instruction_sets() -> Vec<Arch> {
    #[cfg(target_arch = "x86_64")]
    let narrower = pulp::x86::V3::try_new().map(Arch::V3);
    #[cfg(not(target_arch = "x86_64"))]
    let narrower = None;
    [Arch::Scalar, Arch::new()]
        .into_iter()
        .chain(narrower)
        .collect()
}

#[test]
fn every_instruction_set_agrees_with_the_stock_model() {
    let tiny = Tiny::new();
    let weights = VarBuilder::from_tensors(tiny.tensors.clone(), DType::F32, &Device::Cpu);
    let stock = BertModel::load(weights, &tiny.config).unwrap();
    let texts = [0, 1, 14, 31, 70].map(sentence);
    let mut expected = Vec::new();
    for text in &texts {
        let ids = Tensor::new(tiny.open().token_ids(text).unwrap(), &Device::Cpu)
            .unwrap()
            .unsqueeze(0)
            .unwrap();
        let hidden = stock
            .forward(&ids, &ids.zeros_like().unwrap(), None)
            .unwrap();
        expected.extend(
            hidden
                .mean(1)
                .unwrap()
                .flatten_all()
                .unwrap()
                .to_vec1::<f32>()
                .unwrap(),
        );
    }
    for arch in instruction_sets() {
        let mut model = tiny.open();
        model.arch = arch;
        let found = encode(&model, &texts.each_ref().map(String::as_str));
        assert_eq!(found.len(), expected.len());
        assert!(
            found
                .iter()
                .zip(&expected)
                .all(|(a, b)| (a - b).abs() < 3e-5),
            "{arch:?}"
        );
    }
}

#[test]
fn every_precision_and_the_code_for_gpus_come_near_the_exact_vectors() {
    let (tiny, texts) = (
        Tiny::new(),
        [70, 0, 14, 290, 1]
            .repeat(8)
            .into_iter()
            .map(sentence)
            .collect::<Vec<_>>(),
    );
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let (exact, gpu) = (encode(&tiny.open(), &texts), crate::Device::simulated);
    let mut cases = vec![
        (tiny.open_on(gpu(), Precision::F32), 1e-6),
        (tiny.open_on(gpu(), Precision::F16), 1e-3),
    ];
    for arch in instruction_sets() {
        let mut model = tiny.open_on(crate::Device::default(), Precision::Int8);
        model.arch = arch;
        assert_ne!(model.fingerprint(), tiny.open().fingerprint());
        cases.push((model, 0.01));
    }
    for (model, within) in cases {
        let found = encode(&model, &texts);
        assert!(found.len() == exact.len() && found != exact);
        for (a, b) in found.chunks(84).zip(exact.chunks(84)) {
            let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            assert!(1.0 - cosine < within, "{}: {cosine}", model.precision);
        }
    }
}

#[test]
fn a_vector_does_not_depend_on_its_batch() {
    let (tiny, mut rng) = (Tiny::new(), fastrand::Rng::with_seed(25));
    for precision in crate::Device::default().precisions() {
        let model = tiny.open_on(crate::Device::default(), precision);
        let alone = encode(&model, &["Moss grows."]);
        for before in [1, 2, 9, 40] {
            let mut texts: Vec<_> = (0..before)
                .map(|n| sentence(if n == 0 { 60 } else { rng.usize(..90) }))
                .collect();
            texts.extend(["Moss grows.".into(), sentence(60)]);
            let together = encode(
                &model,
                &texts.iter().map(String::as_str).collect::<Vec<_>>(),
            );
            assert_eq!(together[before * 84..][..84], alone);
        }
    }
}

#[test]
fn the_models_limit_cuts_a_text_and_the_tokenizer_files_own_does_not() {
    let tiny = Tiny::new();
    let vocabulary: HashMap<_, _> = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
        .into_iter()
        .chain(WORDS)
        .zip(0..)
        .collect();
    let tokenizer = json!({
        "truncation": {"max_length": 128, "strategy": "LongestFirst", "stride": 0},
        "padding": {"strategy": {"Fixed": 128}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                  "max_input_chars_per_word": 100, "vocab": vocabulary},
    });
    fs::write(tiny.path().join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(
        tiny.path().join("sentence_bert_config.json"),
        r#"{"max_seq_length": 256}"#,
    )
    .unwrap();
    let (model, texts) = (tiny.open(), [1, 200, 900].map(sentence));
    let ids = texts.each_ref().map(|text| model.token_ids(text).unwrap());
    assert_eq!(
        ids.each_ref().map(|ids| (ids.len(), ids[ids.len() - 1])),
        [(3, 3), (202, 3), (256, 3)]
    );
    assert_eq!(
        model
            .encode(
                &texts.each_ref().map(String::as_str),
                &litlabel_core::Silent
            )
            .unwrap()
            .truncated,
        1
    );
}

#[test]
fn old_tensor_names_load_and_a_missing_tensor_is_an_error() {
    let tiny = Tiny::new();
    let modern = encode(&tiny.open(), &["moss grows"]);
    tiny.save(|name| {
        Some(
            format!("bert.{name}")
                .replace("Norm.weight", "Norm.gamma")
                .replace("Norm.bias", "Norm.beta"),
        )
    });
    assert_eq!(encode(&tiny.open(), &["moss grows"]), modern);

    tiny.save(|name| (name != "encoder.layer.1.output.dense.bias").then(|| name.into()));
    let error = tiny
        .open()
        .encode(&["moss"], &litlabel_core::Silent)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("encoder.layer.1.output.dense.bias is missing"),
        "{error}"
    );
}

#[test]
fn whatever_changes_a_vector_changes_the_fingerprint() {
    let tiny = Tiny::new();
    let mut seen = vec![tiny.open().fingerprint().to_owned()];
    assert_eq!(Tiny::new().open().fingerprint(), seen[0]);
    for (file, content) in [
        ("sentence_bert_config.json", r#"{"max_seq_length": 9}"#),
        (
            "modules.json",
            r#"[{"type": "sentence_transformers.models.Normalize"}]"#,
        ),
        ("tokenizer_config.json", r#"{"do_lower_case": false}"#),
        ("model.safetensors", "other weights"),
    ] {
        fs::write(tiny.path().join(file), content).unwrap();
        assert!(
            !seen.contains(&tiny.open().fingerprint().to_owned()),
            "{file}"
        );
        seen.push(tiny.open().fingerprint().into());
    }
}

fn with_old_names(tensors: HashMap<String, Tensor>) -> Vec<(String, Tensor)> {
    let old = |name: String| {
        format!("bert.{}", name.trim_start_matches("bert."))
            .replace("Norm.weight", "Norm.gamma")
            .replace("Norm.bias", "Norm.beta")
    };
    tensors
        .into_iter()
        .map(|(name, tensor)| (old(name), tensor))
        .collect()
}

#[test]
fn both_pytorch_formats_give_the_same_vector_and_a_cut_off_file_none() {
    let tiny = Tiny::new();
    let expected = encode(&tiny.open(), &["moss grows"]);
    fs::remove_file(tiny.path().join("model.safetensors")).unwrap();
    let from = |file: &[u8]| {
        fs::write(tiny.path().join("pytorch_model.bin"), file).unwrap();
        tiny.open()
            .encode(&["moss grows"], &litlabel_core::Silent)
            .map(|vectors| vectors.values)
            .map_err(|error| error.to_string())
    };
    for tensors in [
        tiny.tensors.clone().into_iter().collect(),
        with_old_names(tiny.tensors.clone()),
    ] {
        for save in [pickle::zip_format, pickle::old_format] {
            let file = save(&tensors);
            assert_eq!(from(&file).unwrap(), expected);
            assert!(
                [40, file.len() / 2, file.len() - 1]
                    .iter()
                    .all(|&length| from(&file[..length]).is_err())
            );
            assert!(
                from(&save(&tensors[1..]))
                    .unwrap_err()
                    .contains("is missing")
            );
        }
    }
}

#[test]
fn the_papers_recipe_sums_the_last_layers_over_a_labels_first_word() {
    let tiny = Tiny::new();
    let model = BertEncoder::open(
        "tiny",
        tiny.path(),
        &ModelOptions {
            pooling: Some(Pooling::Setn),
            ..ModelOptions::default()
        },
    )
    .unwrap();
    let ids = Tensor::new(model.token_ids("moss grows").unwrap(), &Device::Cpu)
        .unwrap()
        .unsqueeze(0)
        .unwrap();
    let mut expected = vec![0.0; 84];
    for num_hidden_layers in [0, 1, 2] {
        let weights = VarBuilder::from_tensors(tiny.tensors.clone(), DType::F32, &Device::Cpu);
        let stock = BertModel::load(
            weights,
            &Config {
                num_hidden_layers,
                ..tiny.config.clone()
            },
        )
        .unwrap();
        let hidden = stock
            .forward(&ids, &ids.zeros_like().unwrap(), None)
            .unwrap()
            .to_vec3::<f32>()
            .unwrap();
        expected
            .iter_mut()
            .zip(&hidden[0][1])
            .for_each(|(sum, value)| *sum += value);
    }
    let found = model.encode_label("Moss Grows").unwrap().unwrap();
    assert!(
        found
            .iter()
            .zip(&expected)
            .all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?} {expected:?}"
    );
    assert_eq!(tiny.open().encode_label("Moss").unwrap(), None);
}

/// BioBERT has this architecture and vocabulary, and is saved in this way.
#[test]
#[ignore = "needs real data"]
fn bert_base_in_bioberts_layout_gives_the_same_vector() {
    let source = litlabel_fetch::Hub::default()
        .model_folder("google-bert/bert-base-cased", &litlabel_core::Silent)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let tensors = with_old_names(
        candle_core::safetensors::load(source.join("model.safetensors"), &Device::Cpu).unwrap(),
    );
    fs::write(
        folder.path().join("pytorch_model.bin"),
        pickle::old_format(&tensors),
    )
    .unwrap();
    let tokenizer: serde_json::Value =
        serde_json::from_slice(&fs::read(source.join("tokenizer.json")).unwrap()).unwrap();
    let mut vocabulary: Vec<_> = tokenizer["model"]["vocab"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(token, id)| (id.as_u64(), format!("{token}\n")))
        .collect();
    vocabulary.sort();
    fs::write(
        folder.path().join("vocab.txt"),
        vocabulary
            .into_iter()
            .map(|(_, line)| line)
            .collect::<String>(),
    )
    .unwrap();
    let config = json!({"hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12, "num_attention_heads": 12, "max_position_embeddings": 512});
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
    let vector = |path: &Path| {
        encode(
            &BertEncoder::open("bert", path, &ModelOptions::default()).unwrap(),
            &["Cytoglobin binds NO."],
        )
    };
    assert_eq!(vector(folder.path()), vector(&source));
}
