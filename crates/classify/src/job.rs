//! What a caller hands to [`crate::classify`].

use litlabel_core::{DocId, Label};
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, Pairs, Sample, Source};

use crate::{Budget, Method, Rule};

/// What to classify, and how.
pub struct Job<'a> {
    /// The name to store the result under.
    pub run: &'a str,
    /// The labels.
    pub labels: &'a [Label],
    /// The pairs to judge.
    pub candidates: &'a Pairs<'a>,
    /// Given if the candidates were chosen by their hosts. Without it, no method reads a heading.
    pub links: Option<&'a HeadingLinks>,
    /// Whether `auto` also looks for terms in the rest of the corpus, and takes NLM's own mappings as settled.
    pub whole_corpus: bool,
    /// The method and its options.
    pub settings: Settings,
    /// Articles to learn from.
    pub samples: &'a dyn Samples,
    /// Gold labels, which only [`Rule::Oracle`] sees.
    pub oracle: Option<Oracle<'a>>,
    /// What the labels were made from.
    pub source: Source,
    /// Recorded with the run.
    pub parameters: Vec<(&'static str, String)>,
}

/// A method and its options.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How to score.
    pub method: Method,
    /// How to cut.
    pub rule: Rule,
    /// The least precision to expect of each label's predictions.
    pub min_precision: Option<f32>,
    /// The most words in a window of [`Method::Lws`].
    pub window: usize,
    /// How ZSL's scores become weak labels.
    pub weak_rule: Rule,
    /// How many of each label's candidates may be embedded.
    pub budget: Budget,
    /// Whether to learn afresh, even after a small update of the corpus.
    pub refit: bool,
}

/// Gold labels by label and article.
pub struct Oracle<'a> {
    /// Changes when they do.
    pub fingerprint: Fingerprint,
    /// None where it is not known.
    pub gold: &'a (dyn Fn(&str, &DocId) -> Option<bool> + Sync),
}

/// A failure to draw articles.
pub type SampleError = Box<dyn std::error::Error + Send + Sync>;

/// Draws articles when a method asks for them, which an up-to-date run never does.
pub trait Samples: Sync {
    /// Changes when what is drawn could.
    fn fingerprint(&self) -> Fingerprint;

    /// Each label's training set, with no gold. It may lack a background unless one is asked for.
    fn training(&self, with_background: bool) -> Result<(&Corpus, Sample), SampleError>;

    /// Old descriptors of the candidates' corpus.
    fn practice(&self) -> Result<Practice, SampleError>;
}

/// Descriptors whose articles are known, to be treated as if they were new.
#[derive(Clone, Debug, Default)]
pub struct Practice {
    /// Each has one host.
    pub labels: Vec<Label>,
    /// Their articles.
    pub sample: Sample,
}
