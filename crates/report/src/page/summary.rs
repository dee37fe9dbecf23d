//! The top of the page: a few numbers on cards, and notes on how to read them.

use litlabel_store::Metric;
use maud::{Markup, html};

use super::text::{percent, with_commas, with_interval};
use crate::{findings::Finding, quality::Backtest, report::Report};

pub(super) fn summary(report: &Report<'_>, label_noun: &str) -> Markup {
    html! {
        (cards(report, label_noun))
        (notes(report))
    }
}

fn cards(report: &Report<'_>, label_noun: &str) -> Markup {
    let findings = &report.findings;
    let with_articles = findings
        .iter()
        .filter(|finding| !finding.predicted.is_empty());
    html! {
        ul.cards {
            li {
                b { (with_commas(with_articles.count())) }
                "of " (with_commas(findings.len())) " " (label_noun.to_lowercase()) "s have articles"
            }
            li {
                b { (with_commas(report.corpus.found_count)) }
                "of " (with_commas(report.corpus.article_count)) " articles were found"
                @if !report.corpus.retracted.is_empty() {
                    ", " span.bad { (with_commas(report.corpus.retracted.len())) " of them retracted" }
                }
            }
            @if let Some(precision) = expected_precision(findings) {
                li {
                    b { (percent(precision)) }
                    "of the findings are expected to be right"
                }
            }
            @if let Some(backtest) = &report.quality.backtest {
                li {
                    b { (format!("{:.2}", backtest.f1.value)) }
                    (format!("F1 in a backtest; matching terms gives {:.2}", backtest.baseline_f1))
                }
            }
            @if let Some(f1) = macro_f1(report) {
                li {
                    b { (format!("{:.2}", f1.value)) }
                    "macro-F1 against the gold labels"
                    @if let Some(split) = &report.quality.split { " of the " (split) " split" }
                }
            }
        }
    }
}

/// Over all predictions. None if no label has an expected precision.
fn expected_precision(findings: &[Finding<'_>]) -> Option<f64> {
    let mut predicted = 0.0;
    let mut true_positives = 0.0;
    for finding in findings {
        if let Some(expected) = finding.expected {
            let count = finding.predicted.len() as f64;
            predicted += count;
            true_positives += expected.precision * count;
        }
    }
    (predicted > 0.0).then(|| true_positives / predicted)
}

/// None for a backtest, which has a card of its own.
fn macro_f1<'a>(report: &'a Report<'_>) -> Option<&'a Metric> {
    if report.subject.is_backtest() {
        return None;
    }
    report.quality.own_metrics()?.average("macro_f1")
}

fn notes(report: &Report<'_>) -> Markup {
    let findings = &report.findings;
    let passed_over = report.subject.run.artifact().counts().get("passed_over");
    html! {
        p.quiet {
            @if let Some(backtest) = &report.quality.backtest {
                (backtest_note(backtest))
            } @else if report.quality.runs.is_empty() {
                "The quality has not been measured here: "
                "a backtest estimates it, and an evaluation compares with gold labels. "
            }
            @if findings.iter().any(|finding| finding.predicted.is_empty()) {
                "“None found” is a normal answer: a collection has no article on most new topics. "
            }
            @if findings.iter().any(|finding| finding.expected.is_some()) {
                "Expected values are the method's own probabilities, added up. "
            }
            @if findings.iter().any(|finding| finding.threshold.rule == "oracle") {
                "The thresholds were tuned on the gold labels, so these figures are a ceiling. "
            }
            @if passed_over > 0 {
                "The budget kept " (with_commas(passed_over)) " candidates from being embedded."
            }
        }
    }
}

fn backtest_note(backtest: &Backtest) -> String {
    format!(
        "A backtest hid {} older descriptors of this corpus. \
         This method found their articles with a precision of {} and an F1 of {}. \
         Matching terms gave {:.2} and {:.2}. ",
        backtest.descriptors,
        with_interval(&backtest.precision),
        with_interval(&backtest.f1),
        backtest.baseline_precision,
        backtest.baseline_f1,
    )
}
