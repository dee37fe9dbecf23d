//! `litlabel backfill`: the main job, from diff to thresholds.

use litlabel_store::Corpus;

use super::{
    DEFAULT_NAME, name,
    targets::{RunArguments, Targets},
};
use crate::{
    context::Context,
    samples::{Draws, Old, PRACTICE_SIZE, Training},
    scoring::{Scoring, Task},
    task::TaskArgument,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backfill 2019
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

    #[command(flatten)]
    result: RunArguments,

    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    share: TaskArgument,
}

impl Backfill {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.settings()?;
        let workspace = self.share.edit(context)?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let sought = self.targets.labels(context, &workspace)?;
        let (labels, links) = (&sought.labels, sought.links(context, &workspace, &corpus)?);
        let old = links
            .as_ref()
            .zip(sought.releases)
            .map(|(links, (since, _))| Old::new(&workspace, (&corpus, links), since, PRACTICE_SIZE));
        let training = (&corpus, links.as_ref().map_or(Training::Any, Training::Candidates));

        let task = Task {
            run: &self.result.run,
            labels,
            candidates: &sought.candidates(context, &workspace, &corpus, links.as_ref())?,
            links: links.as_ref(),
            whole_corpus: true,
            samples: &Draws { labels, training, practice: old.transpose()?, progress: &context.progress },
            gold: &|| self.result.gold(&workspace, &corpus, &sought),
            parameters: sought.parameters(),
            source: sought.source.clone(),
        };
        self.scoring.run(context, &workspace, task).map(drop)
    }
}
