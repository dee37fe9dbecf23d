//! A part of a corpus as polars frames.

use std::{collections::HashMap, io::Cursor};

use litlabel_core::Ui;
use litlabel_store::{Corpus, CorpusPart};
use polars::prelude::*;

use crate::DatasetError;

/// An empty or null list gives no row.
pub(crate) const EXPLODE: ExplodeOptions = ExplodeOptions {
    empty_as_null: false,
    keep_nulls: false,
};

/// `record` and the named columns of a part's live articles.
pub(crate) fn live_articles(
    corpus: &Corpus,
    part: &CorpusPart,
    columns: &[&str],
) -> Result<LazyFrame, DatasetError> {
    let columns = ["record"]
        .iter()
        .chain(columns)
        .map(|name| name.to_string())
        .collect();
    let file = Cursor::new(corpus.artifact().bytes(&part.part)?);
    let articles = ParquetReader::new(file)
        .with_columns(Some(columns))
        .finish()?
        .lazy();
    if part.superseded.is_empty() {
        return Ok(articles);
    }
    Ok(articles.anti_join(
        df!("record" => &part.superseded)?.lazy(),
        col("record"),
        col("record"),
    ))
}

/// One row of `record` and `key` for each element of a list column.
pub(crate) fn one_per_element(articles: &LazyFrame, column: &str) -> LazyFrame {
    let lists = articles
        .clone()
        .select([col("record"), col(column).alias("key")]);
    lists.explode(cols(["key"]), EXPLODE)
}

/// `key` and `label`: each way in which a corpus writes one of `pairs`' UIs, with that pair's label.
/// Translating these few, and not every heading of every article, keeps the joins small.
pub(crate) fn keys<'a>(
    pairs: impl Iterator<Item = (&'a str, u32)>,
    links: &'a HashMap<String, Ui>,
) -> Result<DataFrame, DatasetError> {
    let mut names = HashMap::<&str, Vec<&str>>::new();
    for (name, ui) in links {
        names.entry(ui.as_str()).or_default().push(name);
    }
    let spellings = |ui: &'a str| names.get(ui).into_iter().flatten().copied().chain([ui]);
    let (keys, labels): (Vec<_>, Vec<_>) = pairs
        .flat_map(|(ui, label)| spellings(ui).map(move |key| (key, label)))
        .unzip();
    Ok(df!("key" => keys, "label" => labels)?)
}
