//! An id that was merged away goes on working, as another name of its work.

use std::collections::BTreeMap;

use litlabel_core::DocId;
use serde::{Deserialize, Serialize};

use crate::{
    error::StoreError,
    key::Key,
    tables::corpus::Alias,
    workspace::{artifact::Artifact, lookup::Workspace},
};

/// The works of a corpus, by their other ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Aliases(BTreeMap<DocId, DocId>);

impl Aliases {
    pub(crate) fn read(corpus: &Artifact) -> Result<Self, StoreError> {
        let rows = corpus.rows::<Alias>()?.into_iter();
        Ok(Self(rows.map(|row| (row.alias, row.doc_id)).collect()))
    }

    /// There are none if the corpus does not exist.
    pub fn of_corpus(workspace: &Workspace, name: &str) -> Result<Self, StoreError> {
        match workspace.find(&Key::Corpus(name.into()))? {
            Some(corpus) => Self::read(&corpus),
            None => Ok(Self::default()),
        }
    }

    /// The id of the work that this id stands for. Most ids stand for themselves.
    pub fn resolve<'a>(&'a self, doc_id: &'a DocId) -> &'a DocId {
        self.0.get(doc_id).unwrap_or(doc_id)
    }
}
