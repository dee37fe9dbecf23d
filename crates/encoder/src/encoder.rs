//! From texts to vectors: tokenizes, batches by a budget of tokens, and pools.
//!
//! Each thread runs whole batches on its own, so the threads never wait for each other within a layer.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use litlabel_core::{EncodeError, Encoder, Vectors, normalize};
use pulp::Arch;
use rayon::prelude::*;

use crate::{
    ModelError, ModelOptions, Pooling,
    network::{Network, Scratch},
    settings::Settings,
    tokens::Tokens,
    weights::Weights,
};

/// Enough tokens to pay for reading the weights, and few enough for the activations to stay in cache.
const BATCH_TOKENS: usize = 768;

/// A BERT-family model in a folder laid out as on the Hugging Face hub.
pub struct BertEncoder {
    name: String,
    pub(crate) folder: PathBuf,
    fingerprint: String,
    pub(crate) settings: Settings,
    pub(crate) arch: Arch,
    /// Loaded on first use: a run that finds all its vectors cached needs only the fingerprint.
    tokens: Mutex<Option<Arc<Tokens>>>,
    network: Mutex<Option<Arc<Network>>>,
    scratch: Mutex<Vec<Scratch>>,
}

impl BertEncoder {
    /// Reads the model's configuration and hashes its files. `name` is what tables will call it.
    pub fn open(name: &str, folder: &Path, options: &ModelOptions) -> Result<Self, ModelError> {
        let settings = Settings::read(folder, options)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(b"f32").update(&serde_json::to_vec(&settings).expect("settings are plain data"));
        for path in Tokens::files(folder).into_iter().chain([Weights::file(folder)?]) {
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
    pub fn token_window(&self, text: &str, limit: usize, start: usize) -> Result<(Vec<u32>, bool), ModelError> {
        self.tokens()?.encode_within(text, limit.min(self.settings.dimensions.max_position_embeddings), start)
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
                self.arch,
            )
        })
    }

    fn forward<T>(&self, texts: &[Vec<u32>], read: impl FnOnce(&[f32]) -> T) -> Result<T, ModelError> {
        let spare = || self.scratch.lock().expect("no thread panicked");
        let mut scratch = spare().pop().unwrap_or_default();
        let result = read(self.network()?.forward(texts, self.settings.dimensions.num_hidden_layers, &mut scratch));
        spare().push(scratch);
        Ok(result)
    }

    /// Loads everything now. Threads must not be the first to need it, since loading uses threads itself.
    pub fn load(&self) -> Result<(), ModelError> {
        self.network().map(drop)
    }

    fn run(&self, texts: &[&str], done: &(dyn Fn(usize) + Sync)) -> Result<Vectors, ModelError> {
        self.load()?;
        let tokens = self.tokens()?;
        let encoded = texts.par_iter().map(|text| tokens.encode(text)).collect::<Result<Vec<_>, _>>()?;
        let truncated = encoded.iter().filter(|(_, cut)| *cut).count();
        let ids: Vec<_> = encoded.into_iter().map(|(ids, _)| ids).collect();

        let pooled = batches(&ids).into_par_iter().with_max_len(1).map(|batch| {
            let vectors = self.forward(batch, |mut hidden| {
                Vec::from_iter(
                    batch
                        .iter()
                        .flat_map(|ids| self.pool(hidden.split_off(..ids.len() * self.width()).unwrap_or_default())),
                )
            });
            done(batch.len());
            vectors
        });
        Ok(Vectors { values: pooled.collect::<Result<Vec<_>, _>>()?.concat(), truncated })
    }

    /// See [`Pooling::Setn`]. The word is read in the context of the whole name.
    fn first_word(&self, name: &str) -> Result<Vec<f32>, ModelError> {
        let (tokens, network) = (self.tokens()?, self.network()?);
        let ids = [tokens.encode(name)?.0];
        let word = name.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
        let pieces = tokens.encode(word)?.0.len().saturating_sub(2);
        let (layers, mut sum) = (self.settings.dimensions.num_hidden_layers, vec![0.0; self.width()]);
        for layers in layers.saturating_sub(3)..=layers {
            for token in
                network.forward(&ids, layers, &mut Scratch::default()).chunks_exact(self.width()).skip(1).take(pieces)
            {
                sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += value);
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
            Pooling::Max => {
                others.for_each(|token| vector.iter_mut().zip(token).for_each(|(max, x)| *max = max.max(*x)))
            }
            Pooling::Mean | Pooling::Setn => {
                others.for_each(|token| vector.iter_mut().zip(token).for_each(|(sum, x)| *sum += x));
                vector.iter_mut().for_each(|sum| *sum /= (tokens.len() / width) as f32);
            }
        }
        if self.settings.normalize {
            normalize(&mut vector);
        }
        vector
    }
}

fn once<T>(slot: &Mutex<Option<Arc<T>>>, load: impl FnOnce() -> Result<T, ModelError>) -> Result<Arc<T>, ModelError> {
    match &mut *slot.lock().expect("loading does not panic") {
        Some(loaded) => Ok(loaded.clone()),
        none => Ok(none.insert(load()?.into()).clone()),
    }
}

/// Without padding there is nothing to gain from sorting by length.
fn batches(mut texts: &[Vec<u32>]) -> Vec<&[Vec<u32>]> {
    let mut batches = Vec::new();
    while !texts.is_empty() {
        let mut tokens = 0;
        let fitting = texts.iter().take_while(|ids| {
            tokens += ids.len();
            tokens <= BATCH_TOKENS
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

    fn encode(&self, texts: &[&str], done: &(dyn Fn(usize) + Sync)) -> Result<Vectors, EncodeError> {
        self.run(texts, done).map_err(|error| EncodeError(error.into()))
    }

    fn encode_label(&self, name: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        (self.settings.pooling == Pooling::Setn)
            .then(|| self.first_word(name))
            .transpose()
            .map_err(|error| EncodeError(error.into()))
    }

    fn encode_article(&self, text: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        let start = || text.chars().take(1000).collect::<String>();
        (self.settings.pooling == Pooling::Setn).then(|| Ok(self.encode(&[&start()], &|_| ())?.values)).transpose()
    }
}
