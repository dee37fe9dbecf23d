//! The page: a summary, the table of labels, the figures and the release's changes.

use litlabel_core::{Change, ChangeKind, Origin};
use litlabel_store::HIDDEN_FROM;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::{
    Report,
    details::{details, mesh_link},
    figures,
    plot::rows,
    release::Diff,
    text::{number, origin_name, with_interval},
};

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

pub(crate) fn page(report: &Report<'_>) -> Markup {
    let (subject, diff) = (report.subject, report.background.diff.as_ref());
    let title = diff.map_or(format!("Labels in {}", subject.corpus), |diff| {
        format!("Articles for the new descriptors of MeSH {}", diff.new)
    });
    let (noun, run) = (
        if diff.is_some() {
            "Descriptor"
        } else {
            "Label"
        },
        subject.run.artifact(),
    );
    let models = report
        .quality
        .models
        .iter()
        .map(|model| (model.name.as_str(), &model.judged[..]));
    let measures = [
        figures::precision_recall("Precision and recall, over all labels", models),
        figures::seeds(&report.quality),
        figures::training(&report.quality.epochs),
        figures::f1_by_label(report),
    ];
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("../assets/page.css"))) }
            }
            body {
                header {
                    p.brand { "litlabel" }
                    h1 { (title) }
                    p {
                        "Run " b { (subject.name) } " on corpus " b { (subject.corpus) } ", by the method " b { (run.parameter("method").unwrap_or_default()) }
                        @if let Some(model) = run.parameter("model") { " with " (model) }
                        "."
                    }
                }
                main {
                    (summary(report, noun))
                    (table(report, noun))
                    section { h2 { "Figures" } div.flow { (figures::labels(report)) @for figure in measures.into_iter().flatten() { (figure) } } }
                    @if let Some(diff) = diff { (changes(report, diff)) }
                }
                footer {
                    "Made by litlabel " (env!("CARGO_PKG_VERSION")) ". Its findings are a program's suggestions, not NLM's indexing. "
                    "MeSH and PubMed are courtesy of the U.S. National Library of Medicine."
                }
                dialog aria-labelledby="details-title" { form method="dialog" { button { "Close" } } div #details {} }
                // All text in these is escaped, so none can end the element.
                @for index in 0..report.findings.len() { script type="text/html" id={ "label-" (index) } { (details(report, index)) } }
                script { (PreEscaped(include_str!("../assets/page.js"))) }
            }
        }
    }
}

fn summary(report: &Report<'_>, noun: &str) -> Markup {
    let (findings, quality) = (&report.findings, &report.quality);
    let card = |value: String, meaning: String| html! { li { b { (value) } (meaning) } };
    let promised = Vec::from_iter(
        findings
            .iter()
            .filter_map(|finding| Some((finding.promised?.0, finding.predicted.len() as f64))),
    );
    let right = promised
        .iter()
        .map(|(precision, count)| precision * count)
        .sum::<f64>()
        / promised.iter().map(|row| row.1).sum::<f64>();
    html! {
        ul.cards {
            (card(number(findings.iter().filter(|finding| !finding.predicted.is_empty()).count()), format!("of {} {}s have articles", number(findings.len()), noun.to_lowercase())))
            (card(number(report.collection.found), format!("of {} articles were found", number(report.collection.size))))
            @if !promised.is_empty() { (card(format!("{:.0}%", 100.0 * right), "of the findings are expected to be right".into())) }
            @if let Some(backtest) = &quality.backtest {
                (card(format!("{:.2}", backtest.f1.value), format!("F1 in a backtest; matching terms gives {:.2}", backtest.f1_of_match)))
            }
            @if let Some(f1) = quality.measured(None, "macro_f1").filter(|_| report.subject.run.artifact().parameter(HIDDEN_FROM).is_none()) {
                (card(format!("{:.2}", f1.value), format!("macro-F1 against the gold labels{}", quality.split.as_ref().map_or(String::new(), |split| format!(" of the {split} split")))))
            }
        }
        p.quiet {
            @if let Some(backtest) = &quality.backtest {
                "A backtest hid " (backtest.descriptors) " older descriptors of this corpus. This method found their articles with a precision of "
                (with_interval(&backtest.precision)) " and an F1 of " (with_interval(&backtest.f1)) ". "
                (format!("Matching terms gave {:.2} and {:.2}. ", backtest.precision_of_match, backtest.f1_of_match))
            } @else if quality.models.is_empty() {
                "The quality has not been measured here: " code { "litlabel backtest" } " estimates it, and " code { "litlabel eval" } " compares with gold labels. "
            }
            @if findings.iter().any(|finding| finding.predicted.is_empty()) { "“None found” is a normal answer: a collection has no article on most new topics. " }
            @if !promised.is_empty() { "Expected values are the method's own probabilities, added up. " }
            @if findings.iter().any(|finding| finding.cut.rule == "oracle") { "The thresholds were tuned on the gold labels, so these figures are a ceiling. " }
            @if let passed @ 1.. = report.subject.run.artifact().counts().get("passed_over") { "The budget kept " (number(passed)) " candidates from being embedded." }
        }
    }
}

fn table(report: &Report<'_>, noun: &str) -> Markup {
    let (has_hosts, measured) = (
        report.background.diff.is_some(),
        !report.quality.models.is_empty(),
    );
    let promises = report
        .findings
        .iter()
        .any(|finding| finding.promised.is_some());
    let heading =
        |name: &str, class: &str| html! { th scope="col" class=(class) { button { (name) } } };
    let share = |value: Option<f64>, class: &str| html! { td class=(class) data-value=(value.unwrap_or(-1.0)) { (value.map_or("–".into(), |value| format!("{value:.2}"))) } };
    let mut order = Vec::from_iter(report.findings.iter().enumerate());
    order.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.predicted.len()));
    html! {
        section {
            div.bar {
                h2 { (noun) "s" }
                span #count .quiet role="status" {}
                input #search type="search" placeholder="Search" aria-label={ "Search the " (noun.to_lowercase()) "s" };
            }
            div.scroll { table #labels {
                thead { tr {
                    (heading(noun, ""))
                    @if has_hosts { (heading("Indexed before as", "wide")) (heading("Origin", "wide")) }
                    (heading("Candidates", "number wide"))
                    th.number scope="col" aria-sort="descending" { button { "Found" } }
                    @if promises { (heading("Expected precision", "number")) (heading("Expected F1", "number wide")) }
                    @if measured { (heading("Measured F1", if promises { "number wide" } else { "number" })) }
                } }
                tbody { @for (index, finding) in order {
                    @let label = &finding.cut.label;
                    tr data-id=(label) {
                        th scope="row" { button data-label=(index) { (finding.cut.name) } }
                        @if has_hosts {
                            td.wide { (Vec::from_iter(report.background.hosts(label).map(|(_, name)| name.as_str())).join("; ")) }
                            td.wide.origin { (report.background.labels.get(label).and_then(|about| about.origin).map_or("", origin_name)) }
                        }
                        td.number.wide data-value=(finding.cut.candidates) { (number(finding.cut.candidates)) }
                        td.number data-value=(finding.predicted.len()) {
                            @if finding.predicted.is_empty() { span.quiet { "none found" } } @else { (number(finding.predicted.len())) }
                        }
                        @if promises { (share(finding.promised.map(|both| both.0), "number")) (share(finding.promised.map(|both| both.1), "number wide")) }
                        @if measured { (share(report.quality.measured(Some(label), "f1").map(|row| row.value), if promises { "number wide" } else { "number" })) }
                    }
                } }
            } }
        }
    }
}

fn changes(report: &Report<'_>, diff: &Diff) -> Markup {
    let count = |origin: &Origin| {
        report
            .background
            .labels
            .values()
            .filter(|about| about.origin == Some(*origin))
            .count()
    };
    let origins = Vec::from_iter(Origin::ALL.into_iter().filter(|origin| count(origin) > 0));
    let points = (0..)
        .zip(&origins)
        .map(|(row, origin)| (count(origin) as f64, f64::from(row)))
        .collect();
    let line = |change: &Change| {
        html! {
            (mesh_link(change.ui.as_str(), change.new_name.as_ref().or(change.old_name.as_ref()).map_or("", String::as_str)))
            span.quiet {
                @if change.kind == ChangeKind::Renamed { " was " (change.old_name.as_deref().unwrap_or_default()) }
                @if change.kind == ChangeKind::Moved { " from " (change.old_tree_numbers.join(", ")) " to " (change.new_tree_numbers.join(", ")) }
            }
        }
    };
    html! {
        section {
            h2 { "What changed from MeSH " (diff.old) " to " (diff.new) }
            div.figures {
                div {
                    @for (kind, name) in [(ChangeKind::New, "new"), (ChangeKind::Deleted, "deleted"), (ChangeKind::Renamed, "renamed"), (ChangeKind::Moved, "moved in the tree")] {
                        @let changes = Vec::from_iter(diff.changes.iter().filter(|change| change.kind == kind));
                        details { summary { b { (number(changes.len())) } " " (name) } ul { @for change in changes { li { (line(change)) } } } }
                    }
                }
                @if !origins.is_empty() {
                    (rows("Where the new descriptors came from", "descriptors", &Vec::from_iter(origins.iter().copied().map(origin_name)), &[(String::new(), points)], true))
                }
            }
        }
    }
}
