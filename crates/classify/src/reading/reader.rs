//! Walks over articles with their sentences' vectors, embedding those that have none yet.

use litlabel_core::{Document, Label, Progress, Unit, normalize};
use litlabel_store::{CorpusPart, EmbeddedSentences, Embeddings, Pair, Pairs};
use rayon::prelude::*;

use crate::ClassifyError;

/// Articles without vectors are handed on in batches of this size, as stored vectors are.
const ARTICLES_AT_ONCE: usize = 1024;

pub(crate) struct Reader<'r, 'e> {
    /// None for a method that needs no model.
    pub embeddings: Option<&'r mut Embeddings<'e>>,
    pub progress: &'r dyn Progress,
}

/// An article for [`Reader::with_vectors`].
#[derive(Clone, Copy)]
pub(crate) struct ToRead<'a> {
    pub document: &'a Document,
    pub needs_vectors: bool,
}

impl<'a> ToRead<'a> {
    pub fn with_vectors(document: &'a Document) -> Self {
        Self {
            document,
            needs_vectors: true,
        }
    }
}

/// An article, and the labels to look at it for.
pub(crate) struct Article<'a> {
    pub document: &'a Document,
    /// Empty if they were not asked for, or if no sentence is long enough.
    pub vectors: &'a EmbeddedSentences,
    pub labels: &'a [usize],
    /// Whether the budget kept it from being embedded.
    pub passed_over: bool,
}

impl<'e> Reader<'_, 'e> {
    pub fn embeddings(&mut self) -> Result<&mut Embeddings<'e>, ClassifyError> {
        self.embeddings.as_deref_mut().ok_or(ClassifyError::NoModel)
    }

    /// The unit vectors of the labels' names.
    pub fn names(&mut self, labels: &[Label]) -> Result<Vec<Vec<f32>>, ClassifyError> {
        let embeddings = self.embeddings()?;
        let names: Vec<_> = labels.iter().map(|label| label.name.as_str()).collect();
        let mut vectors = embeddings.phrases(&names)?;
        for (name, vector) in names.iter().zip(&mut vectors) {
            if let Some(by_own_recipe) = embeddings.encoder().encode_label(name)? {
                *vector = by_own_recipe;
                normalize(vector);
            }
        }
        Ok(vectors)
    }

    /// Calls `map` on each article, in parallel, with its index in `articles` and its vectors. The
    /// results go to `consume`, those of a thousand or so articles at a time and in no fixed order.
    /// `articles` are from `part`, and in its order.
    pub fn with_vectors<T: Send>(
        &mut self,
        part: &CorpusPart,
        articles: &[ToRead<'_>],
        map: impl Fn(usize, &EmbeddedSentences) -> Result<Vec<T>, ClassifyError> + Sync,
        mut consume: impl FnMut(Vec<T>) -> Result<(), ClassifyError>,
    ) -> Result<(), ClassifyError> {
        let progress = self.progress;
        let mut process = |batch: &[(usize, EmbeddedSentences)]| {
            progress.check()?;
            let by_article = batch
                .par_iter()
                .map(|(index, vectors)| map(*index, vectors))
                .collect::<Result<Vec<_>, _>>()?;
            consume(by_article.into_iter().flatten().collect())
        };

        let to_embed: Vec<usize> = (0..articles.len())
            .filter(|&index| articles[index].needs_vectors)
            .collect();
        progress.advance((articles.len() - to_embed.len()) as u64);
        let mut is_done = vec![false; articles.len()];
        if !to_embed.is_empty() {
            let documents: Vec<_> = to_embed
                .iter()
                .map(|&index| articles[index].document.clone())
                .collect();
            let embeddings = self.embeddings()?;
            embeddings.embed(part, &documents, progress)?;
            embeddings.visit(part, &documents, |mut batch| {
                // From an index into `documents` to one into `articles`.
                for (index, _) in &mut batch {
                    *index = to_embed[*index];
                    is_done[*index] = true;
                }
                process(&batch)
            })?;
        }

        let without_vectors: Vec<_> = (0..articles.len())
            .filter(|&index| !is_done[index])
            .map(|index| (index, EmbeddedSentences::default()))
            .collect();
        for batch in without_vectors.chunks(ARTICLES_AT_ONCE) {
            process(batch)?;
        }
        Ok(())
    }

    /// Calls `map` on each paired article, for one result for each of its labels. Returns them by
    /// label, in the corpus's order.
    pub fn collect<T: Send>(
        &mut self,
        task: &'static str,
        pairs: &Pairs<'_>,
        label_count: usize,
        needs_vectors: bool,
        map: impl Fn(&Article<'_>) -> Result<Vec<T>, ClassifyError> + Sync,
    ) -> Result<Vec<Vec<(Pair, T)>>, ClassifyError> {
        let mut by_label: Vec<_> = (0..label_count).map(|_| Vec::new()).collect();
        self.progress
            .start(task, pairs.article_count(), Unit::Items("articles"));
        for (part, corpus_part) in pairs.corpus().parts().iter().enumerate() {
            let articles = pairs.articles(part)?;
            let to_read: Vec<_> = articles
                .iter()
                .map(|article| ToRead {
                    document: &article.document,
                    needs_vectors,
                })
                .collect();
            let map_with_pairs = |index: usize, vectors: &_| {
                let article = Article {
                    document: &articles[index].document,
                    vectors,
                    labels: &articles[index].labels,
                    passed_over: false,
                };
                let pairs = article.labels.iter().map(|&label| Pair {
                    part,
                    record: article.document.record,
                    label,
                });
                Ok(pairs.zip(map(&article)?).collect())
            };
            self.with_vectors(corpus_part, &to_read, map_with_pairs, |batch| {
                for (pair, result) in batch {
                    by_label[pair.label].push((pair, result));
                }
                Ok(())
            })?;
        }
        for results in &mut by_label {
            results.sort_unstable_by_key(|(pair, _)| *pair);
        }
        Ok(by_label)
    }
}
