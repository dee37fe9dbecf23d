//! `litlabel dataset`.

use std::collections::BTreeSet;

use anyhow::ensure;
use clap::value_parser;
use litlabel_core::{Ratio, Release};
use litlabel_dataset::{Recipe, build_dataset};
use litlabel_store::{Corpus, DatasetCard, Key};

use super::{
    DEFAULT_NAME, name,
    targets::{heading_links, new_descriptors},
};
use crate::{context::Context, invocation::COMMAND, output::counted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel dataset 2019 && litlabel export --dataset 2019 --out mesh2019.parquet
  litlabel dataset 2024 --ratio 1:5 --candidates 200 --human-only --name small
  litlabel sql 'FROM dataset_sets WHERE reason IS NOT NULL'")]
pub struct Dataset {
    /// The release whose new descriptors get sets
    #[arg(value_name = "YEAR")]
    release: Release,

    /// The release to compare it with [default: the latest imported one before it]
    #[arg(long, value_name = "YEAR")]
    since: Option<Release>,

    /// The articles to draw from
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Candidates to background, once for each training set
    #[arg(long, default_values = ["1:1", "1:3"], value_delimiter = ',')]
    ratio: Vec<Ratio>,

    /// The most candidates in a training set
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    candidates: u32,

    /// The most positives in a test set
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..))]
    positives: u32,

    /// Decides which articles are drawn
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Leave out articles that were indexed by machine alone
    #[arg(long)]
    human_only: bool,

    /// The name of the result [default: YEAR, or YEAR-CORPUS for another corpus than the default]
    #[arg(long, value_parser = name)]
    name: Option<String>,
}

impl Dataset {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let candidates = self.candidates as usize;
        for ratio in &self.ratio {
            ensure!(
                ratio.own <= candidates,
                "the ratio {ratio} needs at least {} candidates",
                ratio.own
            );
        }
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let (since, labels) = new_descriptors(context, &workspace, self.release, self.since)?;
        let links = heading_links(context, &workspace, &corpus)?;
        let releases = [
            workspace.get(&Key::Mesh(since))?,
            workspace.get(&Key::Mesh(self.release))?,
        ];
        let suffix = if self.corpus == DEFAULT_NAME {
            String::new()
        } else {
            format!("-{}", self.corpus)
        };
        let recipe = Recipe {
            name: self.name.unwrap_or(format!("{}{suffix}", self.release)),
            release: self.release,
            ratios: BTreeSet::from_iter(self.ratio).into_iter().collect(),
            candidates,
            positives: self.positives as usize,
            seed: self.seed,
            skip_automated: self.human_only,
            parameters: vec![(COMMAND, serde_json::to_string(&context.words)?)],
            mesh_files: releases
                .iter()
                .flat_map(|release| release.files())
                .map(str::to_owned)
                .collect(),
        };
        let outcome = build_dataset(
            &workspace,
            &corpus,
            &links,
            &labels,
            &recipe,
            &context.progress,
        )?;
        for row in outcome
            .artifact
            .rows::<DatasetCard>()?
            .iter()
            .filter(|_| !outcome.unchanged)
        {
            context.say(format_args!("\n{}", row.card));
        }
        context.say(format_args!(
            "Dataset `{}`: {} for {}{}; the view `dataset_sets` says why a set is small",
            recipe.name,
            counted(outcome.artifact.counts().get("examples"), "example"),
            counted(labels.len() as u64, "descriptor"),
            context.outcome(&outcome),
        ));
        Ok(())
    }
}
