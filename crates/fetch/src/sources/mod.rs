//! Where each provider keeps its files. Each module adds its methods to the `Fetcher`.

mod bioasq;
mod corpora;
mod mesh;
mod pubmed;

pub use corpora::{HOC_URL, LITCOVID_URL, SETN_URL};
pub use mesh::MESH_URL;
pub use pubmed::{PUBMED_URL, PubmedFiles};
