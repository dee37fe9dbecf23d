//! Brings one file into the folder of downloads.
//!
//! The file grows under a hidden name, so that a later run can go on from its end. It gets its own
//! name only after it has passed its checks.

mod fetcher;
mod partial;
mod transfer;
mod verify;

pub(crate) use fetcher::Download;
pub use fetcher::Fetcher;
pub(crate) use verify::Checksum;
