//! Keeps a corpus's sentences with their vectors, and embeds only what is not there yet.
//!
//! Sentences are published a few thousand at a time, so an interrupted run keeps nearly all its work.

use std::{
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use arrow::{array::AsArray, datatypes::UInt32Type};
use litlabel_core::{Document, Encoder, Progress, SPLITTER_VERSION, is_informative, normalize};
use rayon::prelude::*;

use crate::{
    CorpusPart, Counts, Draft, Fingerprint, Key, Part, Shard, StoreError, Summary, Table,
    Workspace,
    artifact::{read_batches, read_rows},
    tables::{Phrase, Sentence},
    vector_cache::{MODEL_FINGERPRINT, VectorCache, vector_batch, vector_values},
};

/// About 8,000 sentences: 12 MB of small vectors, and a minute of one core.
const ARTICLES_PER_PART: usize = 1024;

/// A workspace's embedded sentences under one model.
pub struct Embeddings<'a> {
    workspace: &'a Workspace,
    encoder: &'a dyn Encoder,
    /// The shards of this model, published or not.
    shards: BTreeMap<Key, Vec<Shard>>,
    cache: Option<VectorCache>,
    counts: Counts,
}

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
        let width = self
            .values
            .len()
            .checked_div(self.ordinals.len())
            .unwrap_or(1);
        self.ordinals
            .iter()
            .copied()
            .zip(self.values.chunks_exact(width))
    }

    /// The direction of their mean; empty if there is no sentence.
    pub fn mean(&self) -> Vec<f32> {
        let mut vectors = self.iter().map(|(_, vector)| vector);
        let mut sum = vectors.next().unwrap_or_default().to_vec();
        vectors.for_each(|vector| {
            sum.iter_mut()
                .zip(vector)
                .for_each(|(sum, value)| *sum += value)
        });
        normalize(&mut sum);
        sum
    }
}

impl<'a> Embeddings<'a> {
    /// Nothing is read until it is needed.
    pub fn new(workspace: &'a Workspace, encoder: &'a dyn Encoder) -> Self {
        Self {
            workspace,
            encoder,
            shards: BTreeMap::new(),
            cache: None,
            counts: Counts::default(),
        }
    }

    fn key(&self, part: &CorpusPart) -> Key {
        Key::Sentences {
            model: self.encoder.name().into(),
            corpus: part.corpus.clone(),
        }
    }

    /// The model.
    pub fn encoder(&self) -> &'a dyn Encoder {
        self.encoder
    }

    /// The work so far, in texts: `embedded`, taken from the cache (`cached`), and `truncated`.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Changes when a sentence or its vector could.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(self.encoder.fingerprint(), SPLITTER_VERSION))
    }

    /// Stores the sentences of these articles, all from `part`, unless they are stored already.
    /// Progress is in articles.
    pub fn embed(
        &mut self,
        part: &CorpusPart,
        documents: &[Document],
        progress: &dyn Progress,
    ) -> Result<(), StoreError> {
        let mut stored = HashSet::<u32>::new();
        let (folder, parts) = self.stored_parts(self.key(part), part.id())?;
        for part in &parts {
            for batch in read_batches(&folder, part, &["record"])? {
                stored.extend(batch["record"].as_primitive::<UInt32Type>().values());
            }
        }
        let missing: Vec<_> = documents
            .iter()
            .filter(|document| !stored.contains(&document.record))
            .collect();
        progress.advance((documents.len() - missing.len()) as u64);

        for documents in missing.chunks(ARTICLES_PER_PART) {
            let rows: Vec<_> = documents
                .par_iter()
                .flat_map_iter(|document| sentences_of(document))
                .collect();
            if rows.is_empty() {
                progress.advance(documents.len() as u64);
                continue;
            }
            let texts: Vec<_> = rows.iter().map(|row| row.text.as_str()).collect();
            let values = self.vectors(&texts, &litlabel_core::Silent)?;
            self.append(self.key(part), part.id(), &rows, &texts, values)?;
        }
        Ok(())
    }

    /// Publishes the sentences that a job array's tasks have embedded in a corpus.
    pub fn gather(&mut self, corpus: &str) -> Result<(), StoreError> {
        self.stored_parts(
            Key::Sentences {
                model: self.encoder.name().into(),
                corpus: corpus.into(),
            },
            "",
        )
        .map(drop)
    }

    /// Visits those of `documents` (from `part`, in the order of their records) whose sentences are
    /// stored, as indexes into it. It holds one stored part at a time.
    pub fn visit<E: From<StoreError>>(
        &mut self,
        part: &CorpusPart,
        documents: &[Document],
        mut visit: impl FnMut(Vec<(usize, EmbeddedSentences)>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (folder, parts) = self.stored_parts(self.key(part), part.id())?;
        for part in &parts {
            let mut articles = BTreeMap::<usize, EmbeddedSentences>::new();
            for batch in read_batches(&folder, part, &["record", "ordinal", "vector"])? {
                let [records, ordinals] =
                    ["record", "ordinal"].map(|name| batch[name].as_primitive::<UInt32Type>());
                let vectors = vector_values(&batch).chunks_exact(self.encoder.width());
                for ((record, &ordinal), vector) in
                    records.values().iter().zip(ordinals.values()).zip(vectors)
                {
                    let Ok(index) =
                        documents.binary_search_by_key(record, |document| document.record)
                    else {
                        continue;
                    };
                    let article = articles.entry(index).or_default();
                    let start = article.values.len();
                    article.ordinals.push(ordinal);
                    article.values.extend(vector);
                    normalize(&mut article.values[start..]);
                }
            }
            visit(articles.into_iter().collect())?;
        }
        Ok(())
    }

    /// The unit vectors of texts that belong to no article, such as labels' names. They are stored too.
    pub fn phrases(&mut self, texts: &[&str]) -> Result<Vec<Vec<f32>>, StoreError> {
        let key = Key::Phrases(self.encoder.name().into());
        let mut stored = HashSet::new();
        let (folder, parts) = self.stored_parts(key.clone(), "")?;
        for part in &parts {
            stored.extend(
                read_rows::<Phrase>(&folder, part)?
                    .into_iter()
                    .map(|phrase| phrase.text),
            );
        }
        let values = self.vectors(texts, &litlabel_core::Silent)?;
        let mut vectors: Vec<_> = values
            .chunks_exact(self.encoder.width())
            .map(<[f32]>::to_vec)
            .collect();

        let (new, values): (Vec<&str>, Vec<&[f32]>) = (texts.iter().zip(&vectors))
            .filter(|(text, _)| stored.insert(text.to_string()))
            .map(|(text, vector)| (*text, vector.as_slice()))
            .unzip();
        if !new.is_empty() {
            let rows: Vec<_> = new
                .iter()
                .map(|text| Phrase {
                    text: text.to_string(),
                })
                .collect();
            self.append(key, "", &rows, &new, values.concat())?;
        }
        vectors.iter_mut().for_each(|vector| normalize(vector));
        Ok(vectors)
    }

    /// The unit vectors of texts that are too many to store, one after another.
    pub fn uncached(
        &mut self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, StoreError> {
        let mut vectors = self.encoder.encode(texts, progress)?;
        self.counts.add("embedded", texts.len() as u64);
        self.counts.add("truncated", vectors.truncated as u64);
        vectors
            .values
            .chunks_exact_mut(self.encoder.width())
            .for_each(normalize);
        Ok(vectors.values)
    }

    fn vectors(&mut self, texts: &[&str], progress: &dyn Progress) -> Result<Vec<f32>, StoreError> {
        let cache = match &mut self.cache {
            Some(cache) => cache,
            none => none.insert(VectorCache::load(self.workspace, self.encoder)?),
        };
        cache.vectors(self.encoder, texts, &mut self.counts, progress)
    }

    /// A shard's input names the model too, since a receipt has no manifest to do so.
    fn input(&self, part: &str) -> String {
        format!("{part} {}", self.fingerprint().as_str())
    }

    /// The parts made from one part of a corpus. The first call for a key takes up what tasks have left.
    fn stored_parts(&mut self, key: Key, part: &str) -> Result<(PathBuf, Vec<Part>), StoreError> {
        let folder = self.workspace.root.join(key.folder());
        if !self.shards.contains_key(&key) {
            let (draft, model) = (self.workspace.draft(key.clone())?, self.input(""));
            let usable = |shard: &Shard| {
                shard.input.ends_with(&model) && shard.check_present(&folder).is_ok()
            };
            let published = draft
                .published()
                .map_or(&[][..], |artifact| artifact.shards());
            let mut seen = HashSet::new();
            let shards = published.iter().cloned().chain(draft.receipts());
            let shards: Vec<_> = shards
                .filter(|shard| usable(shard) && seen.insert(shard.key.clone()))
                .collect();
            if !shards.is_empty() && shards != published {
                self.cache = None;
                self.publish(draft, &shards)?;
            }
            self.shards.insert(key.clone(), shards);
        }
        let input = self.input(part);
        let own = self.shards[&key]
            .iter()
            .filter(|shard| shard.input == input);
        Ok((folder, own.flat_map(|shard| shard.parts.clone()).collect()))
    }

    fn publish(&self, draft: Draft<'_>, shards: &[Shard]) -> Result<(), StoreError> {
        let summary = Summary::new(self.fingerprint())
            .with(MODEL_FINGERPRINT, self.encoder.fingerprint())
            .with("width", self.encoder.width())
            .counting(Counts::total(shards));
        if self.workspace.is_shared() {
            Ok(())
        } else {
            draft.publish(shards.to_vec(), summary).map(drop)
        }
    }

    fn append<T: Table>(
        &mut self,
        key: Key,
        part: &str,
        rows: &[T],
        texts: &[&str],
        values: Vec<f32>,
    ) -> Result<(), StoreError> {
        let (draft, folder) = (
            self.workspace.draft(key.clone())?,
            self.workspace.root.join(key.folder()),
        );
        let replaces = draft
            .published()
            .is_some_and(|artifact| *artifact.fingerprint() != self.fingerprint());
        let shard = draft.shard(
            &Fingerprint::of(&(self.fingerprint(), rows)),
            &self.input(part),
            |shard| {
                shard.count("texts", rows.len());
                shard.write_batch(T::NAME, &vector_batch(rows, texts, values)?)
            },
        )?;
        self.shards
            .entry(key.clone())
            .or_default()
            .push(shard.clone());
        self.publish(draft, &self.shards[&key])?;
        match &mut self.cache {
            Some(cache) if !replaces => shard
                .parts
                .iter()
                .try_for_each(|part| cache.add(&folder, part))?,
            // The index may point into the parts that were just replaced.
            cache => *cache = None,
        }
        Ok(())
    }
}

fn sentences_of(document: &Document) -> impl Iterator<Item = Sentence> {
    document
        .sentences()
        .filter(|(_, text)| is_informative(text))
        .map(|(ordinal, text)| Sentence {
            source: document.source.clone(),
            record: document.record,
            doc_id: document.doc_id.clone(),
            ordinal,
            text: text.into(),
        })
}
