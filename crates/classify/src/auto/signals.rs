//! What `auto` measures of one article for one label.
//!
//! The label's own heading and its hosts' are never read, nor the headings' order: with a hidden
//! descriptor they would give the answer away.

use std::{ops::Range, sync::Arc};

use litlabel_core::{Document, Label, dot, normalize, words::uninverted};
use litlabel_store::{EmbeddedSentences, HeadingLinks};

use super::{
    weights::FALLBACK,
    wording::{Lexicon, Text, Wording},
};
use crate::{
    ClassifyError,
    matcher::{Matcher, Occurrence, is_abbreviation, place},
    reader::{Article, Reader},
    scorer::nearest,
    tfidf::{Bag, count, unit},
};

/// The signals that need the article's vectors.
pub(super) const OF_VECTORS: Range<usize> = 12..21;
/// A label's vector is made from at most so many of its terms.
const MOST_TERMS: usize = 12;

/// Model-written topics, each with a sentence about it. Cosines are scaled so that a topic has 1 with
/// its own sentence and 0 with the others, which lets one set of weights serve any model.
const REFERENCE: [(&str, &str); 8] = [
    ("Asthma", "Wheezing and airway obstruction improved after inhaled steroids."),
    ("Bone Fractures", "The broken femur was fixed with a plate and healed in ten weeks."),
    ("Photosynthesis", "Leaves fixed more carbon dioxide under bright light."),
    ("Malaria", "Plasmodium parasites were seen in the blood smears of febrile children."),
    ("Nursing Education", "Student nurses rated the new curriculum and their clinical teachers."),
    ("DNA Repair", "The enzyme excises damaged bases and reseals the strand."),
    ("Depression", "Low mood and hopelessness lessened during treatment with antidepressants."),
    ("Water Pollution", "Industrial effluent raised the mercury level of the river."),
];

/// Labels, made ready to be compared with articles.
pub(super) struct Profiles<'a> {
    pub labels: &'a [Label],
    /// Knows label `n` as `n`, and its hosts as `labels.len() + n`.
    pub matcher: Matcher,
    pub lexicon: Arc<Lexicon>,
    links: Option<&'a HeadingLinks>,
    profiles: Vec<Profile>,
    /// The cosine of unrelated texts, and how much higher that of related ones is.
    scale: (f32, f32),
}

struct Profile {
    wording: Wording,
    query: Vec<f32>,
    /// Empty without a host.
    host: Vec<f32>,
    /// What is left of `query` without `host`.
    contrast: Vec<f32>,
}

/// What self-training compares articles by.
#[derive(Clone, Debug, Default)]
pub(super) struct Sketch {
    pub words: Arc<Bag>,
    pub headings: Bag,
    pub vector: Arc<Vec<f32>>,
}

/// One article, seen for one label.
#[derive(Clone, Debug)]
pub(super) struct Sighting {
    /// The first is whether a term occurs.
    pub signals: Vec<f32>,
    pub sketch: Sketch,
    pub evidence: Option<u32>,
    /// A first score from [`Self::wording_features`], as a logit.
    pub promise: f32,
    pub passed_over: bool,
}

impl Sighting {
    pub fn wording_features(&self) -> Vec<f32> {
        [&[1.0], &self.signals[..OF_VECTORS.start], &self.signals[OF_VECTORS.end..]].concat()
    }
}

fn mean_direction(vectors: &[Vec<f32>], width: usize) -> Vec<f32> {
    let mut sum = vec![0.0; if vectors.is_empty() { 0 } else { width }];
    vectors.iter().for_each(|vector| sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += value));
    normalize(&mut sum);
    sum
}

/// The texts that stand for a label: its name with its definition, and then its terms.
fn descriptions(label: &Label) -> Vec<String> {
    let name = uninverted(&label.name);
    let mut texts =
        vec![label.definition.as_ref().map_or(name.clone(), |definition| format!("{name}: {definition}")), name];
    for term in label.terms.iter().filter(|term| !is_abbreviation(label, term)).map(|term| uninverted(term)) {
        if texts.len() <= MOST_TERMS && !texts.contains(&term) {
            texts.push(term);
        }
    }
    texts
}

impl<'a> Profiles<'a> {
    /// Without a model, every similarity is 0.
    pub fn of_wording(
        labels: &'a [Label],
        lexicon: Arc<Lexicon>,
        links: Option<&'a HeadingLinks>,
    ) -> Result<Self, ClassifyError> {
        let profile = |label| Profile {
            wording: Wording::new(label, &lexicon),
            query: Vec::new(),
            host: Vec::new(),
            contrast: Vec::new(),
        };
        let as_label = |label: &Label| Label {
            terms: label.hosts.iter().flat_map(|host| host.terms.clone()).collect(),
            ..Label::default()
        };
        let matcher = Matcher::new(&labels.iter().cloned().chain(labels.iter().map(as_label)).collect::<Vec<_>>())?;
        Ok(Self { labels, matcher, profiles: labels.iter().map(profile).collect(), lexicon, links, scale: (0.0, 1.0) })
    }

    pub fn new(
        labels: &'a [Label],
        lexicon: Arc<Lexicon>,
        links: Option<&'a HeadingLinks>,
        reader: &mut Reader<'_, '_>,
    ) -> Result<Self, ClassifyError> {
        let hosts = |label: &Label| label.hosts.iter().map(|host| uninverted(&host.name)).collect();
        let groups: Vec<Vec<String>> = labels.iter().flat_map(|label| [descriptions(label), hosts(label)]).collect();
        let reference = REFERENCE.iter().flat_map(|(topic, sentence)| [*topic, *sentence]);
        let vectors = reader
            .embeddings()?
            .phrases(&reference.chain(groups.iter().flatten().map(String::as_str)).collect::<Vec<_>>())?;
        let (reference, mut vectors) = vectors.split_at(2 * REFERENCE.len());

        let (topics, width) = (REFERENCE.len(), reference[0].len());
        let cosine = |shift: usize| {
            (0..topics).map(|n| dot(&reference[2 * n], &reference[2 * ((n + shift) % topics) + 1])).sum::<f32>()
                / topics as f32
        };
        let unrelated = (1..topics).map(cosine).sum::<f32>() / (topics - 1) as f32;
        let scale = (unrelated, (cosine(0) - unrelated).max(0.01));

        let mut all = Self { scale, ..Self::of_wording(labels, lexicon, links)? };
        for (profile, groups) in all.profiles.iter_mut().zip(groups.chunks(2)) {
            let [own, hosts] = [0, 1].map(|group| vectors.split_off(..groups[group].len()).unwrap_or_default());
            let query = mean_direction(&[own[0].clone(), mean_direction(&own[1..], width)], width);
            let (host, mut contrast) = (mean_direction(hosts, width), query.clone());
            let shared = if host.is_empty() { 0.0 } else { dot(&query, &host) };
            contrast.iter_mut().zip(&host).for_each(|(value, host)| *value -= shared * host);
            // A label that means the same as its host leaves only rounding errors, which must not be blown up.
            let length = dot(&contrast, &contrast).sqrt().max(0.05);
            contrast.iter_mut().for_each(|value| *value /= length);
            (profile.query, profile.host, profile.contrast) = (query, host, contrast);
        }
        Ok(all)
    }

    /// What holds for all of a label's articles.
    pub fn constants(&self, label: usize) -> Vec<f32> {
        let Profile { query, host, .. } = &self.profiles[label];
        let nearness = if host.is_empty() { 0.0 } else { (dot(query, host) - self.scale.0) / self.scale.1 };
        vec![nearness, f32::from(!host.is_empty()), f32::from(self.labels[label].definition.is_some())]
    }

    /// The best sentence's, the title's and the mean vector's similarity.
    fn similarities(&self, (sentences, mean): (&EmbeddedSentences, &[f32]), query: &[f32], unrelated: f32) -> [f32; 3] {
        let Some((_, first)) = sentences.iter().next().filter(|_| !query.is_empty()) else { return [0.0; 3] };
        [nearest(sentences, query).score, dot(first, query), dot(mean, query)]
            .map(|cosine| ((cosine - unrelated) / self.scale.1).clamp(-3.0, 3.0))
    }

    /// One sighting for each of the article's labels.
    pub fn sight(&self, article: &Article<'_>) -> Vec<Sighting> {
        let document = article.document;
        let (found, text) = (self.matcher.find(document), Text::new(document, &self.lexicon));
        let (layout, mean) = (Layout::of(document), Arc::new(article.vectors.mean()));
        let sight = |&label: &usize| {
            let (profile, own) = (&self.profiles[label], &self.labels[label]);
            let (term, host) = (found.get(&label), found.get(&(self.labels.len() + label)));
            let others = self.links.into_iter().flat_map(|links| links.headings_of(document));
            let headings = count(
                others.filter(|&heading| heading != own.id && own.hosts.iter().all(|host| host.ui.as_str() != heading)),
            );

            let mut signals = layout.term_signals(term).to_vec();
            let (host, term_places) = (host.map_or(0, |host| host.places), term.map_or(0, |term| term.places));
            for places in [host, host & !term_places] {
                signals.extend([
                    f32::from(places != 0),
                    f32::from(places & layout.first != 0),
                    (places.count_ones() as f32).ln_1p(),
                ]);
            }
            let vectors = (article.vectors, &mean[..]);
            signals.extend(self.similarities(vectors, &profile.query, self.scale.0));
            signals.extend(self.similarities(vectors, &profile.host, self.scale.0));
            signals.extend(self.similarities(
                vectors,
                &profile.contrast,
                if profile.host.is_empty() { self.scale.0 } else { 0.0 },
            ));
            signals.extend(profile.wording.signals(&text, layout.first));
            // Kept within what is usual, since weights say nothing of a bare title or an article with one heading.
            let heading_count = if self.links.is_some() { headings.len().clamp(6, 25) } else { 10 };
            signals.extend([(heading_count as f32).ln_1p(), layout.sentences.clamp(4.0, 25.0).ln_1p()]);

            let headings =
                unit(headings.into_iter().map(|(heading, _)| (heading, self.lexicon.headings.idf(heading))).collect());
            let evidence = term.map(|term| term.ordinal).or_else(|| nearest(article.vectors, &profile.query).evidence);
            let sketch = Sketch { words: text.words.clone(), headings, vector: mean.clone() };
            let sighting = Sighting { signals, sketch, evidence, promise: 0.0, passed_over: article.passed_over };
            Sighting {
                promise: dot(&sighting.wording_features(), &FALLBACK.screen[usize::from(self.links.is_none())]),
                ..sighting
            }
        };
        article.labels.iter().map(sight).collect()
    }
}

/// Where an article's sentences are, as sets of [`place`]s.
struct Layout {
    /// The title or, where there is none, the first sentence.
    first: u64,
    last: u64,
    sentences: f32,
}

impl Layout {
    fn of(document: &Document) -> Self {
        let places: Vec<_> = document.sentences().map(|(ordinal, _)| place(ordinal)).collect();
        Self {
            first: places.first().copied().unwrap_or(0),
            last: places.last().copied().unwrap_or(0),
            sentences: places.len() as f32,
        }
    }

    fn term_signals(&self, term: Option<&Occurrence<'_>>) -> [f32; 6] {
        let Some(term) = term else { return [0.0; 6] };
        let (count, within) = (term.sentences as f32, |places: u64| f32::from(term.places & places != 0));
        [1.0, within(self.first), count.ln(), count / self.sentences, within(place(1)), within(self.last)]
    }
}

/// The features of an article that is judged by a term alone.
pub(super) fn term_features(document: &Document, label: &Label, occurrence: &Occurrence<'_>) -> Vec<f32> {
    let mut features = Layout::of(document).term_signals(Some(occurrence)).to_vec();
    let term = occurrence.term;
    features.extend([term == label.name, is_abbreviation(label, term), term.contains(' ')].map(f32::from));
    features
}
