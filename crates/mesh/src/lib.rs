//! Compares MeSH releases, and finds where each new descriptor came from.
//!
//! [`diff_releases`] stores the comparison, [`new_labels`] turns it into the labels that methods look
//! for, and [`link_headings`] resolves the headings that a corpus gives by name.
//!
//! ```
//! use litlabel_core::{Descriptor, Origin};
//!
//! let descriptor = |ui: &str, name: &str| Descriptor { ui: ui.into(), name: name.into(), ..Descriptor::default() };
//! let minerals = descriptor("D900001", "Minerals");
//! let mut new = descriptor("D900002", "Biomineralization");
//! new.previous_indexing.push("Minerals (1966-2018)".into());
//! let diff = litlabel_mesh::compare(&[minerals.clone()], &[], &[minerals, new]);
//! assert_eq!(diff.new_descriptors[0].origin, Origin::PreviouslyIndexed);
//! assert_eq!(diff.hosts[0].host_name.as_deref(), Some("Minerals"));
//! ```

mod compare;
mod headings;
mod hidden;
mod notes;
mod origin;
mod stage;
mod thesaurus;
mod vocabulary;

pub use compare::{Diff, compare};
pub use headings::link_headings;
pub use hidden::{HiddenKind, Mix, Selection, Usage};
pub use stage::{diff_releases, new_labels, previous_release};
pub use thesaurus::Thesaurus;

/// A failure to make labels of descriptors.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum MeshError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error(transparent)]
    Terms(#[from] litlabel_core::terms::TooManyTerms),
}

#[cfg(test)]
mod tests;
