//! The verdicts that are in force for some labels. They belong to a corpus and not to a run, so no
//! rerun can remove one.

use std::collections::{BTreeMap, HashMap, HashSet};

use litlabel_core::DocId;
use serde::{Deserialize, Serialize};

use crate::{
    articles::aliases::Aliases,
    disk::locks::{Lock, VERDICTS_LOCK},
    error::StoreError,
    fingerprint::Fingerprint,
    key::Key,
    tables::verdicts::{LabelIdentity, Verdict},
    workspace::lookup::{Access, Workspace},
};

/// Verdicts on one corpus, by the present id of their label and by article.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdicts {
    by_label: BTreeMap<String, BTreeMap<DocId, Verdict>>,
    /// A verdict counts for a work, under any of its ids.
    #[serde(skip)]
    aliases: Aliases,
}

impl Verdicts {
    /// Those on these labels, also from before a label was renamed.
    pub fn read<'a>(
        workspace: &Workspace,
        corpus: &str,
        labels: impl IntoIterator<Item = LabelIdentity<'a>>,
    ) -> Result<Self, StoreError> {
        let mut stored = stored_verdicts(workspace, corpus)?;
        if stored.is_empty() {
            return Ok(Self::default());
        }
        let aliases = Aliases::of_corpus(workspace, corpus)?;
        for verdict in &mut stored {
            verdict.doc_id = aliases.resolve(&verdict.doc_id).clone();
        }
        let mut by_name = HashMap::<&str, Vec<&Verdict>>::new();
        let mut by_own_id = HashMap::<&str, Vec<&Verdict>>::new();
        for verdict in &stored {
            by_name.entry(&verdict.label).or_default().push(verdict);
            if let Some(own_id) = &verdict.label_id {
                by_own_id.entry(own_id).or_default().push(verdict);
            }
        }

        let mut verdicts = Self {
            aliases,
            ..Self::default()
        };
        for label in labels {
            let with_name = by_name.get(label.label);
            let with_own_id = label.own_id.and_then(|own_id| by_own_id.get(own_id));
            let mut found: Vec<_> = with_name.into_iter().chain(with_own_id).flatten().collect();
            found.retain(|verdict| verdict.identity().is(&label));
            // Of several on one article, the latest is inserted last.
            found.sort_by_key(|verdict| verdict.change);
            for &verdict in found {
                let by_article = verdicts.by_label.entry(label.label.into()).or_default();
                by_article.insert(verdict.doc_id.clone(), verdict.clone());
            }
        }
        Ok(verdicts)
    }

    /// The ids that any verdict was given on, for any label.
    pub fn judged_ids(workspace: &Workspace, corpus: &str) -> Result<HashSet<DocId>, StoreError> {
        let stored = stored_verdicts(workspace, corpus)?;
        Ok(stored.into_iter().map(|verdict| verdict.doc_id).collect())
    }

    /// The verdict on one label and article.
    pub fn get(&self, label: &str, doc_id: &DocId) -> Option<&Verdict> {
        self.by_label.get(label)?.get(self.aliases.resolve(doc_id))
    }

    /// One label's verdicts.
    pub fn of_label(&self, label: &str) -> impl Iterator<Item = &Verdict> {
        self.by_label
            .get(label)
            .into_iter()
            .flat_map(BTreeMap::values)
    }

    /// Changes when one label gains, loses or reverses a verdict.
    pub fn fingerprint_of(&self, label: &str) -> Fingerprint {
        let decisions: Vec<_> = self
            .of_label(label)
            .map(|row| (&row.doc_id, row.verdict))
            .collect();
        Fingerprint::of(&decisions)
    }

    /// Changes when any label does.
    pub fn fingerprint(&self) -> Fingerprint {
        let by_label: BTreeMap<_, _> = self
            .by_label
            .keys()
            .map(|label| (label, self.fingerprint_of(label)))
            .collect();
        Fingerprint::of(&by_label)
    }

    pub(crate) fn has_any_yes(&self) -> bool {
        let mut all = self.by_label.values().flat_map(BTreeMap::values);
        all.any(|row| row.verdict)
    }
}

fn stored_verdicts(workspace: &Workspace, corpus: &str) -> Result<Vec<Verdict>, StoreError> {
    // A writing job holds no read lock, so a curator could delete the files that it is about to read.
    let _no_change = match workspace.access {
        Access::Write | Access::Task(_) => Lock::shared(&workspace.root.join(VERDICTS_LOCK))?,
        _ => None,
    };
    match workspace.find(&Key::Verdicts(corpus.into()))? {
        Some(artifact) => artifact.rows(),
        None => Ok(Vec::new()),
    }
}
