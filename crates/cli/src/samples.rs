//! Gives methods the articles that they learn from.

use std::collections::HashSet;

use litlabel_classify::{SampleError, Samples};
use litlabel_core::{Label, Progress};
use litlabel_dataset::draw_training;
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, Pair, Sample};

/// The most candidates in a training set that is drawn here, and the most background articles.
pub const TRAINING_SIZE: usize = 1000;
/// The same, where the user has made a corpus to train on.
const GIVEN_SIZE: usize = 10_000;

pub struct Draws<'a> {
    pub labels: &'a [Label],
    pub training: (&'a Corpus, Training<'a>),
    pub progress: &'a dyn Progress,
}

pub enum Training<'a> {
    /// Candidates by their hosts. Beside a background, weak labels would only tell the host from the rest.
    Candidates(&'a HeadingLinks),
    /// Candidates by their hosts, and the rest of the corpus for a background.
    Corpus(&'a HeadingLinks),
    /// Any articles, whatever their headings.
    Any,
    /// These, and whether their background is part of every training set.
    Given(Sample, bool),
}

impl Samples for Draws<'_> {
    fn fingerprint(&self) -> Fingerprint {
        let training = match &self.training.1 {
            Training::Candidates(_) => Fingerprint::of(&"candidates"),
            Training::Corpus(_) => Fingerprint::of(&"corpus"),
            Training::Any => Fingerprint::of(&"any"),
            Training::Given(sample, always) => {
                Fingerprint::of(&(&sample.hosted, &sample.background, always))
            }
        };
        Fingerprint::of(&(self.training.0.artifact().fingerprint(), training))
    }

    fn training(&self, with_background: bool) -> Result<(&Corpus, Sample), SampleError> {
        let corpus = self.training.0;
        let draw = |links, sizes| draw_training(corpus, links, self.labels, sizes, self.progress);
        let sample = match &self.training.1 {
            Training::Candidates(links) => draw(
                links,
                (
                    TRAINING_SIZE,
                    if with_background { TRAINING_SIZE } else { 0 },
                ),
            )?,
            Training::Corpus(links) => {
                self.filled(draw(links, (GIVEN_SIZE, GIVEN_SIZE))?, GIVEN_SIZE)
            }
            Training::Any => self.filled(Sample::default(), TRAINING_SIZE),
            Training::Given(sample, always) if *always || with_background => sample.clone(),
            Training::Given(sample, _) => Sample {
                hosted: sample.hosted.clone(),
                ..Sample::default()
            },
        };
        Ok((corpus, sample))
    }
}

impl Draws<'_> {
    /// Gives each label that has no candidates articles from all over the corpus, every other one as its background.
    fn filled(&self, mut sample: Sample, size: usize) -> Sample {
        let (corpus, hosted) = (
            self.training.0,
            sample
                .hosted
                .iter()
                .map(|pair| pair.label)
                .collect::<HashSet<_>>(),
        );
        let all = corpus
            .parts()
            .iter()
            .enumerate()
            .flat_map(|(index, part)| part.live_records().map(move |record| (index, record)));
        let articles: Vec<_> = all
            .step_by((corpus.live() as usize).div_ceil(2 * size).max(1))
            .collect();
        sample
            .background
            .retain(|pair| hosted.contains(&pair.label));
        for label in (0..self.labels.len()).filter(|label| !hosted.contains(label)) {
            for (place, &(part, record)) in articles.iter().enumerate() {
                if place % 2 == 0 {
                    &mut sample.hosted
                } else {
                    &mut sample.background
                }
                .push(Pair {
                    part,
                    record,
                    label,
                });
            }
        }
        sample
    }
}
