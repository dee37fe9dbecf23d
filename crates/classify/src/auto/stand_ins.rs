//! The similarities to expect of a candidate that was not embedded.
//!
//! Candidates are passed over by their first score alone. So a line from that score to each similarity, fitted on
//! a label's embedded candidates, holds for the others too.

use serde::{Deserialize, Serialize};

use super::signals::{OF_VECTORS, Sighting};

/// Flattens a line that is fitted on a few points close together.
const RIDGE: f32 = 2.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Line {
    intercept: f32,
    slope: f32,
    /// The variance around it.
    unexplained: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct StandIns(Vec<Line>);

impl StandIns {
    pub fn fit<'a>(sightings: impl Iterator<Item = &'a Sighting>) -> Self {
        let embedded: Vec<_> = sightings.filter(|sighting| !sighting.passed_over).collect();
        let count = embedded.len().max(1) as f32;
        let mean = |of: &dyn Fn(&Sighting) -> f32| embedded.iter().map(|sighting| of(sighting)).sum::<f32>() / count;
        let centre = mean(&|sighting| sighting.promise);
        let variance = mean(&|sighting| (sighting.promise - centre).powi(2)) + RIDGE / count;
        let line = |signal: usize| {
            let value = |sighting: &Sighting| sighting.signals.get(signal).copied().unwrap_or(0.0);
            let slope = mean(&|sighting| (sighting.promise - centre) * value(sighting)) / variance;
            let intercept = mean(&value) - slope * centre;
            let unexplained = mean(&|sighting| (value(sighting) - intercept - slope * sighting.promise).powi(2));
            Line { intercept, slope, unexplained }
        };
        Self(OF_VECTORS.map(line).collect())
    }

    /// An article's signals, with stand-ins if it was passed over.
    pub fn signals(&self, sighting: &Sighting) -> Vec<f32> {
        let mut signals = sighting.signals.clone();
        if sighting.passed_over {
            let lines = signals[OF_VECTORS].iter_mut().zip(&self.0);
            lines.for_each(|(signal, line)| *signal = line.intercept + line.slope * sighting.promise);
        }
        signals
    }

    pub fn unexplained(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|line| line.unexplained)
    }
}
