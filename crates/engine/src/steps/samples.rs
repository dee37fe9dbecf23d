//! Gives the weakly supervised methods the articles that they learn from.

use std::collections::HashSet;

use litlabel_classify::{SampleError, Samples};
use litlabel_core::{Label, Progress};
use litlabel_dataset::{TrainingSizes, draw_training};
use litlabel_store::{Corpus, Fingerprint, HeadingLinks, Pair, Sample};

/// The most candidates in a training set that is drawn from the judged corpus, and the most
/// background articles.
const USUAL_SIZE: usize = 1000;
/// The same, where the user has made a corpus to train on.
const TRAINING_CORPUS_SIZE: usize = 10_000;

/// Draws each label's training set, when a method asks for it.
pub(crate) struct TrainingSampler<'a> {
    pub labels: &'a [Label],
    pub corpus: &'a Corpus,
    pub strategy: Sampling<'a>,
    pub progress: &'a dyn Progress,
}

pub(crate) enum Sampling<'a> {
    /// Candidates by their hosts. They get a background only on request: beside one, weak labels would
    /// only tell the host from the rest.
    Candidates(&'a HeadingLinks),
    /// Candidates by their hosts, and the rest of the corpus as a background.
    TrainingCorpus(&'a HeadingLinks),
    /// Any articles, whatever their headings.
    AnyArticles,
    /// A dataset's training sets.
    Given(Sample),
}

impl Samples for TrainingSampler<'_> {
    fn fingerprint(&self) -> Fingerprint {
        let strategy = match &self.strategy {
            Sampling::Candidates(_) => Fingerprint::of(&"candidates"),
            Sampling::TrainingCorpus(_) => Fingerprint::of(&"corpus"),
            Sampling::AnyArticles => Fingerprint::of(&"any"),
            Sampling::Given(sample) => Fingerprint::of(&(&sample.hosted, &sample.background)),
        };
        Fingerprint::of(&(self.corpus.artifact().fingerprint(), strategy))
    }

    fn training(&self, with_background: bool) -> Result<(&Corpus, Sample), SampleError> {
        let draw =
            |links, sizes| draw_training(self.corpus, links, self.labels, sizes, self.progress);
        let sample = match &self.strategy {
            Sampling::Candidates(links) => {
                let sizes = TrainingSizes {
                    candidates: USUAL_SIZE,
                    background: if with_background { USUAL_SIZE } else { 0 },
                };
                draw(links, sizes)?
            }
            Sampling::TrainingCorpus(links) => {
                let sizes = TrainingSizes {
                    candidates: TRAINING_CORPUS_SIZE,
                    background: TRAINING_CORPUS_SIZE,
                };
                self.fill_empty_sets(draw(links, sizes)?, TRAINING_CORPUS_SIZE)
            }
            Sampling::AnyArticles => self.fill_empty_sets(Sample::default(), USUAL_SIZE),
            Sampling::Given(sample) => sample.clone(),
        };
        Ok((self.corpus, sample))
    }
}

impl TrainingSampler<'_> {
    /// Gives each label that has no candidates articles from all over the corpus: up to `size` as its
    /// candidates, and as many as its background.
    fn fill_empty_sets(&self, mut sample: Sample, size: usize) -> Sample {
        let with_candidates: HashSet<_> = sample.hosted.iter().map(|pair| pair.label).collect();
        sample
            .background
            .retain(|pair| with_candidates.contains(&pair.label));

        let step = (self.corpus.live() as usize).div_ceil(2 * size).max(1);
        let parts = self.corpus.parts().iter().enumerate();
        let spread: Vec<_> = parts
            .flat_map(|(index, part)| part.live_records().map(move |record| (index, record)))
            .step_by(step)
            .collect();
        for label in (0..self.labels.len()).filter(|label| !with_candidates.contains(label)) {
            for (place, &(part, record)) in spread.iter().enumerate() {
                let pair = Pair {
                    part,
                    record,
                    label,
                };
                if place.is_multiple_of(2) {
                    sample.hosted.push(pair);
                } else {
                    sample.background.push(pair);
                }
            }
        }
        sample
    }
}
