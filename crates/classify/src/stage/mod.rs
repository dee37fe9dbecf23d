//! Runs a method over a stored corpus, and publishes the result as a run.
//!
//! A published run has these shards, in this order:
//!
//! | Shard | Holds | File |
//! |---|---|---|
//! | the basis | what all labels' fits share: the corpus's word counts | [`basis`] |
//! | the coverage | which articles have been scored, and which embedded | [`coverage`] |
//! | one for each label | its fit and its scores | [`regroup`] |
//! | the background, if the rule needs one, and the thresholds | | [`cutting`] |
//!
//! [`plan`] finds the labels that must be redone. Reading the corpus is what costs, so those are
//! fitted and scored together, a part of the corpus at a time, by [`batch`]. Its shards have
//! receipts, so a job that was interrupted goes on from them, and the tasks of a job array can share
//! them out. [`regroup`] then sorts their rows into the labels' shards, and [`run`] publishes.

mod basis;
mod batch;
mod coverage;
mod cutting;
mod fit;
mod plan;
mod regroup;
pub mod run;
mod subset;
mod timed;
