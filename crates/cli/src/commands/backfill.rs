//! `litlabel backfill`: the main job, from diff to thresholds.

use std::collections::BTreeMap;

use litlabel_classify::{Job, Method, classify};
use litlabel_store::{Corpus, Embeddings, Run, Workspace};

use super::{DEFAULT_NAME, name, targets::Targets, unchanged};
use crate::{
    context::Context,
    model::{ModelArguments, report_embedding},
    output::counted,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backfill 2019
  litlabel backfill 2019 --method zsl --run zsl
  litlabel backfill --labels
  litlabel backfill 2026 --since 2020 --corpus cardiology --model ./my-model")]
#[command(group = clap::ArgGroup::new("sought").args(["release", "labels"]).required(true))]
pub struct Backfill {
    #[command(flatten)]
    pub targets: Targets,

    /// The articles to look in
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    pub corpus: String,

    /// auto (terms and similarity together), match (any entry term occurs) or zsl (the sentence nearest
    /// to the descriptor's name)
    #[arg(long, default_value = "auto")]
    pub method: Method,

    /// The name of the result; an earlier run of that name is replaced
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    pub run: String,

    #[command(flatten)]
    pub model: ModelArguments,
}

impl Backfill {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.run_in(context, &context.edit()?)
    }

    pub fn run_in(&self, context: &Context, workspace: &Workspace) -> anyhow::Result<()> {
        let corpus = Corpus::open(workspace, &self.corpus)?;
        let (labels, candidates) = self.targets.candidates(context, workspace, &corpus)?;
        let model = self.method.needs_model().then(|| self.model.open(context)).transpose()?;
        let mut embeddings = model.as_ref().map(|model| Embeddings::new(workspace, &self.corpus, model));
        let job =
            Job { run: &self.run, corpus: &corpus, labels: &labels, candidates: &candidates, method: self.method };
        let outcome = classify(workspace, &job, embeddings.as_mut(), &context.progress)?;
        if let Some(embeddings) = embeddings.filter(|_| !outcome.unchanged) {
            report_embedding(context, embeddings.counts());
        }
        report_run(context, &self.run, &Run::open(workspace, &self.run)?, unchanged(&outcome));
        Ok(())
    }
}

fn report_run(context: &Context, name: &str, run: &Run, unchanged: &str) {
    let rows = run.thresholds();
    context.say(format_args!(
        "Run `{name}`: {} predicted, for {} of {}{unchanged}",
        counted(rows.iter().map(|row| row.predicted).sum(), "pair"),
        rows.iter().filter(|row| row.predicted > 0).count(),
        counted(rows.len() as u64, "label"),
    ));
    let mut notes = BTreeMap::<_, u64>::new();
    rows.iter().filter_map(|row| row.note.as_deref()).for_each(|note| *notes.entry(note).or_default() += 1);
    for (note, count) in notes {
        context.say(format_args!("  {}: {note}", counted(count, "label")));
    }
}
