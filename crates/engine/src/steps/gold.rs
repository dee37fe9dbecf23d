//! Finds the gold labels for a run: in a file, in its dataset, or on its articles.

use std::{collections::HashMap, path::Path};

use litlabel_core::{Example, Release, SetKind};
use litlabel_eval::{Gold, GoldPair, LabelName};
use litlabel_ingest::read_marks;
use litlabel_store::{Aliases, Corpus, HeadingLinks, Key, Workspace};

use super::labels::LabelSet;
use crate::{error::Result, output::cells::without_guard};

/// Finds the label that a cell of a user's table means.
pub(crate) struct LabelLookup<'a> {
    ids: HashMap<&'a str, &'a str>,
    /// By its id and its name, in lower case.
    ids_in_any_case: HashMap<String, &'a str>,
}

impl<'a> LabelLookup<'a> {
    pub fn new(labels: &[LabelName<'a>]) -> Self {
        let names = labels.iter().map(|label| (label.name, label.id));
        let ids = labels.iter().map(|label| (label.id, label.id));
        // The ids come last, so that they win.
        let all = names.chain(ids.clone());
        Self {
            ids: ids.collect(),
            ids_in_any_case: all.map(|(text, id)| (text.to_lowercase(), id)).collect(),
        }
    }

    /// The label's id. An apostrophe that the cell starts with may be a guard, or the label's own.
    pub fn find(&self, cell: &str) -> Option<&'a str> {
        [without_guard(cell), cell].into_iter().find_map(|text| {
            let in_any_case = || self.ids_in_any_case.get(&text.to_lowercase());
            self.ids.get(text).or_else(in_any_case).copied()
        })
    }
}

pub(crate) fn from_file(path: &Path, labels: &[LabelName<'_>], aliases: &Aliases) -> Result<Gold> {
    let lookup = LabelLookup::new(labels);
    let pairs = read_marks(path, "gold")?.into_iter().map(|mark| GoldPair {
        label: lookup.find(&mark.label).unwrap_or(&mark.label).into(),
        doc_id: aliases
            .resolve(&without_guard(mark.doc_id.as_str()).into())
            .clone(),
        gold: mark.value,
    });
    Ok(Gold::listed(pairs, None))
}

pub(crate) fn from_dataset(workspace: &Workspace, dataset: &str, split: SetKind) -> Result<Gold> {
    let dataset = workspace.get(&Key::Dataset(dataset.into()))?;
    let mut pairs = Vec::new();
    for example in dataset.rows::<Example>()? {
        if example.split == split
            && let Some(gold) = example.gold
        {
            pairs.push(GoldPair {
                label: example.label,
                doc_id: example.doc_id,
                gold,
            });
        }
    }
    Ok(Gold::listed(pairs, Some(&split.to_string())))
}

/// From a file if one is given, else from the labels that the corpus's articles carry.
pub(crate) fn from_file_or_corpus(
    path: Option<&Path>,
    workspace: &Workspace,
    corpus: &Corpus,
    set: &LabelSet,
) -> Result<Gold> {
    let names: Vec<_> = set
        .labels
        .iter()
        .map(|label| LabelName {
            id: &label.id,
            name: &label.name,
        })
        .collect();
    match path {
        Some(path) => from_file(path, &names, corpus.aliases()),
        None => from_corpus(workspace, corpus, names, set.release),
    }
}

pub(crate) fn from_corpus(
    workspace: &Workspace,
    corpus: &Corpus,
    labels: Vec<LabelName<'_>>,
    release: Option<Release>,
) -> Result<Gold> {
    let links = HeadingLinks::stored(workspace, corpus.name())?;
    Ok(Gold::of_corpus(corpus, &links, labels, release)?)
}
