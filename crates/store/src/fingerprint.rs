//! Hashes that tell whether work must be done again.

use serde::{Deserialize, Serialize};

/// The number of hexadecimal digits in a fingerprint, and in the names of files.
pub(crate) const DIGITS: usize = 24;

/// A hash of everything that decides a result.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// Hashes the JSON form of `inputs`, which must therefore hold no unordered collection.
    pub fn of(inputs: &impl Serialize) -> Self {
        let json = serde_json::to_vec(inputs).expect("inputs are plain data");
        Self(blake3::hash(&json).to_hex()[..DIGITS].to_owned())
    }

    /// The hash in hexadecimal.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}
