//! `litlabel import articles`.

use std::path::PathBuf;

use indicatif::HumanCount;
use litlabel_core::Split;
use litlabel_ingest::{ArticleColumns, ArticleOptions, Format, import_articles, import_share};
use litlabel_mesh::link_headings;
use litlabel_store::{Counts, Kind, Outcome, Workspace};

use super::Files;
use crate::{
    commands::{DEFAULT_NAME, name},
    context::Context,
    output::counted,
    task::TaskArgument,
};

const TABLES: &str = "Options for tables whose columns have unusual names";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import articles baseline/ updatefiles/
  litlabel import articles search.nbib library.ris
  litlabel import articles allMeSH_2022.zip --corpus bioasq --encoding latin1
  litlabel import articles coded.csv --corpus mine --split train --abstract-column Summary --label-column Theme")]
pub struct Articles {
    #[command(flatten)]
    pub(super) files: Files,

    /// The corpus to add to
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    pub(super) corpus: String,

    /// Mark the articles as train, dev or test
    #[arg(long)]
    split: Option<Split>,

    /// pubmed (XML), bioasq, medline or nbib, ris, csv, tsv, jsonl, parquet, hoc or setn [default: told from the content]
    #[arg(long)]
    format: Option<Format>,

    /// [default: pmid, id, doi and the like; else an id is made from the text]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    id_column: Option<String>,

    /// [default: title]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    title_column: Option<String>,

    /// [default: abstract or text]
    #[arg(long, alias = "text-column", value_name = "COLUMN", help_heading = TABLES)]
    abstract_column: Option<String>,

    /// [default: year or date]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    year_column: Option<String>,

    /// MeSH headings, as names or UIs [default: mesh or meshMajor]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    mesh_column: Option<String>,

    /// A list of your own labels or, repeated, a column of 0 and 1 for each [default: label or labels,
    /// else every column of 0 and 1]
    #[arg(long, value_name = "COLUMN", help_heading = TABLES)]
    label_column: Vec<String>,

    /// What separates a list's items within a cell [default: ; or | or a line break]
    #[arg(long, value_name = "CHARACTER", help_heading = TABLES)]
    list_separator: Option<char>,
    #[command(flatten)]
    pub(super) share: TaskArgument,
}

impl Articles {
    pub(super) fn options(&self) -> ArticleOptions {
        let columns = ArticleColumns {
            id: self.id_column.clone(),
            title: self.title_column.clone(),
            abstract_text: self.abstract_column.clone(),
            year: self.year_column.clone(),
            mesh: self.mesh_column.clone(),
            labels: self.label_column.clone(),
            list_separator: self.list_separator,
        };
        ArticleOptions {
            split: self.split,
            encoding: self.files.encoding,
            format: self.format,
            columns,
        }
    }
}

pub fn add_articles(
    context: &Context,
    workspace: &Workspace,
    corpus: &str,
    files: &[PathBuf],
    options: &ArticleOptions,
) -> anyhow::Result<()> {
    if workspace.task().is_some() {
        let read = import_share(workspace, corpus, files, options, &context.progress)?;
        context.say(format_args!(
            "Read {}",
            counted(read.get("records"), "record")
        ));
        return Ok(());
    }
    let import = import_articles(workspace, corpus, files, options, &context.progress)?;
    let read = |name| import.read.get(name);
    context.say(format_args!(
        "Read {}: {} with an abstract, {} indexed with {}; {}",
        counted(read("records"), "record"),
        HumanCount(read("with_abstract")),
        HumanCount(read("indexed")),
        counted(read("headings"), "heading"),
        counted(read("deletions"), "deletion"),
    ));
    report_tables(context, &import.read);
    let counts = import.outcome.artifact.counts();
    let replaced = match counts.get("records") - counts.get("live") {
        0 => String::new(),
        count => format!(", after {} repeated, revised or deleted", HumanCount(count)),
    };
    let live = counted(counts.get("live"), "article");
    context.say(format_args!(
        "Corpus `{corpus}`: {live}{replaced}{}",
        context.outcome(&import.outcome)
    ));
    let links = link_headings(workspace, corpus)?;
    if !workspace.list(Kind::Mesh)?.is_empty() {
        report_unresolved(context, &links);
    }
    Ok(())
}

pub fn report_unresolved(context: &Context, links: &Outcome) {
    let counts = links.artifact.counts();
    if counts.get("unresolved") > 0 {
        context.warn(format_args!(
            "no imported release knows {} ({}); such headings are kept as names\n  \
             help: see them with `litlabel sql 'FROM heading_names WHERE ui IS NULL'`",
            counted(counts.get("unresolved"), "heading name"),
            counted(counts.get("unresolved_uses"), "use"),
        ));
    }
}

/// Says what was decided about a table, and what in it could not be used.
fn report_tables(context: &Context, read: &Counts) {
    if read.get("labelled") > 0 {
        let columns: Vec<_> = read.named("label column ").collect();
        let from = if columns.is_empty() {
            String::new()
        } else {
            format!(", from the columns {}", columns.join(", "))
        };
        context.say(format_args!(
            "Your own labels: on {}{from}",
            counted(read.get("labelled"), "record")
        ));
    }
    for column in read.named("doubtful column ") {
        context.warn(format_args!(
            "the column `{column}` holds more than 0 and 1, so it is not taken for a label\n  \
             help: if it is one, name the label columns with `--label-column`"
        ));
    }
    if read.get("rows_without_text") > 0 {
        let rows = counted(read.get("rows_without_text"), "row");
        context.warn(format_args!(
            "left out {rows} without a title, an abstract or a numeric id"
        ));
    }
    if read.get("unread_years") > 0 {
        context.warn(format_args!(
            "found no year of four digits in {}",
            counted(read.get("unread_years"), "date")
        ));
    }
}
