//! PubMed through NCBI's E-utilities: ESearch turns a search into PMIDs, and EFetch turns PMIDs into
//! citations.
//!
//! Both the PMIDs and the citations are kept among the downloads, so a second run asks for nothing.

mod client;
mod download;
mod efetch;
mod esearch;
mod hits_file;
mod plan;
mod sample;
mod search;

pub use client::{EUTILS_URL, Eutils};
pub use download::Found;
pub use plan::{PlannedSearch, Purpose, release_searches};
pub use search::{Hits, IfUnknown, Limit, Search};
