//! Draws each label's pools from one period of a corpus, holding one part at a time.
//! All labels rank articles alike, so they share most of their background.

use std::{
    collections::{BinaryHeap, HashMap, HashSet},
    rc::Rc,
};

use litlabel_core::{DocId, Progress};
use litlabel_store::{Corpus, CorpusPart, Tie, Ties};
use polars::prelude::*;

use crate::{
    DatasetError,
    frames::live_articles,
    links::{Link, Rules},
};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Article {
    rank: u64,
    pub doc_id: DocId,
    pub source: Rc<str>,
    pub record: u32,
    pub text_hash: u64,
}

/// The lowest-ranked articles of those offered.
#[derive(Clone)]
pub(crate) struct Lowest {
    kept: BinaryHeap<Rc<Article>>,
    room: usize,
}

impl Lowest {
    /// Whether it was taken.
    fn offer(&mut self, article: &Rc<Article>) -> bool {
        if self.kept.len() < self.room {
            self.kept.push(article.clone());
            return true;
        }
        self.kept
            .peek_mut()
            .filter(|highest| *article < **highest)
            .map(|mut highest| *highest = article.clone())
            .is_some()
    }

    pub fn into_sorted(self) -> Vec<Rc<Article>> {
        self.kept.into_sorted_vec()
    }
}

/// One label's articles, by their strongest tie to it.
#[derive(Clone)]
pub(crate) struct Pools {
    pub labelled: Lowest,
    pub moved: Lowest,
    pub hosted: Lowest,
    pub background: Lowest,
}

impl Pools {
    pub fn with_room(own: usize, hosted: usize, background: usize) -> Self {
        let [labelled, moved, hosted, background] =
            [own, own, hosted, background].map(|room| Lowest {
                kept: BinaryHeap::new(),
                room,
            });
        Self {
            labelled,
            moved,
            hosted,
            background,
        }
    }
}

/// How an article's ties are found.
#[derive(Clone, Copy)]
pub(crate) enum Linker<'a> {
    /// From its headings as they are stored: the rules of a dataset.
    Joins(&'a Rules),
    /// As for candidates, and so without whatever the corpus hides.
    Ties(&'a Ties),
}

/// Which articles may be drawn. They always have a text, and headings if any in the corpus has.
pub(crate) struct Draw<'a> {
    pub corpus: &'a Corpus,
    pub linker: Linker<'a>,
    pub seed: u64,
    pub skip_automated: bool,
    /// The years of indexing or, where that is unknown, of publication. Without them, any article.
    pub years: Option<std::ops::Range<i32>>,
    pub barred_texts: &'a HashSet<u64>,
}

impl Draw<'_> {
    /// Fills one [`Pools`] per label, and returns how many articles there were to draw from.
    pub fn fill(
        &self,
        pools: &mut [Pools],
        progress: &dyn Progress,
    ) -> Result<usize, DatasetError> {
        let mut total = 0;
        for part in self.corpus.parts() {
            let frame = self.eligible(part)?;
            let articles = self.ranked(&frame, part)?;
            total += articles.len();
            if !articles.is_empty() {
                let by_record: HashMap<_, _> = articles
                    .iter()
                    .map(|article| (article.record, article))
                    .collect();
                let links = self.links(frame, part)?;
                for (link, article) in links
                    .iter()
                    .filter_map(|link| Some((link, by_record.get(&link.record)?)))
                {
                    let pools = &mut pools[link.label as usize];
                    match link.tie {
                        Tie::Label => pools.labelled.offer(article),
                        Tie::Moved => pools.moved.offer(article),
                        Tie::Host => pools.hosted.offer(article),
                        Tie::Narrower => false,
                    };
                }
                let tied: HashSet<_> = links.iter().map(|link| (link.label, link.record)).collect();
                for (pools, label) in pools.iter_mut().zip(0..) {
                    // The articles are in order, so after the first refusal none would be taken.
                    let mut untied = articles
                        .iter()
                        .filter(|article| !tied.contains(&(label, article.record)));
                    untied.all(|article| pools.background.offer(article));
                }
            }
            progress.advance(part.part.rows);
        }
        Ok(total)
    }

    fn links(&self, frame: DataFrame, part: &CorpusPart) -> Result<Vec<Link>, DatasetError> {
        let ties = match self.linker {
            Linker::Joins(rules) => return rules.apply(&frame.lazy()),
            Linker::Ties(ties) => ties,
        };
        let mut links = Vec::new();
        for document in self.corpus.indexing(part)? {
            let link = |(label, tie)| Link {
                record: document.record,
                label: label as u32,
                tie,
            };
            links.extend(ties.of(&document).into_iter().map(link));
        }
        Ok(links)
    }

    fn eligible(&self, part: &CorpusPart) -> Result<DataFrame, DatasetError> {
        let to_link = match self.linker {
            Linker::Joins(rules) => rules.columns(),
            Linker::Ties(_) => &["headings"],
        };
        let columns = [
            &[
                "doc_id",
                "text_hash",
                "year",
                "indexed_year",
                "indexing_method",
            ],
            to_link,
        ]
        .concat();
        let year = || col("indexed_year").fill_null(col("year"));
        let mut wanted = col("text_hash").is_not_null();
        if self.years.is_some() || self.corpus.indexed() > 0 {
            wanted = wanted.and(col("headings").is_not_null());
        }
        if let Some(years) = &self.years {
            wanted = wanted
                .and(year().gt_eq(lit(years.start)))
                .and(year().lt(lit(years.end)));
        }
        if self.skip_automated {
            wanted = wanted.and(col("indexing_method").neq_missing(lit("Automated")));
        }
        Ok(live_articles(self.corpus, part, &columns)?
            .filter(wanted)
            .collect()?)
    }

    fn ranked(
        &self,
        frame: &DataFrame,
        part: &CorpusPart,
    ) -> Result<Vec<Rc<Article>>, DatasetError> {
        let source = Rc::<str>::from(part.source.as_str());
        let ids = frame["doc_id"].str()?.iter().flatten();
        let rows = ids
            .zip(frame["record"].u32()?.into_no_null_iter())
            .zip(frame["text_hash"].u64()?.into_no_null_iter());
        let articles = rows
            .filter(|(_, hash)| !self.barred_texts.contains(hash))
            .map(|((id, record), text_hash)| {
                let doc_id = DocId::from(id);
                Rc::new(Article {
                    rank: doc_id.rank(self.seed),
                    doc_id,
                    source: source.clone(),
                    record,
                    text_hash,
                })
            });
        let mut articles: Vec<_> = articles.collect();
        articles.sort_unstable();
        Ok(articles)
    }
}
