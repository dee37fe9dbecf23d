//! Where each label's scores are cut.

pub mod rule;
pub mod table;
