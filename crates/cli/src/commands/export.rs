//! `litlabel export`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::ensure;
use clap::ValueEnum;
use litlabel_store::{ParquetWriter, Prediction, Run, StoreError, Workspace};

use super::{DEFAULT_NAME, name};
use crate::{
    context::Context,
    output::{as_text, counted, notice, write_to},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel export --out candidates.csv
  litlabel export --run zsl --predicted-only --format jsonl")]
pub struct Export {
    /// The run to export
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// Only this corpus's articles
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,

    /// [default: the extension of --out, else csv]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Leave out the candidates that were rejected
    #[arg(long)]
    predicted_only: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Jsonl,
    Parquet,
}

impl Export {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let by_extension = || Format::from_str(self.out.as_ref()?.extension()?.to_str()?, true).ok();
        let format = self.format.or_else(by_extension).unwrap_or(Format::Csv);
        let to_terminal = self.out.is_none() && io::stdout().is_terminal();
        ensure!(!(format == Format::Parquet && to_terminal), "Parquet is not text\n  help: name a file with `--out`");
        let workspace = Workspace::open(context.root())?;
        let run = Run::open(&workspace, &self.run)?;
        if let (Some(wanted), Some(scored)) = (&self.corpus, run.artifact().parameter("corpus")) {
            ensure!(wanted == scored, "run `{}` has no corpus `{wanted}`\n  it scored `{scored}`", self.run);
        }

        let mut written = 0;
        let groups = run.predictions(self.corpus.as_deref()).map(|rows| {
            let mut rows = rows?;
            rows.retain(|row| row.predicted || !self.predicted_only);
            written += rows.len() as u64;
            Ok(rows)
        });
        write_to(self.out.as_deref(), |out| match format {
            Format::Csv => write_csv(out, groups),
            Format::Jsonl => write_jsonl(out, groups),
            Format::Parquet => write_parquet(out, groups),
        })?;
        if let Some(path) = &self.out {
            notice(format_args!("Wrote {} to {}", counted(written, "row"), path.display()));
        }
        Ok(())
    }
}

trait Groups: Iterator<Item = Result<Vec<Prediction>, StoreError>> {}
impl<T: Iterator<Item = Result<Vec<Prediction>, StoreError>>> Groups for T {}

fn write_csv(out: impl Write, groups: impl Groups) -> anyhow::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    csv.write_record([
        "label",
        "doc_id",
        "score",
        "predicted",
        "evidence",
        "term",
        "name",
        "threshold",
        "method",
        "corpus",
    ])?;
    for rows in groups {
        for row in &rows? {
            let [evidence, term] = [&row.evidence, &row.term].map(|text| text.as_deref().map(as_text));
            let [label, doc_id, name, corpus] = [&row.label, row.doc_id.as_str(), &row.name, &row.corpus].map(as_text);
            csv.serialize((
                label,
                doc_id,
                row.score,
                row.predicted,
                evidence,
                term,
                name,
                row.threshold,
                &row.method,
                corpus,
            ))?;
        }
    }
    Ok(csv.flush()?)
}

fn write_jsonl(mut out: impl Write, groups: impl Groups) -> anyhow::Result<()> {
    for rows in groups {
        for row in &rows? {
            writeln!(out, "{}", serde_json::to_string(row)?)?;
        }
    }
    Ok(())
}

fn write_parquet(out: impl Write + Send, groups: impl Groups) -> anyhow::Result<()> {
    let mut parquet = ParquetWriter::new(out)?;
    for rows in groups {
        parquet.write(&rows?)?;
    }
    Ok(parquet.finish()?)
}
