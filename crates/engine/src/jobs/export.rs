//! Writes a run's predictions, or a dataset, for other programs.

use std::path::Path;

use litlabel_core::Advice;
use litlabel_store::{Corpus, Dataset, Run, Workspace};
use serde::{Deserialize, Serialize};

use super::lookup::PredictionsSpec;
use crate::{
    context::Context,
    error::{Error, Result},
    observer::{Observer, Warning},
    output::{
        destination::Destination,
        references::References,
        rows::{RowFormat, RowWriter},
        wide::{write_bioasq, write_biocreative},
    },
    project::Project,
    steps::runs::{chosen_labels, narrow_to_labels, only_corpus, thresholds_in},
    text::counted,
};

/// What to write, and in which format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportSpec {
    /// What to write.
    pub subject: ExportSubject,
    /// Its format.
    pub format: ExportFormat,
}

/// What an export holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportSubject {
    /// A run's predictions.
    Predictions(PredictionsSpec),
    /// The examples of the dataset of this name, with their text. Its card is written beside a file.
    Dataset(String),
}

/// The format of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    /// A row for each pair of label and article.
    Csv,
    /// The same as JSON Lines.
    Jsonl,
    /// The same as Parquet.
    Parquet,
    /// Each article's predicted labels, as BioASQ takes them.
    Bioasq,
    /// A row per article and a column per label, as BioCreative's scorer takes them.
    Biocreative,
    /// The predicted articles, for a reference manager. A folder gets a file for each label.
    Ris,
    /// Their PMIDs, a line each. A folder gets a file for each label.
    Pmids,
}

impl ExportFormat {
    fn as_rows(self) -> Option<RowFormat> {
        match self {
            Self::Csv => Some(RowFormat::Csv),
            Self::Jsonl => Some(RowFormat::Jsonl),
            Self::Parquet => Some(RowFormat::Parquet),
            Self::Bioasq | Self::Biocreative | Self::Ris | Self::Pmids => None,
        }
    }
}

/// What was written.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ExportReport {
    /// The number of rows or records.
    pub rows: u64,
}

impl Project {
    /// Reads only the files of the labels that it writes.
    pub fn export(
        &self,
        spec: &ExportSpec,
        destination: Destination<'_>,
        observer: &dyn Observer,
    ) -> Result<ExportReport> {
        self.run(observer, |context| {
            let export = Export {
                context,
                workspace: context.read()?,
                destination,
            };
            let rows = match (&spec.subject, spec.format.as_rows()) {
                (ExportSubject::Dataset(name), Some(format)) => export.dataset(name, format)?,
                (ExportSubject::Dataset(_), None) => {
                    let problem = "a dataset is exported as csv, jsonl or parquet";
                    return Err(Error::refused(problem));
                }
                (ExportSubject::Predictions(chosen), Some(format)) => {
                    export.pairs(chosen, format)?
                }
                (ExportSubject::Predictions(chosen), None) => {
                    export.articles(chosen, spec.format)?
                }
            };
            Ok(ExportReport { rows })
        })
    }
}

/// Each of its methods returns the number of rows that it wrote.
struct Export<'a, 'd> {
    context: Context<'a>,
    workspace: Workspace,
    destination: Destination<'d>,
}

impl Export<'_, '_> {
    fn dataset(self, name: &str, format: RowFormat) -> Result<u64> {
        let dataset = Dataset::open(&self.workspace, name)?;
        if !dataset.has_its_articles()? {
            let problem = format!("the articles of {} have changed", dataset.artifact.key());
            let advice = Advice::DrawDataset(Some(dataset.card.release));
            return Err(Error::refused(problem).advising(advice));
        }
        let path = self.destination.path();
        let rows = self.destination.write(|out| {
            let mut writer = RowWriter::new(format, out)?;
            dataset.flatten(|rows| {
                self.context.progress().check()?;
                writer.write(&rows)
            })?;
            writer.finish()
        })?;
        let is_ordinary_file = |path: &&Path| path.is_file() && !path.starts_with("/dev");
        if let Some(path) = path.filter(is_ordinary_file) {
            Destination::Path(&path.with_extension("card.md")).write_text(&dataset.card.card)?;
        }
        Ok(rows)
    }

    /// The formats with a row for each pair of label and article.
    fn pairs(self, spec: &PredictionsSpec, format: RowFormat) -> Result<u64> {
        let run = spec.open(&self.workspace)?;
        self.destination.write(|out| {
            let mut writer = RowWriter::new(format, out)?;
            for rows in spec.rows_of(&run) {
                self.context.progress().check()?;
                writer.write(&rows?)?;
            }
            writer.finish()
        })
    }

    /// The formats with a record for each article.
    fn articles(self, spec: &PredictionsSpec, format: ExportFormat) -> Result<u64> {
        let mut run = Run::open(&self.workspace, &spec.run)?;
        let corpus = only_corpus(&run, spec.corpus.as_deref())?;
        let corpus = Corpus::open(&self.workspace, &corpus)?;
        if matches!(format, ExportFormat::Bioasq | ExportFormat::Biocreative) {
            // These list every judged article, also one that was judged only for other labels.
            let chosen = chosen_labels(&run, &spec.labels)?;
            let labels = thresholds_in(&run, corpus.name())
                .map(|row| row.label.as_str())
                .filter(|&label| chosen.contains(label))
                .collect();
            return self.destination.write(|out| match format {
                ExportFormat::Bioasq => write_bioasq(out, &run, &corpus, labels),
                _ => write_biocreative(out, &run, &corpus, labels),
            });
        }

        narrow_to_labels(&mut run, &spec.labels)?;
        let references = References::read(&run, corpus.name())?;
        if format == ExportFormat::Ris {
            return references.write_ris(&corpus, self.destination);
        }
        references.write_pmids(self.destination)?;
        let all = references.predictions().count() as u64;
        let pmids = references.predictions().filter_map(|row| row.doc_id.pmid());
        let written = pmids.count() as u64;
        if written < all {
            let articles = counted(all - written, "article");
            let warning = Warning::new(format!("left out {articles} without a PMID"));
            self.context.observer.warn(warning);
        }
        Ok(written)
    }
}
