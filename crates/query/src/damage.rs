//! DuckDB reads Parquet without checksums, so they are checked for it.

use std::collections::HashSet;

use litlabel_store::{StoreError, Workspace, catalog};
use rayon::prelude::*;

use crate::views::VIEWS;

/// About two seconds of reading. Of a larger table, only files that have been written to since are checked.
const ALWAYS_CHECKED: u64 = 2 << 30;

fn words(sql: &str) -> impl Iterator<Item = String> {
    sql.split(|c: char| !c.is_alphanumeric() && c != '_')
        .map(str::to_lowercase)
}

/// Checks the tables that a query names, itself or through views.
pub fn verify_inputs(workspace: &Workspace, sql: &str) -> Result<(), StoreError> {
    let mut named: HashSet<_> = words(sql).collect();
    // A view can name only those before it.
    for view in VIEWS.rsplit("CREATE VIEW ") {
        if words(view).next().is_some_and(|name| named.contains(&name)) {
            named.extend(words(view));
        }
    }
    for table in catalog().iter().filter(|table| named.contains(table.name)) {
        let artifacts = workspace.list(table.kind)?;
        let parts = Vec::from_iter(
            artifacts
                .iter()
                .flat_map(|artifact| artifact.parts(table.name).map(move |part| (artifact, part))),
        );
        let is_small = parts.iter().map(|(_, part)| part.bytes).sum::<u64>() <= ALWAYS_CHECKED;
        let suspects = parts
            .par_iter()
            .filter(|(artifact, part)| is_small || artifact.was_touched(part));
        suspects.try_for_each(|(artifact, part)| artifact.verify(part))?;
    }
    Ok(())
}
