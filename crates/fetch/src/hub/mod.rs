//! Models from the Hugging Face hub, over plain HTTP and through the cache that Python uses too.
//!
//! A cached model is used without asking the hub, so it stays the same from run to run and works
//! offline.

mod cache;
mod error;
mod model_files;
mod remote;
mod resolve;

pub use error::HubError;
pub use resolve::Hub;
