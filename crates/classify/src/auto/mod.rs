//! The default method: the probability that NLM's indexers would give an article a label.
//!
//! It needs no labelled article. Its weights are built in, and come from old descriptors that were hidden as if they
//! were new. What differs from corpus to corpus, it reads from the corpus.
//!
//! 1. [`profiles`] prepares the labels, and [`analysis`] reads an article once for all of them.
//! 2. [`screen`] chooses the labels to judge each article for.
//! 3. [`survey`] counts over the corpus and draws each label's articles, which [`samples`] gives their [`features`].
//! 4. [`model`] fits one label on its sample, and scores any article for it. Both are pure.
//!
//! [`learning`] and [`judge`] do these steps over a stored corpus, and [`training`] fits the [`weights`].

mod analysis;
mod correction;
mod counts;
mod coverage;
mod descent;
mod example;
mod features;
mod judge;
mod later;
mod learning;
mod lexicon;
mod meaning;
mod model;
mod network;
mod pool;
mod profiles;
mod ridge;
mod samples;
mod screen;
mod survey;
mod training;
mod weights;
mod word_index;

pub use self::training::{EmbeddedArticle, Trial, embed_corpus, fit_weights};
pub(crate) use self::{
    judge::Judge,
    learning::{LabelFit, learn},
    lexicon::Lexicon,
    profiles::Profiles,
    screen::Screened,
    survey::MOST_LATER_EXAMPLES,
    weights::BUILT_IN_TEXT,
};
