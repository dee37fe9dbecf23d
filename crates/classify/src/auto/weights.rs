//! The weights of the signals, and how practice descriptors teach them.

use std::sync::LazyLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    logistic::{Row, fit},
    pool::Pool,
};

/// Written by `make weights`.
pub(crate) const FALLBACK_WEIGHTS: &str = include_str!("../../weights.json");

pub(super) static FALLBACK: LazyLock<Fallback> =
    LazyLock::new(|| serde_json::from_str(FALLBACK_WEIGHTS).expect("the built-in weights are JSON"));

/// How strongly weights are drawn to zero, and to the built-in ones.
const FROM_ZERO: f64 = 30.0;
const FROM_FALLBACK: f64 = 150.0;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Fallback {
    /// For articles that carry a host.
    pub hosted: Weights,
    /// For articles that nothing has narrowed down.
    pub open: Weights,
    /// For articles outside the hosts, of which only the terms are read.
    pub term: Vec<f32>,
    /// For the first score, which needs no vectors: among a host's articles, and among any.
    pub screen: [Vec<f32>; 2],
}

/// Before self-training, and after it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Weights {
    pub first: Vec<f32>,
    pub second: Vec<f32>,
}

type Features<'a> = &'a (dyn Fn(&Pool) -> Vec<Vec<f32>> + Sync);

fn rows(pools: &[&Pool], features: Features<'_>) -> Vec<Row> {
    let rows = pools.par_iter().flat_map_iter(|pool| {
        // Quality is a mean over labels, so a large pool must not outvote the small ones.
        let weight = (80.0 / pool.members.len() as f32).powf(0.7).min(2.0);
        features(pool).into_iter().zip(&pool.members).map(move |(row, member)| (row, member.gold, weight))
    });
    rows.collect()
}

pub(super) fn fit_screen(pools: &[&Pool]) -> Vec<f32> {
    let features = |pool: &Pool| pool.members.iter().map(|member| member.sighting.wording_features()).collect();
    fit(&rows(pools, &features), &[], FROM_ZERO, 1.0)
}

impl Weights {
    pub fn fit(pools: &[&Pool], prior: Option<&Self>) -> Self {
        let rows = |features: Features<'_>| rows(pools, features);
        let (strength, none) = (if prior.is_some() { FROM_FALLBACK } else { FROM_ZERO }, Self::default());
        let prior = prior.unwrap_or(&none);
        let first = fit(&rows(&Pool::first_features), &prior.first, strength, 1.0);
        let second = fit(&rows(&|pool| pool.teach(&first).1), &prior.second, strength, 1.0);
        Self { first, second }
    }
}
