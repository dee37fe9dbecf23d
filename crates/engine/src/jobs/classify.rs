//! Runs a method on a dataset's split, or on every article of a corpus.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use litlabel_core::{Advice, Example, Label, Ratio, Role, SetKind};
use litlabel_mesh::new_labels;
use litlabel_store::{Corpus, Dataset, HeadingLinks, Pair, Pairs, Provenance, Sample, Workspace};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Observer,
    project::Project,
    reports::ScoringReport,
    spec::{
        runs::{ClassifyInput, ClassifySpec, LabelSource},
        stored::Spec,
    },
    steps::{
        candidates::CandidateRule,
        gold,
        labels::{LabelSet, republish_diff_for},
        samples::{Sampling, TrainingSampler},
        scoring::{Scoring, open_for_run},
    },
};

/// The parameters of a run that say which split of which dataset it judged.
pub(super) const DATASET: &str = "dataset";
pub(super) const SPLIT: &str = "split";

impl Project {
    /// Judges given articles. Unlike [`Self::backfill`], it reads none of their headings.
    pub fn classify(&self, spec: &ClassifySpec, observer: &dyn Observer) -> Result<ScoringReport> {
        self.run(observer, |context| {
            let workspace = open_for_run(context, &spec.run, &spec.method)?;
            classify(context, workspace, spec)
        })
    }
}

pub(super) fn classify(
    context: Context<'_>,
    workspace: Workspace,
    spec: &ClassifySpec,
) -> Result<ScoringReport> {
    let job = ClassifyJob {
        context,
        workspace,
        spec,
    };
    match &spec.input {
        ClassifyInput::Corpus {
            corpus,
            labels,
            train,
            gold,
        } => job.on_corpus(corpus, labels, train.as_deref(), gold.as_deref()),
        ClassifyInput::Dataset {
            dataset,
            split,
            ratio,
        } => job.on_dataset(dataset, *split, *ratio),
    }
}

struct ClassifyJob<'a> {
    context: Context<'a>,
    workspace: Workspace,
    spec: &'a ClassifySpec,
}

impl ClassifyJob<'_> {
    fn on_corpus(
        &self,
        name: &str,
        labels: &LabelSource,
        train: Option<&str>,
        gold: Option<&Path>,
    ) -> Result<ScoringReport> {
        let context = self.context;
        let workspace = &self.workspace;
        let corpus = Corpus::open(workspace, name)?;
        let set = LabelSet::read(context, workspace, labels)?;

        // The judged articles' own headings would tell a training set where the positives are.
        let training_corpus = train
            .filter(|&train| train != name)
            .map(|train| Corpus::open(workspace, train))
            .transpose()?;
        let mut training_links = HeadingLinks::default();
        let mut strategy = Sampling::AnyArticles;
        if let Some(other) = &training_corpus {
            if let Some(links) = set.links_in(context, workspace, other)? {
                training_links = links;
            }
            strategy = Sampling::TrainingCorpus(&training_links);
        }
        let sampler = TrainingSampler {
            labels: &set.labels,
            corpus: training_corpus.as_ref().unwrap_or(&corpus),
            strategy,
            progress: context.progress(),
        };
        let scoring = Scoring {
            spec: Spec::Classify(self.spec.clone()),
            run: &self.spec.run,
            method: &self.spec.method,
            labels: &set.labels,
            candidates: &set.candidates(context, workspace, &corpus, CandidateRule::Everything)?,
            links: None,
            whole_corpus: false,
            include_later: false,
            samples: &sampler,
            gold: &|| gold::from_file_or_corpus(gold, workspace, &corpus, &set),
            provenance: set.provenance(),
        };
        scoring.run(context, workspace)
    }

    fn on_dataset(
        &self,
        name: &str,
        split: SetKind,
        ratio: Option<Ratio>,
    ) -> Result<ScoringReport> {
        let workspace = &self.workspace;
        let dataset = Dataset::open(workspace, name)?;
        // The workers of a job array cannot publish, and task 0 has done this for them.
        if !workspace.is_parallel_worker() {
            republish_diff_for(workspace, &dataset.artifact)?;
        }
        let labels = new_labels(workspace, dataset.card.release)?;
        let sets = DatasetPairs::read(&dataset, &labels, split, ratio)?;

        let sampler = TrainingSampler {
            labels: &labels,
            corpus: &dataset.corpus,
            strategy: Sampling::Given(sets.training),
            progress: self.context.progress(),
        };
        let parameters = [
            (DATASET.into(), name.into()),
            (SPLIT.into(), split.to_string()),
        ];
        let scoring = Scoring {
            spec: Spec::Classify(self.spec.clone()),
            run: &self.spec.run,
            method: &self.spec.method,
            labels: &labels,
            candidates: &Pairs::listed(&dataset.corpus, sets.judged),
            links: None,
            whole_corpus: false,
            include_later: false,
            samples: &sampler,
            gold: &|| gold::from_dataset(workspace, name, split),
            provenance: Provenance {
                spec: None,
                sources: vec![dataset.artifact.as_source()],
                parameters: parameters.into(),
            },
        };
        scoring.run(self.context, workspace)
    }
}

/// A dataset's examples, as places in its corpus.
#[derive(Default)]
struct DatasetPairs {
    judged: Vec<Pair>,
    training: Sample,
}

impl DatasetPairs {
    fn read(
        dataset: &Dataset,
        labels: &[Label],
        split: SetKind,
        ratio: Option<Ratio>,
    ) -> Result<Self> {
        let examples = dataset.artifact.rows::<Example>()?;
        let ratio = training_ratio(dataset, &examples, ratio)?;
        let ids = labels.iter().map(|label| label.id.as_str());
        let label_indexes: HashMap<_, _> = ids.zip(0..).collect();

        let mut pairs = Self::default();
        for example in &examples {
            let label = label_indexes.get(example.label.as_str());
            let pair = label
                .and_then(|&label| dataset.corpus.pair(&example.source, example.record, label));
            let Some(pair) = pair else {
                let key = dataset.artifact.key();
                let problem = format!("the articles or descriptors of {key} have changed");
                let advice = Advice::DrawDataset(Some(dataset.card.release));
                return Err(Error::refused(problem).advising(advice));
            };
            let is_training = example.split == SetKind::Train;
            if is_training && example.ratio != ratio {
                continue;
            }
            if example.split == split {
                pairs.judged.push(pair);
            }
            if is_training && example.role == Role::Background {
                pairs.training.background.push(pair);
            } else if is_training {
                pairs.training.hosted.push(pair);
            }
        }
        Ok(pairs)
    }
}

/// The wanted ratio if the dataset has training sets at it, or else its first.
fn training_ratio(
    dataset: &Dataset,
    examples: &[Example],
    wanted: Option<Ratio>,
) -> Result<String> {
    let ratios: BTreeSet<_> = examples
        .iter()
        .filter(|example| example.split == SetKind::Train)
        .map(|example| example.ratio.as_str())
        .collect();
    match wanted.map(|ratio| ratio.to_string()) {
        None => {
            let by_value = |text: &&str| text.parse::<Ratio>().ok();
            Ok(ratios
                .into_iter()
                .min_by_key(by_value)
                .unwrap_or_default()
                .into())
        }
        Some(wanted) if ratios.contains(wanted.as_str()) => Ok(wanted),
        Some(wanted) => Err(Error::refused(format!(
            "{} has no training set at {wanted}\n  it has: {}",
            dataset.artifact.key(),
            Vec::from_iter(ratios).join(", ")
        ))),
    }
}
