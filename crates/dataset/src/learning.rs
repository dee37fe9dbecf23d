//! The training sets of the methods that learn from weak labels.

use std::collections::HashSet;

use litlabel_core::{Label, Progress, Unit};
use litlabel_store::{Corpus, HeadingLinks, Pair, Sample, Ties};

use crate::{
    DatasetError,
    articles::Eligibility,
    sample::{Draw, Linker, PoolSizes, Reservoir},
};

/// The most articles in a label's training set.
#[derive(Clone, Copy, Debug)]
pub struct TrainingSizes {
    /// Those that carry a host.
    pub candidates: usize,
    /// Those that carry neither a host nor the label.
    pub background: usize,
}

/// Draws a training set for each label. Up to half its candidates are ones that NLM moves to it.
pub fn draw_training(
    corpus: &Corpus,
    links: &HeadingLinks,
    labels: &[Label],
    sizes: TrainingSizes,
    progress: &dyn Progress,
) -> Result<Sample, DatasetError> {
    let draw = Draw {
        corpus,
        linker: Linker::Ties(&Ties::new(labels, links)),
        label_count: labels.len(),
        seed: 0,
        eligibility: Eligibility::default(),
        barred_texts: &HashSet::new(),
    };
    let pool_sizes = PoolSizes {
        positives: sizes.candidates / 2,
        hosted: sizes.candidates,
        background: sizes.background,
    };
    progress.start(
        "Drawing articles",
        corpus.records(),
        Unit::Items("articles"),
    );
    let drawn = draw.run(pool_sizes, progress)?;

    let mut sample = Sample::default();
    for (label, pools) in drawn.pools.into_iter().enumerate() {
        let moved = pairs(corpus, pools.moved, label);
        let hosted = pairs(corpus, pools.hosted, label);
        sample
            .hosted
            .extend(moved.chain(hosted).take(sizes.candidates));
        sample
            .background
            .extend(pairs(corpus, pools.background, label));
    }
    Ok(sample)
}

fn pairs(corpus: &Corpus, articles: Reservoir, label: usize) -> impl Iterator<Item = Pair> {
    articles
        .into_sorted()
        .into_iter()
        .filter_map(move |article| corpus.pair(&article.source, article.record, label))
}
