//! The figures of both papers, each from what the workspace has. One that lacks its data is left out.

use std::{cmp::Reverse, collections::BTreeMap};

use litlabel_store::Epoch;
use maud::{Markup, html};

use crate::{
    Report,
    findings::Finding,
    plot::{Curves, Series, matrix, rows, span},
    quality::Quality,
};

const DENSITY_STEPS: usize = 60;
const MOST_CURVE_POINTS: usize = 120;
const MOST_ROWS: usize = 20;
const MOST_IN_MATRIX: usize = 12;

/// Gaussian kernel densities over the values' common range.
fn densities(groups: Vec<(&str, Vec<f32>)>) -> Vec<Series> {
    let range = span(
        groups
            .iter()
            .flat_map(|(_, values)| values)
            .map(|&value| value.into()),
    );
    let step = (range.end - range.start) / DENSITY_STEPS as f64;
    let density = |values: &[f32]| {
        let mut bins = [0.0; DENSITY_STEPS + 1];
        values.iter().for_each(|&value| {
            bins[(((f64::from(value) - range.start) / step).round() as usize).min(DENSITY_STEPS)] +=
                1.0
        });
        let width = (8.0 * (values.len() as f64).powf(-0.2)).max(1.0);
        let scale = values.len() as f64 * width * step * std::f64::consts::TAU.sqrt();
        let height = |at: usize| {
            (0..)
                .zip(bins)
                .map(|(bin, count)| {
                    count * (-0.5 * (at.abs_diff(bin) as f64 / width).powi(2)).exp()
                })
                .sum::<f64>()
                / scale
        };
        (0..=DENSITY_STEPS)
            .filter(|_| !values.is_empty())
            .map(|at| (range.start + step * at as f64, height(at)))
            .collect()
    };
    groups
        .iter()
        .map(|(name, values)| (name.to_string(), density(values)))
        .collect()
}

pub(crate) fn scores(finding: &Finding<'_>) -> Option<Markup> {
    let of = |wanted| {
        Vec::from_iter(
            finding
                .sample
                .iter()
                .filter(|(.., gold)| *gold == wanted)
                .map(|(_, score, _)| *score),
        )
    };
    let groups = match finding.judged.is_empty() {
        true => vec![("candidates", of(None))],
        false => vec![("deserve it", of(Some(true))), ("do not", of(Some(false)))],
    };
    let curves = Curves {
        title: "Scores",
        axes: ["score", "density"],
        series: densities(groups),
        filled: true,
        threshold: finding.cut.threshold,
        ..Curves::default()
    };
    (finding.sample.len() > 1).then(|| curves.draw())
}

pub(crate) fn sentences(finding: &Finding<'_>) -> Option<Markup> {
    let (all, best) = (&finding.similarities.all, &finding.similarities.best);
    // The threshold belongs here only if the run's score is this very similarity.
    let is_the_score = finding.sample.iter().all(|(doc_id, score, _)| {
        best.get(doc_id)
            .is_none_or(|best| (best - score).abs() < 1e-3)
    });
    let series = densities(vec![
        (
            "each article's best sentence",
            best.values().copied().collect(),
        ),
        ("all sentences", all.clone()),
    ]);
    let threshold = finding.cut.threshold.filter(|_| is_the_score);
    let curves = Curves {
        title: "Sentences' similarity to the name",
        axes: ["cosine", "density"],
        series,
        filled: true,
        threshold,
        ..Curves::default()
    };
    (best.len() > 1).then(|| curves.draw())
}

pub(crate) fn years(years: &BTreeMap<i32, [u32; 3]>) -> Option<Markup> {
    let all = *years.keys().next()?..=*years.keys().next_back()?;
    let series = [
        (2, "found"),
        (1, "carry the label"),
        (0, "carry an earlier heading"),
    ]
    .map(|(kind, name)| {
        let points = all.clone().map(|year| {
            (
                year.into(),
                years.get(&year).map_or(0.0, |counts| counts[kind].into()),
            )
        });
        (
            name.into(),
            points
                .filter(|_| years.values().any(|counts| counts[kind] > 0))
                .collect(),
        )
    });
    Some(
        Curves {
            title: "Articles per year",
            axes: ["year of publication", "articles"],
            series: series.into(),
            counted: true,
            ..Curves::default()
        }
        .draw(),
    )
}

/// Recall and precision at each score, from rows that are best first.
fn precision_by_recall(judged: &[(f32, bool)]) -> Vec<(f64, f64)> {
    let (positives, mut hits, mut seen) =
        (judged.iter().filter(|row| row.1).count() as f64, 0.0, 0.0);
    let mut points = Vec::<(f64, f64)>::new();
    for tied in judged
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|_| positives > 0.0)
    {
        (hits, seen) = (
            hits + tied.iter().filter(|row| row.1).count() as f64,
            seen + tied.len() as f64,
        );
        let (before, recall) = (points.last().map_or(0.0, |point| point.0), hits / positives);
        if recall - before >= 1.0 / MOST_CURVE_POINTS as f64 || (recall == 1.0 && before < 1.0) {
            points.extend([(before, hits / seen), (recall, hits / seen)]);
        }
    }
    points
}

pub(crate) fn precision_recall<'a>(
    title: &str,
    runs: impl IntoIterator<Item = (&'a str, &'a [(f32, bool)])>,
) -> Option<Markup> {
    let series = Vec::from_iter(
        runs.into_iter()
            .map(|(name, judged)| (name.to_owned(), precision_by_recall(judged))),
    );
    series
        .iter()
        .any(|(_, points)| !points.is_empty())
        .then(|| {
            Curves {
                title,
                axes: ["recall", "precision"],
                series,
                ..Curves::default()
            }
            .draw()
        })
}

/// The most frequent labels, and how often they share an article: by the corpus's own labels if it has them.
pub(crate) fn labels(report: &Report<'_>) -> Markup {
    let by_gold = report.background.diff.is_none() && !report.collection.carried.is_empty();
    let (together, verb) = if by_gold {
        (&report.collection.carried, "that carry")
    } else {
        (&report.collection.predicted, "found for")
    };
    let count = |a, b| together.get(&(a, b)).copied().unwrap_or(0);
    let mut order =
        Vec::from_iter((0..report.findings.len()).filter(|&label| count(label, label) > 0));
    let name = |label: &usize| report.findings[*label].cut.name.as_str();
    order.sort_by_key(|&label| Reverse(count(label, label)));
    let frequent = &order[..order.len().min(MOST_IN_MATRIX)];
    let (names, points) = (
        Vec::from_iter(frequent.iter().map(name)),
        (0..)
            .zip(frequent)
            .map(|(row, &label)| (count(label, label) as f64, f64::from(row)))
            .collect(),
    );
    let overlap = frequent
        .iter()
        .any(|&a| frequent.iter().any(|&b| a != b && count(a, b) > 0));
    html! {
        @if !frequent.is_empty() { (rows(&format!("Articles {verb} the most frequent labels"), "articles", &names, &[(String::new(), points)], true)) }
        @if overlap {
            (matrix("Percent of a row's articles that share a column's label", &names, |row, column| {
                count(frequent[row], frequent[column]) as f64 / count(frequent[row], frequent[row]) as f64
            }))
        }
    }
}

pub(crate) fn f1_by_label(report: &Report<'_>) -> Option<Markup> {
    let support = |finding: &&Finding<'_>| {
        Reverse(
            report
                .quality
                .measured(Some(&finding.cut.label), "support")
                .map_or(0, |row| row.value as u64),
        )
    };
    let mut findings = Vec::from_iter(
        report
            .findings
            .iter()
            .filter(|finding| support(finding).0 > 0),
    );
    findings.sort_by_key(support);
    let title = if findings.len() > MOST_ROWS {
        "F1 of the most frequent labels"
    } else {
        "F1 of each label"
    };
    findings.truncate(MOST_ROWS);
    let series = report.quality.models.iter().map(|model| {
        let points = (0..).zip(&findings).filter_map(|(row, finding)| {
            Some((model.mean(Some(&finding.cut.label), "f1")?, f64::from(row)))
        });
        (model.name.clone(), points.collect())
    });
    let names = Vec::from_iter(findings.iter().map(|finding| finding.cut.name.as_str()));
    (!names.is_empty()).then(|| rows(title, "F1", &names, &Vec::from_iter(series), false))
}

pub(crate) fn seeds(Quality { models, .. }: &Quality) -> Option<Markup> {
    let series = [("macro-F1", "macro_f1"), ("micro-F1", "micro_f1")].map(|(name, metric)| {
        let repeats = (0..)
            .zip(models)
            .flat_map(|(row, model)| model.repeats.iter().map(move |repeat| (repeat, row)));
        (
            name.into(),
            repeats
                .filter_map(|(repeat, row)| Some((repeat.get(None, metric)?.value, f64::from(row))))
                .collect::<Vec<_>>(),
        )
    });
    let names = Vec::from_iter(models.iter().map(|model| model.name.as_str()));
    (series[0].1.len() > 1).then(|| {
        rows(
            "F1 of each run, with a dot for each seed",
            "F1",
            &names,
            &series,
            false,
        )
    })
}

/// The first network's, with its stages one after the other.
pub(crate) fn training(epochs: &[Epoch]) -> Option<Markup> {
    let curve = |name: &str, value: fn(&Epoch) -> f32| {
        (
            name.to_owned(),
            (1..)
                .zip(epochs.iter().filter(|epoch| epoch.member == 0))
                .map(|(number, epoch)| (f64::from(number), value(epoch).into()))
                .collect(),
        )
    };
    let draw = |title, axis, series| {
        Curves {
            title,
            axes: ["epoch", axis],
            series,
            counted: true,
            ..Curves::default()
        }
        .draw()
    };
    (!epochs.is_empty()).then(|| html! {
        (draw("Loss in training", "loss", vec![curve("training", |epoch| epoch.train_loss), curve("dev", |epoch| epoch.dev_loss)]))
        (draw("Micro-F1 on the dev split, at 0.5", "F1", vec![curve("", |epoch| epoch.dev_f1)]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_scores_make_one_step_of_the_curve() {
        let judged = [(0.9, true), (0.5, false), (0.5, true), (0.1, false)];
        assert_eq!(
            precision_by_recall(&judged),
            [(0.0, 1.0), (0.5, 1.0), (0.5, 2.0 / 3.0), (1.0, 2.0 / 3.0)]
        );
    }

    #[test]
    fn a_density_has_an_area_of_one() {
        let series = densities(vec![
            ("ends", vec![0.0, 6.0]),
            ("middle", vec![2.5, 3.0, 3.5]),
        ]);
        assert!((series[1].1.iter().map(|point| 0.1 * point.1).sum::<f64>() - 1.0).abs() < 0.01);
    }
}
