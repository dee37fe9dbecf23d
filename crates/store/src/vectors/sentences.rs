//! An article's stored sentence vectors, as methods read them.

use std::{collections::BTreeMap, path::Path};

use arrow::{array::AsArray, datatypes::UInt32Type};
use litlabel_core::{Document, normalize};

use super::rows::vector_values;
use crate::{
    error::StoreError,
    workspace::{manifest::Part, part_reader::read_batches},
};

/// One article's embedded sentences, in order.
#[derive(Clone, Debug, Default)]
pub struct EmbeddedSentences {
    /// Each sentence's ordinal in [`Document::sentences`].
    pub ordinals: Vec<u32>,
    /// Their vectors, one after another, scaled to unit length.
    pub values: Vec<f32>,
}

impl EmbeddedSentences {
    /// Each sentence's ordinal and vector.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[f32])> {
        let width = self.values.len().checked_div(self.ordinals.len());
        let vectors = self.values.chunks_exact(width.unwrap_or(1));
        self.ordinals.iter().copied().zip(vectors)
    }

    /// The direction of their mean; empty if there is no sentence.
    pub fn mean(&self) -> Vec<f32> {
        let mut vectors = self.iter().map(|(_, vector)| vector);
        let mut sum = vectors.next().unwrap_or_default().to_vec();
        for vector in vectors {
            for (total, value) in sum.iter_mut().zip(vector) {
                *total += value;
            }
        }
        normalize(&mut sum);
        sum
    }
}

/// The sentences that one part holds of `documents`, by their index. `documents` are in the order of
/// their records.
pub(crate) fn read_sentences(
    folder: &Path,
    part: &Part,
    documents: &[Document],
    width: usize,
) -> Result<BTreeMap<usize, EmbeddedSentences>, StoreError> {
    let mut articles = BTreeMap::<usize, EmbeddedSentences>::new();
    for batch in read_batches(folder, part, &["record", "ordinal", "vector"])? {
        let records = batch["record"].as_primitive::<UInt32Type>();
        let ordinals = batch["ordinal"].as_primitive::<UInt32Type>();
        for (row, vector) in vector_values(&batch).chunks_exact(width).enumerate() {
            let record = records.value(row);
            let Ok(index) = documents.binary_search_by_key(&record, |found| found.record) else {
                continue;
            };
            let article = articles.entry(index).or_default();
            let start = article.values.len();
            article.ordinals.push(ordinals.value(row));
            article.values.extend(vector);
            normalize(&mut article.values[start..]);
        }
    }
    Ok(articles)
}
