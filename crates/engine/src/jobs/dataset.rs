//! Draws training and test sets.

use std::collections::BTreeSet;

use litlabel_dataset::{DatasetRecipe, build_dataset};
use litlabel_store::{Corpus, DatasetCard, Provenance};
use serde::Serialize;

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Observer,
    project::Project,
    reports::Published,
    spec::{dataset::DatasetSpec, names::check_name, stored::Spec},
    steps::{candidates::heading_links, labels::LabelSet},
};

/// A dataset that has been drawn.
#[derive(Clone, Debug, Serialize)]
pub struct DatasetReport {
    /// Its name.
    pub name: String,
    /// The new descriptors that it has sets for.
    pub descriptors: u64,
    /// The rows of all sets.
    pub examples: u64,
    /// Its sources and counts, in Markdown.
    pub card: String,
    /// The stored dataset.
    pub published: Published,
}

impl Project {
    /// Draws training and test sets for each new descriptor of a release.
    pub fn dataset(&self, spec: &DatasetSpec, observer: &dyn Observer) -> Result<DatasetReport> {
        self.run(observer, |context| draw_dataset(context, spec))
    }
}

fn draw_dataset(context: Context<'_>, spec: &DatasetSpec) -> Result<DatasetReport> {
    if let Some(name) = &spec.name {
        check_name(name)?;
    }
    let candidates = spec.candidates as usize;
    if let Some(ratio) = spec.ratios.iter().find(|ratio| ratio.own > candidates) {
        let problem = format!("the ratio {ratio} needs at least {} candidates", ratio.own);
        return Err(Error::refused(problem));
    }
    let workspace = context.edit()?;
    let corpus = Corpus::open(&workspace, &spec.corpus)?;
    let set = LabelSet::new_descriptors(context, &workspace, spec.release, spec.since)?;
    let links = heading_links(context, &workspace, &corpus)?;
    let mut mesh_files = Vec::new();
    for source in &set.sources {
        mesh_files.extend(workspace.get(&source.key)?.files().map(str::to_owned));
    }

    let distinct_ratios: BTreeSet<_> = spec.ratios.iter().copied().collect();
    let recipe = DatasetRecipe {
        name: spec.dataset_name(),
        release: spec.release,
        ratios: distinct_ratios.into_iter().collect(),
        candidates,
        positives: spec.positives as usize,
        seed: spec.seed,
        skip_automated: spec.human_only,
        mesh_files,
        provenance: Provenance {
            spec: Some(serde_json::to_value(Spec::Dataset(spec.clone()))?),
            ..set.provenance()
        },
    };
    let progress = context.progress();
    let outcome = build_dataset(&workspace, &corpus, &links, &set.labels, &recipe, progress)?;
    let card = outcome.artifact.rows::<DatasetCard>()?.pop();
    Ok(DatasetReport {
        name: recipe.name,
        descriptors: set.labels.len() as u64,
        examples: outcome.artifact.counts().get("examples"),
        card: card.map(|row| row.card).unwrap_or_default(),
        published: (&outcome).into(),
    })
}
