//! People's questions, in SQL. No stage depends on this crate.
//!
//! [`view_definitions`] turns a workspace's manifests into views over its Parquet files. With the
//! `engine` feature, `Session` runs queries on them in an in-memory DuckDB.
//!
//! ```no_run
//! let workspace = litlabel_store::Workspace::open("my-workspace".as_ref())?;
//! println!("{}", litlabel_query::view_definitions(&workspace)?);
//! # Ok::<(), litlabel_store::StoreError>(())
//! ```

mod damage;
mod library;
#[cfg(feature = "engine")]
mod session;
mod views;

pub use damage::verify_inputs;
pub use library::{LIBRARY, NamedQuery, with_parameters};
#[cfg(feature = "engine")]
pub use session::{QueryError, Session};
pub use views::view_definitions;
