//! A model's members in memory, and the weighted sum of their scores.

use litlabel_core::{Advice, Progress};
use litlabel_encoder::Device;

use crate::{
    TrainError,
    model::{MemberEntry, StoredMember},
    network::{BatchScores, BertClassifier},
    tfidf::{Tfidf, VOCABULARY},
};

/// Callers score this many articles at a time.
pub(crate) const ARTICLES_AT_ONCE: usize = 256;

pub(crate) struct Scorer {
    label_count: usize,
    members: Vec<LoadedMember>,
}

struct LoadedMember {
    entry: MemberEntry,
    classifier: MemberClassifier,
}

enum MemberClassifier {
    Bert(Box<BertClassifier>),
    Tfidf(Tfidf),
}

impl Scorer {
    /// Checks the members' files, and loads them.
    pub fn load(
        label_count: usize,
        stored: &[StoredMember],
        device: &Device,
        progress: &dyn Progress,
    ) -> Result<Self, TrainError> {
        let mut members = Vec::new();
        for member in stored {
            progress.check()?;
            member.verify()?;
            let classifier = if member.entry.files.contains_key(VOCABULARY) {
                MemberClassifier::Tfidf(Tfidf::open(&member.folder)?)
            } else {
                MemberClassifier::Bert(BertClassifier::open(&member.folder, device)?.into())
            };
            members.push(LoadedMember {
                entry: member.entry.clone(),
                classifier,
            });
        }
        Ok(Self {
            label_count,
            members,
        })
    }

    /// The count of cut texts is that of the member that cut the most. `progress` is not advanced.
    pub fn score(
        &self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<BatchScores, TrainError> {
        let mut total = BatchScores {
            scores: vec![vec![0.0; self.label_count]; texts.len()],
            truncated: 0,
        };
        for LoadedMember { entry, classifier } in &self.members {
            progress.check()?;
            let own = match classifier {
                MemberClassifier::Bert(bert) => bert.score(texts, progress)?,
                MemberClassifier::Tfidf(tfidf) => BatchScores {
                    scores: tfidf.score(texts),
                    truncated: 0,
                },
            };
            total.truncated = total.truncated.max(own.truncated);
            for (sums, scores) in total.scores.iter_mut().zip(own.scores) {
                for (&label, score) in entry.labels.iter().zip(scores) {
                    sums[label] += entry.weight * score;
                }
            }
        }
        if !total.scores.iter().flatten().all(|score| score.is_finite()) {
            return Err(TrainError::Unsuitable {
                problem: "the model's scores are not finite".into(),
                advice: Some(Advice::General("train it again at a lower learning rate")),
            });
        }
        Ok(total)
    }
}
