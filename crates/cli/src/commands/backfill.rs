//! `litlabel backfill`: the main job, from diff to thresholds.

use std::collections::BTreeMap;

use litlabel_classify::{Job, Method, classify};
use litlabel_core::Release;
use litlabel_dataset::select_candidates;
use litlabel_mesh::{link_headings, new_labels, previous_release};
use litlabel_store::{Corpus, Embeddings, HeadingLinks, Run, Workspace};

use super::{DEFAULT_NAME, diff, import::report_unresolved, name, unchanged};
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
  litlabel backfill 2026 --since 2020 --corpus cardiology --model ./my-model")]
pub struct Backfill {
    /// The release whose new descriptors are looked for
    #[arg(value_name = "YEAR")]
    pub release: Release,

    /// The release to compare it with [default: the latest imported one before it]
    #[arg(long, value_name = "YEAR")]
    pub since: Option<Release>,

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
        self.run_in(context, &Workspace::edit(context.root())?)
    }

    pub fn run_in(&self, context: &Context, workspace: &Workspace) -> anyhow::Result<()> {
        let corpus = Corpus::open(workspace, &self.corpus)?;
        let since = self.since.map_or_else(|| previous_release(workspace, self.release), Ok)?;
        diff::compare(context, workspace, since, self.release)?;
        let labels = new_labels(workspace, self.release)?;

        let links = link_headings(workspace, &self.corpus)?;
        report_unresolved(context, &links);
        let links = HeadingLinks::read(&links.artifact)?;
        let candidates =
            select_candidates(workspace, &corpus, &links, &self.release.to_string(), &labels, &context.progress)?;
        let counts = candidates.artifact.counts();
        context.say(format_args!(
            "Candidates: {} of descriptor and article, in {} of {}{}",
            counted(counts.get("pairs"), "pair"),
            indicatif::HumanCount(counts.get("articles")),
            counted(corpus.live(), "article"),
            unchanged(&candidates),
        ));
        if corpus.indexed() > 0 && corpus.indexed() < corpus.live() {
            context.warn(format_args!(
                "{} without headings cannot be chosen by host\n  \
                 help: in a corpus where no article has headings, every article is a candidate",
                counted(corpus.live() - corpus.indexed(), "article")
            ));
        }

        let model = self.method.needs_model().then(|| self.model.open(context)).transpose()?;
        let mut embeddings = model.as_ref().map(|model| Embeddings::new(workspace, &self.corpus, model));
        let job = Job {
            run: &self.run,
            corpus: &corpus,
            labels: &labels,
            candidates: &candidates.artifact,
            method: self.method,
        };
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
        counted(rows.len() as u64, "descriptor"),
    ));
    let mut notes = BTreeMap::<_, u64>::new();
    rows.iter().filter_map(|row| row.note.as_deref()).for_each(|note| *notes.entry(note).or_default() += 1);
    for (note, count) in notes {
        context.say(format_args!("  {}: {note}", counted(count, "descriptor")));
    }
}
