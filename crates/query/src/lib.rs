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

mod library;
#[cfg(feature = "engine")]
mod session;
mod views;

pub use library::named_query;
#[cfg(feature = "engine")]
pub use session::{QueryError, Session};
pub use views::view_definitions;
