//! How a stage tells its caller how far it is, and hears that it should stop.

/// Receives the progress of one task at a time, from any thread.
pub trait Progress: Sync {
    /// A task of `total` units begins, and the one before is over.
    fn start(&self, task: &str, total: u64, unit: Unit);

    /// Some more units are done.
    fn advance(&self, units: u64);

    /// A file, folder or sheet among those that were given is not read. `reason` is a few words, such as "hidden".
    fn skip(&self, _name: &str, _reason: &str) {}

    /// Whether the caller wants the work to stop. Once true, it must stay so.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Long loops call this between their steps.
    fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() {
            return Err(Cancelled);
        }
        Ok(())
    }
}

/// The caller asked for the work to stop.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the job was cancelled")]
pub struct Cancelled;

/// What a task counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Bytes of a file.
    Bytes,
    /// Things, named in the plural.
    Items(&'static str),
}

/// Ignores all progress.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {
    fn start(&self, _: &str, _: u64, _: Unit) {}
    fn advance(&self, _: u64) {}
}
