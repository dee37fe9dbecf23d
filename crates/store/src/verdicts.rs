//! Curators' verdicts. They belong to a corpus and not to a run, so no rerun can remove one.

use std::collections::BTreeMap;

use litlabel_core::DocId;

use crate::{Fingerprint, Key, Outcome, StoreError, Summary, Verdict, Workspace};

/// One corpus's verdicts, by label and article.
#[derive(Clone, Debug, Default)]
pub struct Verdicts(BTreeMap<String, BTreeMap<DocId, Verdict>>);

impl Verdicts {
    /// Empty if the corpus has none.
    pub fn read(workspace: &Workspace, corpus: &str) -> Result<Self, StoreError> {
        let mut verdicts = Self::default();
        if let Some(artifact) = workspace.find(&Key::Verdicts(corpus.into()))? {
            verdicts.extend(artifact.rows()?);
        }
        Ok(verdicts)
    }

    /// Stores more. A new verdict replaces an old one on the same label and article, and no other.
    pub fn add(
        workspace: &Workspace,
        corpus: &str,
        new: Vec<Verdict>,
    ) -> Result<Outcome, StoreError> {
        let mut verdicts = Self::read(workspace, corpus)?;
        let key = Key::Verdicts(corpus.into());
        // So that parts without a manifest are never what a kill left, and always damage.
        if workspace.find(&key)?.is_none() {
            workspace
                .draft(key.clone())?
                .publish(Vec::new(), Summary::new(verdicts.fingerprint()))?;
        }
        verdicts.extend(new);
        let fingerprint = verdicts.fingerprint();
        workspace.ensure(key, &fingerprint, |draft| {
            let shard = draft.shard(&fingerprint, "", |shard| {
                shard.write(verdicts.0.values().flat_map(BTreeMap::values))
            })?;
            draft.publish(vec![shard], Summary::new(fingerprint.clone()))
        })
    }

    fn extend(&mut self, rows: Vec<Verdict>) {
        for row in rows {
            self.0
                .entry(row.label.clone())
                .or_default()
                .insert(row.doc_id.clone(), row);
        }
    }

    /// The verdict on one label and article.
    pub fn get(&self, label: &str, doc_id: &DocId) -> Option<&Verdict> {
        self.0.get(label)?.get(doc_id)
    }

    /// One label's verdicts.
    pub fn of_label(&self, label: &str) -> impl Iterator<Item = &Verdict> {
        self.0.get(label).into_iter().flat_map(BTreeMap::values)
    }

    /// Changes when any verdict does.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.0)
    }
}
