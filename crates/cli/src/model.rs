//! The options that choose a model, for every command that embeds.

use std::path::{Path, PathBuf};

use litlabel_encoder::{BertEncoder, Device, ModelOptions, Pooling, Precision};
use litlabel_fetch::Hub;
use litlabel_store::Counts;

use crate::{context::Context, output::counted};

/// Short names, with the pooling that each implies.
const PRESETS: [(&str, &str, Option<Pooling>); 7] = [
    ("minilm", "sentence-transformers/all-MiniLM-L6-v2", None),
    (
        "minilm-l12",
        "sentence-transformers/all-MiniLM-L12-v2",
        None,
    ),
    ("e5-small", "intfloat/e5-small-v2", None),
    ("bert", "google-bert/bert-base-cased", None),
    ("biobert", "dmis-lab/biobert-v1.1", Some(Pooling::Setn)),
    ("pubmedbert", "NeuML/pubmedbert-base-embeddings", None),
    ("bioformer", "bioformers/bioformer-8L", None),
];

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Model options")]
pub struct ModelArguments {
    /// A BERT-family model: its name on the Hugging Face hub, its folder, or one of minilm, minilm-l12,
    /// e5-small, bert, biobert, pubmedbert and bioformer
    #[arg(long, value_name = "ID_OR_FOLDER", default_value = "minilm")]
    model: String,

    /// mean, cls, max or setn (the zero-shot paper's recipe) [default: what the model's files say, else mean]
    #[arg(long)]
    pooling: Option<Pooling>,

    /// Whether text is put in lower case first [default: what the model's files say]
    #[arg(long, value_name = "true|false")]
    lowercase: Option<bool>,

    /// The arithmetic: int8 (CPU), f16 (GPU) or f32 [default: the device's fastest]
    #[arg(long)]
    precision: Option<Precision>,
    #[command(flatten)]
    device: DeviceArgument,
}

#[derive(clap::Args, Clone)]
pub struct DeviceArgument {
    /// cpu, cuda, cuda:N or metal; a GPU needs a build for it
    #[arg(long, default_value = "cpu")]
    device: String,
}

impl DeviceArgument {
    pub fn open(&self) -> anyhow::Result<Device> {
        Device::open(&self.device).map_err(anyhow::Error::msg)
    }
}

impl ModelArguments {
    /// Finds the model, downloading it if need be.
    pub fn open(&self, context: &Context) -> anyhow::Result<BertEncoder> {
        let device = self.device.open()?;
        let precision = self.precision.unwrap_or(device.precisions()[0]);
        let (name, folder, pooling) = find(context, &self.model)?;
        Ok(BertEncoder::open(
            name,
            &folder,
            &ModelOptions {
                pooling: self.pooling.or(pooling),
                lowercase: self.lowercase,
                device,
                precision,
            },
        )?)
    }
}

/// A model's full name, its folder, and its preset's pooling.
pub fn find<'a>(
    context: &Context,
    model: &'a str,
) -> anyhow::Result<(&'a str, PathBuf, Option<Pooling>)> {
    // A shell's completion adds the slash, which should not make it another model.
    let name = Some(model.trim_end_matches('/'))
        .filter(|name| !name.is_empty())
        .unwrap_or(model);
    if Path::new(name).is_dir() {
        return Ok((name, name.into(), None));
    }
    let (name, pooling) = PRESETS
        .iter()
        .find(|preset| preset.0.eq_ignore_ascii_case(name))
        .map_or((name, None), |&(_, id, pooling)| (id, pooling));
    let offline = std::env::var("HF_HUB_OFFLINE")
        .unwrap_or_default()
        .to_lowercase();
    let hub = Hub {
        offline: ["1", "true", "yes", "on"].contains(&offline.as_str()),
    };
    Ok((name, hub.model_folder(name, &context.progress)?, pooling))
}

/// Says how much was embedded, and how much of it was cut.
pub fn report_embedding(context: &Context, counts: &Counts) {
    let embedded = counted(counts.get("embedded"), "text");
    match counts.get("cached") {
        0 => context.say(format_args!("Embedded {embedded}")),
        cached => context.say(format_args!(
            "Embedded {embedded}, and found {} in the cache",
            counted(cached, "more text")
        )),
    }
    if counts.get("truncated") > 0 {
        context.warn(format_args!(
            "{} had to be cut at the model's length limit",
            counted(counts.get("truncated"), "text")
        ));
    }
}
