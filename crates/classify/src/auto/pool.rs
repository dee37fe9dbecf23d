//! A label's candidates, seen together: each is compared with the rest, and learns from its neighbours.
//!
//! Self-training is a ridge regression of the first-stage probabilities on words, headings and vectors.
//! Each member is predicted from the others alone, so that it cannot confirm itself.

use std::collections::HashMap;

use linfa_linalg::cholesky::InverseC;
use litlabel_core::{DocId, dot, normalize};
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use super::{
    logistic::{logit, sigmoid},
    signals::{OF_VECTORS, Sighting, Sketch},
    stand_ins::StandIns,
};

const RIDGE: f64 = 2.0;
/// An article with a verdict is fitted more closely.
const RIDGE_IF_KNOWN: f64 = 0.5;
/// Beside 1 for the words and 1 for the headings.
const VECTOR_WEIGHT: f32 = 0.5;

/// What is known of a candidate beforehand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Verdict(bool),
    /// NLM maps it to the label. These are positives alone, so they teach their neighbours but not the weights.
    Settled,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub doc_id: DocId,
    pub revision: u64,
    pub sighting: Sighting,
    /// Whether it was drawn at random, and so speaks for the whole pool.
    pub random: bool,
    pub known: Option<Answer>,
    /// The gold of a practice descriptor.
    pub gold: bool,
}

/// Some or all of a label's candidates.
#[derive(Clone, Debug)]
pub(super) struct Drawn {
    pub members: Vec<Member>,
    /// How many there are in all.
    pub size: usize,
    pub constants: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Spread {
    mean: f32,
    deviation: f32,
}

impl Spread {
    /// Of the random members' values.
    fn of(members: &[Member], value: impl Fn(usize) -> f32) -> Self {
        let values: Vec<_> = (0..members.len()).filter(|&index| members[index].random).map(value).collect();
        let mean_of = |term: &dyn Fn(f32) -> f32| {
            values.iter().map(|&value| term(value)).sum::<f32>() / values.len().max(1) as f32
        };
        let mean = mean_of(&|value| value);
        Self { mean, deviation: (mean_of(&|value| (value - mean).powi(2)) + 1e-3).sqrt() }
    }

    fn standardise(self, value: f32) -> f32 {
        ((value - self.mean) / self.deviation).clamp(-4.0, 4.0)
    }
}

/// What the pool's articles are like as a whole.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Backdrop {
    stand_ins: StandIns,
    spreads: Vec<Spread>,
    constants: Vec<f32>,
    centre: Vec<f32>,
}

impl Backdrop {
    /// The first stage's features.
    pub fn features(&self, sighting: &Sighting) -> Vec<f32> {
        let signals = &self.stand_ins.signals(sighting);
        let standardised = signals.iter().zip(&self.spreads).map(|(&value, spread)| spread.standardise(value));
        self.constants.iter().chain(signals).copied().chain(standardised).collect()
    }

    fn centred(&self, sketch: &Sketch) -> Vec<f32> {
        let mut vector = vec![0.0; self.centre.len()];
        vector
            .iter_mut()
            .zip(sketch.vector.iter().zip(&self.centre))
            .for_each(|(out, (value, centre))| *out = value - centre);
        let length = (dot(&vector, &vector).sqrt() > 1e-3).then_some(VECTOR_WEIGHT.sqrt());
        normalize(&mut vector);
        vector.iter_mut().for_each(|value| *value *= length.unwrap_or(0.0));
        vector
    }
}

pub(super) struct Pool {
    pub members: Vec<Member>,
    pub backdrop: Backdrop,
    /// Of the members' kernel with the ridge added.
    inverse: Array2<f32>,
}

fn cells(sketch: &Sketch) -> impl Iterator<Item = (u64, f32)> {
    // A heading's key must not meet a word that is spelled the same.
    sketch.words.iter().copied().chain(sketch.headings.iter().map(|&(heading, value)| (!heading, value)))
}

impl Pool {
    /// None without a member.
    pub fn new(Drawn { members, size, constants: own }: Drawn) -> Option<Self> {
        let signals = members.first()?.sighting.signals.len();
        let stand_ins = StandIns::fit(members.iter().map(|member| &member.sighting));
        let filled: Vec<_> = members.iter().map(|member| stand_ins.signals(&member.sighting)).collect();
        let mut spreads: Vec<_> =
            (0..signals).map(|signal| Spread::of(&members, |index| filled[index][signal])).collect();
        // Stand-ins vary less than what they stand for.
        let missing = Spread::of(&members, |index| f32::from(members[index].sighting.passed_over)).mean;
        for (spread, unexplained) in spreads.iter_mut().skip(OF_VECTORS.start).zip(stand_ins.unexplained()) {
            spread.deviation = (spread.deviation.powi(2) + missing * unexplained).sqrt();
        }
        let width = members.iter().map(|member| member.sighting.sketch.vector.len()).max()?;
        let at =
            |index: usize, column: usize| members[index].sighting.sketch.vector.get(column).copied().unwrap_or(0.0);
        let centre = (0..width)
            .map(|column| Spread::of(&members, |index| at(index, column)).mean / (1.0 - missing).max(1e-3))
            .collect();
        // The first feature is the intercept. Sizes beyond those that can be practised on count as the largest of them.
        let constants =
            [vec![1.0, (size.min(2000) as f32).ln(), spreads[0].mean, f32::from(spreads[0].mean > 0.0)], own].concat();
        let backdrop = Backdrop { stand_ins, spreads, constants, centre };

        let vectors =
            members.iter().flat_map(|member| backdrop.centred(&member.sighting.sketch)).map(f64::from).collect();
        let vectors = Array2::from_shape_vec((members.len(), width), vectors).ok()?;
        let mut kernel = vectors.dot(&vectors.t());
        let mut all: Vec<_> = (members.iter().enumerate())
            .flat_map(|(index, member)| {
                cells(&member.sighting.sketch).map(move |(key, value)| (key, index, f64::from(value)))
            })
            .collect();
        all.sort_unstable_by_key(|&(key, index, _)| (key, index));
        for same in all.chunk_by(|a, b| a.0 == b.0) {
            same.iter().for_each(|a| same.iter().for_each(|b| kernel[[a.1, b.1]] += a.2 * b.2));
        }
        for (index, member) in members.iter().enumerate() {
            kernel[[index, index]] += if member.known.is_some() { RIDGE_IF_KNOWN } else { RIDGE };
        }
        let inverse = kernel.invc().expect("a kernel with a ridge is positive definite").mapv(|value| value as f32);
        Some(Self { members, backdrop, inverse })
    }

    /// Each member's features for the first stage.
    pub fn first_features(&self) -> Vec<Vec<f32>> {
        self.members.iter().map(|member| self.backdrop.features(&member.sighting)).collect()
    }

    /// Self-trains from the first stage's weights, and returns each member's features for the second.
    pub fn teach(&self, first: &[f32]) -> (Lesson, Vec<Vec<f32>>) {
        let (members, mut rows) = (&self.members, self.first_features());
        let logits: Vec<_> = rows.iter().map(|row| dot(row, first)).collect();
        let targets: Array1<f32> = members
            .iter()
            .zip(&logits)
            .map(|(member, &logit)| {
                member.known.map_or(sigmoid(logit), |answer| f32::from(answer != Answer::Verdict(false)))
            })
            .collect();
        let (level, share) = (targets.sum() / targets.len() as f32, Spread::of(members, |index| targets[index]).mean);
        let alphas = self.inverse.dot(&(&targets - level));
        let left_out: Vec<_> = (0..members.len())
            .map(|index| targets[index] - alphas[index] / self.inverse[[index, index]] - share)
            .collect();

        let mut lesson = Lesson {
            sparse: HashMap::new(),
            dense: vec![0.0; self.backdrop.centre.len()],
            offset: level - share,
            share: logit(share),
            logits: Spread::of(members, |index| logits[index]),
            neighbours: Spread::of(members, |index| left_out[index]),
        };
        for (index, (member, row)) in members.iter().zip(&mut rows).enumerate() {
            let (sketch, alpha) = (&member.sighting.sketch, alphas[index]);
            cells(sketch).for_each(|(key, value)| *lesson.sparse.entry(key).or_default() += alpha * value);
            lesson
                .dense
                .iter_mut()
                .zip(self.backdrop.centred(sketch))
                .for_each(|(weight, value)| *weight += alpha * value);
            row.extend(lesson.added(logits[index], left_out[index]));
        }
        (lesson, rows)
    }
}

/// The result of self-training, for candidates that were not drawn.
#[derive(Serialize, Deserialize)]
pub(super) struct Lesson {
    #[serde(serialize_with = "crate::fit::in_order")]
    sparse: HashMap<u64, f32>,
    dense: Vec<f32>,
    offset: f32,
    /// The logit of the pool's mean probability.
    share: f32,
    logits: Spread,
    neighbours: Spread,
}

impl Lesson {
    fn added(&self, logit: f32, neighbours: f32) -> [f32; 5] {
        [logit, self.share, self.logits.standardise(logit), neighbours, self.neighbours.standardise(neighbours)]
    }

    /// The second stage's features.
    pub fn features(&self, backdrop: &Backdrop, first: &[f32], sighting: &Sighting) -> Vec<f32> {
        let mut row = backdrop.features(sighting);
        let by_words: f32 =
            cells(&sighting.sketch).filter_map(|(key, value)| Some(self.sparse.get(&key)? * value)).sum();
        row.extend(
            self.added(
                dot(&row, first),
                self.offset + by_words + dot(&self.dense, &backdrop.centred(&sighting.sketch)),
            ),
        );
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_is_predicted_as_if_it_had_not_been_drawn() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut member = |index: usize| {
            let sketch = Sketch {
                words: vec![(rng.u64(..4), 0.8), (4 + rng.u64(..4), 0.6)].into(),
                headings: vec![(rng.u64(..3), 1.0)],
                vector: Vec::new().into(),
            };
            // The last has the mean target, so that leaving it out does not move the level.
            let sighting = Sighting {
                signals: vec![[-2.0, 2.0, 0.0][if index == 20 { 2 } else { index % 2 }]],
                sketch,
                evidence: None,
                promise: 0.0,
                passed_over: false,
            };
            Member {
                doc_id: DocId::from(index.to_string()),
                revision: 0,
                sighting,
                random: true,
                known: None,
                gold: false,
            }
        };
        let members: Vec<_> = (0..21).map(&mut member).collect();
        let pool = |members: &[Member]| {
            Pool::new(Drawn { members: members.to_vec(), size: 21, constants: Vec::new() }).unwrap()
        };
        let first = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        let (with, without) = (pool(&members).teach(&first).1, pool(&members[..20]));
        let fresh = without.teach(&first).0.features(&without.backdrop, &first, &members[20].sighting);
        assert!(fresh[9].abs() > 0.01 && (with[20][9] - fresh[9]).abs() < 1e-5, "{:?} {fresh:?}", with[20]);
    }
}
