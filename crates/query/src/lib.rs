//! People's questions, in SQL. No stage depends on this crate.
//!
//! [`view_definitions`] turns a workspace's manifests into views over its Parquet files, and
//! [`run_query`] answers a query on them in an in-memory DuckDB. That needs the feature `duckdb`.
//!
//! ```no_run
//! let workspace = litlabel_store::Workspace::open("my-workspace".as_ref())?;
//! println!("{}", litlabel_query::view_definitions(&workspace)?);
//! # Ok::<(), litlabel_store::StoreError>(())
//! ```

#[cfg(feature = "duckdb")]
mod damage;
mod error;
mod library;
mod parameters;
mod session;
mod views;

pub use error::QueryError;
pub use library::{LIBRARY, NamedQuery};
pub use parameters::{Parameter, with_parameters};
pub use session::run_query;
pub use views::view_definitions;
