//! Keeps a corpus's sentences with their vectors, and embeds only what is not there yet.
//!
//! Sentences are published a few thousand at a time, so an interrupted run keeps nearly all its work.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use arrow::{array::AsArray, datatypes::UInt32Type};
use litlabel_core::{Document, Encoder, Progress, SPLITTER_VERSION, is_informative, normalize};
use rayon::prelude::*;

use crate::{
    Artifact, CorpusPart, Counts, Fingerprint, Key, Part, Shard, StoreError, Summary, Table, Workspace,
    tables::{Phrase, Sentence},
    vector_cache::{MODEL_FINGERPRINT, VectorCache, vector_batch, vector_values},
};

/// About 8,000 sentences: 12 MB of small vectors, and a minute of one core.
const ARTICLES_PER_PART: usize = 1024;

/// A workspace's embedded sentences under one model.
pub struct Embeddings<'a> {
    workspace: &'a Workspace,
    encoder: &'a dyn Encoder,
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
        let width = self.values.len().checked_div(self.ordinals.len()).unwrap_or(1);
        self.ordinals.iter().copied().zip(self.values.chunks_exact(width))
    }

    /// The direction of their mean; empty if there is no sentence.
    pub fn mean(&self) -> Vec<f32> {
        let mut vectors = self.iter().map(|(_, vector)| vector);
        let mut sum = vectors.next().unwrap_or_default().to_vec();
        vectors.for_each(|vector| sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value));
        normalize(&mut sum);
        sum
    }
}

impl<'a> Embeddings<'a> {
    /// Nothing is read until it is needed.
    pub fn new(workspace: &'a Workspace, encoder: &'a dyn Encoder) -> Self {
        Self { workspace, encoder, cache: None, counts: Counts::default() }
    }

    fn key(&self, part: &CorpusPart) -> Key {
        Key::Sentences { model: self.encoder.name().into(), corpus: part.corpus.clone() }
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
        let (artifact, parts) = self.stored_parts(part)?;
        for (artifact, part) in artifact.iter().flat_map(|artifact| parts.iter().map(move |part| (artifact, part))) {
            for batch in artifact.batches(part, &["record"])? {
                stored.extend(batch["record"].as_primitive::<UInt32Type>().values());
            }
        }
        let missing: Vec<_> = documents.iter().filter(|document| !stored.contains(&document.record)).collect();
        progress.advance((documents.len() - missing.len()) as u64);

        for documents in missing.chunks(ARTICLES_PER_PART) {
            let rows: Vec<_> = documents.par_iter().flat_map_iter(|document| sentences_of(document)).collect();
            if rows.is_empty() {
                progress.advance(documents.len() as u64);
                continue;
            }
            let texts: Vec<_> = rows.iter().map(|row| row.text.as_str()).collect();
            let finished = AtomicUsize::new(0);
            let done = |count: usize| {
                let articles = |texts: usize| texts * documents.len() / rows.len();
                let before = finished.fetch_add(count, Ordering::Relaxed);
                progress.advance((articles(before + count) - articles(before)) as u64);
            };
            let values = self.vectors(&texts, &done)?;
            self.append(self.key(part), part.id(), &rows, &texts, values)?;
        }
        Ok(())
    }

    /// Visits those of `documents` (from `part`, in the order of their records) whose sentences are
    /// stored, as indexes into it. It holds one stored part at a time.
    pub fn visit<E: From<StoreError>>(
        &self,
        part: &CorpusPart,
        documents: &[Document],
        mut visit: impl FnMut(Vec<(usize, EmbeddedSentences)>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (Some(artifact), parts) = self.stored_parts(part)? else { return Ok(()) };
        for part in &parts {
            let mut articles = BTreeMap::<usize, EmbeddedSentences>::new();
            for batch in artifact.batches(part, &["record", "ordinal", "vector"])? {
                let [records, ordinals] = ["record", "ordinal"].map(|name| batch[name].as_primitive::<UInt32Type>());
                let vectors = vector_values(&batch).chunks_exact(self.encoder.width());
                for ((record, &ordinal), vector) in records.values().iter().zip(ordinals.values()).zip(vectors) {
                    let Ok(index) = documents.binary_search_by_key(record, |document| document.record) else {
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
        if let (Some(artifact), shards) = self.current(&key)? {
            for part in shards.iter().flat_map(|shard| &shard.parts) {
                stored.extend(artifact.read::<Phrase>(part)?.into_iter().map(|phrase| phrase.text));
            }
        }
        let values = self.vectors(texts, &|_| ())?;
        let mut vectors: Vec<_> = values.chunks_exact(self.encoder.width()).map(<[f32]>::to_vec).collect();

        let (new, values): (Vec<&str>, Vec<&[f32]>) = (texts.iter().zip(&vectors))
            .filter(|(text, _)| stored.insert(text.to_string()))
            .map(|(text, vector)| (*text, vector.as_slice()))
            .unzip();
        if !new.is_empty() {
            let rows: Vec<_> = new.iter().map(|text| Phrase { text: text.to_string() }).collect();
            self.append(key, "", &rows, &new, values.concat())?;
        }
        vectors.iter_mut().for_each(|vector| normalize(vector));
        Ok(vectors)
    }

    /// The unit vectors of texts that are too many to store, one after another.
    pub fn uncached(&mut self, texts: &[&str], done: &(dyn Fn(usize) + Sync)) -> Result<Vec<f32>, StoreError> {
        let mut vectors = self.encoder.encode(texts, done)?;
        self.counts.add("embedded", texts.len() as u64);
        self.counts.add("truncated", vectors.truncated as u64);
        vectors.values.chunks_exact_mut(self.encoder.width()).for_each(normalize);
        Ok(vectors.values)
    }

    fn vectors(&mut self, texts: &[&str], done: &(dyn Fn(usize) + Sync)) -> Result<Vec<f32>, StoreError> {
        let cache = match &mut self.cache {
            Some(cache) => cache,
            none => none.insert(VectorCache::load(self.workspace, self.encoder)?),
        };
        cache.vectors(self.encoder, texts, &mut self.counts, done)
    }

    /// The artifact and those of its shards that still hold: none, if the model has changed.
    fn current(&self, key: &Key) -> Result<(Option<Artifact>, Vec<Shard>), StoreError> {
        let artifact = self.workspace.find(key)?.filter(|artifact| *artifact.fingerprint() == self.fingerprint());
        let present = |artifact: &Artifact| -> Vec<Shard> {
            artifact.shards().iter().filter(|shard| shard.check_present(&artifact.folder).is_ok()).cloned().collect()
        };
        let shards = artifact.as_ref().map(present).unwrap_or_default();
        Ok((artifact, shards))
    }

    fn stored_parts(&self, part: &CorpusPart) -> Result<(Option<Artifact>, Vec<Part>), StoreError> {
        let (artifact, shards) = self.current(&self.key(part))?;
        let shards = shards.into_iter().filter(|shard| shard.input == part.id());
        Ok((artifact, shards.flat_map(|shard| shard.parts).collect()))
    }

    fn append<T: Table>(
        &mut self,
        key: Key,
        input: &str,
        rows: &[T],
        texts: &[&str],
        values: Vec<f32>,
    ) -> Result<(), StoreError> {
        let (kept, mut shards) = self.current(&key)?;
        let draft = self.workspace.draft(key)?;
        let replaces = kept.is_none() && draft.published().is_some();
        let shard = draft.shard(&Fingerprint::of(&(self.fingerprint(), rows)), input, |shard| {
            shard.count("texts", rows.len());
            shard.write_batch(T::NAME, &vector_batch(rows, texts, values)?)
        })?;
        shards.push(shard.clone());
        let summary = Summary::new(self.fingerprint())
            .with(MODEL_FINGERPRINT, self.encoder.fingerprint())
            .with("width", self.encoder.width())
            .counting(Counts::total(&shards));
        let artifact = Arc::new(draft.publish(shards, summary)?);
        match &mut self.cache {
            Some(cache) if !replaces => shard.parts.iter().try_for_each(|part| cache.add(&artifact, part))?,
            // The index may point into the parts that were just replaced.
            cache => *cache = None,
        }
        Ok(())
    }
}

fn sentences_of(document: &Document) -> impl Iterator<Item = Sentence> {
    document.sentences().filter(|(_, text)| is_informative(text)).map(|(ordinal, text)| Sentence {
        source: document.source.clone(),
        record: document.record,
        doc_id: document.doc_id.clone(),
        ordinal,
        text: text.into(),
    })
}
