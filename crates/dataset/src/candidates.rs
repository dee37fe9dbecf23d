//! The articles to judge for each label.

use litlabel_core::{Label, Progress, Unit};
use litlabel_store::{
    Candidate, Corpus, CorpusPart, Counts, Fingerprint, HeadingLinks, Key, Outcome, Summary, Workspace,
};
use polars::prelude::*;

use crate::{
    DatasetError,
    frames::{keys, live_articles, one_per_element},
};

/// Stores, under `name`, the articles that carry one of a label's hosts, or the supplementary record
/// that it was promoted from, and not yet the label. In a corpus without headings every article is a
/// candidate. There is one shard per part of the corpus; the counts are `pairs` and `articles`.
pub fn select_candidates(
    workspace: &Workspace,
    corpus: &Corpus,
    links: &HeadingLinks,
    name: &str,
    labels: &[Label],
    progress: &dyn Progress,
) -> Result<Outcome, DatasetError> {
    let numbered = || labels.iter().zip(0..);
    let hosts = numbered().flat_map(|(label, n)| label.hosts.iter().map(move |host| (host.ui.as_str(), n)));
    let records = numbered().flat_map(|(label, n)| label.records.iter().map(move |record| (record.as_str(), n)));
    let rules = Rules {
        hosts: keys(hosts, &links.headings)?,
        records: keys(records, &links.supplementary)?,
        own: keys(numbered().map(|(label, n)| (label.id.as_str(), n)), &links.headings)?,
        everything: (corpus.indexed() == 0).then_some(labels.len() as u32),
    };
    let ids: Vec<_> = labels.iter().map(|label| &label.id).collect();
    let settings = Fingerprint::of(&(ids, rules.describe()?));
    let shard_keys: Vec<_> =
        corpus.parts().iter().map(|part| Fingerprint::of(&(&settings, part.fingerprint()))).collect();
    let fingerprint = Fingerprint::of(&shard_keys);

    let key = Key::Candidates { corpus: corpus.name().into(), labels: name.into() };
    workspace.ensure(key, &fingerprint, |draft| {
        let rows = corpus.parts().iter().map(|part| part.part.rows).sum();
        progress.start("Selecting candidates", rows, Unit::Items("articles"));
        let mut shards = Vec::new();
        for (part, key) in corpus.parts().iter().zip(&shard_keys) {
            shards.push(draft.shard::<DatasetError>(key, part.id(), |shard| {
                let pairs = rules.apply(corpus, part)?;
                shard.count("pairs", pairs.len());
                shard.count("articles", pairs.chunk_by(|a, b| a.0 == b.0).count());
                let mut table = shard.table()?;
                for (record, label) in pairs {
                    table.push(&Candidate { record, label: labels[label as usize].id.clone() })?;
                }
                Ok(table.finish()?)
            })?);
            progress.advance(part.part.rows);
        }
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total(&shards));
        Ok(draft.publish(shards, summary)?)
    })
}

/// Frames of `key` and `label`, a label being its index.
struct Rules {
    hosts: DataFrame,
    records: DataFrame,
    own: DataFrame,
    /// The number of labels, where every article is a candidate for each.
    everything: Option<u32>,
}

impl Rules {
    fn describe(&self) -> Result<Fingerprint, DatasetError> {
        let mut rows = Vec::new();
        for (number, frame) in [&self.hosts, &self.records, &self.own].into_iter().enumerate() {
            rows.extend(frame["key"].str()?.iter().zip(frame["label"].u32()?.iter()).map(|row| (number, row)));
        }
        rows.sort_unstable();
        Ok(Fingerprint::of(&(rows, self.everything)))
    }

    /// Pairs of record and label, in order.
    fn apply(&self, corpus: &Corpus, part: &CorpusPart) -> Result<Vec<(u32, u32)>, DatasetError> {
        let articles = live_articles(corpus, part, &["headings", "supplementary"])?;
        if let Some(labels) = self.everything {
            let records = articles.select([col("record")]).collect()?;
            let records = records["record"].u32()?.into_no_null_iter();
            let mut pairs: Vec<_> = records.flat_map(|record| (0..labels).map(move |label| (record, label))).collect();
            pairs.sort_unstable();
            return Ok(pairs);
        }
        let pair = || [col("record"), col("label")];
        let carrying = |column, rule: &DataFrame| {
            one_per_element(&articles, column).inner_join(rule.clone().lazy(), col("key"), col("key")).select(pair())
        };
        let sources = [carrying("headings", &self.hosts), carrying("supplementary", &self.records)];
        let found = concat(sources, UnionArgs::default())?
            .join(carrying("headings", &self.own), pair(), pair(), JoinArgs::new(JoinType::Anti))
            .collect()?;
        let mut pairs: Vec<_> =
            found["record"].u32()?.into_no_null_iter().zip(found["label"].u32()?.into_no_null_iter()).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Ok(pairs)
    }
}
