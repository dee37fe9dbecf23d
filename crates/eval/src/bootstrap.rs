//! Gives each measure a 95% interval, by the percentile bootstrap.

use litlabel_store::Metric;
use rayon::prelude::*;

use crate::{
    measures::{Grid, GridMeasures, Measures},
    statistics::percentile_interval,
};

/// The number of bootstrap samples.
const REPLICATES: u64 = 400;
/// Of a single label's measures, only these get an interval.
const LABEL_MEASURES_WITH_INTERVAL: [&str; 4] = ["precision", "recall", "f1", "ap"];

/// What an interval allows for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resampling {
    /// Other articles, for the same labels.
    Articles,
    /// Other labels. A single label's measures then have no interval.
    Labels,
}

/// The averages, and then each label's measures. `label_ids` is in the order of the labels' numbers.
pub(crate) fn metrics_with_intervals(
    grid: &Grid,
    label_ids: &[String],
    resampling: Resampling,
) -> Vec<Metric> {
    let replicates: Vec<_> = (0..REPLICATES)
        .into_par_iter()
        .map(|seed| replicate(grid, resampling, seed))
        .collect();
    let observed = grid.measures();

    let resampled: Vec<_> = replicates.iter().map(|sample| &sample.averages).collect();
    let mut metrics = with_intervals(None, observed.averages, &resampled);
    for (label, measures) in observed.by_label.into_iter().enumerate() {
        let resampled: Vec<_> = replicates
            .iter()
            .map(|sample| &sample.by_label[label])
            .collect();
        metrics.extend(with_intervals(
            Some(&label_ids[label]),
            measures,
            &resampled,
        ));
    }
    metrics
}

fn with_intervals(label: Option<&str>, observed: Measures, resampled: &[&Measures]) -> Vec<Metric> {
    let mut metrics = Vec::new();
    for (name, value) in observed {
        let values = resampled.iter().filter_map(|measures| measures.get(&name));
        let interval = percentile_interval(values.copied().collect());
        metrics.push(Metric {
            label: label.map(str::to_owned),
            metric: name,
            value,
            low: interval.map(|interval| interval.low),
            high: interval.map(|interval| interval.high),
            ..Metric::default()
        });
    }
    metrics
}

/// The measures of one bootstrap sample, less those that need no interval.
fn replicate(grid: &Grid, resampling: Resampling, seed: u64) -> GridMeasures {
    let mut label_weights = vec![1.0; grid.label_count];
    let mut article_weights = vec![1.0; grid.article_count];
    match resampling {
        Resampling::Labels => draw_with_replacement(&mut label_weights, seed),
        Resampling::Articles => draw_with_replacement(&mut article_weights, seed),
    }
    let mut sample = grid.weighted_measures(&label_weights, &article_weights);
    for measures in &mut sample.by_label {
        measures.retain(|name, _| {
            resampling == Resampling::Articles
                && LABEL_MEASURES_WITH_INTERVAL.contains(&name.as_str())
        });
    }
    sample
}

/// Draws as many items as there are, and sets each one's weight to the times that it was drawn.
fn draw_with_replacement(weights: &mut [f64], seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let count = weights.len();
    weights.fill(0.0);
    for _ in 0..count {
        weights[rng.usize(..count)] += 1.0;
    }
}
