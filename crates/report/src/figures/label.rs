//! The figures about one label.

use std::collections::BTreeMap;

use maud::Markup;

use super::{
    density::{Group, densities},
    precision_recall::{precision_recall_curve, precision_recall_figure},
};
use crate::{
    corpus_scan::YearCounts,
    findings::{Finding, SampledCandidate},
    plot::{CurveChart, Point, Series},
};

/// Fewer values have no distribution to show.
const MIN_VALUES_OF_DENSITY: usize = 2;
/// A score this near to a similarity is that similarity, but for the rounding of stored vectors.
const SCORE_TOLERANCE: f32 = 1e-3;

pub(crate) fn label_figures(
    finding: &Finding<'_>,
    years: &BTreeMap<i32, YearCounts>,
) -> Vec<Markup> {
    let curve = precision_recall_curve("", &finding.judged);
    let figures = [
        score_densities(finding),
        similarity_densities(finding),
        articles_per_year(years),
        precision_recall_figure("Precision and recall", vec![curve]),
    ];
    figures.into_iter().flatten().collect()
}

/// Positives and negatives have a curve each, where gold labels tell them apart.
fn score_densities(finding: &Finding<'_>) -> Option<Markup> {
    if finding.sample.len() < MIN_VALUES_OF_DENSITY {
        return None;
    }
    let group = |name, gold| {
        let members = finding
            .sample
            .iter()
            .filter(|candidate| candidate.gold == gold);
        Group {
            name,
            values: members.map(|candidate| candidate.score).collect(),
        }
    };
    let groups = if finding.judged.is_empty() {
        vec![group("candidates", None)]
    } else {
        vec![
            group("deserve it", Some(true)),
            group("do not", Some(false)),
        ]
    };
    let chart = CurveChart {
        title: "Scores",
        x_title: "score",
        y_title: "density",
        series: densities(&groups),
        is_filled: true,
        threshold: finding.threshold.threshold,
        ..CurveChart::default()
    };
    Some(chart.render())
}

fn similarity_densities(finding: &Finding<'_>) -> Option<Markup> {
    let best_by_article = &finding.similarities.best_by_article;
    if best_by_article.len() < MIN_VALUES_OF_DENSITY {
        return None;
    }
    let groups = [
        Group {
            name: "each article's best sentence",
            values: best_by_article.values().copied().collect(),
        },
        Group {
            name: "all sentences",
            values: finding.similarities.all.clone(),
        },
    ];
    // The threshold belongs here only if the run's score is this very similarity.
    let score_is_similarity = |candidate: &SampledCandidate| {
        let best = best_by_article.get(&candidate.doc_id);
        best.is_none_or(|best| (best - candidate.score).abs() < SCORE_TOLERANCE)
    };
    let shows_threshold = finding.sample.iter().all(score_is_similarity);
    let chart = CurveChart {
        title: "Sentences' similarity to the name",
        x_title: "cosine",
        y_title: "density",
        series: densities(&groups),
        is_filled: true,
        threshold: finding.threshold.threshold.filter(|_| shows_threshold),
        ..CurveChart::default()
    };
    Some(chart.render())
}

fn articles_per_year(years: &BTreeMap<i32, YearCounts>) -> Option<Markup> {
    let first_year = *years.keys().next()?;
    let last_year = *years.keys().next_back()?;
    let series = |name: &str, count: fn(&YearCounts) -> u32| {
        // An empty series is not drawn, but keeps its colour from passing to the next.
        if years.values().all(|counts| count(counts) == 0) {
            return Series::new(name, []);
        }
        let point = |year: i32| Point {
            x: year.into(),
            y: years.get(&year).map_or(0, count).into(),
        };
        Series::new(name, (first_year..=last_year).map(point))
    };
    let chart = CurveChart {
        title: "Articles per year",
        x_title: "year of publication",
        y_title: "articles",
        series: vec![
            series("found", |counts| counts.found),
            series("carry the label", |counts| counts.with_label),
            series("carry an earlier heading", |counts| counts.with_host),
        ],
        is_discrete: true,
        ..CurveChart::default()
    };
    Some(chart.render())
}
