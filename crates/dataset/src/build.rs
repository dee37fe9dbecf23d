//! The `dataset` stage. Test sets are drawn first, so that training can leave out their texts.

use std::collections::HashSet;

use litlabel_core::{Example, Label, Progress, Ratio, Release, Unit};
use litlabel_store::{
    Corpus, Counts, DatasetCard, DatasetSet, Fingerprint, HeadingLinks, Key, Outcome, ShardWriter,
    StoreError, Summary, Ties, Workspace,
};
use serde::Serialize;

use crate::{
    DatasetError,
    card::card,
    links::Rules,
    sample::{Draw, Linker, Pools},
    sets::{Set, TEST_RATIO, test_sets, training_sets},
};

/// Raised when the same inputs would give other rows.
const DATASET_VERSION: u32 = 1;

/// What a dataset is to hold.
#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    /// The name to store it under.
    pub name: String,
    /// Articles from before this year are for training, the others for testing.
    pub release: Release,
    /// One training set per ratio.
    pub ratios: Vec<Ratio>,
    /// The most candidates in a training set.
    pub candidates: usize,
    /// The most positives in a test set.
    pub positives: usize,
    /// Decides which articles are drawn.
    pub seed: u64,
    /// Leave out articles that were indexed by machine alone.
    pub skip_automated: bool,
    /// The releases' files, for the card.
    pub mesh_files: Vec<String>,
    /// Recorded with the dataset.
    #[serde(skip)]
    pub parameters: Vec<(&'static str, String)>,
}

/// Draws every label's training and test sets, and stores them with a card.
pub fn build_dataset(
    workspace: &Workspace,
    corpus: &Corpus,
    links: &HeadingLinks,
    labels: &[Label],
    recipe: &Recipe,
    progress: &dyn Progress,
) -> Result<Outcome, DatasetError> {
    let rules = Rules::new(labels, links)?;
    let sources = [
        corpus.artifact().as_source(),
        workspace.get(&Key::Diff(recipe.release))?.as_source(),
    ];
    let fingerprint = Fingerprint::of(&(
        DATASET_VERSION,
        recipe,
        labels,
        Ties::new(labels, links),
        &sources,
    ));
    workspace.ensure(Key::Dataset(recipe.name.clone()), &fingerprint, |draft| {
        let shard = draft.shard::<DatasetError>(&fingerprint, corpus.name(), |shard| {
            progress.start(
                "Drawing articles",
                2 * corpus.records(),
                Unit::Items("articles"),
            );
            let (sets, periods) = draw(corpus, &rules, labels, recipe, progress)?;
            let rows = write(shard, labels, &sets)?;
            let (release, seed) = (recipe.release, recipe.seed);
            let card = card(recipe, corpus, &rows, periods);
            Ok(shard.write([&DatasetCard {
                corpus: corpus.name().into(),
                release,
                seed,
                card,
            }])?)
        })?;
        let summary = Summary::new(fingerprint.clone())
            .with("corpus", corpus.name())
            .with("release", recipe.release);
        let summary = summary
            .with("seed", recipe.seed)
            .made_from(sources)
            .counting(Counts::total([&shard]));
        let summary = recipe
            .parameters
            .iter()
            .fold(summary, |summary, (name, value)| summary.with(name, value));
        Ok(draft.publish(vec![shard], summary)?)
    })
}

/// Each label's sets, and how many articles there were before and since the release.
fn draw(
    corpus: &Corpus,
    rules: &Rules,
    labels: &[Label],
    recipe: &Recipe,
    progress: &dyn Progress,
) -> Result<(Vec<Vec<Set>>, [usize; 2]), DatasetError> {
    let Recipe {
        seed,
        skip_automated,
        release,
        candidates,
        positives,
        ..
    } = *recipe;
    let linker = Linker::Joins(rules);
    let draw = Draw {
        corpus,
        linker,
        seed,
        skip_automated,
        years: Some(release.0..i32::MAX),
        barred_texts: &HashSet::new(),
    };
    let negatives = positives * TEST_RATIO.others;
    let mut pools = vec![Pools::with_room(positives, negatives, negatives); labels.len()];
    let since = draw.fill(&mut pools, progress)?;
    let tests: Vec<_> = pools
        .into_iter()
        .map(|pools| test_sets(pools, positives))
        .collect();

    let tested = tests
        .iter()
        .flatten()
        .flat_map(Set::members)
        .map(|(article, ..)| article.text_hash)
        .collect();
    let background = recipe
        .ratios
        .iter()
        .map(|ratio| candidates / ratio.own * ratio.others)
        .max()
        .unwrap_or(0);
    let mut pools = vec![Pools::with_room(candidates, candidates, background); labels.len()];
    let before = Draw {
        years: Some(i32::MIN..release.0),
        barred_texts: &tested,
        ..draw
    }
    .fill(&mut pools, progress)?;

    let sets = labels
        .iter()
        .zip(pools)
        .zip(tests)
        .map(|((label, pools), tests)| {
            training_sets(label, pools, &recipe.ratios, candidates)
                .into_iter()
                .chain(tests)
                .collect()
        });
    Ok((sets.collect(), [before, since]))
}

fn write(
    shard: &ShardWriter<'_>,
    labels: &[Label],
    sets: &[Vec<Set>],
) -> Result<Vec<DatasetSet>, StoreError> {
    let (mut examples, mut rows) = (shard.table()?, Vec::new());
    for (label, set) in labels
        .iter()
        .zip(sets)
        .flat_map(|(label, sets)| sets.iter().map(move |set| (label, set)))
    {
        let ratio = set.ratio.to_string();
        for (article, role, gold) in set.members() {
            examples.push(&Example {
                label: label.id.clone(),
                ratio: ratio.clone(),
                split: set.kind,
                doc_id: article.doc_id.clone(),
                role: *role,
                gold: *gold,
                source: article.source.to_string(),
                record: article.record,
            })?;
        }
        shard.count("examples", set.own.len() + set.others.len());
        rows.push(DatasetSet {
            label: label.id.clone(),
            name: label.name.clone(),
            ratio,
            split: set.kind,
            own: set.own.len() as u64,
            others: set.others.len() as u64,
            gold_positives: set
                .own
                .iter()
                .filter(|(.., gold)| *gold == Some(true))
                .count() as u64,
            reason: set.reason.clone(),
        });
    }
    examples.finish()?;
    shard.count("labels", labels.len());
    shard.write(&rows)?;
    Ok(rows)
}
