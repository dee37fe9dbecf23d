//! `litlabel sql`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use clap::ValueEnum;
use litlabel_engine::{
    NamedQuery, Parameter, QUERY_LIBRARY, QueryFormat, QuerySpec, QueryTable, counted,
};
use serde_json::json;

use crate::{
    context::Context,
    show::text::table,
    terminal::{
        console::Console,
        streams::{STANDARD_STREAM, check_takes_binary, read_text},
    },
};

const TABLE_ROWS: usize = 1000;
/// A vector or a whole abstract would push everything else off the screen.
const CELL_CHARACTERS: usize = 600;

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
    param: Vec<Parameter>,

    /// A table shows the first 1,000 rows; the others give all [default: the extension of --out, else table]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
    Parquet,
    Xlsx,
}

impl Format {
    fn of_extension(path: &Path) -> Option<Self> {
        let ignore_case = true;
        Self::from_str(path.extension()?.to_str()?, ignore_case).ok()
    }
}

fn parameter(text: &str) -> Result<Parameter, &'static str> {
    let (name, value) = text.split_once('=').ok_or("give NAME=VALUE")?;
    Ok(Parameter {
        name: name.trim().into(),
        value: value.into(),
    })
}

impl Sql {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let Context {
            project, console, ..
        } = context;
        let out = self.out.as_deref();
        if self.list {
            return list_library(console);
        }
        if self.views {
            return console.write_text(out, &project.view_definitions(console)?);
        }
        let spec = QuerySpec {
            sql: self.query_text()?,
            parameters: self.param.clone(),
        };
        let format = match self.chosen_format(console) {
            Format::Csv => QueryFormat::Csv,
            Format::Json => QueryFormat::Json,
            Format::Parquet => {
                check_takes_binary("Parquet", out)?;
                QueryFormat::Parquet
            }
            Format::Xlsx => {
                check_takes_binary("XLSX", out)?;
                QueryFormat::Xlsx
            }
            Format::Table => {
                let answer = project.query_table(&spec, TABLE_ROWS, console)?;
                return console.write_text(out, &as_table(answer));
            }
        };
        Ok(console.write_to(out, |destination| {
            project.query(&spec, format, destination, console)
        })?)
    }

    fn chosen_format(&self, console: &Console) -> Format {
        match (self.format, &self.out) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of_extension(path).unwrap_or(Format::Csv),
            (None, None) if console.is_json() => Format::Json,
            (None, None) => Format::Table,
        }
    }

    fn query_text(&self) -> anyhow::Result<String> {
        let typed = self.query.as_deref().unwrap_or_default();
        if self.file.is_some() || typed == STANDARD_STREAM {
            let path = self.file.as_deref().unwrap_or(STANDARD_STREAM.as_ref());
            return read_text(path).with_context(|| format!("cannot read {}", path.display()));
        }
        if let Some(query) = NamedQuery::find(typed) {
            return Ok(query.text.into());
        }
        let looks_like_a_name =
            !typed.contains(char::is_whitespace) && typed.contains(['-', '_', '.']);
        if looks_like_a_name {
            bail!(
                "there is no built-in query `{typed}`\n  help: `--list` names them, and `--file` \
                 reads your own"
            );
        }
        Ok(typed.into())
    }
}

fn as_table(answer: QueryTable) -> String {
    let rows = answer.rows.into_iter();
    let rows = rows.map(|cells| cells.into_iter().map(shortened).collect());
    let mut text = format!("{}\n", table(&answer.columns, rows));
    if answer.total_rows > TABLE_ROWS as u64 {
        let all = counted(answer.total_rows, "row");
        text += &format!("These are the first of {all}; `--format csv` gives all.\n");
    }
    text
}

fn shortened(cell: Option<String>) -> String {
    let mut text = cell.unwrap_or("NULL".into());
    if let Some((end, _)) = text.char_indices().nth(CELL_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

fn list_library(console: &Console) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for query in QUERY_LIBRARY {
        let parameters: Vec<_> = query
            .parameters()
            .map(|(name, meaning)| format!("{name}: {meaning}"))
            .collect();
        console.record_result(
            json!({"name": query.name, "question": query.question(), "parameters": parameters}),
        );
        rows.push(vec![
            query.name.into(),
            query.question().into(),
            parameters.join("\n"),
        ]);
    }
    if !console.is_json() {
        console.show(table(&["name", "question", "--param"], rows))?;
    }
    Ok(())
}
