//! The engine's reports as sentences and tables. Nothing here prints.

pub mod events;
pub mod imports;
pub mod measure_tables;
pub mod measures;
pub mod next_step;
pub mod review;
pub mod scoring;
pub mod text;
