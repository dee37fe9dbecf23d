//! Drives the real program. This is one binary, so that the dependencies are linked once.
//!
//! Tests that embed use the default model, which is downloaded once. Those in `real_data` are ignored
//! unless `make test` finds the data that they need.

mod auto;
mod backfill;
mod backtest;
mod dataset;
mod engine;
mod eutils;
mod exports;
mod faults;
mod fetch;
mod fixtures;
mod harness;
mod hub;
mod import;
mod library;
mod limits;
mod merging;
mod methods;
mod mosses;
mod pipelines;
mod promises;
mod readers;
mod real_data;
mod repair;
mod reuse;
mod review;
mod scale;
mod server;
mod setup;
mod sql;
mod terms;
mod training;
mod upkeep;
mod verdicts;
