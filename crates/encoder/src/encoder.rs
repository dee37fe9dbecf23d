//! From texts to vectors: tokenizes, batches by a budget of tokens, and pools.
//!
//! Each thread runs whole batches on its own, so the threads never wait for each other within a layer.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use litlabel_core::{EncodeError, Encoder, Progress, Vectors, normalize};
use pulp::Arch;
use rayon::prelude::*;

use crate::{
    Device, ModelError, ModelOptions, Pooling, Precision,
    network::{Network, Scratch},
    settings::Settings,
    tokens::Tokens,
    training::{Backbone, Dropout, Parameters},
    weights::Weights,
};

/// Enough tokens to pay for reading the weights, and few enough for the activations to stay in cache.
const BATCH_TOKENS: usize = 768;
/// A GPU needs far more to be kept busy.
const GPU_BATCH_TOKENS: usize = 32_768;

/// Changed when int8 would give other vectors, so that no cache mixes the two.
const ROUNDING: &[u8] = b"runs of 16";

/// A BERT-family model in a folder laid out as on the Hugging Face hub.
pub struct BertEncoder {
    name: String,
    pub(crate) folder: PathBuf,
    fingerprint: String,
    pub(crate) settings: Settings,
    pub(crate) arch: Arch,
    pub(crate) device: Device,
    pub(crate) precision: Precision,
    /// Loaded on first use: a run that finds all its vectors cached needs only the fingerprint.
    tokens: Mutex<Option<Arc<Tokens>>>,
    network: Mutex<Option<Arc<Network>>>,
    /// The weights on the GPU, if there is one.
    placed: Mutex<Option<Arc<Parameters>>>,
    scratch: Mutex<Vec<Scratch>>,
}

impl BertEncoder {
    /// Reads the model's configuration and hashes its files. `name` is what tables will call it.
    pub fn open(name: &str, folder: &Path, options: &ModelOptions) -> Result<Self, ModelError> {
        let settings = Settings::read(folder, options)?;
        let ([fast, exact], precision) = (options.device.precisions(), options.precision);
        if precision != fast && precision != exact {
            return Err(ModelError::new(
                folder,
                format!("this device has {fast} and {exact}, and not {precision}"),
            ));
        }
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(if precision == Precision::Int8 {
                ROUNDING
            } else {
                b""
            })
            .update(precision.to_string().as_bytes())
            .update(&serde_json::to_vec(&settings).expect("settings are plain data"));
        for path in Tokens::files(folder)
            .into_iter()
            .chain([Weights::file(folder)?])
        {
            File::open(&path)
                .and_then(|file| hasher.update_reader(file))
                .map_err(|error| ModelError::new(&path, error))?;
        }
        Ok(Self {
            name: name.into(),
            folder: folder.into(),
            fingerprint: hasher.finalize().to_hex()[..24].into(),
            settings,
            arch: Arch::new(),
            device: options.device.clone(),
            precision,
            placed: Mutex::default(),
            tokens: Mutex::default(),
            network: Mutex::default(),
            scratch: Mutex::default(),
        })
    }

    /// The ids that the model is given for a text.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>, ModelError> {
        Ok(self.tokens()?.encode(text)?.0)
    }

    /// At most `limit` ids, and whether the text was cut. Of a longer one, the first `start` and the last are kept.
    pub fn token_window(
        &self,
        text: &str,
        limit: usize,
        start: usize,
    ) -> Result<(Vec<u32>, bool), ModelError> {
        self.tokens()?.encode_within(
            text,
            limit.min(self.settings.dimensions.max_position_embeddings),
            start,
        )
    }

    /// The last layer's vector of every token of these texts, on one thread.
    pub fn token_vectors(&self, texts: &[Vec<u32>]) -> Result<Vec<f32>, ModelError> {
        self.forward(texts, <[f32]>::to_vec)
    }

    pub(crate) fn tokens(&self) -> Result<Arc<Tokens>, ModelError> {
        once(&self.tokens, || Tokens::load(&self.folder, &self.settings))
    }

    fn network(&self) -> Result<Arc<Network>, ModelError> {
        once(&self.network, || {
            Network::load(
                Weights::load(&self.folder)?,
                &self.settings.dimensions,
                self.tokens()?.vocabulary_size(),
                (self.arch, self.precision),
            )
        })
    }

    fn placed(&self) -> Result<Arc<Parameters>, ModelError> {
        let place = |parameters| {
            Backbone(self)
                .place(parameters)
                .map_err(|error| ModelError::new(&self.folder, error))
        };
        once(&self.placed, || place(Backbone(self).parameters()?))
    }

    /// Whether its layers run on one of candle's devices.
    pub fn on_gpu(&self) -> bool {
        self.device.0.is_some()
    }

    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    fn forward<T>(
        &self,
        texts: &[Vec<u32>],
        read: impl FnOnce(&[f32]) -> T,
    ) -> Result<T, ModelError> {
        if self.on_gpu() {
            let hidden = Backbone(self).forward(&*self.placed()?, texts, &mut Dropout::new(0.0, 0));
            let values = hidden.and_then(|hidden| hidden.flatten_all()?.to_vec1::<f32>());
            return Ok(read(
                &values.map_err(|error| ModelError::new(&self.folder, error))?,
            ));
        }
        let spare = || self.scratch.lock().expect("no thread panicked");
        let mut scratch = spare().pop().unwrap_or_default();
        let result = read(self.network()?.forward(
            texts,
            self.settings.dimensions.num_hidden_layers,
            &mut scratch,
        ));
        spare().push(scratch);
        Ok(result)
    }

    /// Loads everything now. Threads must not be the first to need it, since loading uses threads itself.
    pub fn load(&self) -> Result<(), ModelError> {
        if self.on_gpu() {
            self.placed().map(drop)
        } else {
            self.network().map(drop)
        }
    }

    fn run(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vectors, ModelError> {
        self.load()?;
        let tokens = self.tokens()?;
        let encoded = texts
            .par_iter()
            .map(|text| tokens.encode(text))
            .collect::<Result<Vec<_>, _>>()?;
        let truncated = encoded.iter().filter(|(_, cut)| *cut).count();
        let ids: Vec<_> = encoded.into_iter().map(|(ids, _)| ids).collect();

        // One thread feeds a GPU, which bounds its memory.
        let (budget, together) = if self.on_gpu() {
            (GPU_BATCH_TOKENS, usize::MAX)
        } else {
            (BATCH_TOKENS, 1)
        };
        let pooled = batches(&ids, budget)
            .into_par_iter()
            .with_min_len(together)
            .with_max_len(together)
            .map(|batch| {
                progress
                    .check()
                    .map_err(|cancelled| ModelError::new(&self.folder, cancelled))?;
                let vectors = self.forward(batch, |mut hidden| {
                    Vec::from_iter(batch.iter().flat_map(|ids| {
                        self.pool(
                            hidden
                                .split_off(..ids.len() * self.width())
                                .unwrap_or_default(),
                        )
                    }))
                });
                progress.advance(batch.len() as u64);
                vectors
            });
        Ok(Vectors {
            values: pooled.collect::<Result<Vec<_>, _>>()?.concat(),
            truncated,
        })
    }

    /// See [`Pooling::Setn`]. The word is read in the context of the whole name.
    fn first_word(&self, name: &str) -> Result<Vec<f32>, ModelError> {
        let (tokens, network) = (self.tokens()?, self.network()?);
        let ids = [tokens.encode(name)?.0];
        let word = name
            .split(|c: char| !c.is_alphanumeric())
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        let pieces = tokens.encode(word)?.0.len().saturating_sub(2);
        let (layers, mut sum) = (
            self.settings.dimensions.num_hidden_layers,
            vec![0.0; self.width()],
        );
        for layers in layers.saturating_sub(3)..=layers {
            for token in network
                .forward(&ids, layers, &mut Scratch::default())
                .chunks_exact(self.width())
                .skip(1)
                .take(pieces)
            {
                sum.iter_mut()
                    .zip(token)
                    .for_each(|(sum, value)| *sum += value);
            }
        }
        Ok(sum)
    }

    fn pool(&self, tokens: &[f32]) -> Vec<f32> {
        let width = self.width();
        let mut vector = tokens[..width].to_vec();
        let others = tokens.chunks_exact(width).skip(1);
        match self.settings.pooling {
            Pooling::Cls => {}
            Pooling::Max => others.for_each(|token| {
                vector
                    .iter_mut()
                    .zip(token)
                    .for_each(|(max, x)| *max = max.max(*x))
            }),
            Pooling::Mean | Pooling::Setn => {
                others
                    .for_each(|token| vector.iter_mut().zip(token).for_each(|(sum, x)| *sum += x));
                vector
                    .iter_mut()
                    .for_each(|sum| *sum /= (tokens.len() / width) as f32);
            }
        }
        if self.settings.normalize {
            normalize(&mut vector);
        }
        vector
    }
}

fn once<T>(
    slot: &Mutex<Option<Arc<T>>>,
    load: impl FnOnce() -> Result<T, ModelError>,
) -> Result<Arc<T>, ModelError> {
    match &mut *slot.lock().expect("loading does not panic") {
        Some(loaded) => Ok(loaded.clone()),
        none => Ok(none.insert(load()?.into()).clone()),
    }
}

/// Without padding there is nothing to gain from sorting by length.
fn batches(mut texts: &[Vec<u32>], budget: usize) -> Vec<&[Vec<u32>]> {
    let mut batches = Vec::new();
    while !texts.is_empty() {
        let mut tokens = 0;
        let fitting = texts.iter().take_while(|ids| {
            tokens += ids.len();
            tokens <= budget
        });
        batches.extend(texts.split_off(..fitting.count().max(1)));
    }
    batches
}

impl Encoder for BertEncoder {
    fn name(&self) -> &str {
        &self.name
    }

    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn width(&self) -> usize {
        self.settings.dimensions.hidden_size
    }

    fn encode(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vectors, EncodeError> {
        self.run(texts, progress)
            .map_err(|error| EncodeError(error.into()))
    }

    fn encode_label(&self, name: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        (self.settings.pooling == Pooling::Setn)
            .then(|| self.first_word(name))
            .transpose()
            .map_err(|error| EncodeError(error.into()))
    }

    fn encode_article(&self, text: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        let start = || text.chars().take(1000).collect::<String>();
        (self.settings.pooling == Pooling::Setn)
            .then(|| Ok(self.encode(&[&start()], &litlabel_core::Silent)?.values))
            .transpose()
    }
}
