//! Text to token ids, from `tokenizer.json` or from a bare `vocab.txt`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tokenizers::{
    AddedToken, Tokenizer, models::wordpiece::WordPiece, normalizers::BertNormalizer,
    pre_tokenizers::bert::BertPreTokenizer, processors::bert::BertProcessing,
};

use crate::{
    ModelError,
    settings::{Settings, read_json},
};

pub(crate) struct Tokens {
    tokenizer: Tokenizer,
    path: PathBuf,
    max_tokens: usize,
    lowercase: bool,
}

impl Tokens {
    /// The files that decide the ids.
    pub fn files(folder: &Path) -> Vec<PathBuf> {
        let whole = folder.join("tokenizer.json");
        if whole.exists() {
            return vec![whole];
        }
        let config = Some(folder.join("tokenizer_config.json")).filter(|path| path.exists());
        [folder.join("vocab.txt")]
            .into_iter()
            .chain(config)
            .collect()
    }

    pub fn load(folder: &Path, settings: &Settings) -> Result<Self, ModelError> {
        let path = Self::files(folder).remove(0);
        let config = read_json::<Value>(&folder.join("tokenizer_config.json"))?.unwrap_or_default();
        let load = || -> tokenizers::Result<Tokenizer> {
            let mut tokenizer = if path.ends_with("vocab.txt") {
                from_vocabulary(&path, &config)?
            } else {
                Tokenizer::from_file(&path)?
            };
            if settings.keep_case {
                tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, false)))?;
            }
            // A tokenizer file's own length is often shorter than the model's.
            tokenizer.with_padding(None).with_truncation(None)?;
            Ok(tokenizer)
        };
        let tokenizer = load().map_err(|error| ModelError::new(&path, error))?;
        Ok(Self {
            tokenizer,
            path,
            max_tokens: settings.max_tokens,
            lowercase: settings.lowercase,
        })
    }

    /// A text's ids, and whether it was cut. A cut text still ends in its closing special token.
    pub fn encode(&self, text: &str) -> Result<(Vec<u32>, bool), ModelError> {
        self.encode_within(text, self.max_tokens, self.max_tokens)
    }

    /// The same with another limit. The cut comes after `start` ids, or as late as it can.
    pub fn encode_within(
        &self,
        text: &str,
        limit: usize,
        start: usize,
    ) -> Result<(Vec<u32>, bool), ModelError> {
        let lowered = self.lowercase.then(|| text.to_lowercase());
        let encoding = self
            .tokenizer
            .encode_fast(lowered.as_deref().unwrap_or(text), true);
        let mut ids = encoding
            .map_err(|error| ModelError::new(&self.path, error))?
            .get_ids()
            .to_vec();
        if ids.is_empty() {
            return Err(ModelError::new(
                &self.path,
                "it adds no special tokens, so it is not a BERT's tokenizer",
            ));
        }
        let cut = ids.len() > limit;
        if cut {
            let start = start.clamp(1, limit - 1);
            ids.drain(start..start + ids.len() - limit);
        }
        Ok((ids, cut))
    }

    /// One more than the highest id.
    pub fn vocabulary_size(&self) -> usize {
        self.tokenizer
            .get_vocab(true)
            .into_values()
            .max()
            .map_or(0, |id| id as usize + 1)
    }
}

fn from_vocabulary(path: &Path, config: &Value) -> tokenizers::Result<Tokenizer> {
    let vocabulary = WordPiece::read_bytes(&std::fs::read(path)?)?;
    // Where no file says, a vocabulary with capitalised words is cased. (Python would lower-case.)
    let cased = vocabulary
        .keys()
        .any(|token| token.starts_with(|c: char| c.is_ascii_uppercase()));
    let lowercase = config["do_lower_case"].as_bool().unwrap_or(!cased);
    let special = |token: &str| {
        vocabulary
            .get(token)
            .map(|&id| (token.to_owned(), id))
            .ok_or_else(|| format!("it has no {token} token"))
    };
    let processor = BertProcessing::new(special("[SEP]")?, special("[CLS]")?);
    let specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        .into_iter()
        .filter(|token| special(token).is_ok());
    let specials: Vec<_> = specials
        .map(|token| AddedToken::from(token, true))
        .collect();

    let mut tokenizer = Tokenizer::new(WordPiece::builder().vocab(vocabulary).build()?);
    tokenizer.with_normalizer(Some(BertNormalizer::new(
        true,
        true,
        config["strip_accents"].as_bool(),
        lowercase,
    )))?;
    tokenizer
        .with_pre_tokenizer(Some(BertPreTokenizer))
        .with_post_processor(Some(processor));
    tokenizer.add_special_tokens(specials)?;
    Ok(tokenizer)
}
