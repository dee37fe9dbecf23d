//! `litlabel sql`.

#[cfg(feature = "sql")]
mod render;

use crate::context::Context;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel sql new-descriptors
  litlabel sql top-articles --format csv
  litlabel sql 'SHOW TABLES'
  litlabel sql 'SELECT name, count(*) FROM predictions WHERE predicted GROUP BY name'")]
pub struct Sql {
    /// A query, or the name of a built-in one: new-descriptors, top-articles
    #[arg(value_name = "QUERY_OR_NAME", allow_hyphen_values = true)]
    query: String,

    /// A table shows the first 1,000 rows; the other formats give all
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

impl Sql {
    #[cfg(feature = "sql")]
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = litlabel_store::Workspace::open(context.root())?;
        let session = litlabel_query::Session::open(&workspace, rayon::current_num_threads())?;
        let query = litlabel_query::named_query(&self.query).unwrap_or(&self.query);
        session.query(query, |schema, batches| {
            crate::output::write_to(None, |out| match self.format {
                Format::Table => render::table(out, &schema, batches),
                Format::Csv => render::csv(out, &schema, batches),
                Format::Json => render::json(out, batches),
            })
        })?
    }

    #[cfg(not(feature = "sql"))]
    pub fn run(self, _: &Context) -> anyhow::Result<()> {
        anyhow::bail!(
            "this litlabel was built without DuckDB\n  help: `make build` in its source folder builds one with it"
        )
    }
}
