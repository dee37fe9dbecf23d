//! Articles for methods to learn from: weak training sets, and the pools of hidden descriptors.

use std::collections::{HashMap, HashSet};

use litlabel_core::{DocId, Label, Progress, Unit};
use litlabel_store::{Corpus, HeadingLinks, Pair, Sample};

use crate::{
    DatasetError,
    frames::{live_articles, one_per_element},
    links::Rules,
    sample::{Draw, Lowest, Pools},
};

/// A descriptor is hidden if it has this many articles, and its host at least as many others.
const FEWEST_POSITIVES: usize = 12;
const FEWEST_OTHERS: usize = 20;
/// The pool of a larger host is sampled down to this many others.
const MOST_OTHERS: usize = 400;
const BACKGROUND: usize = 2000;

fn draw(
    corpus: &Corpus,
    links: &HeadingLinks,
    labels: &[Label],
    room: Pools,
    progress: &dyn Progress,
) -> Result<Vec<Pools>, DatasetError> {
    let rules = Rules::new(labels, links)?;
    let mut pools = vec![room; labels.len()];
    progress.start("Drawing articles", corpus.records(), Unit::Items("articles"));
    Draw { corpus, rules: &rules, seed: 0, skip_automated: false, years: None, barred_texts: &HashSet::new() }
        .fill(&mut pools, progress)?;
    Ok(pools)
}

fn pairs(corpus: &Corpus, articles: Lowest, label: usize, count: usize) -> impl Iterator<Item = Pair> {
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
    let mut sample = Sample::default();
    for (label, pools) in draw(corpus, links, labels, Pools::with_room(candidates, candidates, background), progress)?
        .into_iter()
        .enumerate()
    {
        let moved = pairs(corpus, pools.moved, label, candidates / 2);
        sample.hosted.extend(moved.chain(pairs(corpus, pools.hosted, label, candidates)).take(candidates));
        sample.background.extend(pairs(corpus, pools.background, label, background));
    }
    Ok(sample)
}

/// How many articles carry each heading, by its UI where it has one.
pub fn heading_uses(corpus: &Corpus, links: &HeadingLinks) -> Result<HashMap<String, u64>, DatasetError> {
    let mut uses = HashMap::new();
    for part in corpus.parts() {
        let headings = one_per_element(&live_articles(corpus, part, &["headings"])?, "headings").collect()?;
        for key in headings["key"].str()?.iter().flatten() {
            *uses.entry(links.headings.get(key).map_or(key, |ui| ui.as_str()).to_owned()).or_default() += 1;
        }
    }
    Ok(uses)
}

/// Up to `most` of these leaves, in a seeded order, that are a minority of their host as a new
/// descriptor is, with their articles.
pub fn hide_descriptors(
    corpus: &Corpus,
    links: &HeadingLinks,
    (mut leaves, uses): (Vec<Label>, &HashMap<String, u64>),
    most: usize,
    progress: &dyn Progress,
) -> Result<(Vec<Label>, Sample), DatasetError> {
    let used = |ui: &str| uses.get(ui).copied().unwrap_or(0) as usize;
    leaves.retain(|leaf| {
        used(&leaf.id) >= FEWEST_POSITIVES
            && leaf.hosts.iter().any(|host| used(host.ui.as_str()) >= used(&leaf.id).max(FEWEST_OTHERS))
    });
    leaves.sort_by_key(|leaf| DocId::from(&leaf.id).rank(0));
    // Some will fail once the articles that carry both the leaf and its host are counted out.
    leaves.truncate(2 * most);

    let (mut hidden, mut sample) = (Vec::new(), Sample::default());
    if leaves.is_empty() {
        return Ok((hidden, sample));
    }
    let pools = draw(corpus, links, &leaves, Pools::with_room(MOST_OTHERS, MOST_OTHERS, BACKGROUND), progress)?;
    for (leaf, pools) in leaves.into_iter().zip(pools) {
        let (positives, others) = (pools.labelled.offered, pools.hosted.offered);
        if positives >= FEWEST_POSITIVES && others >= positives.max(FEWEST_OTHERS) && hidden.len() < most {
            let kept = (positives * others.min(MOST_OTHERS) / others).max(FEWEST_POSITIVES);
            sample.labelled.extend(pairs(corpus, pools.labelled, hidden.len(), kept));
            sample.hosted.extend(pairs(corpus, pools.hosted, hidden.len(), MOST_OTHERS));
            sample.background.extend(pairs(corpus, pools.background, hidden.len(), BACKGROUND));
            hidden.push(leaf);
        }
    }
    Ok((hidden, sample))
}
