//! `litlabel backfill`: the main job, from diff to thresholds.

use std::path::PathBuf;

use litlabel_store::Corpus;

use super::{
    DEFAULT_NAME, name,
    targets::{Targets, names},
};
use crate::{
    context::Context,
    gold,
    samples::{Draws, Old, PRACTICE_SIZE, Training},
    scoring::{Scoring, Task},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backfill 2019
  litlabel backfill 2019 --min-precision 0.9 --run strict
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

    /// The name of the result; an earlier run of that name is replaced
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// Gold labels for `--threshold oracle`, as for `eval`
    #[arg(long, value_name = "FILE", requires = "threshold")]
    gold: Option<PathBuf>,

    #[command(flatten)]
    scoring: Scoring,
}

impl Backfill {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.settings()?;
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let sought = self.targets.labels(context, &workspace)?;
        let (labels, links) = (&sought.labels, sought.links(context, &workspace, &corpus)?);
        let old = links
            .as_ref()
            .zip(sought.releases)
            .map(|(links, (since, _))| Old::new(&workspace, (&corpus, links), since, PRACTICE_SIZE));
        let training = (&corpus, links.as_ref().map_or(Training::Any, Training::Candidates));
        let release = sought.releases.map(|(_, release)| release);
        let task = Task {
            run: &self.run,
            labels,
            candidates: &sought.candidates(context, &workspace, &corpus, links.as_ref())?,
            links: links.as_ref(),
            whole_corpus: true,
            samples: &Draws { labels, training, practice: old.transpose()?, progress: &context.progress },
            gold: &|| match &self.gold {
                Some(path) => gold::from_file(path, &names(labels)),
                None => gold::from_corpus(&workspace, &corpus, names(labels), release),
            },
            parameters: release.map(|release| ("release", release.to_string())).into_iter().collect(),
        };
        self.scoring.run(context, &workspace, task).map(drop)
    }
}
