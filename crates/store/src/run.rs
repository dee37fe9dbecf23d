//! A run's predictions: its scores, cut at its thresholds.

use std::collections::HashMap;

use litlabel_core::DocId;
use serde::{Deserialize, Serialize};

use crate::{
    Artifact, EvidenceKind, Key, LabelKind, Score, StoreError, Table, Threshold, Verdicts,
    Workspace,
};

/// The parameter that marks a run as a backtest, and holds its release.
pub const HIDDEN_FROM: &str = "hidden_from";
/// Labels are sorted together while their rows are fewer than this.
const ROWS_AT_ONCE: u64 = 1 << 20;

/// A published run.
#[derive(Clone, Debug)]
pub struct Run {
    artifact: Artifact,
    thresholds: Vec<Threshold>,
    /// By corpus.
    verdicts: HashMap<String, Verdicts>,
}

/// One candidate's result, as it is exported.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The label's id.
    pub label: String,
    /// The article.
    pub doc_id: DocId,
    /// See [`Score::score`]. None where a curator said yes to an article that the run did not judge.
    pub score: Option<f32>,
    /// Whether the article deserves the label: the verdict if there is one, else by the threshold.
    pub predicted: bool,
    /// See [`Score::evidence`].
    pub evidence: Option<String>,
    /// See [`Score::term`].
    pub term: Option<String>,
    /// The label's name.
    pub name: String,
    /// See [`Threshold::threshold`].
    pub threshold: Option<f32>,
    /// The method.
    pub method: String,
    /// The article's corpus.
    pub corpus: String,
    /// See [`Score::candidate`].
    pub candidate: bool,
    /// A curator's decision.
    pub verdict: Option<bool>,
    /// See [`Score::evidence_kind`]. Exports keep the columns that they were released with.
    #[serde(skip)]
    pub evidence_kind: Option<EvidenceKind>,
    /// See [`Threshold::label_kind`].
    #[serde(skip)]
    pub label_kind: Option<LabelKind>,
}

impl Run {
    /// Opens the run of that name.
    pub fn open(workspace: &Workspace, name: &str) -> Result<Self, StoreError> {
        let artifact = workspace.get(&Key::Run(name.into()))?;
        let (thresholds, mut verdicts) = (artifact.rows::<Threshold>()?, HashMap::new());
        for rows in thresholds.chunk_by(|a, b| a.corpus == b.corpus) {
            verdicts.insert(
                rows[0].corpus.clone(),
                Verdicts::read(workspace, &rows[0].corpus)?,
            );
        }
        Ok(Self {
            thresholds,
            artifact,
            verdicts,
        })
    }

    /// Its tables.
    pub fn artifact(&self) -> &Artifact {
        &self.artifact
    }

    /// One row per corpus and label, also for labels without a candidate.
    pub fn thresholds(&self) -> &[Threshold] {
        &self.thresholds
    }

    /// The predictions, of one corpus or all: by label, then best first, a few labels at a time.
    pub fn predictions(
        &self,
        corpus: Option<&str>,
    ) -> impl Iterator<Item = Result<Vec<Prediction>, StoreError>> {
        let mut groups: Vec<Vec<&Threshold>> = Vec::new();
        let mut rows = 0;
        for threshold in self
            .thresholds
            .iter()
            .filter(|row| corpus.is_none_or(|corpus| row.corpus == corpus))
        {
            rows += threshold.candidates;
            match groups.last_mut() {
                Some(group) if rows <= ROWS_AT_ONCE => group.push(threshold),
                _ => {
                    groups.push(vec![threshold]);
                    rows = threshold.candidates;
                }
            }
        }
        groups.into_iter().map(|group| self.predictions_of(&group))
    }

    fn predictions_of(&self, thresholds: &[&Threshold]) -> Result<Vec<Prediction>, StoreError> {
        let thresholds: HashMap<_, _> = thresholds
            .iter()
            .map(|row| ((&*row.corpus, &*row.label), *row))
            .collect();
        let mut predictions = Vec::new();
        for part in self.artifact.parts(Score::NAME) {
            for row in self.artifact.read::<Score>(part)? {
                let Some(cut) = thresholds.get(&(&*row.corpus, &*row.label)).copied() else {
                    continue;
                };
                let verdict = self.verdicts[&row.corpus]
                    .get(&row.label, &row.doc_id)
                    .map(|found| found.verdict);
                predictions.push(Prediction {
                    predicted: verdict.unwrap_or(cut.accepts(row.score)),
                    verdict,
                    candidate: row.candidate,
                    name: cut.name.clone(),
                    threshold: cut.threshold,
                    method: cut.method.clone(),
                    label: row.label,
                    doc_id: row.doc_id,
                    score: Some(row.score),
                    evidence: row.evidence,
                    evidence_kind: row.evidence_kind,
                    label_kind: cut.label_kind,
                    term: row.term,
                    corpus: row.corpus,
                });
            }
        }
        predictions.sort_unstable_by(|a, b| {
            let by_label = (&a.corpus, &a.label).cmp(&(&b.corpus, &b.label));
            by_label
                .then(b.score.unwrap_or(1.0).total_cmp(&a.score.unwrap_or(1.0)))
                .then_with(|| a.doc_id.cmp(&b.doc_id))
        });
        Ok(predictions)
    }
}
