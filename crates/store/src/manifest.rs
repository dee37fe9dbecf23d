//! What a manifest records. These types are the stored format: see `docs/architecture.md`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Key;

/// The version of the workspace format that this build writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub key: Key,
    #[serde(flatten)]
    pub summary: Summary,
    pub shards: Vec<Shard>,
}

/// What an artifact was made from, and what came of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// Covers the inputs, parameters, seed and model. An unchanged fingerprint means no work.
    pub fingerprint: Fingerprint,
    /// The settings, for people and for later stages.
    pub parameters: BTreeMap<String, String>,
    /// How much was read, kept and rejected.
    pub counts: Counts,
    /// The artifacts that it was made from, as they were then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
}

/// An artifact's name and fingerprint.
pub type Source = (Key, Fingerprint);

impl Summary {
    /// A summary with no parameters or counts.
    pub fn new(fingerprint: Fingerprint) -> Self {
        Self {
            fingerprint,
            parameters: BTreeMap::new(),
            counts: Counts::default(),
            sources: Vec::new(),
        }
    }

    /// Records a setting.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.parameters.insert(name.into(), value.to_string());
        self
    }

    /// Records what it was made from, in place of earlier states of the same.
    pub fn made_from(mut self, sources: impl IntoIterator<Item = Source>) -> Self {
        self.sources = BTreeMap::from_iter(self.sources.into_iter().chain(sources))
            .into_iter()
            .collect();
        self
    }

    /// Records the counts.
    pub fn counting(self, counts: Counts) -> Self {
        Self { counts, ..self }
    }
}

/// The result of one unit of work, such as one imported file. It is reused while its key holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// The fingerprint of this unit's own inputs.
    pub key: Fingerprint,
    /// What it was made from: a file's name, or the checksum of a part of a corpus.
    pub input: String,
    /// How much was read, kept and rejected.
    pub counts: Counts,
    /// Its files.
    pub parts: Vec<Part>,
}

/// One Parquet file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The table that its rows belong to.
    pub table: String,
    /// Its name in the artifact's folder.
    pub file: String,
    /// The number of rows.
    pub rows: u64,
    /// The size.
    pub bytes: u64,
    /// The BLAKE3 hash of the file.
    pub checksum: String,
}

/// A hash of everything that decides a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// Hashes the JSON form of `inputs`, which must therefore hold no unordered collection.
    pub fn of(inputs: &impl Serialize) -> Self {
        let json = serde_json::to_vec(inputs).expect("inputs are plain data");
        Self(blake3::hash(&json).to_hex()[..24].to_owned())
    }

    /// The hash in hexadecimal.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Named tallies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Counts(BTreeMap<String, u64>);

impl Counts {
    /// Adds to a tally.
    pub fn add(&mut self, name: &str, amount: u64) {
        match self.0.get_mut(name) {
            Some(count) => *count += amount,
            None => drop(self.0.insert(name.into(), amount)),
        }
    }

    /// A tally; zero if nothing was added to it.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// The rest of the name of each tally that starts with `prefix`.
    pub fn named<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .keys()
            .filter_map(move |name| name.strip_prefix(prefix))
    }

    /// The sums of the shards' tallies.
    pub fn total<'a>(shards: impl IntoIterator<Item = &'a Shard>) -> Self {
        let mut total = Self::default();
        for (name, &amount) in shards.into_iter().flat_map(|shard| &shard.counts.0) {
            total.add(name, amount);
        }
        total
    }
}
