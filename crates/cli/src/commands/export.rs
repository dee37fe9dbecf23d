//! `litlabel export`.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::ValueEnum;
use litlabel_store::{Corpus, Dataset, Run, Workspace};

use super::{DEFAULT_NAME, chosen_labels, corpora, name, only_corpus};
use crate::{
    context::Context,
    output::{check_takes_parquet, counted, write_to},
    references::Found,
    rows::{Format, RowWriter},
    wide,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel export --out candidates.csv
  litlabel export --run zsl --predicted-only --format jsonl
  litlabel export --format ris --out by-descriptor/
  litlabel export --format pmids --label Biomineralization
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
    format: Option<Layout>,

    /// The file to write or, for ris and pmids, a folder that gets a file per label [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Leave out the candidates that were rejected
    #[arg(long)]
    predicted_only: bool,
    /// Only these labels, by id or name
    #[arg(long, conflicts_with = "dataset")]
    label: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    Csv,
    Jsonl,
    Parquet,
    /// Each article's predicted labels, as BioASQ takes them
    Bioasq,
    /// A row per article and a column per label, as BioCreative's scorer takes them
    Biocreative,
    /// The predicted articles, for a reference manager
    Ris,
    /// Their PMIDs, a line each, for PubMed's search box
    Pmids,
}

impl Export {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let by_extension =
            || Layout::from_str(self.out.as_ref()?.extension()?.to_str()?, true).ok();
        let layout = self.format.or_else(by_extension).unwrap_or(Layout::Csv);
        if layout == Layout::Parquet {
            check_takes_parquet(self.out.as_deref())?;
        }
        let format = match layout {
            Layout::Csv => Some(Format::Csv),
            Layout::Jsonl => Some(Format::Jsonl),
            Layout::Parquet => Some(Format::Parquet),
            _ => None,
        };
        let workspace = Workspace::open(context.root())?;
        let written = match (&self.dataset, format) {
            (Some(name), Some(format)) => dataset(
                &Dataset::open(&workspace, name)?,
                format,
                self.out.as_deref(),
            )?,
            (Some(_), None) => bail!("a dataset is exported as csv, jsonl or parquet"),
            (None, Some(format)) => self.predictions(&Run::open(&workspace, &self.run)?, format)?,
            (None, None) => {
                let run = Run::open(&workspace, &self.run)?;
                let corpus = Corpus::open(
                    &workspace,
                    only_corpus(&run, &self.run, self.corpus.as_deref())?,
                )?;
                let (labels, out) = (
                    chosen_labels(&run, &self.run, &self.label)?,
                    self.out.as_deref(),
                );
                match layout {
                    Layout::Bioasq => {
                        write_to(out, |out| wide::bioasq((&run, &labels), &corpus, out))?
                    }
                    Layout::Biocreative => {
                        write_to(out, |out| wide::biocreative((&run, &labels), &corpus, out))?
                    }
                    Layout::Ris => Found::read(&run, &labels, &corpus)?.ris(&corpus, out)?,
                    _ => Found::read(&run, &labels, &corpus)?.pmids(context, out)?,
                }
            }
        };
        if let Some(path) = &self.out {
            context.note(format_args!(
                "Wrote {} to {}",
                counted(written, "row"),
                path.display()
            ));
        }
        Ok(())
    }

    fn predictions(&self, run: &Run, format: Format) -> anyhow::Result<u64> {
        // A release without new descriptors gives a run without rows, which is exported as such.
        if run
            .artifact()
            .parameter("corpus")
            .is_none_or(|scored| self.corpus.as_ref().is_some_and(|wanted| wanted != scored))
        {
            corpora(run, &self.run, self.corpus.as_deref())?;
        }
        let labels = chosen_labels(run, &self.run, &self.label)?;
        write_to(self.out.as_deref(), |out| {
            let mut writer = RowWriter::new(format, out)?;
            for rows in run.predictions(self.corpus.as_deref()) {
                let mut rows = rows?;
                rows.retain(|row| {
                    (row.predicted || !self.predicted_only) && labels.contains(&*row.label)
                });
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
        write_to(Some(&path.with_extension("card.md")), |out| {
            Ok(out.write_all(dataset.card.card.as_bytes())?)
        })?;
    }
    Ok(written)
}
