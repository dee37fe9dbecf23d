//! How a stage tells its caller how far it is, without printing.

/// Receives the progress of one task at a time, from any thread.
pub trait Progress: Sync {
    /// A task of `total` units begins, and the one before is over.
    fn start(&self, task: &str, total: u64, unit: Unit);

    /// Some more units are done.
    fn advance(&self, units: u64);
}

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
