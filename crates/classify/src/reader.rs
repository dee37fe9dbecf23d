//! Walks over articles with their sentences' vectors, embedding those that have none yet.

use litlabel_core::{Document, Label, Progress, Unit, normalize};
use litlabel_store::{CorpusPart, EmbeddedSentences, Embeddings, Pair, Pairs};
use rayon::prelude::*;

use crate::{ClassifyError, auto::Screen};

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
        let mut vectors = embeddings.phrases(&labels.iter().map(|label| label.name.as_str()).collect::<Vec<_>>())?;
        for (label, vector) in labels.iter().zip(&mut vectors) {
            if let Some(own) = embeddings.encoder().encode_label(&label.name)? {
                *vector = own;
                normalize(vector);
            }
        }
        Ok(vectors)
    }

    /// Hands `take` what `look` makes of each article, a thousand or so at a time and in no fixed order.
    pub fn walk<T: Send>(
        &mut self,
        part: &CorpusPart,
        (documents, labels, passed_over): (&[Document], &[Vec<usize>], &[bool]),
        with_vectors: bool,
        look: impl Fn(&Article<'_>) -> Result<Vec<T>, ClassifyError> + Sync,
        mut take: impl FnMut(Vec<T>) -> Result<(), ClassifyError>,
    ) -> Result<(), ClassifyError> {
        let mut batch = |articles: &[(usize, EmbeddedSentences)]| {
            let seen = articles.par_iter().map(|(index, vectors)| {
                look(&Article {
                    document: &documents[*index],
                    vectors,
                    labels: &labels[*index],
                    passed_over: passed_over[*index],
                })
            });
            take(seen.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
        };
        let mut unseen = vec![true; documents.len()];
        let wanted = Vec::from_iter((0..documents.len()).filter(|&index| with_vectors && !passed_over[index]));
        self.progress.advance((documents.len() - wanted.len()) as u64);
        if !wanted.is_empty() {
            let (progress, embeddings) = (self.progress, self.embeddings()?);
            let chosen = Vec::from_iter(wanted.iter().map(|&index| documents[index].clone()));
            embeddings.embed(part, &chosen, progress)?;
            embeddings.visit(part, &chosen, |articles| {
                let articles = Vec::from_iter(articles.into_iter().map(|(place, vectors)| (wanted[place], vectors)));
                articles.iter().for_each(|(index, _)| unseen[*index] = false);
                batch(&articles)
            })?;
        }
        let rest: Vec<_> =
            (0..unseen.len()).filter(|&index| unseen[index]).map(|index| (index, Default::default())).collect();
        rest.chunks(1024).try_for_each(batch)
    }

    /// What `look` makes of each pair, given an article at a time: by label, in the corpus's order.
    pub fn collect<T: Send>(
        &mut self,
        task: &'static str,
        (pairs, label_count): (&Pairs<'_>, usize),
        (with_vectors, screen): (bool, Option<&Screen<'_>>),
        look: impl Fn(&Article<'_>) -> Result<Vec<T>, ClassifyError> + Sync,
    ) -> Result<Vec<Vec<(Pair, T)>>, ClassifyError> {
        let mut found: Vec<_> = (0..label_count).map(|_| Vec::new()).collect();
        self.progress.start(task, pairs.article_count(), Unit::Items("articles"));
        for (index, part) in pairs.corpus().parts().iter().enumerate() {
            let (documents, labels) = pairs.articles(index)?;
            let passed_over =
                screen.map_or(Ok(vec![false; documents.len()]), |screen| screen.passes_over(index, &documents))?;
            let paired = |article: &Article<'_>| {
                let pairs =
                    article.labels.iter().map(|&label| Pair { part: index, record: article.document.record, label });
                Ok(pairs.zip(look(article)?).collect())
            };
            self.walk(part, (&documents, &labels, &passed_over), with_vectors, paired, |rows| {
                rows.into_iter().for_each(|(pair, row)| found[pair.label].push((pair, row)));
                Ok(())
            })?;
        }
        found.iter_mut().for_each(|rows| rows.sort_unstable_by_key(|(pair, _)| *pair));
        Ok(found)
    }
}
