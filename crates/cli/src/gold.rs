//! Finds the gold labels for a run: in a file, in its dataset, or on its articles.

use std::{collections::HashMap, path::Path};

use litlabel_core::{Example, Release};
use litlabel_eval::Gold;
use litlabel_ingest::{Mark, read_marks};
use litlabel_store::{Corpus, HeadingLinks, Key, Workspace};

/// A run's labels, as id and name.
pub type Names<'a> = Vec<(&'a str, &'a str)>;

/// Puts a label's id where a file has its name, or either in another case.
pub fn with_ids(mut marks: Vec<Mark>, names: &Names<'_>) -> Vec<Mark> {
    let by_name = names.iter().map(|(id, name)| (name.to_lowercase(), *id));
    let ids: HashMap<_, _> = by_name
        .chain(names.iter().map(|(id, _)| (id.to_lowercase(), *id)))
        .collect();
    for mark in marks
        .iter_mut()
        .filter(|mark| names.iter().all(|(id, _)| *id != mark.label))
    {
        if let Some(id) = ids.get(&mark.label.to_lowercase()) {
            mark.label = id.to_string();
        }
    }
    marks
}

pub fn from_file(path: &Path, names: &Names<'_>) -> anyhow::Result<Gold> {
    let marks = with_ids(read_marks(path, "gold")?, names);
    Ok(Gold::listed(
        marks
            .into_iter()
            .map(|mark| (mark.label, mark.doc_id, mark.value)),
        None,
    ))
}

pub fn from_dataset(workspace: &Workspace, dataset: &str, split: &str) -> anyhow::Result<Gold> {
    let examples = workspace
        .get(&Key::Dataset(dataset.into()))?
        .rows::<Example>()?
        .into_iter();
    let known = examples
        .filter(|example| example.split.to_string() == split)
        .filter_map(|example| Some((example.label, example.doc_id, example.gold?)));
    Ok(Gold::listed(known, Some(split)))
}

pub fn from_corpus(
    workspace: &Workspace,
    corpus: &Corpus,
    names: Names<'_>,
    release: Option<Release>,
) -> anyhow::Result<Gold> {
    Ok(Gold::of_corpus(
        corpus,
        &HeadingLinks::stored(workspace, corpus.name())?,
        names,
        release,
    )?)
}
