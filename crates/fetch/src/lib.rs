//! Downloads. [`Hub`] finds a model on the Hugging Face hub, through the cache that Python's
//! libraries use too.
//!
//! ```no_run
//! let hub = litlabel_fetch::Hub::default();
//! let folder = hub.model_folder("sentence-transformers/all-MiniLM-L6-v2", &litlabel_core::Silent)?;
//! assert!(folder.join("config.json").exists());
//! # Ok::<(), litlabel_fetch::HubError>(())
//! ```

mod hub;

pub use hub::{Hub, HubError};
