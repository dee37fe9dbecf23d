//! Draws each label's pools from one period of a corpus, holding one part at a time.
//!
//! A draw shuffles the articles by a hash of their ids, and keeps the first. All labels shuffle
//! alike, so they share most of their background.

use std::{
    collections::{BinaryHeap, HashMap, HashSet},
    rc::Rc,
};

use litlabel_core::{DocId, Progress};
use litlabel_store::{Corpus, CorpusPart, StoreError, Tie, Ties};

use crate::{
    DatasetError,
    articles::{ArticleRow, Eligibility},
    links::{Link, Rules},
};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Article {
    /// Its place in the shuffle.
    rank: u64,
    pub doc_id: DocId,
    pub source: Rc<str>,
    pub record: u32,
    pub text_hash: u64,
}

/// The first articles in the shuffle, of those offered.
#[derive(Clone)]
pub(crate) struct Reservoir {
    kept: BinaryHeap<Rc<Article>>,
    capacity: usize,
}

impl Reservoir {
    fn new(capacity: usize) -> Self {
        Self {
            kept: BinaryHeap::new(),
            capacity,
        }
    }

    /// Whether it was taken.
    fn offer(&mut self, article: &Rc<Article>) -> bool {
        if self.kept.len() < self.capacity {
            self.kept.push(article.clone());
            return true;
        }
        match self.kept.peek_mut() {
            Some(mut last) if *article < *last => {
                *last = article.clone();
                true
            }
            _ => false,
        }
    }

    pub fn into_sorted(self) -> Vec<Rc<Article>> {
        self.kept.into_sorted_vec()
    }
}

/// The most articles in each of a label's pools.
#[derive(Clone, Copy)]
pub(crate) struct PoolSizes {
    /// For those that carry the label, and for those that NLM moves to it.
    pub positives: usize,
    pub hosted: usize,
    pub background: usize,
}

/// One label's articles, by their strongest tie to it.
#[derive(Clone)]
pub(crate) struct Pools {
    pub labelled: Reservoir,
    pub moved: Reservoir,
    pub hosted: Reservoir,
    /// They have no tie to it.
    pub background: Reservoir,
}

impl Pools {
    fn new(sizes: PoolSizes) -> Self {
        Self {
            labelled: Reservoir::new(sizes.positives),
            moved: Reservoir::new(sizes.positives),
            hosted: Reservoir::new(sizes.hosted),
            background: Reservoir::new(sizes.background),
        }
    }
}

/// How an article's ties are found.
#[derive(Clone, Copy)]
pub(crate) enum Linker<'a> {
    /// By a join, for a dataset.
    Joins(&'a Rules),
    /// By looking each entry up. It gives the same, and keeps polars off the path of a backfill.
    Ties(&'a Ties),
}

pub(crate) struct Draw<'a> {
    pub corpus: &'a Corpus,
    pub linker: Linker<'a>,
    pub label_count: usize,
    pub seed: u64,
    pub eligibility: Eligibility,
    /// The hashes of texts that may not be drawn.
    pub barred_texts: &'a HashSet<u64>,
}

pub(crate) struct Drawn {
    /// By label.
    pub pools: Vec<Pools>,
    /// How many articles there were to draw from.
    pub population: usize,
}

impl Draw<'_> {
    pub fn run(&self, sizes: PoolSizes, progress: &dyn Progress) -> Result<Drawn, DatasetError> {
        let mut pools = vec![Pools::new(sizes); self.label_count];
        let mut population = 0;
        for part in self.corpus.parts() {
            progress.check().map_err(StoreError::from)?;
            let rows = self.eligibility.read(self.corpus, part)?;
            let articles = self.shuffled(&rows, part);
            population += articles.len();
            if !articles.is_empty() {
                let links = self.links(part)?;
                offer_tied(&articles, &links, &mut pools);
                offer_background(&articles, &links, &mut pools);
            }
            progress.advance(part.part.rows);
        }
        Ok(Drawn { pools, population })
    }

    fn links(&self, part: &CorpusPart) -> Result<Vec<Link>, DatasetError> {
        let documents = self.corpus.indexing(part)?;
        let ties = match self.linker {
            Linker::Joins(rules) => return Ok(rules.apply(&documents)?),
            Linker::Ties(ties) => ties,
        };
        let mut links = Vec::new();
        for document in documents {
            for (label, tie) in ties.of(&document) {
                links.push(Link {
                    record: document.record,
                    label: label as u32,
                    tie,
                });
            }
        }
        Ok(links)
    }

    fn shuffled(&self, rows: &[ArticleRow], part: &CorpusPart) -> Vec<Rc<Article>> {
        let source = Rc::<str>::from(part.source.as_str());
        let mut articles = Vec::new();
        for row in rows {
            let Some(text_hash) = row.text_hash else {
                continue;
            };
            if !self.barred_texts.contains(&text_hash) {
                articles.push(Rc::new(Article {
                    rank: row.doc_id.rank(self.seed),
                    doc_id: row.doc_id.clone(),
                    source: source.clone(),
                    record: row.record,
                    text_hash,
                }));
            }
        }
        articles.sort_unstable();
        articles
    }
}

fn offer_tied(articles: &[Rc<Article>], links: &[Link], pools: &mut [Pools]) {
    let by_record: HashMap<_, _> = articles
        .iter()
        .map(|article| (article.record, article))
        .collect();
    for link in links {
        let Some(article) = by_record.get(&link.record) else {
            continue;
        };
        let pools = &mut pools[link.label as usize];
        let pool = match link.tie {
            Tie::Label => &mut pools.labelled,
            Tie::Moved => &mut pools.moved,
            Tie::Host => &mut pools.hosted,
            Tie::Narrower => continue,
        };
        pool.offer(article);
    }
}

fn offer_background(articles: &[Rc<Article>], links: &[Link], pools: &mut [Pools]) {
    let tied: HashSet<_> = links.iter().map(|link| (link.label, link.record)).collect();
    for (pools, label) in pools.iter_mut().zip(0..) {
        for article in articles {
            if tied.contains(&(label, article.record)) {
                continue;
            }
            // The articles are in order, so after the first refusal none would be taken.
            if !pools.background.offer(article) {
                break;
            }
        }
    }
}
