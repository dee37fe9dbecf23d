//! A dataset's card: what a colleague who gets the file needs to know, in Markdown.

use std::collections::BTreeMap;

use litlabel_store::{Corpus, DatasetSet};

use crate::recipe::{DatasetRecipe, Population};

const FILES_NAMED: usize = 6;

pub(crate) fn card(
    recipe: &DatasetRecipe,
    corpus: &Corpus,
    sets: &[DatasetSet],
    population: Population,
) -> String {
    let Population {
        before_release: before,
        since_release: since,
    } = population;
    let DatasetRecipe {
        name,
        release,
        seed,
        candidates,
        positives,
        ..
    } = recipe;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for set in sets {
        groups.entry((set.split, &set.ratio)).or_default().push(set);
    }
    let mut table = String::new();
    for ((split, ratio), sets) in groups {
        let full = sets.iter().filter(|set| set.reason.is_none()).count();
        let empty = sets.iter().filter(|set| set.own == 0).count();
        let (rows, gold) = sets.iter().fold((0, 0), |sums, set| {
            (sums.0 + set.own + set.others, sums.1 + set.gold_positives)
        });
        table += &format!(
            "| {split} | {ratio} | {full} | {} | {empty} | {rows} | {gold} |\n",
            sets.len().saturating_sub(full + empty)
        );
    }

    let files: Vec<_> = corpus.artifact().files().collect();
    let articles = match files[..] {
        [first, .., last] if files.len() > FILES_NAMED => {
            format!("{} files, from {first} to {last}", files.len())
        }
        _ => files.join(", "),
    };
    let automated = if recipe.skip_automated {
        "left out"
    } else {
        "included"
    };
    format!(
        "# Dataset {name}\n\n\
         Training and test sets for the new descriptors of MeSH {release}, made by litlabel {version}.\n\n\
         - MeSH: {mesh}\n\
         - Articles: corpus {corpus} ({articles})\n\
         - Drawn from {before} indexed articles before {release} and {since} since, of {live} in all\n\
         - Machine-indexed articles: {automated}\n\
         - Seed {seed}; per descriptor at most {candidates} training candidates and {positives} test positives\n\n\
         | split | ratio | full sets | smaller | empty | rows | gold positives |\n\
         |---|---|---|---|---|---|---|\n{table}\n\
         A training candidate carries a host and is not a positive: its gold is null unless NLM moves its\n\
         annotation over. Such articles are drawn first, so their share is no estimate of prevalence.\n\
         MeSH and PubMed's indexing are courtesy of the U.S. National Library of Medicine.\n",
        version = env!("CARGO_PKG_VERSION"),
        mesh = recipe.mesh_files.join(", "),
        corpus = corpus.name(),
        live = corpus.live(),
    )
}
