//! `litlabel review`: a sheet for a curator, and the verdicts that come back.

use std::{io, path::PathBuf};

use clap::value_parser;
use litlabel_engine::{
    DEFAULT_NAME, Encoding, ImportVerdictsSpec, Refit, ReviewSpec, SheetFormat, SheetSpec,
    UndoSpec, counted,
};

use super::scoring::print_scoring;
use crate::{context::Context, options::name, show::review, terminal::console::Console};

#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  litlabel review export --out sheet.csv
  litlabel review import sheet.csv
  litlabel review precision")]
pub enum Review {
    /// Write the articles whose verdicts would tell most, as a sheet to fill in
    Export(Export),
    /// Keep a sheet's verdicts for good, and fit the run again with them
    Import(Import),
    /// Take back an imported sheet, so that the verdicts before it hold again
    Undo(Undo),
    /// Estimate each label's precision from the verdicts on randomly chosen predictions
    Precision(Precision),
}

impl Review {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Export(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Undo(command) => command.run(context),
            Self::Precision(command) => command.run(context),
        }
    }
}

#[derive(clap::Args)]
struct ReviewedRun {
    /// The run under review
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// Its corpus, if it has several
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,
}

#[derive(clap::Args)]
struct ChangeOptions {
    #[command(flatten)]
    reviewed: ReviewedRun,

    /// Your name, for the history of verdicts [default: your login name]
    #[arg(long, value_name = "NAME", env = "LITLABEL_REVIEWER")]
    reviewer: Option<String>,

    /// Leave the run's scores as they are
    #[arg(long)]
    no_refit: bool,
}

impl ChangeOptions {
    fn spec(self) -> ReviewSpec {
        let login_name = std::env::var("USER").or(std::env::var("USERNAME")).ok();
        ReviewSpec {
            run: self.reviewed.run,
            corpus: self.reviewed.corpus,
            reviewer: self.reviewer.or(login_name),
            refit: !self.no_refit,
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel review export --out sheet.csv
  litlabel review export --run strict --per-label 40 --label Biomineralization --out sheet.xlsx

Write yes or no in the column `verdict`. Rows may be left empty, sorted or deleted.")]
pub struct Export {
    #[command(flatten)]
    reviewed: ReviewedRun,

    /// How many articles to choose for each label
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..=100_000))]
    per_label: u32,

    /// Only these labels, by id or name
    #[arg(long)]
    label: Vec<String>,

    /// The file to write: an Excel workbook if its name ends in .xlsx, else CSV. One that exists is never replaced [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    fn run(self, context: &Context) -> anyhow::Result<()> {
        let extension = self.out.as_ref().and_then(|path| path.extension());
        let format = match extension {
            Some(extension) if extension.eq_ignore_ascii_case("xlsx") => SheetFormat::Xlsx,
            _ => SheetFormat::Csv,
        };
        let spec = SheetSpec {
            run: self.reviewed.run,
            corpus: self.reviewed.corpus,
            labels: self.label,
            per_label: self.per_label,
            format,
        };
        let console = &context.console;
        let report = console.write_to(self.out.as_deref(), |destination| {
            context.project.write_sheet(&spec, destination, console)
        })?;
        console.record_report(&report);
        console.note(format!(
            "Chose {} for review: write yes or no in the column `verdict`",
            counted(report.rows, "row")
        ));
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel review import sheet.csv
  litlabel review import sheet.csv --encoding windows-1252")]
pub struct Import {
    /// The sheet, with the columns label, doc_id and verdict
    file: PathBuf,

    /// The file's encoding [default: UTF-8, or UTF-16 by its byte order mark]
    #[arg(long)]
    encoding: Option<Encoding>,

    #[command(flatten)]
    options: ChangeOptions,
}

impl Import {
    fn run(self, context: &Context) -> anyhow::Result<()> {
        let spec = ImportVerdictsSpec {
            review: self.options.spec(),
            file: self.file,
            encoding: self.encoding,
        };
        let report = context.project.import_verdicts(&spec, &context.console)?;
        context.console.record_report(&report);
        Ok(print_refit(&context.console, &report.refit)?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel review undo
  litlabel sql 'FROM verdict_history' && litlabel review undo --change 3")]
pub struct Undo {
    /// The change's number in the view verdict_history [default: the latest that still stands]
    #[arg(long, value_name = "N")]
    change: Option<u64>,

    #[command(flatten)]
    options: ChangeOptions,
}

impl Undo {
    fn run(self, context: &Context) -> anyhow::Result<()> {
        let spec = UndoSpec {
            review: self.options.spec(),
            change: self.change,
        };
        let console = &context.console;
        let report = context.project.undo_verdicts(&spec, console)?;
        console.record_report(&report);
        console.say(review::undone(&report.change));
        Ok(print_refit(console, &report.refit)?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  litlabel review precision --run strict")]
pub struct Precision {
    #[command(flatten)]
    reviewed: ReviewedRun,
}

impl Precision {
    fn run(self, context: &Context) -> anyhow::Result<()> {
        let spec = ReviewSpec {
            run: self.reviewed.run,
            corpus: self.reviewed.corpus,
            ..ReviewSpec::default()
        };
        let console = &context.console;
        let report = context.project.precision(&spec, console)?;
        console.record_report(&report);
        console.show(review::precision_by_label(&report))?;
        console.say(review::total_precision(&report));
        Ok(())
    }
}

fn print_refit(console: &Console, refit: &Refit) -> io::Result<()> {
    match refit {
        Refit::Done(report) => print_scoring(console, report),
        Refit::Skipped | Refit::Postponed => Ok(()),
    }
}
