//! One process's share of a stage that a cluster runs as a job array.
//!
//! A task makes its shards and leaves their receipts, just as a run that was killed would. The same command
//! without a task then finds them, makes any that are missing, and publishes.

use std::str::FromStr;

/// Task `number` of `count`. Number 0 has no shard: it runs alone, and does what all the others need first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Task {
    number: usize,
    count: usize,
}

impl Task {
    /// Whether other tasks may be at work beside it.
    pub fn has_company(self) -> bool {
        self.number > 0
    }

    /// Whether the shard at this index is its own.
    pub fn has(self, index: usize) -> bool {
        index % self.count + 1 == self.number
    }
}

impl FromStr for Task {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let task = numbers.map(|(number, count)| Self { number, count });
        task.filter(|task| task.count > 0 && task.number <= task.count)
            .ok_or("give I/N, with I from 0 to N")
    }
}
