//! A folder of artifacts: how it is opened, read, written and kept tidy.

pub mod artifact;
pub mod counts;
pub mod draft;
pub mod lookup;
pub mod manifest;
pub mod migration;
pub mod open;
pub mod part_reader;
pub mod shard_writer;
pub mod task;
pub mod upkeep;
