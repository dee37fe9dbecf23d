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
    folder: PathBuf,
    fingerprint: String,
    settings: Settings,
    pub(crate) arch: Arch,
    /// Loaded on first use: a run that finds all its vectors cached needs only the fingerprint.
    loaded: Mutex<Option<Arc<(Tokens, Network)>>>,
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
            loaded: Mutex::default(),
            scratch: Mutex::default(),
        })
    }

    /// The ids that the model is given for a text.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>, ModelError> {
        Ok(self.load()?.0.encode(text)?.0)
    }

    fn load(&self) -> Result<Arc<(Tokens, Network)>, ModelError> {
        let mut loaded = self.loaded.lock().expect("loading does not panic");
        if let Some(loaded) = &*loaded {
            return Ok(loaded.clone());
        }
        let tokens = Tokens::load(&self.folder, &self.settings)?;
        let weights = Weights::load(&self.folder)?;
        let network = Network::load(weights, &self.settings.dimensions, tokens.vocabulary_size(), self.arch)?;
        Ok(loaded.insert(Arc::new((tokens, network))).clone())
    }

    fn run(&self, texts: &[&str], done: &(dyn Fn(usize) + Sync)) -> Result<Vectors, ModelError> {
        let (tokens, network) = &*self.load()?;
        let encoded = texts.par_iter().map(|text| tokens.encode(text)).collect::<Result<Vec<_>, _>>()?;
        let truncated = encoded.iter().filter(|(_, cut)| *cut).count();
        let ids: Vec<_> = encoded.into_iter().map(|(ids, _)| ids).collect();

        let spare = || self.scratch.lock().expect("no thread panicked");
        let pooled = batches(&ids).into_par_iter().with_max_len(1).map(|batch| {
            let mut scratch = spare().pop().unwrap_or_default();
            let mut hidden = network.forward(batch, self.settings.dimensions.num_hidden_layers, &mut scratch);
            let mut vectors = Vec::new();
            for ids in batch {
                vectors.extend(self.pool(hidden.split_off(..ids.len() * self.width()).unwrap_or_default()));
            }
            spare().push(scratch);
            done(batch.len());
            vectors
        });
        Ok(Vectors { values: pooled.collect::<Vec<_>>().concat(), truncated })
    }

    /// See [`Pooling::Setn`]. The word is read in the context of the whole name.
    fn first_word(&self, name: &str) -> Result<Vec<f32>, ModelError> {
        let (tokens, network) = &*self.load()?;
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
