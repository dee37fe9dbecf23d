//! Chooses the labels to judge an article for, from its words and headings alone.

use litlabel_core::Document;
use litlabel_linear::sigmoid;
use litlabel_store::Tie;

use super::{
    analysis::Analysis,
    network::ShallowNetwork,
    profiles::Profiles,
    weights::{ScreenInputs, Weights},
};

/// An article outside a label's hosts is judged if the screen gives it this probability.
const LEAST_PROBABILITY_OUTSIDE: f32 = 0.02;
/// In a corpus of up to this size, every article is judged for every label.
const LARGEST_SMALL_CORPUS: u64 = 1000;

/// Which articles are judged besides a label's candidates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outsiders {
    None,
    /// Those that have some of its wording.
    Worded,
    All,
}

impl Outsiders {
    pub fn for_corpus(articles: u64) -> Self {
        if articles <= LARGEST_SMALL_CORPUS {
            Self::All
        } else {
            Self::Worded
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Screen<'a> {
    pub profiles: &'a Profiles<'a>,
    pub network: &'a ShallowNetwork,
    pub outsiders: Outsiders,
    /// Whether articles that were indexed since a label's introduction are judged too.
    pub include_later: bool,
}

/// A label that an article is to be judged for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screened {
    pub label: usize,
    pub is_candidate: bool,
    /// A first score that needs no model.
    pub lexical_logit: f32,
}

impl Profiles<'_> {
    /// An article's lexical logits for the labels that it is a candidate for.
    pub fn screen_candidate(&self, document: &Document, labels: &[usize]) -> Vec<Screened> {
        let network = &Weights::built_in().screen;
        let screen = Screen {
            profiles: self,
            network,
            outsiders: Outsiders::None,
            include_later: true,
        };
        screen.pairs(&self.analyse(document), labels)
    }
}

impl Screen<'_> {
    /// The labels to judge the article for: those of `candidate_for`, which must be sorted, and any
    /// others that pass the screen.
    pub fn pairs(&self, analysis: &Analysis<'_>, candidate_for: &[usize]) -> Vec<Screened> {
        let screened = |label: usize, is_candidate: bool| {
            let lexical_logit = self
                .network
                .logit(&ScreenInputs(&analysis.features(label)).values());
            Screened {
                label,
                is_candidate,
                lexical_logit,
            }
        };
        let mut pairs: Vec<_> = candidate_for
            .iter()
            .map(|&label| screened(label, true))
            .collect();
        let others: Vec<usize> = match self.outsiders {
            Outsiders::None => Vec::new(),
            Outsiders::Worded => analysis.worded_labels().into_iter().collect(),
            Outsiders::All => (0..self.profiles.labels.len()).collect(),
        };
        for label in others {
            let has_label = matches!(analysis.tie(label), Some(Tie::Label | Tie::Narrower));
            let is_left_to_nlm = analysis.is_later(label) && !self.include_later;
            if has_label || is_left_to_nlm || candidate_for.binary_search(&label).is_ok() {
                continue;
            }
            let pair = screened(label, false);
            if self.outsiders == Outsiders::All
                || sigmoid(pair.lexical_logit) >= LEAST_PROBABILITY_OUTSIDE
            {
                pairs.push(pair);
            }
        }
        pairs
    }
}
