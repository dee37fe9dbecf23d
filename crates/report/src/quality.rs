//! What has been measured: of this run, of the runs on the same pairs, and in a backtest of its method.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::DocId;
use litlabel_store::{
    Artifact, Epoch, GoldLabel, HIDDEN_FROM, Key, Kind, Metric, Prediction, Run, StoreError,
    Workspace, seeds::family,
};

use crate::Subject;

/// No more can be told apart by their colour.
const MOST_MODELS: usize = 7;

#[derive(Default)]
pub(crate) struct Quality {
    pub split: Option<String>,
    gold: HashMap<String, HashMap<DocId, bool>>,
    /// This run's first. Empty if it has not been measured.
    pub models: Vec<Model>,
    pub backtest: Option<Backtest>,
    pub epochs: Vec<Epoch>,
}

/// What a backtest of the same method gave, over all its predictions.
pub(crate) struct Backtest {
    pub descriptors: usize,
    pub precision: Metric,
    pub f1: Metric,
    pub precision_of_match: f64,
    pub f1_of_match: f64,
}

impl Backtest {
    /// None for a backtest that is older than these measures, which hid common descriptors alone.
    fn of(measured: &Measured) -> Option<Self> {
        Some(Self {
            descriptors: measured.supports().len(),
            precision: measured.get(None, "micro_precision")?.clone(),
            f1: measured.get(None, "micro_f1")?.clone(),
            precision_of_match: measured.get(None, "micro_term_occurs_precision")?.value,
            f1_of_match: measured.get(None, "micro_term_occurs_f1")?.value,
        })
    }
}

/// A run, or its repeats over seeds.
pub(crate) struct Model {
    pub name: String,
    pub repeats: Vec<Measured>,
    /// The first repeat's scores with their gold, best first.
    pub judged: Vec<(f32, bool)>,
}

/// One run's measures on one split, by label and name.
pub(crate) struct Measured(BTreeMap<(Option<String>, String), Metric>);

impl Measured {
    fn of(run: &Artifact, corpus: &str, split: Option<&str>) -> Result<Self, StoreError> {
        let rows = run
            .rows::<Metric>()?
            .into_iter()
            .filter(|row| row.corpus == corpus && row.split.as_deref() == split);
        Ok(Self(
            rows.map(|row| ((row.label.clone(), row.metric.clone()), row))
                .collect(),
        ))
    }

    pub fn get(&self, label: Option<&str>, metric: &str) -> Option<&Metric> {
        self.0.get(&(label.map(str::to_owned), metric.into()))
    }

    /// Each label's positives, which tell whether two runs were judged on the same.
    fn supports(&self) -> BTreeSet<(&str, u64)> {
        self.0
            .values()
            .filter(|row| row.metric == "support")
            .filter_map(|row| Some((row.label.as_deref()?, row.value as u64)))
            .collect()
    }
}

impl Model {
    /// Over its repeats.
    pub fn mean(&self, label: Option<&str>, metric: &str) -> Option<f64> {
        let values = self
            .repeats
            .iter()
            .map(|repeat| repeat.get(label, metric).map(|row| row.value));
        Some(values.sum::<Option<f64>>()? / self.repeats.len() as f64)
    }
}

impl Quality {
    pub fn read(workspace: &Workspace, subject: &Subject<'_>) -> Result<Self, StoreError> {
        let (own, corpus, runs) = (
            subject.run.artifact(),
            subject.corpus,
            workspace.list(Kind::Run)?,
        );
        let mut gold = own.rows::<GoldLabel>()?;
        gold.retain(|row| row.corpus == corpus);
        let split = gold
            .iter()
            .map(|row| &row.split)
            .min_by_key(|split| (split.as_deref() != Some("test"), *split))
            .cloned()
            .flatten();
        let mut quality = Self {
            split: split.clone(),
            epochs: own.rows()?,
            ..Self::default()
        };
        for row in gold.into_iter().filter(|row| row.split == split) {
            quality
                .gold
                .entry(row.label)
                .or_default()
                .insert(row.doc_id, row.gold);
        }
        let measured = Measured::of(own, corpus, split.as_deref())?;
        for run in [own]
            .into_iter()
            .chain(runs.iter().filter(|run| run.key() != own.key()))
        {
            let (Key::Run(name), repeat) =
                (run.key(), Measured::of(run, corpus, split.as_deref())?)
            else {
                continue;
            };
            if !measured.0.is_empty() && repeat.supports() == measured.supports() {
                quality.add(workspace, (name, corpus), repeat)?;
            }
            if run.parameter(HIDDEN_FROM).is_some()
                && ["method", "corpus", "model"]
                    .iter()
                    .all(|name| run.parameter(name) == own.parameter(name))
            {
                quality.backtest =
                    Backtest::of(&Measured::of(run, corpus, None)?).or(quality.backtest);
            }
        }
        Ok(quality)
    }

    fn add(
        &mut self,
        workspace: &Workspace,
        (name, corpus): (&str, &str),
        repeat: Measured,
    ) -> Result<(), StoreError> {
        if let Some(model) = self
            .models
            .iter_mut()
            .find(|model| model.name == family(name))
        {
            model.repeats.push(repeat);
        } else if self.models.len() < MOST_MODELS {
            let mut judged = Vec::new();
            for rows in Run::open(workspace, name)?.predictions(Some(corpus)) {
                judged.extend(
                    rows?
                        .iter()
                        .filter_map(|row| Some((row.score, self.gold(row)?))),
                );
            }
            judged.sort_by(|a, b| b.0.total_cmp(&a.0));
            self.models.push(Model {
                name: family(name).into(),
                repeats: vec![repeat],
                judged,
            });
        }
        Ok(())
    }

    pub fn gold(&self, row: &Prediction) -> Option<bool> {
        self.gold.get(&row.label)?.get(&row.doc_id).copied()
    }

    /// One of this run's own measures.
    pub fn measured(&self, label: Option<&str>, metric: &str) -> Option<&Metric> {
        self.models.first()?.repeats[0].get(label, metric)
    }
}
