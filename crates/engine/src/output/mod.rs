//! The formats that results are written in, and where they go.

pub mod batches;
pub mod cells;
pub mod citations;
pub mod destination;
pub mod references;
pub mod ris;
pub mod rows;
pub mod wide;
pub mod works;
pub mod xlsx;
