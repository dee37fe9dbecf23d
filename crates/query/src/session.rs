//! An in-memory DuckDB with a workspace's views.

use arrow::{datatypes::SchemaRef, record_batch::RecordBatch};
use duckdb::{Config, Connection};
use litlabel_store::{StoreError, Workspace};

use crate::view_definitions;

/// A query that could not be answered.
#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    /// DuckDB refused it.
    #[error("the query failed\n  {}\n  help: `SHOW TABLES` lists the views, and `DESCRIBE name` a view's columns", .0.replace('\n', "\n  "))]
    Failed(String),
    /// The workspace cannot be read.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<duckdb::Error> for QueryError {
    fn from(error: duckdb::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// Borrows the workspace, whose lock keeps the files in place.
pub struct Session<'w> {
    connection: Connection,
    _workspace: &'w Workspace,
}

impl<'w> Session<'w> {
    /// Creates the views. Nothing is downloaded, and nothing is written to the workspace.
    pub fn open(workspace: &'w Workspace, threads: usize) -> Result<Self, QueryError> {
        let config = Config::default()
            .threads(threads as i64)?
            .with("autoinstall_known_extensions", "false")?;
        let connection = Connection::open_in_memory_with_flags(config)?;
        connection.execute_batch(&view_definitions(workspace)?)?;
        Ok(Self {
            connection,
            _workspace: workspace,
        })
    }

    /// Runs a query, and hands its columns and rows to `read`.
    pub fn query<T>(
        &self,
        sql: &str,
        read: impl FnOnce(SchemaRef, &mut dyn Iterator<Item = RecordBatch>) -> T,
    ) -> Result<T, QueryError> {
        let mut statement = self.connection.prepare(sql)?;
        let mut batches = statement.query_arrow([])?;
        Ok(read(batches.get_schema(), &mut batches))
    }
}
