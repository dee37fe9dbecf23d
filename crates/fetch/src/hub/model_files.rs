//! Which of a model's files are needed. The rest, such as its other formats, stay on the hub.

use super::cache::Snapshot;

pub(super) const CONFIG: &str = "config.json";
/// A model must have one file of each group. The first of a group is preferred.
pub(super) const REQUIRED: [&[&str]; 3] = [
    &[CONFIG],
    &["tokenizer.json", "vocab.txt"],
    &["model.safetensors", "pytorch_model.bin"],
];

const MODULES: &str = "modules.json";
const POOLING: &str = "1_Pooling/config.json";
/// Files that change the vectors where they exist. [`POOLING`] must come after [`MODULES`].
pub(super) const OPTIONAL: [&str; 4] = [
    "sentence_bert_config.json",
    "tokenizer_config.json",
    MODULES,
    POOLING,
];

/// The preferred file of the first required group that the snapshot lacks.
pub(super) fn first_missing(snapshot: &Snapshot) -> Option<&'static str> {
    let group = REQUIRED.iter().find(|group| !snapshot.has_any(group))?;
    Some(group[0])
}

/// Whether only the hub can tell if the model has this optional file.
pub(super) fn must_ask_for(file: &str, snapshot: &Snapshot) -> bool {
    // Only a model that lists its modules has a pooling of its own.
    if file == POOLING && !snapshot.has(MODULES) {
        return false;
    }
    !snapshot.has(file) && !snapshot.is_known_to_lack(file)
}

/// Whether the hub has nothing to add to the snapshot.
pub(super) fn is_complete(snapshot: &Snapshot) -> bool {
    first_missing(snapshot).is_none() && !OPTIONAL.iter().any(|file| must_ask_for(file, snapshot))
}
