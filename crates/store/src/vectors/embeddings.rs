//! Keeps a corpus's sentences with their vectors, and embeds only what is not there yet.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicU64, Ordering},
};

use arrow::{array::AsArray, datatypes::UInt32Type};
use litlabel_core::{Document, Encoder, Progress, Silent, Unit, is_informative, normalize};
use rayon::prelude::*;

use super::{
    artifacts::VectorArtifacts,
    cache::{EmbeddingCounts, VectorCache},
    sentences::{EmbeddedSentences, read_sentences},
};
use crate::{
    articles::corpus::CorpusPart,
    error::StoreError,
    fingerprint::Fingerprint,
    key::{Key, Kind},
    tables::vectors::{Phrase, Sentence},
    workspace::{
        lookup::Workspace,
        part_reader::{read_batches, read_rows},
    },
};

/// About 8,000 sentences: 12 MB of small vectors, and a minute of one core.
const ARTICLES_PER_PART: usize = 1024;

/// A workspace's embedded texts under one model.
pub struct Embeddings<'a> {
    workspace: &'a Workspace,
    encoder: &'a dyn Encoder,
    artifacts: VectorArtifacts<'a>,
    /// Loaded when the first sentence is to be embedded.
    sentence_cache: Option<VectorCache>,
    counts: EmbeddingCounts,
}

impl<'a> Embeddings<'a> {
    /// No vector is read until it is needed.
    pub fn open(workspace: &'a Workspace, encoder: &'a dyn Encoder) -> Result<Self, StoreError> {
        Ok(Self {
            workspace,
            encoder,
            artifacts: VectorArtifacts::new(workspace, encoder)?,
            sentence_cache: None,
            counts: EmbeddingCounts::default(),
        })
    }

    /// The model.
    pub fn encoder(&self) -> &'a dyn Encoder {
        self.encoder
    }

    /// The name under which its vectors are stored.
    pub fn model_name(&self) -> &str {
        &self.artifacts.name
    }

    /// The work so far.
    pub fn counts(&self) -> EmbeddingCounts {
        self.counts
    }

    /// Changes when a sentence or its vector could.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.artifacts.fingerprint
    }

    /// Stores the sentences of these articles, all from `part`, unless they are stored already.
    /// Progress is in articles.
    pub fn embed(
        &mut self,
        part: &CorpusPart,
        documents: &[Document],
        progress: &dyn Progress,
    ) -> Result<(), StoreError> {
        let key = self.open_sentences(&part.corpus)?;
        let folder = self.artifacts.folder(&key);
        let mut stored_records = HashSet::<u32>::new();
        for stored in self.artifacts.parts(&key, part.id()) {
            for batch in read_batches(&folder, &stored, &["record"])? {
                stored_records.extend(batch["record"].as_primitive::<UInt32Type>().values());
            }
        }
        let missing: Vec<_> = documents
            .iter()
            .filter(|document| !stored_records.contains(&document.record))
            .collect();
        progress.advance((documents.len() - missing.len()) as u64);

        for documents in missing.chunks(ARTICLES_PER_PART) {
            progress.check()?;
            self.embed_as_one_part(&key, part, documents, progress)?;
        }
        Ok(())
    }

    /// Publishes the sentences that a job array's tasks have embedded in a corpus.
    pub fn gather(&mut self, corpus: &str) -> Result<(), StoreError> {
        self.open_sentences(corpus).map(drop)
    }

    /// Visits those of `documents` (from `part`, in the order of their records) whose sentences are
    /// stored, each as its index and its vectors. It holds one stored part at a time.
    pub fn visit<E: From<StoreError>>(
        &mut self,
        part: &CorpusPart,
        documents: &[Document],
        mut visit: impl FnMut(Vec<(usize, EmbeddedSentences)>) -> Result<(), E>,
    ) -> Result<(), E> {
        let key = self.open_sentences(&part.corpus)?;
        let folder = self.artifacts.folder(&key);
        for stored in self.artifacts.parts(&key, part.id()) {
            let articles = read_sentences(&folder, &stored, documents, self.encoder.width())?;
            visit(articles.into_iter().collect())?;
        }
        Ok(())
    }

    /// The unit vectors of texts that belong to no article, such as labels' names. They are stored too.
    pub fn phrases(&mut self, texts: &[&str]) -> Result<Vec<Vec<f32>>, StoreError> {
        let key = Key::Phrases(self.artifacts.name.clone());
        self.artifacts.open(&key)?;
        let mut stored_texts = HashSet::new();
        for part in self.artifacts.parts(&key, "") {
            let phrases = read_rows::<Phrase>(&self.artifacts.folder(&key), &part)?;
            stored_texts.extend(phrases.into_iter().map(|phrase| phrase.text));
        }
        let cache = VectorCache::load(&self.workspace.list(Kind::Phrases)?, self.encoder)?;
        let values = cache.vectors(self.encoder, texts, &mut self.counts, &Silent)?;

        let mut new_rows = Vec::new();
        let mut new_texts = Vec::new();
        let mut new_values = Vec::new();
        let mut unit_vectors = Vec::new();
        for (&text, vector) in texts.iter().zip(values.chunks_exact(self.encoder.width())) {
            if stored_texts.insert(text.to_owned()) {
                new_rows.push(Phrase { text: text.into() });
                new_texts.push(text);
                new_values.extend(vector);
            }
            let mut unit_vector = vector.to_vec();
            normalize(&mut unit_vector);
            unit_vectors.push(unit_vector);
        }
        if !new_rows.is_empty() {
            self.artifacts
                .append(&key, "", &new_rows, &new_texts, new_values)?;
        }
        Ok(unit_vectors)
    }

    /// The unit vectors of texts that are too many to store, one after another.
    pub fn uncached(
        &mut self,
        texts: &[&str],
        progress: &dyn Progress,
    ) -> Result<Vec<f32>, StoreError> {
        let mut vectors = self.encoder.encode(texts, progress)?;
        self.counts.embedded += texts.len() as u64;
        self.counts.truncated += vectors.truncated as u64;
        for vector in vectors.values.chunks_exact_mut(self.encoder.width()) {
            normalize(vector);
        }
        Ok(vectors.values)
    }

    fn open_sentences(&mut self, corpus: &str) -> Result<Key, StoreError> {
        let key = Key::Sentences {
            model: self.artifacts.name.clone(),
            corpus: corpus.into(),
        };
        let is_changed = self.artifacts.open(&key)?;
        if is_changed {
            // The cache may point into parts that have just been deleted.
            self.sentence_cache = None;
        }
        Ok(key)
    }

    fn embed_as_one_part(
        &mut self,
        key: &Key,
        part: &CorpusPart,
        documents: &[&Document],
        progress: &dyn Progress,
    ) -> Result<(), StoreError> {
        let rows: Vec<_> = documents
            .par_iter()
            .flat_map_iter(|document| sentences_of(document))
            .collect();
        if rows.is_empty() {
            progress.advance(documents.len() as u64);
            return Ok(());
        }
        let texts: Vec<_> = rows.iter().map(|row| row.text.as_str()).collect();
        let cache = match &mut self.sentence_cache {
            Some(cache) => cache,
            // Each of a hundred tasks would read all sentences, to save a few repeated ones.
            none if self.workspace.is_parallel_worker() => none.insert(VectorCache::default()),
            none => {
                let artifacts = self.workspace.list(Kind::Sentences)?;
                none.insert(VectorCache::load(&artifacts, self.encoder)?)
            }
        };
        let in_articles = TextsAsArticles {
            progress,
            articles: documents.len() as u64,
            texts: texts.len() as u64,
            texts_done: AtomicU64::new(0),
        };
        let values = cache.vectors(self.encoder, &texts, &mut self.counts, &in_articles)?;
        let parts = self
            .artifacts
            .append(key, part.id(), &rows, &texts, values)?;
        cache.add(&self.artifacts.folder(key), &parts)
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

/// Hears progress in texts, and passes it on as the same share of their articles.
struct TextsAsArticles<'a> {
    progress: &'a dyn Progress,
    articles: u64,
    texts: u64,
    texts_done: AtomicU64,
}

impl Progress for TextsAsArticles<'_> {
    fn start(&self, _task: &str, _total: u64, _unit: Unit) {}

    fn advance(&self, texts: u64) {
        let in_articles = |texts: u64| texts * self.articles / self.texts;
        let before = self.texts_done.fetch_add(texts, Ordering::Relaxed);
        self.progress
            .advance(in_articles(before + texts) - in_articles(before));
    }

    fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled()
    }
}
