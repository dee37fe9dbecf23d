//! An in-memory DuckDB with a workspace's views.

use arrow::{datatypes::SchemaRef, record_batch::RecordBatch};
use duckdb::{Config, Connection};

/// A query that could not be answered.
#[derive(Debug, thiserror::Error)]
#[error("the query failed\n  {}\n  help: `SHOW TABLES` lists the views, and `DESCRIBE name` a view's columns", .0.replace('\n', "\n  "))]
pub struct QueryError(String);

impl From<duckdb::Error> for QueryError {
    fn from(error: duckdb::Error) -> Self {
        Self(error.to_string())
    }
}

/// The workspace must stay open while it is used: its lock keeps the files in place.
pub struct Session {
    connection: Connection,
}

impl Session {
    /// Creates the views of [`crate::view_definitions`]. Nothing is downloaded, and nothing is written to the workspace.
    pub fn open(views: &str, threads: usize) -> Result<Self, QueryError> {
        let config = Config::default().threads(threads as i64)?.with("autoinstall_known_extensions", "false")?;
        let connection = Connection::open_in_memory_with_flags(config)?;
        connection.execute_batch(views)?;
        Ok(Self { connection })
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
