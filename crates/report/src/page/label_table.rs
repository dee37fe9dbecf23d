//! The table with a row for each label. page.js searches it, and sorts it by `data-value`.
//!
//! A narrow screen hides the columns of the class `wide`.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::text::{origin_name, with_commas};
use crate::report::Report;

/// Sorts a missing share below all others.
const SORT_VALUE_OF_MISSING: f64 = -1.0;

/// Which of the optional columns the table has.
struct Columns {
    hosts: bool,
    expected: bool,
    measured: bool,
}

impl Columns {
    /// A narrow screen has room for the expected precision or the measured F1, but not for both.
    fn class_of_measured(&self) -> &'static str {
        if self.expected {
            "number wide"
        } else {
            "number"
        }
    }
}

pub(super) fn label_table(report: &Report<'_>, label_noun: &str) -> Markup {
    let findings = &report.findings;
    let columns = Columns {
        hosts: report.vocabulary.diff.is_some(),
        expected: findings.iter().any(|finding| finding.expected.is_some()),
        measured: !report.quality.runs.is_empty(),
    };
    let mut order: Vec<_> = (0..findings.len()).collect();
    order.sort_by_key(|&index| Reverse(findings[index].predicted.len()));
    let search_label = format!("Search the {}s", label_noun.to_lowercase());
    html! {
        section {
            div.bar {
                h2 { (label_noun) "s" }
                span #count .quiet role="status" {}
                input #search type="search" placeholder="Search" aria-label=(search_label);
            }
            div.scroll {
                table #labels {
                    thead { (heading_row(label_noun, &columns)) }
                    tbody { @for index in order { (label_row(report, index, &columns)) } }
                }
            }
        }
    }
}

fn heading_row(label_noun: &str, columns: &Columns) -> Markup {
    html! {
        tr {
            (heading(label_noun, ""))
            @if columns.hosts {
                (heading("Indexed before as", "wide"))
                (heading("Origin", "wide"))
            }
            (heading("Candidates", "number wide"))
            th.number scope="col" aria-sort="descending" { button { "Found" } }
            @if columns.expected {
                (heading("Expected precision", "number"))
                (heading("Expected F1", "number wide"))
            }
            @if columns.measured { (heading("Measured F1", columns.class_of_measured())) }
        }
    }
}

fn heading(name: &str, class: &str) -> Markup {
    html! { th scope="col" class=(class) { button { (name) } } }
}

fn label_row(report: &Report<'_>, index: usize, columns: &Columns) -> Markup {
    let finding = &report.findings[index];
    let label = finding.label();
    let host_names: Vec<_> = report
        .vocabulary
        .hosts(label)
        .values()
        .map(String::as_str)
        .collect();
    let candidates = finding.threshold.candidates;
    let found = finding.predicted.len();
    let measured_f1 = report.quality.measured_f1(label).map(|f1| f1.value);
    html! {
        tr data-id=(label) {
            th scope="row" { button data-label=(index) { (finding.name()) } }
            @if columns.hosts {
                td.wide { (host_names.join("; ")) }
                td.wide.origin { (report.vocabulary.origin(label).map_or("", origin_name)) }
            }
            td.number.wide data-value=(candidates) { (with_commas(candidates)) }
            td.number data-value=(found) {
                @if found == 0 { span.quiet { "none found" } } @else { (with_commas(found)) }
            }
            @if columns.expected {
                (share_cell(finding.expected.map(|expected| expected.precision), "number"))
                (share_cell(finding.expected.map(|expected| expected.f1), "number wide"))
            }
            @if columns.measured { (share_cell(measured_f1, columns.class_of_measured())) }
        }
    }
}

fn share_cell(share: Option<f64>, class: &str) -> Markup {
    html! {
        td class=(class) data-value=(share.unwrap_or(SORT_VALUE_OF_MISSING)) {
            @if let Some(share) = share { (format!("{share:.2}")) } @else { "–" }
        }
    }
}
