//! Lets a user overrule the merging of records into works.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{DocId, Document};
use litlabel_ingest::{MergeChoices, refresh_corpus};
use litlabel_mesh::link_headings;
use litlabel_store::{Corpus, MergedRecord};
use serde::{Deserialize, Serialize};

use super::import::{CorpusSummary, summarize_corpus};
use crate::{
    error::{Error, Result},
    observer::Observer,
    project::Project,
    spec::names::default_name,
};

/// The rule of the rows that a corrected copy of their table has joined.
const CORRECTED: &str = "corrected";

/// Change how a corpus's records are merged. The change holds through later imports.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MergeSpec {
    /// The corpus.
    #[serde(default = "default_name")]
    pub corpus: String,
    /// What to do.
    pub change: MergeChange,
}

/// See [`MergeSpec`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeChange {
    /// Make an article of each record of these articles.
    Split(Vec<DocId>),
    /// Make one article of these.
    Join(Vec<DocId>),
    /// Say that these articles are different works, so that they are no longer listed as doubtful.
    KeepApart(Vec<DocId>),
    /// Merge only what the user has joined.
    TurnOff,
    /// Merge by the rules again.
    TurnOn,
}

impl Project {
    /// Runs that were made before are out of date afterwards. Verdicts stay with the ids that they name.
    pub fn change_merges(
        &self,
        spec: &MergeSpec,
        observer: &dyn Observer,
    ) -> Result<CorpusSummary> {
        self.run(observer, |context| {
            let workspace = context.edit()?;
            let corpus = Corpus::open(&workspace, &spec.corpus)?;
            let mut choices = MergeChoices::stored_in(Some(corpus.artifact()))?;
            match &spec.change {
                MergeChange::Split(ids) => {
                    for work in find_works(&corpus, ids)? {
                        split(&work, &mut choices)?;
                    }
                }
                MergeChange::Join(ids) => {
                    let works = find_works(&corpus, ids)?;
                    check_may_join(&works)?;
                    choices.make_group(works.iter().flat_map(Work::places));
                }
                MergeChange::KeepApart(ids) => {
                    for work in find_works(&corpus, ids)? {
                        choices.make_group(work.places());
                    }
                }
                MergeChange::TurnOff => choices.is_off = true,
                MergeChange::TurnOn => choices.is_off = false,
            }
            let outcome = refresh_corpus(&workspace, &spec.corpus, &choices, context.progress())?;
            link_headings(&workspace, &spec.corpus)?;
            Ok(summarize_corpus(context, &spec.corpus, &outcome))
        })
    }
}

struct Work {
    article: Document,
    /// Empty if the article is an imported row itself.
    records: Vec<MergedRecord>,
}

impl Work {
    /// Each record's source and number.
    fn places(&self) -> Vec<(&str, u32)> {
        if self.records.is_empty() {
            return vec![(&self.article.source, self.article.record)];
        }
        let records = self.records.iter();
        records
            .map(|row| (row.source.as_str(), row.record))
            .collect()
    }
}

fn find_works(corpus: &Corpus, ids: &[DocId]) -> Result<Vec<Work>> {
    let wanted: BTreeSet<_> = ids
        .iter()
        .map(|id| corpus.aliases().resolve(id).clone())
        .collect();
    let articles = corpus.articles(&wanted)?;
    let found: BTreeSet<_> = articles
        .iter()
        .map(|article| article.doc_id.clone())
        .collect();
    if let Some(unknown) = wanted.difference(&found).next() {
        let problem = format!("corpus `{}` has no article {unknown}", corpus.name());
        return Err(Error::refused(problem));
    }
    let merged = corpus.artifact().rows::<MergedRecord>()?;
    let with_records = |article: Document| Work {
        records: merged
            .iter()
            .filter(|row| row.doc_id == article.doc_id)
            .cloned()
            .collect(),
        article,
    };
    Ok(articles.into_iter().map(with_records).collect())
}

/// A row and its corrections stay together.
fn split(work: &Work, choices: &mut MergeChoices) -> Result<()> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, row) in work.records.iter().enumerate() {
        let own_group = (row.rule.as_deref() != Some(CORRECTED)).then_some(index);
        let group = groups.entry((&row.record_id, own_group)).or_default();
        group.push((row.source.as_str(), row.record));
    }
    if groups.len() < 2 {
        let id = &work.article.doc_id;
        return Err(Error::refused(format!(
            "article {id} is not merged from several records"
        )));
    }
    for group in groups.into_values() {
        choices.make_group(group);
    }
    Ok(())
}

fn check_may_join(works: &[Work]) -> Result<()> {
    let articles = || works.iter().map(|work| &work.article);
    let pmids: BTreeSet<_> = articles()
        .filter_map(|article| article.pmid.as_deref())
        .collect();
    let problem = if works.len() < 2 {
        "these ids are of one article already"
    } else if pmids.len() > 1 {
        "articles with different PMIDs are never one work"
    } else if articles()
        .filter(|article| article.id_kind.is_none())
        .count()
        > 1
    {
        "articles that were stored in format 1 keep their ids, so two of them cannot be joined"
    } else {
        return Ok(());
    };
    Err(Error::refused(problem))
}
