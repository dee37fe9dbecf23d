//! The names that users give to corpora, vocabularies, datasets and runs.

use crate::error::{Error, Result};

/// The name of a corpus, a vocabulary and a run where the user gives none.
pub const DEFAULT_NAME: &str = "default";
const LONGEST_NAME: usize = 200;

pub(crate) fn default_name() -> String {
    DEFAULT_NAME.into()
}

/// Refuses what cannot be the name of a corpus, a vocabulary, a dataset or a run.
pub fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty() || name.len() > LONGEST_NAME || name.contains(char::is_control) {
        let rule = format!("a name is one line of up to {LONGEST_NAME} bytes");
        return Err(Error::refused(rule));
    }
    Ok(())
}
