//! Exponential back-off between the tries of a request.

use std::{
    thread,
    time::{Duration, Instant},
};

use litlabel_core::{Cancelled, Progress};

use crate::error::Cause;

const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_DOUBLINGS: u32 = 7;
/// A server that asks for a longer wait gets this one.
const MAX_WAIT: Duration = Duration::from_secs(300);
/// How often a wait looks whether the job was cancelled.
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Counts one request's failures, and waits twice as long after each.
pub(crate) struct Backoff<'a> {
    max_retries: u32,
    retries: u32,
    progress: &'a dyn Progress,
}

impl<'a> Backoff<'a> {
    pub fn new(max_retries: u32, progress: &'a dyn Progress) -> Self {
        Self {
            max_retries,
            retries: 0,
            progress,
        }
    }

    /// Starts the count again, after a try that failed but brought something new.
    pub fn reset(&mut self) {
        self.retries = 0;
    }

    pub fn has_retries_left(&self) -> bool {
        self.retries < self.max_retries
    }

    /// Waits for the next try. Returns the failure if it is not transient, or no retry is left.
    pub fn wait_or_give_up(&mut self, failure: Cause) -> Result<(), Cause> {
        let Cause::Transient {
            problem,
            retry_after,
        } = failure
        else {
            return Err(failure);
        };
        if !self.has_retries_left() {
            let tries = self.retries.saturating_add(1);
            return Err(Cause::transient(format!("{problem} (tries: {tries})")));
        }
        Ok(self.wait(retry_after.unwrap_or_default())?)
    }

    /// Uses up one retry. The wait is no shorter than `at_least`, up to [`MAX_WAIT`].
    pub fn wait(&mut self, at_least: Duration) -> Result<(), Cancelled> {
        let doubled = FIRST_WAIT * 2_u32.pow(self.retries.min(MAX_DOUBLINGS));
        self.retries += 1;
        sleep(doubled.max(at_least).min(MAX_WAIT), self.progress)
    }
}

/// Sleeps unless the job is cancelled. It checks even when the duration is zero.
pub(crate) fn sleep(duration: Duration, progress: &dyn Progress) -> Result<(), Cancelled> {
    let start = Instant::now();
    loop {
        progress.check()?;
        let left = duration.saturating_sub(start.elapsed());
        if left.is_zero() {
            return Ok(());
        }
        thread::sleep(left.min(CANCEL_CHECK_INTERVAL));
    }
}
