//! Gives a query its parameters, as DuckDB's variables.

use serde::{Deserialize, Serialize};

use crate::{error::QueryError, library::declared};

/// The value of a query's `getvariable('name')`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Its name, in any letter case.
    pub name: String,
    /// Always text, and never SQL.
    pub value: String,
}

/// The query, after statements that set its parameters.
pub fn with_parameters(sql: &str, given: &[Parameter]) -> Result<String, QueryError> {
    for (name, meaning) in declared(sql) {
        let is_given = given.iter().any(|one| one.name.eq_ignore_ascii_case(name));
        if meaning.ends_with("(required)") && !is_given {
            return Err(QueryError::MissingParameter {
                name: name.into(),
                meaning: meaning.into(),
            });
        }
    }
    let lowercase_sql = sql.to_lowercase();
    let mut statements = String::new();
    for Parameter { name, value } in given {
        if !lowercase_sql.contains(&format!("'{}'", name.to_lowercase())) {
            return Err(QueryError::UnknownParameter {
                name: name.clone(),
                declared: declared(sql).map(|(name, _)| name.into()).collect(),
            });
        }
        let quoted_name = name.replace('"', "\"\"");
        let quoted_value = value.replace('\'', "''");
        statements += &format!("SET VARIABLE \"{quoted_name}\" = '{quoted_value}'; ");
    }
    Ok(statements + sql)
}
