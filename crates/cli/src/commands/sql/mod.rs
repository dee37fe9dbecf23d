//! `litlabel sql`.

#[cfg(feature = "sql")]
mod render;

use std::{fs, io, path::PathBuf};

use anyhow::{Context as _, bail};
use litlabel_query::{LIBRARY, NamedQuery, view_definitions, with_parameters};
use litlabel_store::Workspace;
use serde_json::json;

use crate::{
    context::Context,
    output::{table, write_to},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel sql --list
  litlabel sql top-articles --param label=Biomineralization --param limit=20
  litlabel sql 'SELECT name, count(*) FROM predictions WHERE predicted GROUP BY name'
  litlabel sql --file mine.sql --out answer.parquet
  litlabel sql --views > views.sql && duckdb -init views.sql")]
#[command(group = clap::ArgGroup::new("question").args(["query", "file", "list", "views"]).required(true))]
pub struct Sql {
    /// A query, the name of a built-in one, or - for standard input
    #[arg(value_name = "QUERY_OR_NAME", allow_hyphen_values = true)]
    query: Option<String>,
    /// Read the query from this file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// List the built-in queries and their parameters
    #[arg(long)]
    list: bool,
    /// Print the views' definitions, for DuckDB's shell, Python or R
    #[arg(long)]
    views: bool,
    /// A text for the query's getvariable('NAME')
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = parameter)]
    param: Vec<(String, String)>,
    /// A table shows the first 1,000 rows; the others give all [default: the extension of --out, else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Parquet,
}

fn parameter(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("give NAME=VALUE")
}

impl Sql {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        if self.list {
            list(context);
            return Ok(());
        }
        let text = if self.views {
            String::new()
        } else {
            self.text()?
        };
        let workspace = Workspace::open(context.root())?;
        if self.views {
            let views = view_definitions(&workspace)?;
            return write_to(self.out.as_deref(), |out| {
                Ok(out.write_all(views.as_bytes())?)
            });
        }
        self.answer(
            context,
            &workspace,
            &with_parameters(&text, &self.param).map_err(anyhow::Error::msg)?,
        )
    }

    fn text(&self) -> anyhow::Result<String> {
        let text = match (&self.file, self.query.as_deref().unwrap_or_default()) {
            (Some(path), _) if path != "-" => fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?,
            (Some(_), _) | (None, "-") => {
                io::read_to_string(io::stdin()).context("cannot read the query")?
            }
            (None, word)
                if !word.contains(char::is_whitespace) && word.contains(['-', '_', '.']) =>
            {
                match NamedQuery::find(word) {
                    Some(query) => query.text.into(),
                    None => bail!(
                        "there is no built-in query `{word}`\n  help: `--list` names them, and `--file` reads your own"
                    ),
                }
            }
            (None, query) => NamedQuery::find(query)
                .map_or(query, |named| named.text)
                .into(),
        };
        Ok(text.trim_start_matches('\u{feff}').into())
    }

    #[cfg(feature = "sql")]
    fn answer(&self, context: &Context, workspace: &Workspace, sql: &str) -> anyhow::Result<()> {
        let by_extension = self.out.as_ref().map(|path| {
            path.extension()
                .and_then(|name| clap::ValueEnum::from_str(name.to_str()?, true).ok())
                .unwrap_or(Format::Csv)
        });
        let format = self.format.or(by_extension).unwrap_or(if context.json {
            Format::Json
        } else {
            Format::Table
        });
        if format == Format::Parquet {
            crate::output::check_takes_parquet(self.out.as_deref())?;
        }
        litlabel_query::verify_inputs(workspace, sql)?;
        let session = litlabel_query::Session::open(workspace, rayon::current_num_threads())?;
        session.query(sql, |schema, batches| {
            write_to(self.out.as_deref(), |out| match format {
                Format::Table => render::table(out, &schema, batches),
                Format::Csv => render::csv(out, &schema, batches),
                Format::Json => render::json(out, batches),
                Format::Parquet => Ok(litlabel_store::write_parquet(out, &schema, batches)?),
            })
        })?
    }

    #[cfg(not(feature = "sql"))]
    fn answer(&self, _: &Context, _: &Workspace, _: &str) -> anyhow::Result<()> {
        bail!(
            "this litlabel was built without DuckDB\n  \
             help: `make install` in its source folder installs one with it; `litlabel sql --views` serves your own DuckDB"
        )
    }
}

fn list(context: &Context) {
    let rows = LIBRARY.iter().map(|query| {
        let parameters = Vec::from_iter(
            query
                .parameters()
                .map(|(name, meaning)| format!("{name}: {meaning}")),
        );
        context.result(
            json!({"name": query.name, "question": query.question(), "parameters": parameters}),
        );
        vec![
            query.name.into(),
            query.question().into(),
            parameters.join("\n"),
        ]
    });
    let table = table(&["name", "question", "--param"], rows);
    if !context.json {
        context.show(table);
    }
}
