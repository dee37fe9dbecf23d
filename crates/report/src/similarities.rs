//! How near each label's name is to its candidates' sentences, from the stored vectors. No model is loaded.

use std::collections::HashMap;

use litlabel_core::{DocId, dot, normalize, words::uninverted};
use litlabel_store::{Key, StoreError, Workspace};
use serde::Deserialize;

use crate::{Subject, findings::Finding};

/// Of more stored parts than this, an even selection is read.
const MOST_PARTS: usize = 40;

#[derive(Deserialize)]
struct Phrase {
    text: String,
    vector: Vec<f32>,
}

#[derive(Deserialize)]
struct Sentence {
    doc_id: DocId,
    vector: Vec<f32>,
}

/// Adds nothing if the run had no model, or if the cache has been cleaned.
pub(crate) fn add(
    workspace: &Workspace,
    subject: &Subject<'_>,
    findings: &mut [Finding<'_>],
) -> Result<(), StoreError> {
    let Some(model) = subject.run.artifact().parameter("model") else {
        return Ok(());
    };
    let sentences = workspace.find(&Key::Sentences {
        model: model.into(),
        corpus: subject.corpus.into(),
    })?;
    let Some((sentences, phrases)) = sentences.zip(workspace.find(&Key::Phrases(model.into()))?)
    else {
        return Ok(());
    };
    let mut phrases: HashMap<_, _> = phrases
        .columns::<Phrase>("phrases")?
        .into_iter()
        .map(|row| (row.text, row.vector))
        .collect();
    phrases.values_mut().for_each(|vector| normalize(vector));
    let mut queries = HashMap::<DocId, Vec<(usize, &[f32])>>::new();
    for (index, finding) in findings.iter().enumerate() {
        let Some(name) = phrases
            .get(&finding.cut.name)
            .or(phrases.get(&uninverted(&finding.cut.name)))
        else {
            continue;
        };
        finding.sample.iter().for_each(|(doc_id, ..)| {
            queries
                .entry(doc_id.clone())
                .or_default()
                .push((index, name))
        });
    }
    let parts = Vec::from_iter(sentences.parts("sentences"));
    for part in parts
        .iter()
        .step_by(parts.len().div_ceil(MOST_PARTS).max(1))
    {
        for Sentence { doc_id, mut vector } in sentences.read(part)? {
            normalize(&mut vector);
            for &(index, name) in queries.get(&doc_id).into_iter().flatten() {
                let (cosine, found) = (dot(name, &vector), &mut findings[index].similarities);
                found.all.push(cosine);
                found
                    .best
                    .entry(doc_id.clone())
                    .and_modify(|best| *best = best.max(cosine))
                    .or_insert(cosine);
            }
        }
    }
    Ok(())
}
