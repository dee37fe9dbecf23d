//! Walks over articles with their sentences' vectors, embedding those that have none yet.

use litlabel_core::{Document, Label, Progress, Unit, normalize};
use litlabel_store::{CorpusPart, EmbeddedSentences, Embeddings, Pair, Pairs};
use rayon::prelude::*;

use crate::ClassifyError;

pub(crate) struct Reader<'r, 'e> {
    pub embeddings: Option<&'r mut Embeddings<'e>>,
    pub progress: &'r dyn Progress,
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
        let mut vectors = embeddings.phrases(
            &labels
                .iter()
                .map(|label| label.name.as_str())
                .collect::<Vec<_>>(),
        )?;
        for (label, vector) in labels.iter().zip(&mut vectors) {
            if let Some(own) = embeddings.encoder().encode_label(&label.name)? {
                *vector = own;
                normalize(vector);
            }
        }
        Ok(vectors)
    }

    /// Hands `take` what `look` makes of each article, a thousand or so at a time and in no fixed order. `articles`
    /// are from `part` and in its order, each with whether to embed it. `look` is given its index and its vectors.
    pub fn with_vectors<T: Send>(
        &mut self,
        part: &CorpusPart,
        articles: &[(&Document, bool)],
        look: impl Fn(usize, &EmbeddedSentences) -> Result<Vec<T>, ClassifyError> + Sync,
        mut take: impl FnMut(Vec<T>) -> Result<(), ClassifyError>,
    ) -> Result<(), ClassifyError> {
        let mut batch = |articles: &[(usize, EmbeddedSentences)]| {
            let seen = articles
                .par_iter()
                .map(|(index, vectors)| look(*index, vectors));
            take(
                seen.collect::<Result<Vec<_>, _>>()?
                    .into_iter()
                    .flatten()
                    .collect(),
            )
        };
        let mut unseen = vec![true; articles.len()];
        let wanted = Vec::from_iter((0..articles.len()).filter(|&index| articles[index].1));
        self.progress
            .advance((articles.len() - wanted.len()) as u64);
        if !wanted.is_empty() {
            let progress = self.progress;
            let embeddings = self.embeddings()?;
            let chosen = Vec::from_iter(wanted.iter().map(|&index| articles[index].0.clone()));
            embeddings.embed(part, &chosen, progress)?;
            embeddings.visit(part, &chosen, |embedded| {
                let embedded = Vec::from_iter(
                    embedded
                        .into_iter()
                        .map(|(place, vectors)| (wanted[place], vectors)),
                );
                for (index, _) in &embedded {
                    unseen[*index] = false;
                }
                batch(&embedded)
            })?;
        }
        let rest: Vec<_> = (0..unseen.len())
            .filter(|&index| unseen[index])
            .map(|index| (index, Default::default()))
            .collect();
        rest.chunks(1024).try_for_each(batch)
    }

    /// What `look` makes of each pair, given an article at a time: by label, in the corpus's order.
    pub fn collect<T: Send>(
        &mut self,
        task: &'static str,
        (pairs, label_count): (&Pairs<'_>, usize),
        with_vectors: bool,
        look: impl Fn(&Article<'_>) -> Result<Vec<T>, ClassifyError> + Sync,
    ) -> Result<Vec<Vec<(Pair, T)>>, ClassifyError> {
        let mut found: Vec<_> = (0..label_count).map(|_| Vec::new()).collect();
        self.progress
            .start(task, pairs.article_count(), Unit::Items("articles"));
        for (part, stored) in pairs.corpus().parts().iter().enumerate() {
            let (documents, labels) = pairs.articles(part)?;
            let wanted: Vec<_> = documents
                .iter()
                .map(|document| (document, with_vectors))
                .collect();
            let paired = |index: usize, vectors: &_| {
                let article = Article {
                    document: &documents[index],
                    vectors,
                    labels: &labels[index],
                    passed_over: false,
                };
                let pairs = article.labels.iter().map(|&label| Pair {
                    part,
                    record: article.document.record,
                    label,
                });
                Ok(pairs.zip(look(&article)?).collect())
            };
            self.with_vectors(stored, &wanted, paired, |rows| {
                rows.into_iter()
                    .for_each(|(pair, row)| found[pair.label].push((pair, row)));
                Ok(())
            })?;
        }
        found
            .iter_mut()
            .for_each(|rows| rows.sort_unstable_by_key(|(pair, _)| *pair));
        Ok(found)
    }
}
