//! Linear models, one file for each way to fit one.

pub mod dual;
pub mod elastic_net;
pub mod model;
pub mod offset;
pub mod ridge;
pub mod svm;
