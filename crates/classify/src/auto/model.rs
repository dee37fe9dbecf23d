//! One label's model. Fitting and scoring are pure: they read nothing but their arguments.

use litlabel_linear::sigmoid;
use serde::{Deserialize, Serialize};

use super::{
    correction::{Correction, Reviewed, Uncorrected},
    counts::EarlierCounts,
    example::{Answer, Example, LabelSample, LaterSample},
    features::{DescriptionFeatures, LikenessFeatures},
    later::{Exemplar, LaterModel, Nearest},
    network::ShallowNetwork,
    pool::PoolStatistics,
    weights::{FirstInputs, Weights},
};

/// An article whose only terms are denied (negated, say) has its probability multiplied by this. It
/// reads like one that deserves the label, and the networks have seen few of its kind.
const FACTOR_IF_ONLY_DENIED: f32 = 0.2;
/// A corpus without headings does not show how many headings its indexers would give. The networks
/// then assume something between human indexers and NLM's automatic indexing, which gives fewer.
/// This is added to the logit, so that scores stand for human indexing.
const LOGIT_FOR_THOROUGH_INDEXING: f32 = 0.45;
/// Likeness to later articles counts as the reason for a score if it raises the first logit by this
/// much.
const DECISIVE_LIKENESS: f32 = 0.7;

/// What the first network knows of a label.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LabelContext {
    /// By the compared host.
    descriptions: Vec<DescriptionFeatures>,
    pub counts: EarlierCounts,
    later: LaterModel,
}

impl LabelContext {
    /// The later articles of the fold `held_out` are not learnt from.
    pub fn fit(sample: &LabelSample, held_out: Option<usize>) -> Self {
        let folds = sample
            .later
            .iter()
            .enumerate()
            .filter(|&(fold, _)| Some(fold) != held_out);
        let later: Vec<&LaterSample> = folds.map(|(_, later)| later).collect();
        Self {
            descriptions: sample.descriptions.clone(),
            counts: sample.counts.clone(),
            later: LaterModel::fit(&later),
        }
    }

    pub fn inputs<'a>(&self, example: &'a Example) -> FirstInputs<'a> {
        FirstInputs {
            pair: &example.features,
            likeness: self.later.likeness(&example.representation),
            description: self.descriptions[example.features.compared_host],
            corpus: self.counts.features(&example.features),
            later: self.later.counts.features(&self.counts),
        }
    }

    pub fn logit(&self, first: &ShallowNetwork, example: &Example) -> f32 {
        first.logit(&self.inputs(example).values())
    }

    pub fn pool(&self, first: &ShallowNetwork, sample: &LabelSample) -> PoolStatistics {
        let logits: Vec<_> = sample
            .earlier
            .iter()
            .map(|earlier| self.logit(first, &earlier.example))
            .collect();
        PoolStatistics::fit(&sample.earlier, &logits)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct LabelModel {
    context: LabelContext,
    pool: PoolStatistics,
    correction: Correction,
}

impl LabelModel {
    /// The later articles of the fold `held_out` are not learnt from.
    pub fn fit(weights: &Weights, sample: &LabelSample, held_out: Option<usize>) -> Self {
        let context = LabelContext::fit(sample, held_out);
        let pool = context.pool(&weights.first, sample);
        let model = Self {
            context,
            pool,
            correction: Correction::default(),
        };
        let mut reviewed = Vec::new();
        for earlier in &sample.earlier {
            // Moved articles are left out: they are all positive, and no sample of anything.
            if let Some(Answer::Verdict(verdict)) = earlier.answer {
                let scores = model.uncorrected(weights, &earlier.example);
                reviewed.push(Reviewed { scores, verdict });
            }
        }
        Self {
            correction: Correction::fit(&reviewed),
            ..model
        }
    }

    fn uncorrected(&self, weights: &Weights, example: &Example) -> Uncorrected {
        let first_logit = self.context.logit(&weights.first, example);
        let inputs = self
            .pool
            .inputs(example, first_logit, self.context.counts.scale());
        let mut logit = weights.second.logit(&inputs.values());
        if self.context.counts.indexed == 0 && !example.features.is_indexed() {
            logit += LOGIT_FOR_THOROUGH_INDEXING;
        }
        Uncorrected {
            logit,
            neighbours: inputs.neighbours.neighbours,
        }
    }

    /// The probability that indexers would give the article this label.
    pub fn score(&self, weights: &Weights, example: &Example) -> f32 {
        let probability = sigmoid(self.correction.apply(self.uncorrected(weights, example)));
        let is_only_denied =
            example.features.wording.term_is_denied > 0.0 && !example.features.has_term();
        if is_only_denied {
            probability * FACTOR_IF_ONLY_DENIED
        } else {
            probability
        }
    }

    /// The later article that it is nearest to, if its likeness to those is what raised its score.
    pub fn decisive_exemplar(&self, weights: &Weights, example: &Example) -> Option<&Exemplar> {
        let Nearest { exemplar, cosine } = self.context.later.nearest(&example.representation)?;
        let inputs = self.context.inputs(example);
        let with_likeness = weights.first.logit(&inputs.values());
        let unlike = FirstInputs {
            likeness: LikenessFeatures::default(),
            ..inputs
        };
        let without = weights.first.logit(&unlike.values());
        (cosine > 0.0 && with_likeness - without >= DECISIVE_LIKENESS).then_some(exemplar)
    }
}
