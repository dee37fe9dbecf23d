//! `litlabel backtest`: the quality to expect, from old descriptors that are treated as new.

use std::{collections::HashSet, path::PathBuf};

use anyhow::{Context as _, ensure};
use clap::value_parser;
use litlabel_classify::{Practice, fit_fallback_weights};
use litlabel_core::Release;
use litlabel_eval::{Gold, Resampling, evaluate};
use litlabel_store::{Corpus, Embeddings, HIDDEN_FROM, Key, Kind, Pair, Pairs, Sample, StoreError, Workspace};

use super::{DEFAULT_NAME, eval, name, targets::heading_links};
use crate::{
    context::Context,
    measures::summary,
    output::{counted, write_to},
    samples::{Draws, Old, PRACTICE_SIZE, TRAINING_SIZE, Training},
    scoring::{Scoring, Task},
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel backtest
  litlabel backtest --method zsl --run backtest-zsl --release 2018

It hides leaves of MeSH that have at least 12 articles and are a minority of their most used parent, and
looks for them among that parent's articles.")]
pub struct Backtest {
    /// The articles, with their headings
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// The release whose descriptors are hidden [default: the last but one that is imported, or the only one]
    #[arg(long, value_name = "YEAR")]
    release: Option<Release>,

    /// The most descriptors to hide
    #[arg(long, value_name = "N", default_value_t = PRACTICE_SIZE, value_parser = value_parser!(u16).range(1..=2000))]
    descriptors: u16,

    /// The name of the result; an earlier run of that name is replaced
    #[arg(long, value_name = "NAME", default_value = "backtest", value_parser = name)]
    run: String,

    /// Instead of testing, fit the weights that `auto` has built in, and write them to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "threshold", "run"])]
    save_weights: Option<PathBuf>,

    #[command(flatten)]
    scoring: Scoring,
}

impl Backtest {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.settings()?;
        let workspace = context.edit()?;
        let corpus = Corpus::open(&workspace, &self.corpus)?;
        let release = self.release.map_or_else(|| older_release(&workspace), Ok)?;
        let links = heading_links(context, &workspace, &corpus)?;
        let old = Old::new(&workspace, (&corpus, &links), release, self.descriptors)?;
        let practice = old.hide(&context.progress)?;
        let Practice { labels, sample } = &practice;
        ensure!(
            !labels.is_empty(),
            "corpus `{}` has no descriptor to hide\n  \
             one needs 12 articles, and its parent at least 20 others and no fewer than its own\n  \
             help: import more articles with MeSH headings",
            self.corpus
        );
        context.say(format_args!("Hid {} of MeSH {release}", counted(labels.len() as u64, "descriptor")));
        if let Some(path) = &self.save_weights {
            let model = self.scoring.model.open(context)?;
            let weights = fit_fallback_weights(
                (&corpus, &links),
                &practice,
                &mut Embeddings::new(&workspace, &model),
                &context.progress,
            )?;
            return write_to(Some(path), |out| Ok(out.write_all(weights.as_bytes())?));
        }

        let mut pool = [&sample.labelled[..], &sample.hosted].concat();
        pool.sort_unstable();
        let by_label = sample.background.chunk_by(|a, b| a.label == b.label);
        let background = by_label.flat_map(|pairs| pairs.iter().take(TRAINING_SIZE)).copied().collect();
        let candidates = Pairs::listed(&corpus, pool.clone());
        let gold = gold(&candidates, &practice)?;
        let training = (&corpus, Training::Given(Sample { hosted: pool, background, ..Sample::default() }, false));
        let task = Task {
            run: &self.run,
            labels,
            candidates: &candidates,
            links: Some(&links),
            whole_corpus: false,
            samples: &Draws { labels, training, practice: Some(old), progress: &context.progress },
            gold: &|| Ok(gold.clone()),
            parameters: vec![(HIDDEN_FROM, release.to_string())],
            source: workspace.get(&Key::Mesh(release))?.as_source(),
        };
        let Some(run) = self.scoring.run(context, &workspace, task)? else { return Ok(()) };
        let metrics = evaluate(&workspace, &run, &self.corpus, &gold, Resampling::Labels)?;
        context.show(summary(&[(self.run.clone(), eval::describe(&run), metrics)]));
        context.say(
            "These are the means to expect among a host's articles. Brackets hold 95% intervals over descriptors.",
        );
        Ok(())
    }
}

fn older_release(workspace: &Workspace) -> anyhow::Result<Release> {
    let imported = workspace.list(Kind::Mesh)?;
    let mut releases: Vec<_> = imported
        .iter()
        .filter_map(|mesh| if let Key::Mesh(release) = mesh.key() { Some(*release) } else { None })
        .collect();
    releases.sort_unstable();
    let older = releases.get(releases.len().saturating_sub(2)).copied();
    older
        .context("there is no MeSH in the workspace\n  help: import it with `litlabel import mesh --release YEAR FILE`")
}

fn gold(candidates: &Pairs<'_>, practice: &Practice) -> Result<Gold, StoreError> {
    let (positives, mut rows) = (HashSet::<&Pair>::from_iter(&practice.sample.labelled), Vec::new());
    for part in 0..candidates.corpus().parts().len() {
        let (documents, labels) = candidates.articles(part)?;
        for (document, label) in documents
            .iter()
            .zip(labels)
            .flat_map(|(document, labels)| labels.into_iter().map(move |label| (document, label)))
        {
            let gold = positives.contains(&Pair { part, record: document.record, label });
            rows.push((practice.labels[label].id.clone(), document.doc_id.clone(), gold));
        }
    }
    Ok(Gold::listed(rows, None))
}
