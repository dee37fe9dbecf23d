//! One module per command: its arguments, its examples, and the stages that it runs.

mod backfill;
mod backtest;
mod classify;
mod clean;
mod completions;
mod dataset;
mod demo;
mod diff;
mod embed;
mod eval;
mod export;
mod fetch;
mod import;
mod predict;
mod report;
mod review;
mod sql;
mod status;
mod targets;
mod train;

use std::collections::BTreeSet;

use anyhow::{Context as _, ensure};
use litlabel_store::Run;

use crate::context::Context;

/// The name of the corpus and of the run where the user gives none.
pub const DEFAULT_NAME: &str = "default";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the whole job on a small built-in sample
    Demo(demo::Demo),
    /// Download MeSH, PubMed or a labelled corpus, and print the files' paths
    Fetch(fetch::Fetch),
    /// Bring MeSH, articles or your own labels into the workspace
    #[command(subcommand)]
    Import(import::Import),
    /// Compare two MeSH releases, and link each new descriptor to its hosts
    Diff(diff::Diff),
    /// Draw training and test sets for each new descriptor of a release
    Dataset(dataset::Dataset),
    /// Find the articles that deserve each new descriptor of a release
    Backfill(backfill::Backfill),
    /// Estimate a method's quality on your corpus, by hiding old descriptors
    Backtest(backtest::Backtest),
    /// Have a curator check predictions, and learn from the verdicts
    #[command(subcommand)]
    Review(review::Review),
    /// Run a method on a dataset, or on every article of a corpus
    Classify(classify::Classify),
    /// Train LitMC-BERT or a baseline on a labelled corpus
    Train(train::Train),
    /// Label a corpus with a trained model
    Predict(predict::Predict),
    /// Measure predictions against gold labels
    Eval(eval::Eval),
    /// Store all sentences of a corpus with their vectors
    Embed(embed::Embed),
    /// Write a run's predictions, or a dataset, to a file
    Export(export::Export),
    /// Query the workspace in DuckDB's SQL
    Sql(sql::Sql),
    /// Write a run's results as one HTML file, to read or to hand on
    Report(report::Report),
    /// Show what the workspace holds, what is out of date, and what to run next
    Status(status::Status),
    /// Free files that nothing needs; never verdicts or models
    Clean(clean::Clean),
    /// Print a shell's completions
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(context),
            Self::Fetch(command) => command.run(context),
            Self::Dataset(command) => command.run(context),
            Self::Import(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Backfill(command) => command.run(context),
            Self::Backtest(command) => command.run(context),
            Self::Review(command) => command.run(context),
            Self::Classify(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Train(command) => command.run(context),
            Self::Predict(command) => command.run(context),
            Self::Embed(command) => command.run(context),
            Self::Export(command) => command.run(context),
            Self::Sql(command) => command.run(context),
            Self::Report(command) => command.run(context),
            Self::Status(command) => command.run(context),
            Self::Clean(command) => command.run(context),
            Self::Completions(command) => command.run(),
        }
    }
}

/// A corpus's or a run's name.
fn name(text: &str) -> Result<String, &'static str> {
    let usable = !text.trim().is_empty() && text.len() <= 200 && !text.contains(char::is_control);
    if usable {
        Ok(text.into())
    } else {
        Err("a name is one line of up to 200 bytes")
    }
}

/// The corpora that a run has judged, or the wanted one of them.
fn corpora<'a>(run: &'a Run, name: &str, wanted: Option<&str>) -> anyhow::Result<Vec<&'a str>> {
    let all = Vec::from_iter(
        run.thresholds()
            .iter()
            .map(|row| row.corpus.as_str())
            .collect::<BTreeSet<_>>(),
    );
    ensure!(
        !all.is_empty(),
        "run `{name}` has no predictions\n  help: a trained model makes them with `litlabel predict`"
    );
    let chosen: Vec<_> = all
        .iter()
        .copied()
        .filter(|corpus| wanted.is_none_or(|wanted| wanted == *corpus))
        .collect();
    ensure!(
        !chosen.is_empty(),
        "run `{name}` has no corpus `{}`\n  it scored `{}`",
        wanted.unwrap_or_default(),
        all.join("`, `")
    );
    Ok(chosen)
}

fn only_corpus<'a>(run: &'a Run, name: &str, wanted: Option<&str>) -> anyhow::Result<&'a str> {
    let chosen = corpora(run, name, wanted)?;
    ensure!(
        chosen.len() == 1,
        "run `{name}` has several corpora\n  help: choose among {} with `--corpus`",
        chosen.join(", ")
    );
    Ok(chosen[0])
}

/// The ids of the run's labels that these ids or names mean, in any letter case; all if none is given.
fn chosen_labels<'a>(
    run: &'a Run,
    name: &str,
    wanted: &[String],
) -> anyhow::Result<BTreeSet<&'a str>> {
    let mut chosen = BTreeSet::new();
    for text in wanted {
        let means = |own: &String| own.to_lowercase() == text.to_lowercase();
        let found = run
            .thresholds()
            .iter()
            .find(|row| means(&row.label) || means(&row.name));
        chosen.insert(
            found
                .with_context(|| format!("run `{name}` has no label `{text}`"))?
                .label
                .as_str(),
        );
    }
    chosen.extend(
        run.thresholds()
            .iter()
            .filter(|_| wanted.is_empty())
            .map(|row| row.label.as_str()),
    );
    Ok(chosen)
}
