//! WSL's classifier of one label: a linear model on tf-idf, one on the article's vector, or both.

use litlabel_linear::{
    Bag, LinearModel, TermFrequency, TfidfTransformer, fit_logistic, fit_svm, fit_svm_dense,
    to_sparse,
};
use litlabel_store::EmbeddedSentences;
use serde::{Deserialize, Serialize};

use super::scorer::{best, nearest};
use crate::Method;

/// What the classifiers see of an article. A part that the method does not use is empty.
pub(super) struct ArticleFeatures {
    pub words: Bag,
    pub vector: Vec<f32>,
}

/// One sentence's words.
pub(super) struct SentenceWords {
    pub ordinal: u32,
    pub words: Bag,
}

/// What is stored for one label.
#[derive(Serialize, Deserialize)]
pub(crate) struct WeakClassifier {
    words: Option<WordClassifier>,
    vector: Option<LinearModel>,
}

/// A linear model with the tf-idf that gives its columns. It is stored as a pair.
#[derive(Serialize, Deserialize)]
struct WordClassifier(TfidfTransformer, LinearModel);

impl WordClassifier {
    fn fit(method: Method, articles: &[&ArticleFeatures], classes: &[bool]) -> Self {
        let tfidf = TfidfTransformer::fit(articles.iter().map(|article| &article.words));
        let rows: Vec<_> = articles
            .iter()
            .map(|article| tfidf.row(&article.words, TermFrequency::Raw))
            .collect();
        let model = if method == Method::WslCombined {
            fit_logistic(&rows, tfidf.width(), classes)
        } else {
            fit_svm(&rows, tfidf.width(), classes)
        };
        Self(tfidf, model)
    }

    fn decide(&self, words: &Bag) -> f32 {
        let Self(tfidf, model) = self;
        model.decide(&tfidf.row(words, TermFrequency::Raw))
    }
}

/// There is no model if no article has a vector.
fn fit_on_vectors(
    method: Method,
    articles: &[&ArticleFeatures],
    classes: &[bool],
) -> Option<LinearModel> {
    let width = articles.iter().map(|article| article.vector.len()).max()?;
    if width == 0 {
        return None;
    }
    let rows: Vec<_> = articles
        .iter()
        .map(|article| to_sparse(&article.vector))
        .collect();
    if method == Method::WslCombined {
        Some(fit_logistic(&rows, width, classes))
    } else {
        Some(fit_svm_dense(&rows, width, classes))
    }
}

impl WeakClassifier {
    /// `classes` are the articles' weak labels. The error says why no classifier can be fitted.
    pub(super) fn fit(
        method: Method,
        articles: &[&ArticleFeatures],
        classes: &[bool],
    ) -> Result<Self, &'static str> {
        if !classes.contains(&true) {
            return Err("one class only: no training article has a positive weak label");
        }
        if !classes.contains(&false) {
            return Err("one class only: every training article has a positive weak label");
        }
        Ok(Self {
            words: method
                .trains_on_words()
                .then(|| WordClassifier::fit(method, articles, classes)),
            vector: fit_on_vectors(method, articles, classes),
        })
    }

    /// The mean of the models' decision values.
    pub(super) fn score(&self, article: &ArticleFeatures) -> f32 {
        let mut decisions = Vec::new();
        if let Some(classifier) = &self.words {
            decisions.push(classifier.decide(&article.words));
        }
        if let Some(model) = &self.vector {
            decisions.push(model.decide(&to_sparse(&article.vector)));
        }
        decisions.iter().sum::<f32>() / decisions.len().max(1) as f32
    }

    /// The sentence with the highest decision value: by its vector if there is a model on vectors,
    /// and otherwise by its words.
    pub(super) fn best_sentence(
        &self,
        vectors: &EmbeddedSentences,
        sentences: &[SentenceWords],
    ) -> Option<u32> {
        if let Some(model) = &self.vector {
            return nearest(vectors, &model.weights).evidence;
        }
        let classifier = self.words.as_ref()?;
        let decisions = sentences
            .iter()
            .map(|sentence| (sentence.ordinal, classifier.decide(&sentence.words)));
        best(decisions).evidence
    }
}
