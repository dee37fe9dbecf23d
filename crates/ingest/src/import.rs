//! What the imports of MeSH and of articles have in common.

use litlabel_store::{Counts, Draft, Fingerprint, Outcome, Shard};

use crate::error::IngestError;

/// The result of an import.
#[derive(Clone, Debug)]
pub struct Import {
    /// The release or corpus, with everything imported so far.
    pub outcome: Outcome,
    /// What this import's files held.
    pub read: Counts,
    /// The keys of their shards.
    pub sources: Vec<Fingerprint>,
}

/// The fingerprint of an artifact that consists of these shards, in this order.
pub(crate) fn fingerprint_of_keys(shards: &[Shard]) -> Fingerprint {
    let keys: Vec<_> = shards.iter().map(|shard| &shard.key).collect();
    Fingerprint::of(&keys)
}

/// Ends an import that failed. After a full disk its finished files stay, for the next try. After a
/// file that cannot be read they go, so that the workspace is as it was.
pub(crate) fn abandon(draft: Draft<'_>, error: IngestError) -> IngestError {
    if matches!(error, IngestError::File { .. }) {
        draft.discard();
    }
    error
}
