//! What every method reads of an article: its labels' terms, and its sentences' vectors.

pub mod matcher;
pub mod reader;
