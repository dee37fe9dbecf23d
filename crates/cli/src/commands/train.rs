//! `litlabel train`.

use std::time::Duration;

use anyhow::{anyhow, ensure};
use clap::value_parser;
use litlabel_encoder::{BertEncoder, ModelOptions};
use litlabel_litmc::{
    Data, Method, Model, Preset, Recipe, Selection, Settings, Thresholds, combine, start_run,
    train, trained_model,
};
use litlabel_store::{Corpus, Key, Workspace, seeds};

use super::{DEFAULT_NAME, name};
use crate::{
    context::Context,
    model::{self, DeviceArgument},
    output::counted,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel train --corpus hoc --method tfidf --run tfidf
  litlabel train --corpus hoc --method litmc --run litmc --set max_tokens=512
  litlabel train --corpus hoc --method ensemble --of litmc --of tfidf --run both
  litlabel train --corpus litcovid --preset paper --seeds 10 --run paper

If it is interrupted, the same command goes on from its last checkpoint.")]
pub struct Train {
    /// The labelled articles. Those in no split are trained on, and the test split never is
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// litmc, linear, binary, mlnet, tfidf (takes seconds) or ensemble
    #[arg(long, default_value = "litmc")]
    method: Method,

    /// The name of the result; an earlier run of that name is replaced, but its model is kept
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: String,

    /// The trained runs that an ensemble is made of
    #[arg(long, value_name = "RUN", value_parser = name)]
    of: Vec<String>,

    /// Learn only these labels
    #[arg(long)]
    label: Vec<String>,

    /// Train on at most so many articles
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,

    /// dev (one for all labels, tuned on the dev split), dev-per-label, or a number [default: dev; 0.5 for
    /// mlnet and for the paper's preset]
    #[arg(long)]
    threshold: Option<Thresholds>,

    /// The backbone, as for `backfill` [default: minilm; biobert for the paper's preset]
    #[arg(long, value_name = "ID_OR_FOLDER")]
    model: Option<String>,

    /// Whether text is put in lower case first [default: what the model's files say]
    #[arg(long, value_name = "true|false")]
    lowercase: Option<bool>,

    /// cpu (for a small backbone on a few cores) or paper
    #[arg(long, default_value = "cpu")]
    preset: Preset,

    /// Change a setting of the preset; docs/training.md lists them
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,

    /// Short for `--set epochs=N`
    #[arg(long, value_name = "N")]
    epochs: Option<u32>,

    /// Short for `--set seed=N`
    #[arg(long, value_name = "N")]
    seed: Option<u32>,

    /// Repeat with so many seeds, as the runs NAME/seed-0 and so on
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..))]
    seeds: Option<u16>,

    /// Ablation: predict the labels from the first token alone
    #[arg(long)]
    no_label_module: bool,

    /// Ablation: do without the task on pairs of labels
    #[arg(long)]
    no_pair_module: bool,

    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    checkpoint_every: u64,
    #[command(flatten)]
    device: DeviceArgument,
}

impl Train {
    fn settings(&self) -> anyhow::Result<Settings> {
        let mut settings = Settings::new(self.method, self.preset);
        (settings.label_module, settings.pair_module) =
            (!self.no_label_module, !self.no_pair_module);
        let short = [("epochs", self.epochs), ("seed", self.seed)]
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        for assignment in short.chain(self.set.iter().cloned()) {
            settings
                .set(&assignment)
                .map_err(|problem| anyhow!(problem))?;
        }
        Ok(settings)
    }

    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (settings, method, device) = (self.settings()?, self.method, self.device.open()?);
        ensure!(
            (method == Method::Ensemble) != self.of.is_empty(),
            "`--method ensemble` and `--of RUN` go together"
        );
        ensure!(
            method == Method::Litmc || !(self.no_label_module || self.no_pair_module),
            "only `--method litmc` has modules to leave out"
        );
        let workspace = context.edit()?;
        ensure!(
            self.seeds.is_none() || workspace.find(&Key::Run(self.run.clone()))?.is_none(),
            "a single run is named `{}`, so the name cannot stand for repeats\n  help: choose another with `--run`",
            self.run
        );
        let selection = Selection {
            labels: self.label.clone(),
            limit: self.limit.map(|limit| limit as usize),
        };
        let data = Data::read(&Corpus::open(&workspace, &self.corpus)?, &selection)?;
        data.warnings
            .iter()
            .for_each(|warning| context.warn(warning));
        let (trained, dev) = data.sizes();
        context.say(format_args!(
            "{}, with {} for training and {dev} for dev",
            counted(data.labels.len() as u64, "label"),
            counted(trained as u64, "article")
        ));

        let paper = self.preset == Preset::Paper;
        let thresholds = self
            .threshold
            .unwrap_or(if paper || method == Method::Mlnet {
                Thresholds::Fixed(0.5)
            } else {
                Thresholds::Dev
            });
        if method == Method::Ensemble {
            let models = seeds::expand(&workspace, &self.of)?
                .iter()
                .map(|run| trained_model(&workspace, run))
                .collect::<Result<Vec<_>, _>>()?;
            return publish(
                context,
                &workspace,
                &self.run,
                &combine(
                    &workspace,
                    &data,
                    &models,
                    (thresholds, &device),
                    &context.progress,
                )?,
            );
        }
        let open = || {
            let (name, folder, _) = model::find(
                context,
                self.model
                    .as_deref()
                    .unwrap_or(if paper { "biobert" } else { "minilm" }),
            )?;
            anyhow::Ok(BertEncoder::open(
                name,
                &folder,
                &ModelOptions {
                    lowercase: self.lowercase,
                    device,
                    ..ModelOptions::default()
                },
            )?)
        };
        let encoder = (method != Method::Tfidf).then(open).transpose()?;
        let (backbone, checkpoint_interval) = (
            encoder.as_ref().map(|encoder| (encoder, self.lowercase)),
            Duration::from_secs(self.checkpoint_every),
        );
        let mut earlier = seeds::expand(&workspace, std::slice::from_ref(&self.run))?;
        for seed in (settings.seed..).take(self.seeds.unwrap_or(1).into()) {
            let recipe = Recipe {
                method,
                settings: Settings {
                    seed,
                    ..settings.clone()
                },
                backbone,
                thresholds,
                checkpoint_interval,
            };
            let run = if self.seeds.is_some() {
                seeds::name(&self.run, seed)
            } else {
                self.run.clone()
            };
            publish(
                context,
                &workspace,
                &run,
                &train(&workspace, &data, &recipe, &context.progress)?,
            )?;
            earlier.retain(|name| *name != run && *name != self.run);
        }
        if self.seeds.is_some() && !earlier.is_empty() {
            context.warn(format_args!(
                "`{}` also stands for these earlier runs, whose settings may differ: {}",
                self.run,
                earlier.join(", ")
            ));
        }
        Ok(())
    }
}

fn publish(
    context: &Context,
    workspace: &Workspace,
    run: &str,
    model: &Model,
) -> anyhow::Result<()> {
    let (outcome, card) = (start_run(workspace, run, model)?, model.card());
    if card.truncated > 0 {
        context.warn(format_args!(
            "{} had to be cut\n  help: `--set max_tokens=N` raises the limit, up to the backbone's own",
            counted(card.truncated as u64, "text")
        ));
    }
    context.say(format_args!(
        "Run `{run}`: macro-F1 {:.3} and micro-F1 {:.3} on the dev split{}",
        card.dev["macro_f1"],
        card.dev["micro_f1"],
        context.outcome(&outcome)
    ));
    context.say(format_args!("  its model is {}", model.folder().display()));
    Ok(())
}
