//! Files and locks, below any knowledge of tables.

pub mod atomic;
pub mod json;
pub mod locks;
pub mod names;
