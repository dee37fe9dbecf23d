//! The SQL that lays views over a workspace: `stored.*` over the files that the manifests list, and
//! the public views of `sql/views.sql` over those.

use std::path::Path;

use arrow::datatypes::{DataType, FieldRef};
use litlabel_store::{Kind, StoreError, TableInfo, Workspace, catalog};

pub(crate) const VIEWS: &str = include_str!("../../../sql/views.sql");

/// Statements that create every view. They need no extension of DuckDB beyond Parquet.
pub fn view_definitions(workspace: &Workspace) -> Result<String, StoreError> {
    let mut sql = String::from("CREATE SCHEMA stored;\n");
    for tables in catalog().chunk_by(|a, b| a.kind == b.kind) {
        let artifacts = workspace.list(tables[0].kind)?;
        artifacts
            .iter()
            .try_for_each(|artifact| artifact.check_present())?;
        for table in tables {
            let paths = artifacts
                .iter()
                .flat_map(|artifact| artifact.parts(table.name).map(|part| artifact.path(part)));
            let files: Vec<_> = paths.map(|path| path_literal(&path)).collect();
            sql += &format!(
                "CREATE VIEW stored.{} AS {};\n",
                table.name,
                rows(table, &files)
            );
        }
    }
    Ok(sql + VIEWS)
}

fn rows(table: &TableInfo, files: &[String]) -> String {
    let columns = list(&table.fields, |name, sql_type| {
        format!("NULL::{sql_type} AS {name}")
    });
    let no_rows = format!("SELECT {columns} WHERE false");
    if files.is_empty() {
        return no_rows;
    }
    let files = files.join(", ");
    // The width of a vector is the files' to say.
    if matches!(table.kind, Kind::Sentences | Kind::Phrases) {
        return format!("FROM read_parquet([{files}], hive_partitioning = false)");
    }
    // A part that is older than a column has nulls in it.
    format!(
        "{no_rows} UNION ALL BY NAME FROM read_parquet([{files}], hive_partitioning = false, union_by_name = true)"
    )
}

/// DuckDB reads a path as a pattern, so the characters that would make it one are bracketed.
fn path_literal(path: &Path) -> String {
    let text = path.to_string_lossy();
    format!(
        "'{}'",
        text.replace('[', "[[]")
            .replace('*', "[*]")
            .replace('?', "[?]")
            .replace('\'', "''")
    )
}

fn list(fields: &[FieldRef], column: impl Fn(String, String) -> String) -> String {
    let columns = fields
        .iter()
        .map(|field| column(format!("\"{}\"", field.name()), sql_type(field.data_type())));
    columns.collect::<Vec<_>>().join(", ")
}

fn sql_type(data_type: &DataType) -> String {
    match data_type {
        DataType::Boolean => "BOOLEAN".into(),
        DataType::Int32 => "INTEGER".into(),
        DataType::UInt32 => "UINTEGER".into(),
        DataType::UInt64 => "UBIGINT".into(),
        DataType::Float32 => "FLOAT".into(),
        DataType::Float64 => "DOUBLE".into(),
        DataType::List(item) | DataType::FixedSizeList(item, _) => {
            sql_type(item.data_type()) + "[]"
        }
        DataType::Struct(fields) => format!(
            "STRUCT({})",
            list(fields, |name, sql_type| format!("{name} {sql_type}"))
        ),
        _ => "VARCHAR".into(),
    }
}
