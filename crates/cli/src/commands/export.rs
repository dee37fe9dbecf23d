//! `litlabel export`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::ensure;
use clap::ValueEnum;
use litlabel_store::{Dataset, Run, Workspace};

use super::{DEFAULT_NAME, name};
use crate::{
    context::Context,
    output::{counted, notice, write_to},
    rows::{Format, RowWriter},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel export --out candidates.csv
  litlabel export --run zsl --predicted-only --format jsonl
  litlabel export --dataset 2019 --out mesh2019.parquet")]
pub struct Export {
    /// The run to export
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// Only this corpus's articles
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,

    /// Export a dataset's examples with their text instead, and its card beside them
    #[arg(long, value_name = "NAME", conflicts_with_all = ["run", "corpus", "predicted_only"])]
    dataset: Option<String>,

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

impl Export {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let by_extension = || Format::from_str(self.out.as_ref()?.extension()?.to_str()?, true).ok();
        let format = self.format.or_else(by_extension).unwrap_or(Format::Csv);
        let to_terminal = self.out.is_none() && io::stdout().is_terminal();
        ensure!(!(format == Format::Parquet && to_terminal), "Parquet is not text\n  help: name a file with `--out`");
        let workspace = Workspace::open(context.root())?;
        let written = match &self.dataset {
            Some(name) => dataset(&Dataset::open(&workspace, name)?, format, self.out.as_deref())?,
            None => self.predictions(&Run::open(&workspace, &self.run)?, format)?,
        };
        if let Some(path) = &self.out {
            notice(format_args!("Wrote {} to {}", counted(written, "row"), path.display()));
        }
        Ok(())
    }

    fn predictions(&self, run: &Run, format: Format) -> anyhow::Result<u64> {
        if let (Some(wanted), Some(scored)) = (&self.corpus, run.artifact().parameter("corpus")) {
            ensure!(wanted == scored, "run `{}` has no corpus `{wanted}`\n  it scored `{scored}`", self.run);
        }
        write_to(self.out.as_deref(), |out| {
            let mut writer = RowWriter::new(format, out)?;
            for rows in run.predictions(self.corpus.as_deref()) {
                let mut rows = rows?;
                rows.retain(|row| row.predicted || !self.predicted_only);
                writer.write(&rows)?;
            }
            writer.finish()
        })
    }
}

fn dataset(dataset: &Dataset, format: Format, path: Option<&Path>) -> anyhow::Result<u64> {
    let written = write_to(path, |out| {
        let mut writer = RowWriter::new(format, out)?;
        dataset.flatten(|rows| writer.write(&rows))?;
        writer.finish()
    })?;
    if let Some(path) = path.filter(|path| path.is_file() && !path.starts_with("/dev")) {
        write_to(Some(&path.with_extension("card.md")), |out| Ok(out.write_all(dataset.card.card.as_bytes())?))?;
    }
    Ok(written)
}
