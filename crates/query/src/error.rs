//! Why a query has no answer.

use litlabel_core::Advice;
use litlabel_store::StoreError;

/// A query that could not be answered.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum QueryError {
    #[error(transparent)]
    Store(#[from] StoreError),

    #[error("the query failed\n  {}", .0.replace('\n', "\n  "))]
    Failed(String),

    #[error("the query needs its parameter `{name}`: {meaning}")]
    MissingParameter { name: String, meaning: String },

    #[error("the query has no parameter `{name}`\n  {}", describe_declared(.name, .declared))]
    UnknownParameter { name: String, declared: Vec<String> },

    #[error("this litlabel was built without DuckDB")]
    NoDuckDb,
}

fn describe_declared(name: &str, declared: &[String]) -> String {
    if declared.is_empty() {
        return format!("a query reads it with getvariable('{name}')");
    }
    format!("it has {}", declared.join(", "))
}

impl QueryError {
    /// What the user can do about it. For an error of the store, ask that error.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::Failed(_) => Some(Advice::ListQueries),
            Self::MissingParameter { name, .. } => Some(Advice::GiveParameter(name.clone())),
            Self::NoDuckDb => Some(Advice::GetDuckDb),
            Self::Store(_) | Self::UnknownParameter { .. } => None,
        }
    }
}

#[cfg(feature = "duckdb")]
impl From<duckdb::Error> for QueryError {
    fn from(error: duckdb::Error) -> Self {
        Self::Failed(error.to_string())
    }
}
