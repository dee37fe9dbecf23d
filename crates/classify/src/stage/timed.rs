//! Shards that record how long they took, which `eval` shows beside a run's quality.

use std::time::Instant;

use litlabel_store::{Draft, Fingerprint, Shard, ShardWriter};

use crate::ClassifyError;

pub(super) const MILLISECONDS: &str = "milliseconds";

/// As [`Draft::shard`].
pub(super) fn timed_shard(
    draft: &Draft<'_>,
    key: &Fingerprint,
    input: &str,
    make: impl FnOnce(&ShardWriter<'_>) -> Result<(), ClassifyError>,
) -> Result<Shard, ClassifyError> {
    draft.shard(key, input, |shard| {
        let start = Instant::now();
        make(shard)?;
        shard.count(MILLISECONDS, start.elapsed().as_millis() as usize);
        Ok(())
    })
}
