//! The training sets of the methods that learn from weak labels.

use std::collections::HashSet;

use litlabel_core::{Label, Progress, Unit};
use litlabel_store::{Corpus, HeadingLinks, Pair, Sample, Ties};

use crate::{
    DatasetError,
    sample::{Draw, Linker, Lowest, Pools},
};

fn pairs(
    corpus: &Corpus,
    articles: Lowest,
    label: usize,
    count: usize,
) -> impl Iterator<Item = Pair> {
    articles
        .into_sorted()
        .into_iter()
        .take(count)
        .filter_map(move |article| corpus.pair(&article.source, article.record, label))
}

/// For each label, up to so many articles that carry a host, and so many that carry neither it nor a host.
pub fn draw_training(
    corpus: &Corpus,
    links: &HeadingLinks,
    labels: &[Label],
    (candidates, background): (usize, usize),
    progress: &dyn Progress,
) -> Result<Sample, DatasetError> {
    let linker = Linker::Ties(&Ties::new(labels, links));
    let mut pools = vec![Pools::with_room(candidates, candidates, background); labels.len()];
    progress.start(
        "Drawing articles",
        corpus.records(),
        Unit::Items("articles"),
    );
    Draw {
        corpus,
        linker,
        seed: 0,
        skip_automated: false,
        years: None,
        barred_texts: &HashSet::new(),
    }
    .fill(&mut pools, progress)?;

    let mut sample = Sample::default();
    for (label, pools) in pools.into_iter().enumerate() {
        let moved = pairs(corpus, pools.moved, label, candidates / 2);
        sample.hosted.extend(
            moved
                .chain(pairs(corpus, pools.hosted, label, candidates))
                .take(candidates),
        );
        sample
            .background
            .extend(pairs(corpus, pools.background, label, background));
    }
    Ok(sample)
}
