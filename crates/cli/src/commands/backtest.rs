//! `litlabel backtest`: the quality to expect, from old descriptors that are treated as new.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use clap::value_parser;
use litlabel_classify::{embed_corpus, fit_weights};
use litlabel_core::{Release, Ui};
use litlabel_dataset::Criteria;
use litlabel_eval::{Resampling, evaluate};
use litlabel_mesh::Thesaurus;
use litlabel_store::{Corpus, Embeddings, HIDDEN_FROM, HeadingLinks, Hiding, Key, Kind, Workspace};

use super::{
    DEFAULT_NAME, name,
    targets::{candidates, heading_links},
};
use crate::{
    context::Context,
    hidden::{self, USUAL_DESCRIPTORS},
    measures::beside_match,
    output::{counted, write_to},
    samples::{Draws, Training},
    scoring::{Scoring, Task},
    trials::Material,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backtest
  litlabel backtest --method zsl --run backtest-zsl --release 2018

It takes old descriptors off their articles, as many common, rare and absent ones as a release brings. Then it runs a
backfill for them on the whole corpus, and compares every prediction with the headings that it took.")]
pub struct Backtest {
    /// The articles, with their headings
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// The release whose descriptors are hidden [default: the last but one that is imported, or the only one]
    #[arg(long, value_name = "YEAR")]
    release: Option<Release>,

    /// The most descriptors to hide
    #[arg(long, value_name = "N", default_value_t = USUAL_DESCRIPTORS, value_parser = value_parser!(u16).range(1..=2000))]
    descriptors: u16,

    /// The name of the result; an earlier run of that name is replaced
    #[arg(long, value_name = "NAME", default_value = "backtest", value_parser = name)]
    run: String,

    /// Instead of testing, fit the weights that `auto` has built in, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "threshold", "run"])]
    save_weights: Option<PathBuf>,

    /// Fit the weights on this corpus too, whose articles are newer than those before it
    #[arg(long, value_name = "NAME", requires = "save_weights", value_parser = name)]
    then_corpus: Vec<String>,

    /// Let the weights see nothing of the descriptors whose UIs stand in this file
    #[arg(long, value_name = "FILE", requires = "save_weights")]
    leave_out: Vec<PathBuf>,

    #[command(flatten)]
    scoring: Scoring,
}

impl Backtest {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.check()?;
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let release = self.release.map_or_else(|| older_release(&workspace), Ok)?;
        let thesaurus = Thesaurus::read(&workspace, release)?;
        if let Some(path) = &self.save_weights {
            let weights = self.weights(context, &workspace, &thesaurus)?;
            return write_to(Some(path), |out| Ok(out.write_all(weights.as_bytes())?));
        }

        let links = heading_links(context, &workspace, &corpus)?;
        let usage = hidden::usage(&corpus, &links)?;
        let labels = &hidden::choose(&thesaurus, &usage, self.descriptors)?;
        let present = labels
            .iter()
            .filter(|label| usage.uses.contains_key(&label.id))
            .count();
        ensure!(
            present > 0,
            "corpus `{}` has no descriptor to hide\n  \
             one needs an article, nothing below it in the tree, and a parent with at least 5 articles\n  \
             help: import more articles with MeSH headings",
            self.corpus
        );
        context.say(format_args!(
            "Hid {} of MeSH {release}: {present} with articles, {} without",
            counted(labels.len() as u64, "descriptor"),
            labels.len() - present
        ));

        let hiding = Hiding::new(labels, &links);
        let gold = hidden::gold(&corpus, labels, &hiding)?;
        let corpus = corpus.with_hiding(hiding);
        let criteria = Criteria {
            name: "hidden",
            labels,
            links: Some(&links),
            earlier_only: false,
        };
        let training = (&corpus, Training::Candidates(&links));
        let task = Task {
            run: &self.run,
            labels,
            candidates: &candidates(context, &workspace, &corpus, &criteria)?,
            links: Some(&links),
            whole_corpus: true,
            include_later: false,
            samples: &Draws {
                labels,
                training,
                progress: &context.progress,
            },
            gold: &|| Ok(gold.clone()),
            parameters: vec![(HIDDEN_FROM, release.to_string())],
            source: workspace.get(&Key::Mesh(release))?.as_source(),
        };
        let Some(run) = self.scoring.run(context, &workspace, task)? else {
            return Ok(());
        };
        let evaluation = evaluate(&workspace, &run, &self.corpus, &gold, Resampling::Labels)?;
        context.show(beside_match(self.scoring.method(), &evaluation.metrics));
        context.say(
            "Every prediction is counted, and every hidden heading. Brackets hold 95% intervals over descriptors.",
        );
        Ok(())
    }

    /// The text of the weights' file.
    fn weights(
        &self,
        context: &Context,
        workspace: &Workspace,
        thesaurus: &Thesaurus,
    ) -> anyhow::Result<String> {
        let mut left_out = BTreeSet::new();
        for path in &self.leave_out {
            left_out
                .extend(uis_in(path).with_context(|| format!("cannot read {}", path.display()))?);
        }
        let model = self.scoring.model.open(context)?;
        let mut embeddings = Embeddings::new(workspace, &model);
        let mut links = HeadingLinks::default();
        let mut corpora = Vec::new();
        for name in [&self.corpus].into_iter().chain(&self.then_corpus) {
            let corpus = Corpus::open(workspace, name)?;
            let own = heading_links(context, workspace, &corpus)?;
            links.headings.extend(own.headings);
            links.supplementary.extend(own.supplementary);
            corpora.push(embed_corpus(&corpus, &mut embeddings, &context.progress)?);
        }
        let trials = Material {
            thesaurus,
            corpora: &corpora,
            links: &links,
            left_out: &left_out,
        }
        .trials()?;
        let hidden: BTreeSet<_> = trials
            .iter()
            .flat_map(|trial| &trial.labels)
            .map(|label| &label.id)
            .collect();
        context.say(format_args!(
            "Hid {} in {}, and left out {}",
            counted(hidden.len() as u64, "descriptor"),
            counted(trials.len() as u64, "trial"),
            counted(left_out.len() as u64, "other")
        ));
        Ok(fit_weights(&trials, &mut embeddings, &context.progress)?)
    }
}

/// Wherever they stand, so that a list and a table of gold labels both serve.
fn uis_in(path: &Path) -> anyhow::Result<BTreeSet<String>> {
    let text = fs::read_to_string(path)?.to_uppercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let uis: BTreeSet<_> = words
        .filter(|word| Ui::is_well_formed(word))
        .map(str::to_owned)
        .collect();
    ensure!(
        !uis.is_empty(),
        "it has no descriptor's UI, such as D000163"
    );
    Ok(uis)
}

fn older_release(workspace: &Workspace) -> anyhow::Result<Release> {
    let imported = workspace.list(Kind::Mesh)?;
    let mut releases: Vec<_> = imported
        .iter()
        .filter_map(|mesh| {
            if let Key::Mesh(release) = mesh.key() {
                Some(*release)
            } else {
                None
            }
        })
        .collect();
    releases.sort_unstable();
    let older = releases.get(releases.len().saturating_sub(2)).copied();
    older
        .context("there is no MeSH in the workspace\n  help: import it with `litlabel import mesh --release YEAR FILE`")
}
