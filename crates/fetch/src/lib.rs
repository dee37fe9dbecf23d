//! Downloads of data and models.
//!
//! A [`Fetcher`] keeps a folder of downloads, and each of its methods returns the paths of one source's
//! files, fetching only those that are not there. A file appears in the folder whole and checked, or
//! not at all. [`Hub`] finds models through the cache that Python's libraries use too.
//!
//! ```no_run
//! use litlabel_core::{Release, Silent};
//! use litlabel_fetch::{Fetcher, MESH_URL, NetworkSettings};
//!
//! let fetcher = Fetcher::new("downloads".as_ref(), NetworkSettings::default(), &Silent)?;
//! let file = fetcher.mesh(&MESH_URL.parse()?, Release(2019), "desc")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod backoff;
mod credentials;
mod download;
mod error;
mod eutils;
mod files;
mod http;
mod hub;
mod login;
mod settings;
mod sources;
#[cfg(test)]
mod tests;

pub use address::Address;
pub use credentials::Credentials;
pub use download::Fetcher;
pub use error::FetchError;
pub use eutils::{
    EUTILS_URL, Eutils, Found, Hits, IfUnknown, Limit, PlannedSearch, Purpose, Search,
    release_searches,
};
pub use hub::{Hub, HubError};
pub use settings::NetworkSettings;
pub use sources::{HOC_URL, LITCOVID_URL, MESH_URL, PUBMED_URL, PubmedFiles, SETN_URL};
