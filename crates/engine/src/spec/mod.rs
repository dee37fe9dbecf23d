//! The specs that are stored with a run or a dataset. Their JSON is part of the workspace format: a
//! field may be added with a default, and none may be renamed.

pub mod dataset;
mod format_1;
pub mod method;
pub mod names;
pub mod runs;
pub mod stored;
pub mod train;
