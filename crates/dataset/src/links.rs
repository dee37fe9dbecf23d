//! What ties each article to each label, by joins on its headings.

use litlabel_core::Label;
use litlabel_store::{HeadingLinks, Tie};
use polars::prelude::*;

use crate::{
    DatasetError,
    frames::{EXPLODE, keys, one_per_element},
};

/// An article, by its record, and a label, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub record: u32,
    pub label: u32,
    pub tie: Tie,
}

/// Frames of `key` and `label`.
pub(crate) struct Rules {
    hosts: DataFrame,
    records: DataFrame,
    own: DataFrame,
    /// One frame per qualifier.
    combinations: Vec<(String, DataFrame)>,
}

impl Rules {
    pub fn new(labels: &[Label], links: &HeadingLinks) -> Result<Self, DatasetError> {
        let numbered = || labels.iter().zip(0..);
        let hosts =
            || numbered().flat_map(|(label, n)| label.hosts.iter().map(move |host| (host, n)));
        let records = numbered()
            .flat_map(|(label, n)| label.records.iter().map(move |record| (record.as_str(), n)));
        let qualifiers: std::collections::BTreeSet<_> = hosts()
            .flat_map(|(host, _)| &host.replaced_qualifiers)
            .collect();
        let combinations = qualifiers.into_iter().map(|qualifier| {
            let hosts = hosts().filter(|(host, _)| host.replaced_qualifiers.contains(qualifier));
            Ok((
                qualifier.clone(),
                keys(
                    hosts.map(|(host, n)| (host.ui.as_str(), n)),
                    &links.headings,
                )?,
            ))
        });
        Ok(Self {
            hosts: keys(
                hosts().map(|(host, n)| (host.ui.as_str(), n)),
                &links.headings,
            )?,
            records: keys(records, &links.supplementary)?,
            own: keys(
                numbered().map(|(label, n)| (label.id.as_str(), n)),
                &links.headings,
            )?,
            combinations: combinations.collect::<Result<_, DatasetError>>()?,
        })
    }

    /// The columns that [`Self::apply`] reads.
    pub fn columns(&self) -> &'static [&'static str] {
        &["headings", "supplementary", "qualifiers"]
            [..if self.combinations.is_empty() { 2 } else { 3 }]
    }

    /// One link for each article and label that have any tie, in order.
    pub fn apply(&self, articles: &LazyFrame) -> Result<Vec<Link>, DatasetError> {
        let headings = one_per_element(articles, "headings").collect()?.lazy();
        let mut joins = vec![
            (headings.clone(), &self.hosts, Tie::Host),
            (
                one_per_element(articles, "supplementary"),
                &self.records,
                Tie::Moved,
            ),
            (headings, &self.own, Tie::Label),
        ];
        if !self.combinations.is_empty() {
            let indexed = articles.clone().filter(col("headings").is_not_null());
            let lists = indexed.select([
                col("record"),
                col("headings").alias("key"),
                col("qualifiers"),
            ]);
            let pairs = lists
                .explode(cols(["key", "qualifiers"]), EXPLODE)
                .explode(cols(["qualifiers"]), EXPLODE)
                .collect()?;
            for (qualifier, rule) in &self.combinations {
                joins.push((
                    pairs
                        .clone()
                        .lazy()
                        .filter(col("qualifiers").eq(lit(qualifier.as_str()))),
                    rule,
                    Tie::Moved,
                ));
            }
        }

        let mut links = Vec::new();
        for (keys, rule, tie) in joins {
            let found = keys
                .inner_join(rule.clone().lazy(), col("key"), col("key"))
                .select([col("record"), col("label")])
                .collect()?;
            let pairs = found["record"]
                .u32()?
                .into_no_null_iter()
                .zip(found["label"].u32()?.into_no_null_iter());
            links.extend(pairs.map(|(record, label)| Link { record, label, tie }));
        }
        links.sort_unstable_by_key(|link| (link.record, link.label, std::cmp::Reverse(link.tie)));
        links.dedup_by_key(|link| (link.record, link.label));
        Ok(links)
    }
}
