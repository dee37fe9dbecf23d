//! Fits every label's model on a stored corpus, a part at a time.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{Document, Unit};
use litlabel_store::{PairedArticle, Pairs, StoreError, Verdicts};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    analysis::Analysis,
    example::{FOLDS, LabelSample, fold_of},
    meaning::{ArticleVectors, LabelVectors},
    model::LabelModel,
    profiles::Profiles,
    samples::{Drawn, Sampler},
    screen::{Outsiders, Screen},
    survey::{DrawnFor, Place, Role, Survey},
    weights::Weights,
};
use crate::{
    ClassifyError, Job,
    budget::cutoffs::{CutoffSearch, Cutoffs},
    reading::reader::{Reader, ToRead},
};

/// What is stored for one label.
#[derive(Serialize, Deserialize)]
pub(crate) struct LabelFit {
    for_earlier: LabelModel,
    /// If later articles are judged: for each fold of them, a model that has not seen it.
    for_later: Vec<LabelModel>,
}

impl LabelFit {
    pub(super) fn new(weights: &Weights, sample: &LabelSample, include_later: bool) -> Self {
        let folds = if include_later { 0..FOLDS } else { 0..0 };
        Self {
            for_earlier: LabelModel::fit(weights, sample, None),
            for_later: folds
                .map(|fold| LabelModel::fit(weights, sample, Some(fold)))
                .collect(),
        }
    }

    pub(super) fn model_for(&self, document: &Document, is_later: bool) -> &LabelModel {
        self.for_later
            .get(fold_of(document))
            .filter(|_| is_later)
            .unwrap_or(&self.for_earlier)
    }
}

impl<'a> Screen<'a> {
    pub(super) fn of_job(job: &Job<'_>, profiles: &'a Profiles<'a>) -> Self {
        let outsiders = if job.looks_outside_hosts() {
            Outsiders::for_corpus(job.corpus().live())
        } else {
            Outsiders::None
        };
        Self {
            profiles,
            network: &Weights::built_in().screen,
            outsiders,
            include_later: job.settings.include_later,
        }
    }

    /// The articles of one part that may be judged, each with the labels that it is a candidate for.
    pub(super) fn articles(
        &self,
        pairs: &Pairs<'_>,
        part: usize,
    ) -> Result<Vec<PairedArticle>, StoreError> {
        if self.outsiders == Outsiders::None {
            pairs.articles(part)
        } else {
            pairs.all_articles(part)
        }
    }
}

/// What [`learn`] finds.
pub(crate) struct Learnt {
    /// By label.
    pub fits: Vec<LabelFit>,
    pub cutoffs: Cutoffs,
}

/// Fits every label, and finds what the budget affords in the same pass.
pub(crate) fn learn(
    job: &Job<'_>,
    profiles: &Profiles<'_>,
    verdicts: &Verdicts,
    mut search: CutoffSearch,
    reader: &mut Reader<'_, '_>,
) -> Result<Learnt, ClassifyError> {
    let progress = reader.progress;
    let screen = Screen::of_job(job, profiles);
    let label_vectors = LabelVectors::new(job.labels, reader.embeddings()?)?;

    let mut survey = Survey::new(screen, verdicts, job.looks_outside_hosts());
    progress.start(
        "Finding terms",
        job.articles_to_read(),
        Unit::Items("articles"),
    );
    for part in 0..job.corpus().parts().len() {
        progress.check()?;
        let mut documents = Vec::new();
        let mut candidate_for = Vec::new();
        for article in screen.articles(job.candidates, part)? {
            documents.push(article.document);
            candidate_for.push(article.labels);
        }
        survey.add(part, &documents, &candidate_for, |document, pairs| {
            search.offer(&document.doc_id, pairs)
        });
        progress.advance(documents.len() as u64);
    }
    let cutoffs = search.finish();

    let sampler = Sampler {
        profiles,
        label_vectors: &label_vectors,
        verdicts,
    };
    let drawn = read_drawn(job, &sampler, &survey.drawn(), &cutoffs, reader)?;
    let fit = |sample: LabelSample| {
        progress.check()?;
        let include_later = job.settings.include_later;
        Ok(LabelFit::new(Weights::built_in(), &sample, include_later))
    };
    let samples = sampler.samples(&survey, drawn);
    let fits: Result<_, ClassifyError> = samples.into_par_iter().map(fit).collect();
    Ok(Learnt {
        fits: fits?,
        cutoffs,
    })
}

/// An article that the survey has drawn.
struct DrawnArticle<'a> {
    analysis: Analysis<'a>,
    drawn_for: &'a [DrawnFor],
    is_embedded: bool,
}

fn read_drawn(
    job: &Job<'_>,
    sampler: &Sampler<'_>,
    draws: &BTreeMap<Place, Vec<DrawnFor>>,
    cutoffs: &Cutoffs,
    reader: &mut Reader<'_, '_>,
) -> Result<Vec<Drawn>, ClassifyError> {
    let screen = Screen::of_job(job, sampler.profiles);
    let mut drawn = Vec::new();
    reader.progress.start(
        "Reading the articles to learn from",
        draws.len() as u64,
        Unit::Items("articles"),
    );
    let parts: BTreeSet<_> = draws.keys().map(|place| place.part).collect();
    for part in parts {
        let articles = screen.articles(job.candidates, part)?;
        let chosen: Vec<_> = articles
            .par_iter()
            .filter_map(|PairedArticle { document, labels }| {
                let record = document.record;
                let drawn_for = draws.get(&Place { part, record })?;
                let analysis = sampler.profiles.analyse(document);
                let is_later_example = drawn_for.iter().any(|one| matches!(one.role, Role::Later));
                let is_embedded = is_later_example
                    || !cutoffs.is_limiting()
                    || cutoffs.should_embed(document, &screen.pairs(&analysis, labels));
                Some(DrawnArticle {
                    analysis,
                    drawn_for,
                    is_embedded,
                })
            })
            .collect();

        let to_read: Vec<_> = chosen
            .iter()
            .map(|article| ToRead {
                document: article.analysis.document,
                needs_vectors: article.is_embedded,
            })
            .collect();
        let read = |index: usize, sentences: &_| {
            let article = &chosen[index];
            let vectors = ArticleVectors::new(sentences);
            Ok(sampler.read(&article.analysis, &vectors, article.drawn_for))
        };
        reader.with_vectors(&job.corpus().parts()[part], &to_read, read, |batch| {
            drawn.extend(batch);
            Ok(())
        })?;
    }
    Ok(drawn)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use litlabel_core::DocId;

    use super::*;
    use crate::auto::{
        counts::EarlierCounts,
        example::{Example, LaterExample, LaterSample},
        features::{DescriptionFeatures, PairFeatures},
        ridge::Representation,
    };

    const ARTICLES: u64 = 12;

    fn document(number: u64) -> Document {
        Document {
            doc_id: DocId::from(&number.to_string()),
            ..Document::default()
        }
    }

    fn representation(number: u64) -> Representation {
        Representation {
            words: Arc::new(vec![(number % 3, 0.8), (10 + number, 0.6)]),
            ..Representation::default()
        }
    }

    /// Later articles, of which every third has the label, except that `flipped` has the opposite.
    fn sample(flipped: Option<u64>) -> LabelSample {
        let mut later: [LaterSample; FOLDS] = Default::default();
        for number in 0..ARTICLES {
            let has_label = (number % 3 == 0) != (flipped == Some(number));
            let fold = &mut later[fold_of(&document(number))];
            fold.counts.articles += 1;
            fold.counts.hosted.count(true, has_label);
            fold.examples.push(LaterExample {
                doc_id: document(number).doc_id,
                title: None,
                representation: representation(number),
                has_label,
            });
        }
        LabelSample {
            descriptions: vec![DescriptionFeatures::default()],
            counts: EarlierCounts::default(),
            earlier: Vec::new(),
            later,
        }
    }

    #[test]
    fn a_later_articles_own_label_never_reaches_its_score() {
        let weights = Weights::built_in();
        for number in 0..ARTICLES {
            let example = Example {
                revision: number,
                features: PairFeatures::default(),
                representation: representation(number),
            };
            let score = |flipped: Option<u64>, is_later: bool| {
                let fit = LabelFit::new(weights, &sample(flipped), true);
                fit.model_for(&document(number), is_later)
                    .score(weights, &example)
            };
            assert_eq!(score(None, true), score(Some(number), true));
            // An earlier article with the same text does learn from it.
            assert_ne!(score(None, false), score(Some(number), false));
        }
    }
}
