//! Every table of a workspace. A row type's fields are its columns.
//!
//! A column that is added later must be an `Option`, since older parts lack it.

pub mod catalog;
pub mod corpus;
pub mod dataset;
pub mod run;
pub mod table;
pub mod vectors;
pub mod verdicts;
