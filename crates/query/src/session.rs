//! Runs one query in an in-memory DuckDB that has a workspace's views.

use arrow::{datatypes::SchemaRef, record_batch::RecordBatch};
use litlabel_store::Workspace;

use crate::error::QueryError;

/// Runs a query, and hands its columns and rows to `read`. Nothing is downloaded, and nothing is
/// written to the workspace.
#[cfg(feature = "duckdb")]
pub fn run_query<T>(
    workspace: &Workspace,
    sql: &str,
    threads: usize,
    read: impl FnOnce(SchemaRef, &mut dyn Iterator<Item = RecordBatch>) -> T,
) -> Result<T, QueryError> {
    use crate::{damage::verify_inputs, views::view_definitions};

    verify_inputs(workspace, sql)?;
    let config = duckdb::Config::default()
        .threads(threads as i64)?
        .with("autoinstall_known_extensions", "false")?;
    let connection = duckdb::Connection::open_in_memory_with_flags(config)?;
    connection.execute_batch(&view_definitions(workspace)?)?;
    let mut statement = connection.prepare(sql)?;
    let mut batches = statement.query_arrow([])?;
    Ok(read(batches.get_schema(), &mut batches))
}

/// Fails, since this build has no DuckDB.
#[cfg(not(feature = "duckdb"))]
pub fn run_query<T>(
    _workspace: &Workspace,
    _sql: &str,
    _threads: usize,
    _read: impl FnOnce(SchemaRef, &mut dyn Iterator<Item = RecordBatch>) -> T,
) -> Result<T, QueryError> {
    Err(QueryError::NoDuckDb)
}
