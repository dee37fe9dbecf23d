//! Runs a method over a stored corpus, and publishes the result as a run.

pub mod fit;
pub mod run;
pub mod scoring;
