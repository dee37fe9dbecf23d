//! Compares MeSH releases, and finds where each new descriptor came from.
//!
//! [`diff_releases`] stores the comparison, [`new_labels`] turns it into the labels that methods look
//! for, and [`link_headings`] resolves the headings that a corpus gives by name. A new
//! descriptor's hosts are the old descriptors under which its topic used to be indexed.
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
mod error;
mod headings;
mod hidden;
mod labels;
mod links;
mod lookup;
mod notes;
mod origin;
mod stage;
mod thesaurus;

pub use compare::{Diff, compare};
pub use error::MeshError;
pub use headings::link_headings;
pub use hidden::{HeadingCounts, HiddenKind, Mix, Selection};
pub use labels::new_labels;
pub use stage::{diff_releases, previous_release};
pub use thesaurus::Thesaurus;

#[cfg(test)]
mod tests;
