//! DuckDB reads Parquet without checksums, so they are checked for it.

use std::collections::HashSet;

use litlabel_store::{StoreError, TableInfo, Workspace, catalog};
use rayon::prelude::*;

use crate::views::VIEWS;

/// About two seconds of reading. Of a larger table, only files that have been written to since they
/// were published are checked.
const ALWAYS_CHECKED_BYTES: u64 = 2 << 30;

/// Checks the tables that a query names, itself or through views.
pub(crate) fn verify_inputs(workspace: &Workspace, sql: &str) -> Result<(), StoreError> {
    let mut named: HashSet<_> = words(sql).collect();
    // A view can name only those before it, so one pass from the last finds them all.
    for view in VIEWS.rsplit("CREATE OR REPLACE VIEW ") {
        if words(view).next().is_some_and(|name| named.contains(&name)) {
            named.extend(words(view));
        }
    }
    for table in catalog() {
        if named.contains(table.name) {
            verify_table(workspace, &table)?;
        }
    }
    Ok(())
}

fn words(sql: &str) -> impl Iterator<Item = String> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_')
        .map(str::to_lowercase)
}

fn verify_table(workspace: &Workspace, table: &TableInfo) -> Result<(), StoreError> {
    let artifacts = workspace.list(table.kind)?;
    let mut parts = Vec::new();
    for artifact in &artifacts {
        parts.extend(artifact.parts(table.name).map(|part| (artifact, part)));
    }
    let bytes: u64 = parts.iter().map(|(_, part)| part.bytes).sum();
    parts
        .par_iter()
        .filter(|(artifact, part)| bytes <= ALWAYS_CHECKED_BYTES || artifact.was_touched(part))
        .try_for_each(|(artifact, part)| artifact.verify(part))
}
