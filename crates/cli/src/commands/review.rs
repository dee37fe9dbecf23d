//! `litlabel review`: a sheet for a curator, and the verdicts that come back.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use anyhow::{Context as _, ensure};
use clap::value_parser;
use litlabel_core::DocId;
use litlabel_eval::{Chosen, choose_for_review};
use litlabel_ingest::{Encoding, read_verdicts};
use litlabel_store::{Corpus, Run, Verdicts, Workspace};
use serde::{Deserialize, Serialize};

use super::{DEFAULT_NAME, chosen_labels, name, only_corpus};
use crate::{
    context::Context,
    gold::{Names, with_ids},
    invocation::{self, COMMAND},
    output::{counted, write_to},
    precision::RandomRows,
    rows::{Format, RowWriter},
};

#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  litlabel review export --out sheet.csv
  litlabel review import sheet.csv
  litlabel review precision")]
pub enum Review {
    /// Write the articles whose verdicts would tell most, as a sheet to fill in
    #[command(after_help = "\
Examples:
  litlabel review export --out sheet.csv
  litlabel review export --run strict --per-label 40 --label Biomineralization --out sheet.csv

Write yes or no in the column `verdict`. Rows may be left empty, sorted or deleted.")]
    Export {
        #[command(flatten)]
        subject: Subject,

        /// How many articles to choose for each label
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=100_000))]
        per_label: u32,

        /// Only these labels, by id or name
        #[arg(long)]
        label: Vec<String>,

        /// The CSV file to write; one that exists is never replaced [default: standard output]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Keep a sheet's verdicts for good, and fit the run again with them
    #[command(
        after_help = "Examples:\n  litlabel review import sheet.csv\n  litlabel review import sheet.csv --encoding windows-1252"
    )]
    Import {
        /// The sheet, with the columns label, doc_id and verdict
        file: PathBuf,

        #[command(flatten)]
        subject: Subject,

        /// The file's encoding [default: UTF-8, or UTF-16 by its byte order mark]
        #[arg(long)]
        encoding: Option<Encoding>,

        /// Leave the run's scores as they are
        #[arg(long)]
        no_refit: bool,
    },
    /// Estimate each label's precision from the verdicts on randomly chosen predictions
    #[command(after_help = "Examples:\n  litlabel review precision --run strict")]
    Precision(Subject),
}

#[derive(clap::Args)]
pub struct Subject {
    /// The run under review
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// Its corpus, if it has several
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
}

/// The score is left out, so that it sways nobody.
#[derive(Serialize, Deserialize)]
struct SheetRow {
    label: String,
    name: String,
    doc_id: DocId,
    verdict: Option<String>,
    title: Option<String>,
    evidence: Option<String>,
    #[serde(rename = "abstract")]
    abstract_text: Option<String>,
    chosen: String,
}

impl Subject {
    fn open(&self, workspace: &Workspace) -> anyhow::Result<(Run, String)> {
        let run = Run::open(workspace, &self.run)?;
        let corpus = only_corpus(&run, &self.run, self.corpus.as_deref())?.into();
        Ok((run, corpus))
    }
}

fn names(run: &Run) -> Names<'_> {
    run.thresholds()
        .iter()
        .map(|row| (&*row.label, &*row.name))
        .collect()
}

impl Review {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Export {
                subject,
                per_label,
                label,
                out,
            } => {
                if let Some(path) = out.as_ref().filter(|path| {
                    path.metadata()
                        .is_ok_and(|file| file.is_file() && file.len() > 0)
                }) {
                    anyhow::bail!(
                        "{} exists, and may hold verdicts\n  help: name another file, or remove it",
                        path.display()
                    );
                }
                let rows = sheet(
                    &Workspace::open(context.root())?,
                    &subject,
                    per_label as usize,
                    &label,
                )?;
                let written = write_to(out.as_deref(), |out| {
                    let mut writer = RowWriter::new(Format::Csv, out)?;
                    writer.write(&rows)?;
                    writer.finish()
                })?;
                context.note(format_args!(
                    "Chose {} for review: write yes or no in the column `verdict`",
                    counted(written, "row")
                ));
                Ok(())
            }
            Self::Import {
                file,
                subject,
                encoding,
                no_refit,
            } => {
                let run = import(context, &subject, read_verdicts(&file, encoding)?)?;
                let command = run
                    .artifact()
                    .parameter(COMMAND)
                    .filter(|_| !no_refit && run.artifact().parameter("method") == Some("auto"));
                let Some(words) = command
                    .map(serde_json::from_str::<Vec<String>>)
                    .transpose()?
                else {
                    return Ok(());
                };
                let refit = invocation::parse(&words)?.run(&context.running(words));
                refit.context("the verdicts are kept, but the run could not be fitted again")
            }
            Self::Precision(subject) => {
                let workspace = Workspace::open(context.root())?;
                let (run, corpus) = subject.open(&workspace)?;
                let verdicts = Verdicts::read(&workspace, &corpus)?;
                let random_rows = RandomRows::new(&run, &corpus, &verdicts)?;
                context.show(random_rows.by_label());
                context.say(random_rows.total());
                Ok(())
            }
        }
    }
}

fn sheet(
    workspace: &Workspace,
    subject: &Subject,
    count: usize,
    only: &[String],
) -> anyhow::Result<Vec<SheetRow>> {
    let (run, corpus) = subject.open(workspace)?;
    let chosen = chosen_labels(&run, &subject.run, only)?;
    let mut sheet = Vec::new();
    for predictions in run.predictions(Some(&corpus)) {
        let predictions = predictions?;
        let wanted = predictions
            .chunk_by(|a, b| a.label == b.label)
            .filter(|rows| chosen.contains(&*rows[0].label));
        sheet.extend(wanted.flat_map(|rows| choose_for_review(rows, count)).map(
            |(row, chosen)| {
                SheetRow {
                    label: row.label.clone(),
                    name: row.name.clone(),
                    doc_id: row.doc_id.clone(),
                    verdict: None,
                    title: None,
                    evidence: row.evidence.clone(),
                    abstract_text: None,
                    chosen: if chosen == Chosen::Random {
                        "random"
                    } else {
                        "uncertain"
                    }
                    .into(),
                }
            },
        ));
    }
    let mut places = HashMap::<_, Vec<_>>::new();
    sheet
        .iter()
        .enumerate()
        .for_each(|(place, row)| places.entry(row.doc_id.clone()).or_default().push(place));
    let corpus = Corpus::open(workspace, &corpus)?;
    for part in corpus.parts() {
        for document in corpus.documents(part)? {
            for &place in places.get(&document.doc_id).into_iter().flatten() {
                (sheet[place].title, sheet[place].abstract_text) =
                    (document.title.clone(), document.abstract_text.clone());
            }
        }
    }
    Ok(sheet)
}

fn import(
    context: &Context,
    subject: &Subject,
    marks: Vec<litlabel_ingest::Mark>,
) -> anyhow::Result<Run> {
    let workspace = context.edit()?;
    let (run, corpus) = subject.open(&workspace)?;
    let names = names(&run);
    let marks = with_ids(marks, &names);
    ensure!(
        !marks.is_empty(),
        "the sheet has no verdict yet\n  help: write yes or no in the column `verdict`"
    );
    if let Some(mark) = marks
        .iter()
        .find(|mark| names.iter().all(|(id, _)| *id != mark.label))
    {
        anyhow::bail!(
            "run `{}` has no label `{}`, so nothing was imported\n  help: name the sheet's run with `--run`",
            subject.run,
            mark.label
        );
    }
    let mut strays: HashSet<_> = marks
        .iter()
        .map(|mark| (mark.label.clone(), mark.doc_id.clone()))
        .collect();
    for predictions in run.predictions(Some(&corpus)) {
        predictions?
            .into_iter()
            .for_each(|row| _ = strays.remove(&(row.label, row.doc_id)));
    }
    if let Some((label, doc_id)) = strays.iter().min() {
        let count = counted(strays.len() as u64, "verdict");
        context.warn(format_args!(
            "this run has no prediction for {count}, such as article {doc_id} under {label}; all are kept"
        ));
    }
    let (count, right) = (marks.len(), marks.iter().filter(|mark| mark.value).count());
    let earlier = Verdicts::read(&workspace, &corpus)?;
    let random_rows = RandomRows::new(&run, &corpus, &earlier)?;
    Verdicts::add(
        &workspace,
        &corpus,
        marks
            .into_iter()
            .map(|mark| random_rows.verdict(mark))
            .collect(),
    )?;
    context.say(format_args!(
        "Kept {}: {right} yes, {} no",
        counted(count as u64, "verdict"),
        count - right
    ));
    context.say(RandomRows::new(&run, &corpus, &Verdicts::read(&workspace, &corpus)?)?.total());
    Ok(run)
}
