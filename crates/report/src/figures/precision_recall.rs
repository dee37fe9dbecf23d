//! Precision-recall curves.

use maud::Markup;

use crate::{
    plot::{CurveChart, Point, Series},
    quality::JudgedScore,
};

/// A step that gains less recall than this is merged with the next, which bounds the page's size.
const MIN_RECALL_STEP: f64 = 1.0 / 120.0;

/// None if no curve has a point.
pub(super) fn precision_recall_figure(title: &str, curves: Vec<Series>) -> Option<Markup> {
    if curves.iter().all(|curve| curve.points.is_empty()) {
        return None;
    }
    let chart = CurveChart {
        title,
        x_title: "recall",
        y_title: "precision",
        series: curves,
        ..CurveChart::default()
    };
    Some(chart.render())
}

/// A staircase of precision over recall, from scores that are best first. It has no points if no
/// score is a positive's.
pub(super) fn precision_recall_curve(name: &str, judged: &[JudgedScore]) -> Series {
    let count_positives = |rows: &[JudgedScore]| rows.iter().filter(|row| row.gold).count() as f64;
    let positives = count_positives(judged);
    if positives == 0.0 {
        return Series::new(name, []);
    }
    let mut points = Vec::new();
    let mut accepted = 0.0;
    let mut true_positives = 0.0;
    let mut drawn_recall = 0.0;
    for tied in judged.chunk_by(|a, b| a.score == b.score) {
        accepted += tied.len() as f64;
        true_positives += count_positives(tied);
        let precision = true_positives / accepted;
        let recall = true_positives / positives;
        let is_last_step = recall == 1.0 && drawn_recall < 1.0;
        if recall - drawn_recall >= MIN_RECALL_STEP || is_last_step {
            points.push(Point {
                x: drawn_recall,
                y: precision,
            });
            points.push(Point {
                x: recall,
                y: precision,
            });
            drawn_recall = recall;
        }
    }
    Series::new(name, points)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tied_scores_make_one_step_of_the_curve() {
        let judged = [(0.9, true), (0.5, false), (0.5, true), (0.1, false)]
            .map(|(score, gold)| JudgedScore { score, gold });
        let expected = [(0.0, 1.0), (0.5, 1.0), (0.5, 2.0 / 3.0), (1.0, 2.0 / 3.0)]
            .map(|(x, y)| Point { x, y });
        assert_eq!(precision_recall_curve("", &judged).points, expected);
    }
}
