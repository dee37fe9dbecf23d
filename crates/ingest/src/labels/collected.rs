//! What the readers of vocabularies have in common: their result and their limits.

use std::collections::HashMap;

use litlabel_core::OwnLabel;

use crate::{error::ReadError, limits::MEGABYTE};

/// This is more than all of MeSH with its supplementary records.
const MAX_LABELS: usize = 500_000;
/// A vocabulary is held in memory.
const MAX_TEXT_BYTES: u64 = 512 * MEGABYTE;
/// A text counts as so much more than its length, which is about what it takes in memory.
const BYTES_PER_TEXT: u64 = 48;

pub(super) fn check_label_count(labels: usize) -> Result<(), ReadError> {
    if labels > MAX_LABELS {
        return Err(ReadError::new(format!(
            "the limit of {MAX_LABELS} labels is passed"
        )));
    }
    Ok(())
}

/// Counts the texts that a reader keeps.
#[derive(Default)]
pub(super) struct TextBudget {
    bytes: u64,
}

impl TextBudget {
    pub fn spend(&mut self, text: &str) -> Result<(), ReadError> {
        self.bytes += text.len() as u64 + BYTES_PER_TEXT;
        if self.bytes > MAX_TEXT_BYTES {
            return Err(ReadError::new(format!(
                "the limit of {} MB for the texts of a vocabulary is passed",
                MAX_TEXT_BYTES / MEGABYTE
            )));
        }
        Ok(())
    }
}

/// The labels of one file.
pub(super) struct Collected {
    pub labels: Vec<OwnLabel>,
    /// Whether it is a thesaurus or an ontology as published, which its user cannot be asked to mend.
    /// There, a broader label is always given by its id, and two labels may have one name.
    pub is_published: bool,
}

impl Collected {
    pub fn published(labels: Vec<OwnLabel>) -> Self {
        Self {
            labels,
            is_published: true,
        }
    }
}

/// Renames labels that share a name to `name (id)`. The shared name becomes a synonym of each.
pub(super) fn tell_homonyms_apart(labels: &mut [OwnLabel]) {
    let mut ids_by_name = HashMap::<String, Vec<Option<String>>>::new();
    for label in labels.iter() {
        let ids = ids_by_name.entry(label.name.to_lowercase()).or_default();
        if ids.last() != Some(&label.id) {
            ids.push(label.id.clone());
        }
    }
    for label in labels {
        if ids_by_name[&label.name.to_lowercase()].len() > 1
            && let Some(id) = &label.id
        {
            label.synonyms.insert(0, label.name.clone());
            label.name = format!("{} ({id})", label.name);
        }
    }
}
