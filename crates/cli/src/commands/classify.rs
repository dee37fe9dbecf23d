//! `litlabel classify`: a method on a dataset's split, or on every article of a corpus.

use std::collections::{BTreeSet, HashMap};

use anyhow::ensure;
use litlabel_core::{Example, Ratio, Role, SetKind};
use litlabel_mesh::new_labels;
use litlabel_store::{Corpus, Dataset, HeadingLinks, Pairs, Sample, Workspace};

use super::{
    DEFAULT_NAME, name,
    targets::{Period, RunArguments, Targets},
};
use crate::{
    context::Context,
    gold,
    samples::{Draws, Training},
    scoring::{Scoring, Task},
    task::TaskArgument,
};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel classify --dataset 2019 --method zsl --run zsl && litlabel eval --run zsl
  litlabel classify --dataset 2019 --split test_hard --method wsl-tfidf --ratio 1:3
  litlabel classify --labels --corpus new --train old --method wsl-combined

Unlike `backfill`, it judges every article of a corpus, and reads none of their headings.")]
#[command(group = clap::ArgGroup::new("sought").args(["release", "labels", "dataset"]).required(true))]
pub struct Classify {
    #[command(flatten)]
    targets: Targets,

    /// The articles to judge
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Another corpus to draw training sets and the background from
    #[arg(long, value_name = "NAME", value_parser = name)]
    train: Option<String>,

    /// Judge one split of this dataset instead
    #[arg(long, value_name = "NAME", conflicts_with_all = ["corpus", "train", "gold"])]
    dataset: Option<String>,

    /// The dataset's split
    #[arg(long, default_value = "test", value_parser = ["test", "test_hard", "train"], requires = "dataset")]
    split: String,

    /// Which of the dataset's training sets to learn from [default: the first]
    #[arg(long, requires = "dataset")]
    ratio: Option<Ratio>,

    #[command(flatten)]
    result: RunArguments,

    #[command(flatten)]
    scoring: Scoring,
    #[command(flatten)]
    share: TaskArgument,
}

impl Classify {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        self.scoring.check()?;
        let workspace = self.share.edit(context)?;
        match &self.dataset {
            Some(name) => self.on_dataset(context, &workspace, name),
            None => self.on_corpus(context, &workspace),
        }
    }

    fn on_corpus(&self, context: &Context, workspace: &Workspace) -> anyhow::Result<()> {
        let corpus = Corpus::open(workspace, &self.corpus)?;
        let sought = self.targets.labels(context, workspace)?;
        let labels = &sought.labels;
        // The judged articles' own headings would tell a training set where the positives are.
        let other = self
            .train
            .as_ref()
            .filter(|name| **name != self.corpus)
            .map(|name| Corpus::open(workspace, name))
            .transpose()?;
        let links: HeadingLinks = other
            .as_ref()
            .map(|other| sought.links(context, workspace, other))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let training = other.as_ref().map_or((&corpus, Training::Any), |other| {
            (other, Training::Corpus(&links))
        });
        let task = Task {
            run: &self.result.run,
            labels,
            candidates: &sought.candidates(context, workspace, &corpus, None, Period::Any)?,
            links: None,
            whole_corpus: false,
            include_later: false,
            samples: &Draws {
                labels,
                training,
                progress: &context.progress,
            },
            gold: &|| self.result.gold(workspace, &corpus, &sought),
            parameters: sought.parameters(),
            source: sought.source.clone(),
        };
        self.scoring.run(context, workspace, task).map(drop)
    }

    fn on_dataset(
        &self,
        context: &Context,
        workspace: &Workspace,
        name: &str,
    ) -> anyhow::Result<()> {
        let Dataset {
            artifact,
            card,
            corpus,
        } = Dataset::open(workspace, name)?;
        let (labels, examples) = (
            &new_labels(workspace, card.release)?,
            artifact.rows::<Example>()?,
        );
        let ratios: BTreeSet<_> = examples
            .iter()
            .filter(|example| example.split == SetKind::Train)
            .map(|example| example.ratio.as_str())
            .collect();
        let ratio = self.ratio.map(|ratio| ratio.to_string());
        let wanted = ratio
            .as_deref()
            .or(ratios.first().copied())
            .unwrap_or_default();
        ensure!(
            ratio.is_none() || ratios.contains(wanted),
            "dataset `{name}` has no training set at {wanted}\n  it has: {}",
            Vec::from_iter(ratios).join(", ")
        );

        let index: HashMap<_, _> = labels
            .iter()
            .map(|label| label.id.as_str())
            .zip(0..)
            .collect();
        let (mut judged, mut sample) = (Vec::new(), Sample::default());
        for example in &examples {
            let pair = index
                .get(example.label.as_str())
                .and_then(|&label| corpus.pair(&example.source, example.record, label));
            ensure!(
                pair.is_some(),
                "the articles or descriptors of dataset `{name}` have changed\n  help: draw it again with `litlabel dataset {}`",
                card.release
            );
            let in_training = example.split == SetKind::Train && example.ratio == wanted;
            if example.split.to_string() == self.split
                && (in_training || example.split != SetKind::Train)
            {
                judged.extend(pair);
            }
            if in_training {
                if example.role == Role::Background {
                    &mut sample.background
                } else {
                    &mut sample.hosted
                }
                .extend(pair);
            }
        }
        let training = (&corpus, Training::Given(sample, true));
        let task = Task {
            run: &self.result.run,
            labels,
            candidates: &Pairs::listed(&corpus, judged),
            links: None,
            whole_corpus: false,
            include_later: false,
            samples: &Draws {
                labels,
                training,
                progress: &context.progress,
            },
            gold: &|| gold::from_dataset(workspace, name, &self.split),
            parameters: vec![("dataset", name.into()), ("split", self.split.clone())],
            source: artifact.as_source(),
        };
        self.scoring.run(context, workspace, task).map(drop)
    }
}
