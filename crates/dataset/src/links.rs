//! What ties each article to each label, by polars joins on its headings.

use std::{cmp::Reverse, collections::HashMap};

use litlabel_core::{Label, Ui};
use litlabel_store::{HeadingLinks, Tie};
use polars::prelude::{DataFrame, DataFrameJoinOps, PolarsResult, df};

use crate::articles::ArticleRow;

/// Stands for the qualifier where a heading counts with any.
const ANY_QUALIFIER: &str = "";

/// An article, by its record, and a label, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link {
    pub record: u32,
    pub label: u32,
    pub tie: Tie,
}

/// Collects a frame of `key` (a UI or a name), `qualifier`, and a number that they belong to.
#[derive(Default)]
struct KeyColumns<'a> {
    keys: Vec<&'a str>,
    qualifiers: Vec<&'a str>,
    owners: Vec<u32>,
}

impl<'a> KeyColumns<'a> {
    fn push(&mut self, key: &'a str, qualifier: &'a str, owner: u32) {
        self.keys.push(key);
        self.qualifiers.push(qualifier);
        self.owners.push(owner);
    }

    /// Adds a row for each way in which the corpus writes a UI. Translating these few, and not
    /// every heading of every article, keeps the joins small.
    fn push_spellings(&mut self, names: &Names<'a>, ui: &'a str, qualifier: &'a str, owner: u32) {
        for name in names.get(ui).into_iter().flatten() {
            self.push(name, qualifier, owner);
        }
        self.push(ui, qualifier, owner);
    }

    fn into_frame(self, owner_column: &str) -> PolarsResult<DataFrame> {
        df!("key" => self.keys, "qualifier" => self.qualifiers, owner_column => self.owners)
    }
}

/// The names that a corpus gives in place of each UI.
type Names<'a> = HashMap<&'a str, Vec<&'a str>>;

fn names_by_ui(links: &HashMap<String, Ui>) -> Names<'_> {
    let mut names = Names::new();
    for (name, ui) in links {
        names.entry(ui.as_str()).or_default().push(name);
    }
    names
}

/// Frames of `key`, `qualifier` and `label`.
pub(crate) struct Rules {
    hosts: DataFrame,
    /// The supplementary records that a label was promoted from.
    records: DataFrame,
    /// The labels themselves.
    own: DataFrame,
    /// A host with a qualifier, which a label replaces.
    combinations: DataFrame,
}

impl Rules {
    pub fn new(labels: &[Label], links: &HeadingLinks) -> PolarsResult<Self> {
        let heading_names = names_by_ui(&links.headings);
        let record_names = names_by_ui(&links.supplementary);
        let mut hosts = KeyColumns::default();
        let mut records = KeyColumns::default();
        let mut own = KeyColumns::default();
        let mut combinations = KeyColumns::default();
        for (label, index) in labels.iter().zip(0..) {
            own.push_spellings(&heading_names, &label.id, ANY_QUALIFIER, index);
            for record in &label.records {
                records.push_spellings(&record_names, record.as_str(), ANY_QUALIFIER, index);
            }
            for host in &label.hosts {
                let ui = host.ui.as_str();
                hosts.push_spellings(&heading_names, ui, ANY_QUALIFIER, index);
                for qualifier in &host.replaced_qualifiers {
                    combinations.push_spellings(&heading_names, ui, qualifier, index);
                }
            }
        }
        Ok(Self {
            hosts: hosts.into_frame("label")?,
            records: records.into_frame("label")?,
            own: own.into_frame("label")?,
            combinations: combinations.into_frame("label")?,
        })
    }

    /// The strongest link of each article and label that have any tie, in order.
    pub fn apply(&self, articles: &[ArticleRow]) -> PolarsResult<Vec<Link>> {
        let mut headings = KeyColumns::default();
        let mut qualified = KeyColumns::default();
        let mut records = KeyColumns::default();
        for article in articles {
            for heading in article.headings.iter().flatten() {
                headings.push(heading, ANY_QUALIFIER, article.record);
            }
            for (heading, qualifiers) in article.headings.iter().flatten().zip(&article.qualifiers)
            {
                for qualifier in qualifiers {
                    qualified.push(heading, qualifier, article.record);
                }
            }
            for record in &article.supplementary {
                records.push(record, ANY_QUALIFIER, article.record);
            }
        }
        let headings = headings.into_frame("record")?;
        let qualified = qualified.into_frame("record")?;
        let records = records.into_frame("record")?;

        let mut links = join(&headings, &self.hosts, &["key"], Tie::Host)?;
        links.extend(join(&headings, &self.own, &["key"], Tie::Label)?);
        links.extend(join(&records, &self.records, &["key"], Tie::Moved)?);
        links.extend(join(
            &qualified,
            &self.combinations,
            &["key", "qualifier"],
            Tie::Moved,
        )?);
        links.sort_unstable_by_key(|link| (link.record, link.label, Reverse(link.tie)));
        links.dedup_by_key(|link| (link.record, link.label));
        Ok(links)
    }
}

fn join(articles: &DataFrame, rule: &DataFrame, on: &[&str], tie: Tie) -> PolarsResult<Vec<Link>> {
    if articles.height() == 0 || rule.height() == 0 {
        return Ok(Vec::new());
    }
    let joined = articles.inner_join(rule, on, on)?;
    let records = joined["record"].u32()?.into_no_null_iter();
    let labels = joined["label"].u32()?.into_no_null_iter();
    let links = records
        .zip(labels)
        .map(|(record, label)| Link { record, label, tie });
    Ok(links.collect())
}
