//! The figures about the whole run.

use std::cmp::Reverse;

use litlabel_store::Epoch;
use maud::{Markup, html};

use super::precision_recall::{precision_recall_curve, precision_recall_figure};
use crate::{
    plot::{CurveChart, Mark, Point, RowChart, Series, matrix_chart},
    quality::ComparedRun,
    report::Report,
};

const MAX_LABELS_WITH_F1: usize = 20;
const MAX_FREQUENT_LABELS: usize = 12;

pub(crate) fn run_figures(report: &Report<'_>) -> Vec<Markup> {
    let runs = &report.quality.runs;
    let curves = runs
        .iter()
        .map(|run| precision_recall_curve(&run.name, &run.judged))
        .collect();
    let figures = [
        frequent_labels(report),
        precision_recall_figure("Precision and recall, over all labels", curves),
        f1_by_run(runs),
        learning_curves(&report.quality.epochs),
        f1_by_label(report),
    ];
    figures.into_iter().flatten().collect()
}

/// The most frequent labels, and how often they share an article. These are the labels that the
/// articles carry if there are any, and else the predicted ones.
fn frequent_labels(report: &Report<'_>) -> Option<Markup> {
    let shows_carried = report.vocabulary.diff.is_none() && !report.corpus.carried.is_empty();
    let counts = if shows_carried {
        &report.corpus.carried
    } else {
        &report.corpus.predicted
    };
    let mut labels: Vec<_> = (0..report.findings.len())
        .filter(|&label| counts.articles_with(label) > 0)
        .collect();
    if labels.is_empty() {
        return None;
    }
    labels.sort_by_key(|&label| Reverse(counts.articles_with(label)));
    labels.truncate(MAX_FREQUENT_LABELS);
    let names: Vec<_> = labels
        .iter()
        .map(|&label| report.findings[label].name())
        .collect();

    let bar =
        |(row, &label): (usize, &usize)| Point::in_row(row, counts.articles_with(label) as f64);
    let frequencies = RowChart {
        title: if shows_carried {
            "Articles that carry the most frequent labels"
        } else {
            "Articles found for the most frequent labels"
        },
        x_title: "articles",
        row_names: names.clone(),
        series: vec![Series::new("", labels.iter().enumerate().map(bar))],
        mark: Mark::Bar,
    };

    let share = |row: usize, column: usize| {
        let shared = counts.articles_with_both(labels[row], labels[column]);
        shared as f64 / counts.articles_with(labels[row]) as f64
    };
    let any_overlap = (0..labels.len()).any(|row| (0..row).any(|column| share(row, column) > 0.0));
    Some(html! {
        (frequencies.render())
        @if any_overlap {
            (matrix_chart("Percent of a row's articles that share a column's label", &names, share))
        }
    })
}

fn f1_by_label(report: &Report<'_>) -> Option<Markup> {
    let metrics = report.quality.own_metrics()?;
    let support = |label| metrics.support(label).unwrap_or(0);
    let mut findings: Vec<_> = report
        .findings
        .iter()
        .filter(|finding| support(finding.label()) > 0)
        .collect();
    if findings.is_empty() {
        return None;
    }
    let title = if findings.len() > MAX_LABELS_WITH_F1 {
        "F1 of the most frequent labels"
    } else {
        "F1 of each label"
    };
    findings.sort_by_key(|finding| Reverse(support(finding.label())));
    findings.truncate(MAX_LABELS_WITH_F1);

    let series_of = |run: &ComparedRun| {
        let rows = findings.iter().enumerate();
        let dots = rows
            .filter_map(|(row, finding)| Some(Point::in_row(row, run.mean_f1(finding.label())?)));
        Series::new(&run.name, dots)
    };
    let chart = RowChart {
        title,
        x_title: "F1",
        row_names: findings.iter().map(|finding| finding.name()).collect(),
        series: report.quality.runs.iter().map(series_of).collect(),
        mark: Mark::Dot,
    };
    Some(chart.render())
}

/// None unless there are several runs or seeds to compare.
fn f1_by_run(runs: &[ComparedRun]) -> Option<Markup> {
    let series = |name: &str, metric: &str| {
        let mut dots = Vec::new();
        for (row, run) in runs.iter().enumerate() {
            let values = run
                .repeats
                .iter()
                .filter_map(|repeat| repeat.average(metric));
            dots.extend(values.map(|average| Point::in_row(row, average.value)));
        }
        Series::new(name, dots)
    };
    let macro_f1 = series("macro-F1", "macro_f1");
    if macro_f1.points.len() <= 1 {
        return None;
    }
    let chart = RowChart {
        title: "F1 of each run, with a dot for each seed",
        x_title: "F1",
        row_names: runs.iter().map(|run| run.name.as_str()).collect(),
        series: vec![macro_f1, series("micro-F1", "micro_f1")],
        mark: Mark::Dot,
    };
    Some(chart.render())
}

/// Of the model's first network, with its stages one after the other.
fn learning_curves(epochs: &[Epoch]) -> Option<Markup> {
    if epochs.is_empty() {
        return None;
    }
    let curve = |name: &str, value: fn(&Epoch) -> f32| {
        let of_first_network = epochs.iter().filter(|epoch| epoch.member == 0);
        let points = (1..).zip(of_first_network).map(|(number, epoch)| Point {
            x: f64::from(number),
            y: value(epoch).into(),
        });
        Series::new(name, points)
    };
    let loss = CurveChart {
        title: "Loss in training",
        x_title: "epoch",
        y_title: "loss",
        series: vec![
            curve("training", |epoch| epoch.train_loss),
            curve("dev", |epoch| epoch.dev_loss),
        ],
        is_discrete: true,
        ..CurveChart::default()
    };
    let f1 = CurveChart {
        title: "Micro-F1 on the dev split, at 0.5",
        y_title: "F1",
        series: vec![curve("", |epoch| epoch.dev_f1)],
        ..loss
    };
    Some(html! { (loss.render()) (f1.render()) })
}
