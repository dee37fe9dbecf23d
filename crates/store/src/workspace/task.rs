//! One process's share of a stage that a cluster runs as a job array.
//!
//! A task makes its shards and leaves their receipts, just as a job that was killed would. The same
//! job without a task then finds them, makes any that are missing, and publishes.

use std::{fmt, str::FromStr};

/// Task `number` of `count`. Number 0 has no shard: it runs alone, and does what all the others need
/// first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    number: usize,
    count: usize,
}

impl Task {
    /// Whether other tasks may be at work beside it.
    pub fn is_parallel_worker(self) -> bool {
        self.number > 0
    }

    /// Whether the shard at this index is its own.
    pub fn owns(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}

impl FromStr for Task {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const HOW_TO_WRITE: &str = "give I/N, with I from 0 to N";
        let (number, count) = text.split_once('/').ok_or(HOW_TO_WRITE)?;
        let number = number.parse().map_err(|_| HOW_TO_WRITE)?;
        let count = count.parse().map_err(|_| HOW_TO_WRITE)?;
        if count == 0 || number > count {
            return Err(HOW_TO_WRITE);
        }
        Ok(Self { number, count })
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
