//! WSL: a linear classifier per label, trained on weak labels that ZSL or the label's name gives.

use std::{collections::HashSet, sync::Arc};

use litlabel_core::{Encoder, normalize};
use litlabel_store::Pairs;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ClassifyError, Job, Method, Rule, Settings,
    baselines::scorer::{Judgement, Scorer, best, nearest},
    linear::{Linear, Loss, Sparse, sparse},
    reading::matcher::{Found, Matcher},
    reading::reader::{Article, Reader},
    tfidf::{Bag, Tfidf, bag},
    thresholds::rule::{Evidence, quantile},
};

/// Turns a median absolute deviation into a normal distribution's standard deviation.
const MAD_TO_DEVIATION: f32 = 1.4826;

pub(crate) struct Weak<'a> {
    method: Method,
    encoder: Option<&'a dyn Encoder>,
    fits: Vec<Result<Fit, String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fit {
    words: Option<(Tfidf, Linear)>,
    vector: Option<Linear>,
}

/// What the classifiers see of an article.
struct Features {
    words: Bag,
    vector: Vec<f32>,
}

struct Example {
    features: Arc<Features>,
    similarity: f32,
    /// Whether the name occurs, or for `wsl-combined` any term.
    occurs: bool,
    background: bool,
}

fn uses_words(method: Method) -> bool {
    method != Method::WslEmbedding
}

fn uses_vector(method: Method) -> bool {
    matches!(method, Method::WslEmbedding | Method::WslCombined)
}

impl<'a> Weak<'a> {
    /// Without fits, it is ready for [`Self::learn`].
    pub fn new<'e: 'a>(
        method: Method,
        fits: Vec<Result<Fit, String>>,
        reader: &Reader<'_, 'e>,
    ) -> Self {
        Self {
            method,
            fits,
            encoder: reader
                .embeddings
                .as_ref()
                .map(|embeddings| embeddings.encoder()),
        }
    }

    /// Each label's fit, or the reason why it has none.
    pub fn learn(
        &self,
        job: &Job<'_>,
        matcher: &Matcher,
        reader: &mut Reader<'_, '_>,
    ) -> Result<Vec<Result<Fit, String>>, ClassifyError> {
        let (settings, labels, method) = (job.settings, job.labels, job.settings.method);
        let with_background =
            method == Method::WslCombined || matches!(settings.weak_rule, Rule::Background(_));
        let (corpus, sample) = job.samples.training(with_background)?;
        let background: HashSet<_> = sample.background.iter().copied().collect();
        let pairs = Pairs::listed(corpus, sample.hosted.into_iter().chain(sample.background));
        let names = method
            .needs_model()
            .then(|| reader.names(labels))
            .transpose()?;

        let examples = reader.collect(
            "Reading the training sets",
            (&pairs, labels.len()),
            names.is_some(),
            |article| {
                let features = Arc::new(self.features(article)?);
                let (text, found) = (
                    article.document.text().to_lowercase(),
                    matcher.find(article.document),
                );
                let example = |&label: &usize| Example {
                    features: features.clone(),
                    similarity: names
                        .as_ref()
                        .map_or(0.0, |names| nearest(article.vectors, &names[label]).score),
                    occurs: if method == Method::WslCombined {
                        found.occurrences.contains_key(&label)
                    } else {
                        text.contains(&labels[label].name.to_lowercase())
                    },
                    background: false,
                };
                Ok(article.labels.iter().map(example).collect())
            },
        )?;
        let fits = examples.into_par_iter().map(|examples| {
            let examples = examples.into_iter().map(|(pair, example)| Example {
                background: background.contains(&pair),
                ..example
            });
            Fit::new(settings, &examples.collect::<Vec<_>>()).map_err(str::to_owned)
        });
        Ok(fits.collect())
    }

    fn features(&self, article: &Article<'_>) -> Result<Features, ClassifyError> {
        let text = article.document.text();
        let mut vector = match self
            .encoder
            .filter(|_| uses_vector(self.method) && !article.passed_over)
        {
            Some(encoder) => encoder
                .encode_article(&text)?
                .unwrap_or_else(|| article.vectors.mean()),
            None => Vec::new(),
        };
        normalize(&mut vector);
        Ok(Features {
            words: if uses_words(self.method) {
                bag(&text)
            } else {
                Bag::new()
            },
            vector,
        })
    }
}

/// Each example's weak label; none for one that is left out.
fn weak_labels(
    settings: Settings,
    examples: &[Example],
) -> Result<Vec<Option<bool>>, &'static str> {
    let similarities = |kept: fn(&Example) -> bool| {
        Vec::from_iter(
            examples
                .iter()
                .filter(|example| kept(example))
                .map(|example| example.similarity),
        )
    };
    let background = similarities(|example| example.background);
    match settings.method {
        Method::WslOccurrence => Ok(examples
            .iter()
            .map(|example| Some(example.occurs))
            .collect()),
        Method::WslCombined => {
            let median = quantile(&background, 0.5)?;
            let deviations: Vec<_> = background
                .iter()
                .map(|score| (score - median).abs())
                .collect();
            let cut = median + 3.0 * MAD_TO_DEVIATION * quantile(&deviations, 0.5)?;
            let label = |example: &Example| match example.background {
                true => Some(false),
                false => (example.occurs || example.similarity > cut).then_some(true),
            };
            Ok(examples.iter().map(label).collect())
        }
        _ => {
            let cut = settings.weak_rule.cut(&Evidence {
                scores: &similarities(|_| true),
                outsiders: &[],
                background: &background,
                judged: &[],
            })?;
            Ok(examples
                .iter()
                .map(|example| Some(example.similarity > cut))
                .collect())
        }
    }
}

impl Fit {
    fn new(settings: Settings, examples: &[Example]) -> Result<Self, &'static str> {
        if examples.is_empty() {
            return Err("no articles to train on");
        }
        let labelled = examples.iter().zip(weak_labels(settings, examples)?);
        let (features, classes): (Vec<_>, Vec<_>) = labelled
            .filter_map(|(example, class)| Some((&*example.features, class?)))
            .unzip();
        match (classes.contains(&true), classes.contains(&false)) {
            (false, _) => {
                return Err("one class only: no training article has a positive weak label");
            }
            (_, false) => {
                return Err("one class only: every training article has a positive weak label");
            }
            _ => {}
        }
        let loss = if settings.method == Method::WslCombined {
            Loss::BalancedLogistic
        } else {
            Loss::Hinge
        };
        let words = uses_words(settings.method).then(|| {
            let tfidf = Tfidf::fit(features.iter().map(|features| &features.words));
            let rows: Vec<_> = features
                .iter()
                .map(|features| tfidf.row(&features.words))
                .collect();
            let linear = Linear::fit_sparse(&rows, tfidf.width(), &classes, loss);
            (tfidf, linear)
        });
        let width = features
            .iter()
            .map(|features| features.vector.len())
            .max()
            .filter(|&width| width > 0);
        let vector = width.map(|width| {
            let rows: Vec<Sparse> = features
                .iter()
                .map(|features| sparse(&features.vector))
                .collect();
            match loss {
                Loss::Hinge => Linear::fit_dense(&rows, width, &classes),
                _ => Linear::fit_sparse(&rows, width, &classes, loss),
            }
        });
        Ok(Self { words, vector })
    }

    /// The mean of the classifiers' decision values, and the sentence that one of them likes best.
    fn judge(
        &self,
        article: &Article<'_>,
        features: &Features,
        sentences: &[(u32, Bag)],
    ) -> Judgement {
        let by_words = |bag| {
            self.words
                .as_ref()
                .map(|(tfidf, linear)| linear.decide(&tfidf.row(bag)))
        };
        let by_vector = self
            .vector
            .as_ref()
            .map(|linear| linear.decide(&sparse(&features.vector)));
        let decisions: Vec<_> = by_words(&features.words)
            .into_iter()
            .chain(by_vector)
            .collect();
        let sentence = match &self.vector {
            Some(linear) => nearest(article.vectors, &linear.weights),
            None => best(
                sentences
                    .iter()
                    .filter_map(|(ordinal, bag)| Some((*ordinal, by_words(bag)?))),
            ),
        };
        Judgement {
            score: decisions.iter().sum::<f32>() / decisions.len().max(1) as f32,
            evidence: sentence.evidence,
        }
    }
}

impl Scorer for Weak<'_> {
    fn reads_vectors(&self) -> bool {
        uses_vector(self.method)
    }

    fn judge(
        &self,
        article: &Article<'_>,
        found: &Found<'_>,
    ) -> Result<Vec<Judgement>, ClassifyError> {
        let features = self.features(article)?;
        let sentences = article
            .document
            .sentences()
            .filter(|_| !uses_vector(self.method));
        let sentences: Vec<_> = sentences
            .map(|(ordinal, text)| (ordinal, bag(text)))
            .collect();
        let judge = |label: &usize| {
            let fit = self.fits[*label]
                .as_ref()
                .ok()
                .filter(|_| !article.passed_over);
            let judgement = fit
                .map(|fit| fit.judge(article, &features, &sentences))
                .unwrap_or_default();
            match found
                .occurrences
                .get(label)
                .filter(|_| self.method == Method::WslCombined)
            {
                Some(occurrence) => Judgement {
                    score: judgement.score.max(0.0) + 1.0,
                    evidence: Some(occurrence.ordinal),
                },
                None => judgement,
            }
        };
        Ok(article.labels.iter().map(judge).collect())
    }
}
