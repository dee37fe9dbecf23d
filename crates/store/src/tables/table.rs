//! What the store must know of a row type.

use serde::{Serialize, de::DeserializeOwned};

/// A row type.
pub trait Table: Serialize + DeserializeOwned + Send {
    /// The table's name in manifests and file names.
    const NAME: &'static str;
    /// The most rows in one part.
    const PART_ROWS: usize;
    /// For a table in which single rows are looked up: how many are decoded together.
    const GROUP_ROWS: Option<usize> = None;
}
