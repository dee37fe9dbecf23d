//! The `dataset` stage. Test sets are drawn first, so that training can leave out their texts.

use std::collections::HashSet;

use litlabel_core::{Example, Label, Progress, Unit};
use litlabel_store::{
    Corpus, Counts, DatasetCard, DatasetSet, Fingerprint, HeadingLinks, Key, Outcome, ShardWriter,
    StoreError, Summary, Ties, Workspace,
};

use crate::{
    DatasetError,
    articles::Eligibility,
    card::card,
    links::Rules,
    recipe::{DatasetRecipe, Population},
    sample::{Draw, Linker, PoolSizes},
    sets::{Set, TEST_RATIO, test_sets, training_sets},
};

/// Raised when the same inputs would give other rows.
const DATASET_VERSION: u32 = 2;

/// Draws every label's training and test sets, and stores them with a card.
pub fn build_dataset(
    workspace: &Workspace,
    corpus: &Corpus,
    links: &HeadingLinks,
    labels: &[Label],
    recipe: &DatasetRecipe,
    progress: &dyn Progress,
) -> Result<Outcome, DatasetError> {
    let ties = Ties::new(labels, links);
    let rules = Rules::new(&ties)?;
    let fingerprint = Fingerprint::of(&(
        DATASET_VERSION,
        recipe,
        labels,
        &ties,
        corpus.artifact().fingerprint(),
        &recipe.provenance.sources,
    ));
    workspace.ensure(Key::Dataset(recipe.name.clone()), &fingerprint, |draft| {
        let shard = draft.shard::<DatasetError>(&fingerprint, corpus.name(), |shard| {
            let drawn = draw_sets(corpus, &rules, labels, recipe, progress)?;
            let sizes = write_sets(shard, labels, &drawn.sets)?;
            let description = DatasetCard {
                corpus: corpus.name().into(),
                release: recipe.release,
                seed: recipe.seed,
                card: card(recipe, corpus, &sizes, drawn.population),
            };
            Ok(shard.write([&description])?)
        })?;
        let summary = Summary::new(fingerprint.clone())
            .with("corpus", corpus.name())
            .with("release", recipe.release)
            .with("seed", recipe.seed)
            .made_from([corpus.artifact().as_source()])
            .recording(&recipe.provenance)
            .counting(Counts::total([&shard]));
        Ok(draft.publish(vec![shard], summary)?)
    })
}

struct DrawnSets {
    /// By label.
    sets: Vec<Vec<Set>>,
    population: Population,
}

fn draw_sets(
    corpus: &Corpus,
    rules: &Rules,
    labels: &[Label],
    recipe: &DatasetRecipe,
    progress: &dyn Progress,
) -> Result<DrawnSets, DatasetError> {
    let draw = |years, barred_texts: &HashSet<u64>, sizes| {
        let draw = Draw {
            corpus,
            linker: Linker::Joins(rules),
            label_count: labels.len(),
            seed: recipe.seed,
            eligibility: Eligibility {
                skip_automated: recipe.skip_automated,
                years: Some(years),
            },
            barred_texts,
        };
        draw.run(sizes, progress)
    };
    progress.start(
        "Drawing articles",
        2 * corpus.records(),
        Unit::Items("articles"),
    );

    let negatives = recipe.positives * TEST_RATIO.others;
    let test_sizes = PoolSizes {
        positives: recipe.positives,
        hosted: negatives,
        background: negatives,
    };
    let since = draw(recipe.release.0..i32::MAX, &HashSet::new(), test_sizes)?;
    let tests: Vec<_> = since
        .pools
        .into_iter()
        .map(|pools| test_sets(pools, recipe.positives))
        .collect();
    let tested = tests.iter().flatten().flat_map(Set::members);
    let tested_texts = tested.map(|member| member.article.text_hash).collect();

    let backgrounds = recipe
        .ratios
        .iter()
        .map(|ratio| recipe.candidates / ratio.own * ratio.others);
    let training_sizes = PoolSizes {
        positives: recipe.candidates,
        hosted: recipe.candidates,
        background: backgrounds.max().unwrap_or(0),
    };
    let before = draw(i32::MIN..recipe.release.0, &tested_texts, training_sizes)?;

    let mut sets = Vec::new();
    for ((label, pools), tests) in labels.iter().zip(before.pools).zip(tests) {
        let mut own = training_sets(label, pools, &recipe.ratios, recipe.candidates);
        own.extend(tests);
        sets.push(own);
    }
    let population = Population {
        before_release: before.population,
        since_release: since.population,
    };
    Ok(DrawnSets { sets, population })
}

/// Writes the examples, and returns the sets' sizes as they were written.
fn write_sets(
    shard: &ShardWriter<'_>,
    labels: &[Label],
    sets: &[Vec<Set>],
) -> Result<Vec<DatasetSet>, StoreError> {
    let mut examples = shard.table()?;
    let mut sizes = Vec::new();
    for (label, sets) in labels.iter().zip(sets) {
        for set in sets {
            for member in set.members() {
                examples.push(&Example {
                    label: label.id.clone(),
                    ratio: set.ratio.to_string(),
                    split: set.kind,
                    doc_id: member.article.doc_id.clone(),
                    role: member.role,
                    gold: member.gold,
                    source: member.article.source.to_string(),
                    record: member.article.record,
                })?;
            }
            shard.count("examples", set.members().count());
            sizes.push(size_of_set(label, set));
        }
    }
    examples.finish()?;
    shard.count("labels", labels.len());
    shard.write(&sizes)?;
    Ok(sizes)
}

fn size_of_set(label: &Label, set: &Set) -> DatasetSet {
    let gold_positives = set.own.iter().filter(|member| member.gold == Some(true));
    DatasetSet {
        label: label.id.clone(),
        name: label.name.clone(),
        ratio: set.ratio.to_string(),
        split: set.kind,
        own: set.own.len() as u64,
        others: set.others.len() as u64,
        gold_positives: gold_positives.count() as u64,
        reason: set.reason.clone(),
    }
}
