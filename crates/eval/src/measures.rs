//! The measures, over weighted cells so that a bootstrap sample is only another set of weights.
//!
//! A ratio whose denominator is zero counts as 0, as in scikit-learn. The one exception is BioCreative's: an
//! article with no gold label and no prediction has precision and recall 1.

use std::collections::BTreeMap;

const CALIBRATION_BINS: usize = 10;

/// One article and one label, each by a number from 0.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "see `Prediction`")]
pub struct Cell {
    pub label: usize,
    pub article: usize,
    pub score: f32,
    pub predicted: bool,
    pub gold: bool,
    /// Whether `match` would predict it, for the baseline: it is a candidate with an entry term.
    pub term: bool,
}

/// Values by their measure's name.
pub(crate) type Measures = BTreeMap<String, f64>;

/// Judged predictions.
#[derive(Clone, Debug)]
pub struct Grid {
    /// Best first.
    cells: Vec<Cell>,
    pub(crate) labels: usize,
    pub(crate) articles: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    all: f64,
    gold: f64,
    predicted: f64,
    hits: f64,
}

fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Tally {
    fn add(&mut self, weight: f64, predicted: bool, gold: bool) {
        self.all += weight;
        self.gold += weight * f64::from(gold);
        self.predicted += weight * f64::from(predicted);
        self.hits += weight * f64::from(predicted && gold);
    }

    fn precision(&self) -> f64 {
        ratio(self.hits, self.predicted)
    }

    fn recall(&self) -> f64 {
        ratio(self.hits, self.gold)
    }

    fn f1(&self) -> f64 {
        ratio(2.0 * self.hits, self.gold + self.predicted)
    }
}

/// Takes cells best first.
#[derive(Clone, Default)]
struct Ranking {
    method: Tally,
    term: Tally,
    /// The score of the latest cells, which tie, and the gold before them.
    tied: (f32, f64),
    area: f64,
}

impl Ranking {
    fn add(&mut self, weight: f64, cell: &Cell) {
        if cell.score != self.tied.0 {
            (self.area, self.tied) = (self.closed_area(), (cell.score, self.method.gold));
        }
        self.method.add(weight, cell.predicted, cell.gold);
        self.term.add(weight, cell.term, cell.gold);
    }

    fn closed_area(&self) -> f64 {
        self.area + (self.method.gold - self.tied.1) * ratio(self.method.gold, self.method.all)
    }

    fn measures(&self) -> [(&'static str, f64); 10] {
        let (method, prevalence) = (&self.method, ratio(self.method.gold, self.method.all));
        [
            ("precision", method.precision()),
            ("recall", method.recall()),
            ("f1", method.f1()),
            ("ap", ratio(self.closed_area(), method.gold)),
            (
                "binary_ap",
                method.precision() * method.recall() + prevalence * (1.0 - method.recall()),
            ),
            (
                "accept_all_f1",
                ratio(2.0 * method.gold, method.gold + method.all),
            ),
            ("accept_all_ap", prevalence),
            ("term_occurs_precision", self.term.precision()),
            ("term_occurs_recall", self.term.recall()),
            ("term_occurs_f1", self.term.f1()),
        ]
    }
}

/// Many labels of a release have no article. These averages keep them apart from the others, and each is left out
/// where there is no label of its kind.
fn by_presence(by_label: &[Ranking], weights: &[f64]) -> Measures {
    let mean = |is_present: bool, value: fn(&Ranking) -> f64| {
        let chosen = || {
            by_label
                .iter()
                .zip(weights)
                .filter(|(ranking, _)| (ranking.method.gold > 0.0) == is_present)
        };
        let total: f64 = chosen().map(|(_, weight)| weight).sum();
        let sum: f64 = chosen()
            .map(|(ranking, weight)| weight * value(ranking))
            .sum();
        (total > 0.0).then_some(sum / total)
    };
    let averages = [
        (
            "present_macro_f1",
            mean(true, |ranking| ranking.method.f1()),
        ),
        (
            "present_macro_ap",
            mean(true, |ranking| {
                ratio(ranking.closed_area(), ranking.method.gold)
            }),
        ),
        (
            "present_macro_term_occurs_f1",
            mean(true, |ranking| ranking.term.f1()),
        ),
        (
            "absent_clean",
            mean(false, |ranking| f64::from(ranking.method.predicted == 0.0)),
        ),
        (
            "absent_term_occurs_clean",
            mean(false, |ranking| f64::from(ranking.term.predicted == 0.0)),
        ),
    ];
    averages
        .into_iter()
        .filter_map(|(name, value)| Some((name.into(), value?)))
        .collect()
}

impl Grid {
    /// Every number up to the highest should have a cell.
    pub fn new(mut cells: Vec<Cell>) -> Self {
        cells.sort_by(|a, b| b.score.total_cmp(&a.score));
        let count = |number: fn(&Cell) -> usize| {
            cells
                .iter()
                .map(number)
                .max()
                .map_or(0, |highest| highest + 1)
        };
        Self {
            labels: count(|cell| cell.label),
            articles: count(|cell| cell.article),
            cells,
        }
    }

    /// One of the averages, such as `macro_f1`.
    pub fn average(&self, name: &str) -> f64 {
        self.measures().0[name]
    }

    /// The averages, and each label's measures.
    pub fn measures(&self) -> (Measures, Vec<Measures>) {
        self.weighted(&vec![1.0; self.labels], &vec![1.0; self.articles])
    }

    pub(crate) fn weighted(&self, labels: &[f64], articles: &[f64]) -> (Measures, Vec<Measures>) {
        let (mut pooled, mut by_label) =
            (Ranking::default(), vec![Ranking::default(); self.labels]);
        let mut by_article = vec![Tally::default(); self.articles];
        let mut miscalibration = [0.0; CALIBRATION_BINS];
        let mut promised_hits = 0.0;
        for cell in &self.cells {
            let weight = labels[cell.label] * articles[cell.article];
            pooled.add(weight, cell);
            by_label[cell.label].add(articles[cell.article], cell);
            by_article[cell.article].add(1.0, cell.predicted, cell.gold);
            let probability = f64::from(cell.score.clamp(0.0, 1.0));
            let bin = ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
            miscalibration[bin] += weight * (probability - f64::from(cell.gold));
            promised_hits += weight * probability * f64::from(cell.predicted);
        }

        let mut averages: Measures = pooled
            .measures()
            .map(|(name, value)| (format!("micro_{name}"), value))
            .into();
        let total: f64 = labels.iter().sum();
        for (ranking, weight) in by_label.iter().zip(labels) {
            for (name, value) in ranking.measures() {
                *averages.entry(format!("macro_{name}")).or_default() +=
                    ratio(value * weight, total);
            }
        }
        let total: f64 = articles.iter().sum();
        let mean = |value: fn(&Tally) -> f64| {
            let of = |tally: &Tally| {
                if tally.gold + tally.predicted == 0.0 {
                    1.0
                } else {
                    value(tally)
                }
            };
            ratio(
                by_article
                    .iter()
                    .zip(articles)
                    .map(|(tally, weight)| weight * of(tally))
                    .sum(),
                total,
            )
        };
        let (precision, recall) = (mean(Tally::precision), mean(Tally::recall));
        let others = [
            ("instance_precision", precision),
            ("instance_recall", recall),
            (
                "instance_f1",
                ratio(2.0 * precision * recall, precision + recall),
            ),
            ("samples_f1", mean(Tally::f1)),
            ("accuracy", mean(|tally| f64::from(tally.f1() == 1.0))),
            (
                "calibration_error",
                ratio(
                    miscalibration.iter().map(|gap| gap.abs()).sum(),
                    pooled.method.all,
                ),
            ),
            (
                "promised_precision",
                ratio(promised_hits, pooled.method.predicted),
            ),
        ];
        averages.extend(by_presence(&by_label, labels));
        averages.extend(others.map(|(name, value)| (name.into(), value)));

        let own = |ranking: &Ranking| {
            let counts = [
                ("support", ranking.method.gold),
                ("articles", ranking.method.all),
            ];
            ranking
                .measures()
                .into_iter()
                .chain(counts)
                .map(|(name, value)| (name.into(), value))
                .collect()
        };
        (averages, by_label.iter().map(own).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each article's gold and predicted labels, of A and B.
    fn grid(articles: &[(&str, &str)]) -> Grid {
        let cells = articles
            .iter()
            .enumerate()
            .flat_map(|(article, (gold, predicted))| {
                ['A', 'B']
                    .into_iter()
                    .enumerate()
                    .map(move |(label, name)| {
                        let predicted = predicted.contains(name);
                        Cell {
                            label,
                            article,
                            score: f32::from(predicted),
                            predicted,
                            gold: gold.contains(name),
                            term: false,
                        }
                    })
            });
        Grid::new(cells.collect())
    }

    #[test]
    fn an_article_without_labels_or_predictions_is_right() {
        assert_eq!(grid(&[("A", "A"), ("", "")]).average("instance_f1"), 1.0);
    }

    #[test]
    fn instance_f1_is_the_harmonic_mean_of_two_means() {
        let grid = grid(&[("AB", "A"), ("A", "AB")]);
        assert_eq!(
            ["instance_f1", "samples_f1", "accuracy"].map(|name| grid.average(name)),
            [0.75, 2.0 / 3.0, 0.0]
        );
    }

    #[test]
    fn a_label_without_support_counts_as_zero() {
        let (averages, labels) = grid(&[("A", "A"), ("A", "A")]).measures();
        assert_eq!(
            [
                averages["micro_f1"],
                averages["macro_f1"],
                labels[1]["support"]
            ],
            [1.0, 0.5, 0.0]
        );
        assert_eq!(
            [averages["present_macro_f1"], averages["absent_clean"]],
            [1.0, 1.0]
        );
        assert_eq!(grid(&[("A", "A"), ("A", "B")]).average("absent_clean"), 0.0);
        assert!(
            labels
                .iter()
                .chain([&averages])
                .flat_map(Measures::values)
                .all(|value| value.is_finite())
        );
    }

    #[test]
    fn average_precision_agrees_with_its_definition_under_ties() {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..50 {
            let cell = |article| Cell {
                label: 0,
                article,
                score: f32::from(rng.u8(..5)),
                predicted: false,
                gold: article == 0 || rng.bool(),
                term: false,
            };
            let cells: Vec<_> = (0..20).map(cell).collect();
            let precision_at = |own: &Cell| {
                let above = || cells.iter().filter(|cell| cell.score >= own.score);
                above().filter(|cell| cell.gold).count() as f64 / above().count() as f64
            };
            let precisions: Vec<_> = cells
                .iter()
                .filter(|cell| cell.gold)
                .map(precision_at)
                .collect();
            let expected = precisions.iter().sum::<f64>() / precisions.len() as f64;
            assert!((Grid::new(cells).average("macro_ap") - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn every_average_agrees_with_a_naive_count() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (articles, labels) = (rng.usize(1..9), rng.usize(1..5));
            let cell = |place| Cell {
                label: place % labels,
                article: place / labels,
                score: rng.f32(),
                predicted: rng.bool(),
                gold: rng.bool(),
                term: false,
            };
            let cells = Vec::from_iter((0..articles * labels).map(cell));
            // Precision, recall and F1 of some cells; `blank` where nothing is predicted or deserved.
            let naive = |kept: &dyn Fn(&Cell) -> bool, blank: f64| {
                let count = |wanted: (bool, bool)| {
                    cells
                        .iter()
                        .filter(|cell| kept(cell) && (cell.predicted, cell.gold) == wanted)
                        .count() as f64
                };
                let (hits, wrong, missed) = (
                    count((true, true)),
                    count((true, false)),
                    count((false, true)),
                );
                [hits + wrong, hits + missed, hits + (wrong + missed) / 2.0].map(|whole| {
                    if hits + wrong + missed == 0.0 {
                        blank
                    } else {
                        hits / whole.max(0.5)
                    }
                })
            };
            let by_label =
                Vec::from_iter((0..labels).map(|label| naive(&|cell| cell.label == label, 0.0)));
            let by_article = Vec::from_iter(
                (0..articles).map(|article| naive(&|cell| cell.article == article, 1.0)),
            );
            let (found, pooled) = (
                Grid::new(cells.clone()).measures().0,
                [naive(&|_| true, 0.0)],
            );
            for (rows, names) in [
                (
                    &by_label[..],
                    ["macro_precision", "macro_recall", "macro_f1"],
                ),
                (&pooled, ["micro_precision", "micro_recall", "micro_f1"]),
                (
                    &by_article,
                    ["instance_precision", "instance_recall", "samples_f1"],
                ),
            ] {
                for (column, name) in names.into_iter().enumerate() {
                    assert!(
                        (found[name]
                            - rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64)
                            .abs()
                            < 1e-9,
                        "{name}"
                    );
                }
            }
            let exact = (0..articles).filter(|&article| {
                cells
                    .iter()
                    .all(|cell| cell.article != article || cell.predicted == cell.gold)
            });
            assert!((found["accuracy"] - exact.count() as f64 / articles as f64).abs() < 1e-9);
        }
    }
}
