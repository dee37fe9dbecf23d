//! The measures, over weighted cells so that a bootstrap sample is only another set of weights.
//!
//! A ratio whose denominator is zero counts as 0, as in scikit-learn. The one exception is BioCreative's: an
//! article with no gold label and no prediction has precision and recall 1.

use std::collections::BTreeMap;

use crate::{
    confusion::{Confusion, ratio},
    ranking::{Cell, Ranking},
};

const CALIBRATION_BINS: usize = 10;

/// Values by their measure's name.
pub type Measures = BTreeMap<String, f64>;

/// All measures of a [`Grid`].
#[derive(Clone, Debug)]
pub struct GridMeasures {
    /// Over all labels, such as `macro_f1`.
    pub averages: Measures,
    /// Each label's own, such as `f1`, by the label's number.
    pub by_label: Vec<Measures>,
}

/// Predictions with their gold labels, as the cells of a table of labels by articles.
#[derive(Clone, Debug)]
pub struct Grid {
    /// Best first.
    cells: Vec<Cell>,
    pub(crate) label_count: usize,
    pub(crate) article_count: usize,
}

impl Grid {
    /// Every number up to the highest should have a cell.
    pub fn new(mut cells: Vec<Cell>) -> Self {
        cells.sort_by(|a, b| b.score.total_cmp(&a.score));
        Self {
            label_count: cells.iter().map(|cell| cell.label + 1).max().unwrap_or(0),
            article_count: cells.iter().map(|cell| cell.article + 1).max().unwrap_or(0),
            cells,
        }
    }

    /// The averages, and each label's measures.
    pub fn measures(&self) -> GridMeasures {
        self.weighted_measures(&vec![1.0; self.label_count], &vec![1.0; self.article_count])
    }

    /// The measures as if each label and each article occurred as often as its weight says.
    pub(crate) fn weighted_measures(
        &self,
        label_weights: &[f64],
        article_weights: &[f64],
    ) -> GridMeasures {
        let mut pooled = Ranking::default();
        let mut by_label = vec![Ranking::default(); self.label_count];
        let mut by_article = vec![Confusion::default(); self.article_count];
        let mut calibration = Calibration::default();
        for cell in &self.cells {
            let weight = label_weights[cell.label] * article_weights[cell.article];
            pooled.add(weight, cell);
            by_label[cell.label].add(article_weights[cell.article], cell);
            by_article[cell.article].add(1.0, cell.predicted, cell.gold);
            calibration.add(weight, cell);
        }

        let mut averages = micro_averages(&pooled);
        averages.extend(macro_averages(&by_label, label_weights));
        averages.extend(averages_by_presence(&by_label, label_weights));
        averages.extend(article_averages(&by_article, article_weights));
        averages.extend(calibration.measures(&pooled.method));
        GridMeasures {
            averages,
            by_label: by_label.iter().map(label_measures).collect(),
        }
    }
}

/// How well the scores serve as probabilities.
#[derive(Default)]
struct Calibration {
    /// For each range of scores, the expected positives minus the observed.
    excess_by_bin: [f64; CALIBRATION_BINS],
    /// The sum of the scores of the predicted cells.
    expected_true_positives: f64,
}

impl Calibration {
    fn add(&mut self, weight: f64, cell: &Cell) {
        let probability = f64::from(cell.score.clamp(0.0, 1.0));
        let bin = ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
        self.excess_by_bin[bin] += weight * (probability - f64::from(cell.gold));
        self.expected_true_positives += weight * probability * f64::from(cell.predicted);
    }

    fn measures(&self, pooled: &Confusion) -> Measures {
        let error = self.excess_by_bin.iter().map(|excess| excess.abs()).sum();
        let expected_precision = ratio(self.expected_true_positives, pooled.predicted_positives);
        named([
            ("calibration_error", ratio(error, pooled.total)),
            ("promised_precision", expected_precision),
        ])
    }
}

fn named(values: impl IntoIterator<Item = (&'static str, f64)>) -> Measures {
    values
        .into_iter()
        .map(|(name, value)| (name.into(), value))
        .collect()
}

fn label_measures(ranking: &Ranking) -> Measures {
    let mut measures = named(ranking.measures());
    measures.insert("support".into(), ranking.method.gold_positives);
    measures.insert("articles".into(), ranking.method.total);
    measures
}

fn micro_averages(pooled: &Ranking) -> Measures {
    pooled
        .measures()
        .map(|(name, value)| (format!("micro_{name}"), value))
        .into()
}

fn macro_averages(by_label: &[Ranking], weights: &[f64]) -> Measures {
    let total_weight: f64 = weights.iter().sum();
    let mut averages = Measures::new();
    for (ranking, weight) in by_label.iter().zip(weights) {
        for (name, value) in ranking.measures() {
            let average = averages.entry(format!("macro_{name}")).or_default();
            *average += ratio(value * weight, total_weight);
        }
    }
    averages
}

/// Many labels of a release have no article. These averages keep such absent labels apart from the
/// present ones, and each is left out where there is no label of its kind. An absent label is clean
/// if nothing was predicted for it.
fn averages_by_presence(by_label: &[Ranking], weights: &[f64]) -> Measures {
    let mut present = Vec::new();
    let mut absent = Vec::new();
    for (ranking, &weight) in by_label.iter().zip(weights) {
        let label = WeightedLabel { ranking, weight };
        if ranking.method.gold_positives > 0.0 {
            present.push(label);
        } else {
            absent.push(label);
        }
    }
    let is_clean = |counts: &Confusion| f64::from(counts.predicted_positives == 0.0);

    let mut averages = Measures::new();
    let mut add = |name: &str, mean: Option<f64>| {
        if let Some(mean) = mean {
            averages.insert(name.into(), mean);
        }
    };
    add(
        "present_macro_f1",
        weighted_mean(&present, |label| label.method.f1()),
    );
    add(
        "present_macro_ap",
        weighted_mean(&present, Ranking::average_precision),
    );
    add(
        "present_macro_term_occurs_f1",
        weighted_mean(&present, |label| label.term_baseline.f1()),
    );
    add(
        "absent_clean",
        weighted_mean(&absent, |label| is_clean(&label.method)),
    );
    add(
        "absent_term_occurs_clean",
        weighted_mean(&absent, |label| is_clean(&label.term_baseline)),
    );
    averages
}

struct WeightedLabel<'a> {
    ranking: &'a Ranking,
    weight: f64,
}

/// None if no label has any weight.
fn weighted_mean(labels: &[WeightedLabel<'_>], measure: impl Fn(&Ranking) -> f64) -> Option<f64> {
    let total_weight: f64 = labels.iter().map(|label| label.weight).sum();
    let sum: f64 = labels
        .iter()
        .map(|label| label.weight * measure(label.ranking))
        .sum();
    (total_weight > 0.0).then_some(sum / total_weight)
}

/// Means over the articles. `instance_f1` is BioCreative's, the harmonic mean of two of them;
/// `samples_f1` is scikit-learn's, the mean of each article's F1.
fn article_averages(by_article: &[Confusion], weights: &[f64]) -> Measures {
    let total_weight: f64 = weights.iter().sum();
    let mean = |measure: fn(&Confusion) -> f64| {
        let weighted = by_article.iter().zip(weights).map(|(counts, weight)| {
            let is_blank = counts.gold_positives + counts.predicted_positives == 0.0;
            weight * if is_blank { 1.0 } else { measure(counts) }
        });
        ratio(weighted.sum(), total_weight)
    };
    let precision = mean(Confusion::precision);
    let recall = mean(Confusion::recall);
    named([
        ("instance_precision", precision),
        ("instance_recall", recall),
        (
            "instance_f1",
            ratio(2.0 * precision * recall, precision + recall),
        ),
        ("samples_f1", mean(Confusion::f1)),
        ("accuracy", mean(|counts| f64::from(counts.f1() == 1.0))),
    ])
}

#[cfg(test)]
mod tests;
