//! `litlabel backfill`: the main job, from diff to thresholds.

use litlabel_classify::Method;
use litlabel_store::Corpus;

use super::{
    DEFAULT_NAME, name,
    targets::{Period, RunArguments, Targets},
};
use crate::{
    context::Context,
    output::counted,
    samples::{Draws, Training},
    scoring::{Scoring, Task},
    task::TaskArgument,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backfill 2019
  litlabel backfill 2019 --label Cytoglobin --label Biomineralization --run two
  litlabel backfill 2019 --min-precision 0.9 --run strict
  litlabel backfill 2026 --dry-run --budget 20000
  litlabel backfill 2019 --method zsl --run zsl
  litlabel backfill --labels
  litlabel backfill 2026 --since 2020 --corpus cardiology --model ./my-model")]
#[command(group = clap::ArgGroup::new("sought").args(["release", "labels"]).required(true))]
pub struct Backfill {
    #[command(flatten)]
    targets: Targets,

    /// The articles to look in
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Only these descriptors or labels, by name or id
    #[arg(long, value_name = "NAME_OR_ID")]
    label: Vec<String>,

    /// Also propose articles that NLM indexed when it had the descriptor already; other methods than auto always do
    #[arg(long, conflicts_with = "labels")]
    include_later: bool,

    #[command(flatten)]
    result: RunArguments,

    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    share: TaskArgument,
}

impl Backfill {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.check()?;
        let workspace = self.share.edit(context)?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let mut sought = self.targets.labels(context, &workspace)?;
        sought.choose(&self.label)?;
        let labels = &sought.labels;
        let links = sought.links(context, &workspace, &corpus)?;

        let is_auto = self.scoring.method() == Method::Auto;
        let period = if is_auto && !self.include_later {
            Period::Earlier
        } else {
            Period::Any
        };
        let candidates = sought.candidates(context, &workspace, &corpus, links.as_ref(), period)?;
        if links.is_some() && corpus.indexed() < corpus.live() {
            context.warn(format_args!(
                "{} without headings cannot be chosen by host{}\n  \
                 help: in a corpus where no article has headings, every article is a candidate",
                counted(corpus.live() - corpus.indexed(), "article"),
                if is_auto {
                    ", and are judged where they have some of a descriptor's words"
                } else {
                    ""
                },
            ));
        }

        let training = (
            &corpus,
            links.as_ref().map_or(Training::Any, Training::Candidates),
        );
        let task = Task {
            run: &self.result.run,
            labels,
            candidates: &candidates,
            links: links.as_ref(),
            whole_corpus: true,
            include_later: self.include_later,
            samples: &Draws {
                labels,
                training,
                progress: &context.progress,
            },
            gold: &|| self.result.gold(&workspace, &corpus, &sought),
            parameters: sought.parameters(),
            source: sought.source.clone(),
        };
        self.scoring.run(context, &workspace, task).map(drop)
    }
}
