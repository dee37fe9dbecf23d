//! Fits the built-in weights on trials: corpora from which old descriptors are hidden.
//!
//! A trial goes through the same screen, survey and samples as a user's corpus. It is held in memory.

use litlabel_core::{DocId, Document, Label, Progress, Unit};
use litlabel_store::{Corpus, EmbeddedSentences, Embeddings, HeadingLinks, Hiding, Tie, Verdicts};
use rayon::prelude::*;

use super::{
    analysis::Analysis,
    descent::{Shape, TrainingRow, fit_network},
    example::{Example, LabelSample},
    lexicon::Lexicon,
    meaning::{ArticleVectors, LabelVectors},
    model::LabelContext,
    network::{Network, StoredNetwork, sigmoid},
    profiles::Profiles,
    samples::Sampler,
    screen::{Outsiders, Screen, Screened},
    survey::{Place, Survey},
    weights::{FirstInputs, InputNames, ScreenInputs, SecondInputs, StoredWeights},
};
use crate::{ClassifyError, reading::reader::Reader};

const SCREEN: Shape = Shape {
    hidden_units: 12,
    steps: 10_000,
};
const FIRST: Shape = Shape {
    hidden_units: 40,
    steps: 40_000,
};
const SECOND: Shape = Shape {
    hidden_units: 16,
    steps: 20_000,
};
/// The screen learns from one trial in so many.
const TRIALS_PER_SCREEN_TRIAL: usize = 5;
/// The second network learns from first scores of labels that the first has not seen, in so many folds.
const FOLDS: u64 = 3;
/// A label with more positives than this counts for less than their number, since they all share its quirks.
const POSITIVES_AT_FULL_WEIGHT: f32 = 30.0;
const WEIGHT_EXPONENT: f32 = 0.1;
/// A negative that the screen gives less than this is kept only at times, and then stands for several.
const EASY_BELOW: f32 = 0.02;
const MOST_WEIGHT_OF_EASY: f32 = 100.0;

/// An article with its sentences' vectors.
#[derive(Clone, Debug)]
pub struct EmbeddedArticle {
    /// With all its headings.
    pub document: Document,
    sentences: EmbeddedSentences,
}

/// A whole corpus in memory, in the order of its ids.
pub fn embed_corpus(
    corpus: &Corpus,
    embeddings: &mut Embeddings<'_>,
    progress: &dyn Progress,
) -> Result<Vec<EmbeddedArticle>, ClassifyError> {
    let mut reader = Reader {
        embeddings: Some(embeddings),
        progress,
    };
    let mut articles = Vec::new();
    progress.start("Embedding", corpus.live(), Unit::Items("articles"));
    for part in corpus.parts() {
        let documents = corpus.documents(part)?;
        let wanted: Vec<_> = documents.iter().map(|document| (document, true)).collect();
        let own = |index: usize, sentences: &EmbeddedSentences| {
            Ok(vec![EmbeddedArticle {
                document: documents[index].clone(),
                sentences: sentences.clone(),
            }])
        };
        reader.with_vectors(part, &wanted, own, |some| {
            articles.extend(some);
            Ok(())
        })?;
    }
    articles.sort_by(|a, b| a.document.doc_id.cmp(&b.document.doc_id));
    Ok(articles)
}

/// One backfill whose right answers are known.
pub struct Trial<'a> {
    /// The hidden descriptors, as the method is to know them.
    pub labels: Vec<Label>,
    /// What takes them off the articles, and knows the gold.
    pub hiding: Hiding,
    /// The corpus.
    pub articles: Vec<&'a EmbeddedArticle>,
    /// Without them, no heading is read.
    pub links: Option<&'a HeadingLinks>,
    /// The share of the articles that count as imported without headings.
    pub unindexed_share: f64,
    /// The share that count as passed over by the budget.
    pub unembedded_share: f64,
}

fn is_among(doc_id: &DocId, share: f64, seed: u64) -> bool {
    (doc_id.rank(seed) as f64) < share * u64::MAX as f64
}

/// A trial's articles as a user would have them.
struct Posed<'a> {
    profiles: Profiles<'a>,
    documents: Vec<Document>,
    candidate_for: Vec<Vec<usize>>,
    /// The labels that each article deserves.
    gold: Vec<Vec<usize>>,
    outsiders: Outsiders,
}

impl Trial<'_> {
    fn pose(&self) -> Result<Posed<'_>, ClassifyError> {
        let mut documents = Vec::new();
        let mut gold = Vec::new();
        for (record, article) in (0..).zip(&self.articles) {
            let mut document = Document {
                record,
                ..article.document.clone()
            };
            let hidden = self.hiding.hidden_from(&document);
            gold.push(
                hidden
                    .iter()
                    .filter_map(|own| self.labels.iter().position(|label| label.id == own.id))
                    .collect(),
            );
            self.hiding.apply(&mut document);
            if is_among(&document.doc_id, self.unindexed_share, 1) {
                document.headings = None;
            }
            documents.push(document);
        }
        let mut lexicon = Lexicon::default();
        lexicon.add(&documents, self.links);
        let profiles = Profiles::new(&self.labels, lexicon, self.links)?;

        let candidate_for = |document: &Document| match self.links {
            None => (0..self.labels.len()).collect(),
            Some(_) => {
                let hosted = profiles
                    .ties
                    .of(document)
                    .into_iter()
                    .filter(|&(_, tie)| tie == Tie::Host);
                hosted
                    .map(|(label, _)| label)
                    .filter(|&label| !self.labels[label].was_known_for(document))
                    .collect()
            }
        };
        let candidate_for = documents.iter().map(candidate_for).collect();
        let outsiders = self.links.map_or(Outsiders::None, |_| {
            Outsiders::for_corpus(documents.len() as u64)
        });
        Ok(Posed {
            profiles,
            documents,
            candidate_for,
            gold,
            outsiders,
        })
    }

    fn vectors(&self, index: usize) -> ArticleVectors<'_> {
        static NONE: EmbeddedSentences = EmbeddedSentences {
            ordinals: Vec::new(),
            values: Vec::new(),
        };
        let article = self.articles[index];
        let is_passed_over = is_among(&article.document.doc_id, self.unembedded_share, 2);
        ArticleVectors::new(if is_passed_over {
            &NONE
        } else {
            &article.sentences
        })
    }
}

/// How many pairs a negative stands for, if it is kept. The less likely it looks, the more rarely it is.
fn weight_of_negative(document: &Document, label: &Label, probability: f32) -> Option<f32> {
    let weight = (EASY_BELOW / probability).clamp(1.0, MOST_WEIGHT_OF_EASY);
    is_among(
        &document.doc_id,
        f64::from(weight).recip(),
        DocId::from(&label.id).rank(3),
    )
    .then_some(weight)
}

/// The screen's rows: each article with the labels that it is a candidate for or has some wording of.
fn screen_rows(trial: &Trial<'_>) -> Result<Vec<TrainingRow>, ClassifyError> {
    let posed = trial.pose()?;
    let rows = posed
        .documents
        .par_iter()
        .enumerate()
        .flat_map_iter(|(index, document)| {
            let analysis = posed.profiles.analyse(document);
            let mut labels = analysis.worded_labels();
            labels.extend(&posed.candidate_for[index]);
            labels.retain(|&label| {
                !analysis.is_later(label) && analysis.tie(label) != Some(Tie::Narrower)
            });
            let row = |label: usize| {
                let features = analysis.features(label);
                let gold = posed.gold[index].contains(&label);
                let is_plain = !gold && !features.has_host() && !features.has_term();
                let rough_guess = EASY_BELOW * features.wording.coverage_best_sentence.powi(4);
                let weight = if is_plain {
                    weight_of_negative(document, &trial.labels[label], rough_guess)?
                } else {
                    1.0
                };
                Some(TrainingRow {
                    values: ScreenInputs(&features).values(),
                    gold,
                    weight,
                })
            };
            labels.into_iter().filter_map(row).collect::<Vec<_>>()
        });
    Ok(rows.collect())
}

/// One article with its gold, for one label.
struct Judged {
    example: Example,
    gold: bool,
    weight: f32,
}

/// One label of one trial.
struct Case {
    fold: u64,
    sample: LabelSample,
    context: LabelContext,
    judged: Vec<Judged>,
}

fn cases(
    trial: &Trial<'_>,
    screen: &Network,
    embeddings: &mut Embeddings<'_>,
) -> Result<Vec<Case>, ClassifyError> {
    let posed = trial.pose()?;
    let profiles = &posed.profiles;
    let screen = Screen {
        profiles,
        network: screen,
        outsiders: posed.outsiders,
        include_later: false,
    };
    let label_vectors = &LabelVectors::new(&trial.labels, embeddings)?;
    let verdicts = &Verdicts::default();

    let mut survey = Survey::new(screen, verdicts, trial.links.is_some());
    let mut screened = Vec::new();
    survey.add(0, &posed.documents, &posed.candidate_for, |_, pairs| {
        screened.push(pairs.to_vec())
    });
    let roles = survey.drawn();

    let sampler = Sampler {
        profiles,
        label_vectors,
        verdicts,
    };
    let judge =
        |index: usize, analysis: &Analysis<'_>, vectors: &ArticleVectors<'_>, pair: &Screened| {
            let gold = posed.gold[index].contains(&pair.label);
            let label = &trial.labels[pair.label];
            let weight = if gold {
                1.0
            } else {
                weight_of_negative(analysis.document, label, sigmoid(pair.lexical_logit))?
            };
            let example = Example::new(profiles, label_vectors, pair.label, analysis, vectors);
            Some((
                pair.label,
                Judged {
                    example,
                    gold,
                    weight,
                },
            ))
        };
    let read = posed
        .documents
        .par_iter()
        .enumerate()
        .map(|(index, document)| {
            let analysis = profiles.analyse(document);
            let vectors = trial.vectors(index);
            let roles = roles
                .get(&Place {
                    part: 0,
                    record: document.record,
                })
                .map_or(&[][..], Vec::as_slice);
            let judged: Vec<_> = screened[index]
                .iter()
                .filter_map(|pair| judge(index, &analysis, &vectors, pair))
                .collect();
            (sampler.read(&analysis, &vectors, roles), judged)
        });
    let (drawn, judged): (Vec<_>, Vec<_>) = read.unzip();

    let samples = sampler.samples(&survey, drawn.into_iter().flatten().collect());
    let case = |(sample, label): (LabelSample, &Label)| Case {
        fold: DocId::from(&label.id).rank(4) % FOLDS,
        context: LabelContext::fit(&sample, None),
        sample,
        judged: Vec::new(),
    };
    let mut cases: Vec<_> = samples
        .into_par_iter()
        .zip(&trial.labels)
        .map(case)
        .collect();
    for (label, judged) in judged.into_iter().flatten() {
        cases[label].judged.push(judged);
    }
    Ok(cases)
}

impl Case {
    fn rows(&self, values: impl Fn(&Example) -> Vec<f32>) -> Vec<TrainingRow> {
        let positives = self.judged.iter().filter(|judged| judged.gold).count() as f32;
        let label_weight = (POSITIVES_AT_FULL_WEIGHT / positives)
            .min(1.0)
            .powf(WEIGHT_EXPONENT);
        let row = |judged: &Judged| TrainingRow {
            values: values(&judged.example),
            gold: judged.gold,
            weight: judged.weight * label_weight,
        };
        self.judged.iter().map(row).collect()
    }

    fn first_rows(&self) -> Vec<TrainingRow> {
        self.rows(|example| self.context.inputs(example).values())
    }

    fn second_rows(&self, first: &Network) -> Vec<TrainingRow> {
        let pool = self.context.pool(first, &self.sample);
        let scale = self.context.counts.scale();
        self.rows(|example| {
            pool.inputs(example, self.context.logit(first, example), scale)
                .values()
        })
    }
}

fn fit<'a>(
    rows: impl Iterator<Item = &'a TrainingRow>,
    names: &InputNames,
    shape: Shape,
) -> Result<StoredNetwork, ClassifyError> {
    let rows: Vec<_> = rows.collect();
    if !rows.iter().any(|row| row.gold) {
        return Err(ClassifyError::TooFewHidden);
    }
    Ok(fit_network(&rows, names, shape))
}

fn loaded(stored: &StoredNetwork, names: &InputNames) -> Network {
    Network::new(stored.clone(), &names.all()).expect("it was fitted on these names")
}

/// The text of `weights.json`.
pub fn fit_weights(
    trials: &[Trial<'_>],
    embeddings: &mut Embeddings<'_>,
    progress: &dyn Progress,
) -> Result<String, ClassifyError> {
    let screen_trials = trials.iter().step_by(TRIALS_PER_SCREEN_TRIAL);
    progress.start(
        "Fitting the screen",
        screen_trials.len() as u64,
        Unit::Items("trials"),
    );
    let mut rows = Vec::new();
    for trial in screen_trials {
        rows.extend(screen_rows(trial)?);
        progress.advance(1);
    }
    let screen = fit(rows.iter(), &ScreenInputs::names(), SCREEN)?;

    progress.start(
        "Running the trials",
        trials.len() as u64,
        Unit::Items("trials"),
    );
    let mut all_cases = Vec::new();
    for trial in trials {
        all_cases.extend(cases(
            trial,
            &loaded(&screen, &ScreenInputs::names()),
            embeddings,
        )?);
        progress.advance(1);
    }

    progress.start("Fitting the networks", FOLDS + 2, Unit::Items("networks"));
    let rows: Vec<_> = all_cases
        .par_iter()
        .map(|case| (case.fold, case.first_rows()))
        .collect();
    let fit_without = |held_out: Option<u64>| {
        let seen = rows
            .iter()
            .filter(|(fold, _)| Some(*fold) != held_out)
            .flat_map(|(_, rows)| rows);
        fit(seen, &FirstInputs::names(), FIRST).inspect(|_| progress.advance(1))
    };
    let by_fold = || {
        (0..FOLDS)
            .into_par_iter()
            .map(|fold| fit_without(Some(fold)))
            .collect::<Result<Vec<_>, _>>()
    };
    let (first, by_fold) = rayon::join(|| fit_without(None), by_fold);
    let by_fold: Vec<_> = by_fold?
        .iter()
        .map(|stored| loaded(stored, &FirstInputs::names()))
        .collect();

    let rows: Vec<_> = all_cases
        .par_iter()
        .flat_map_iter(|case| case.second_rows(&by_fold[case.fold as usize]))
        .collect();
    let second = fit(rows.iter(), &SecondInputs::names(), SECOND)?;
    progress.advance(1);

    // One feature to a line.
    let text = serde_json::to_string(&StoredWeights {
        screen,
        first: first?,
        second,
    })?;
    Ok(text
        .replace("},\"", "},\n\"")
        .replace("\"inputs\":{", "\"inputs\":{\n")
        + "\n")
}
