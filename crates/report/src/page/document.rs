//! The whole page: a summary, the table of labels, the figures and the release's changes.

use litlabel_core::Progress;
use litlabel_store::{StoreError, Workspace};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{changes::changes, details::details, label_table::label_table, summary::summary};
use crate::{figures::run_figures, report::Report, subject::Subject};

/// The browser may load nothing that is not in the page itself.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The whole page. It reads the corpus once, a part at a time.
pub fn render(
    workspace: &Workspace,
    subject: &Subject<'_>,
    progress: &dyn Progress,
) -> Result<String, StoreError> {
    let report = Report::read(workspace, subject, progress)?;
    let mut label_details = Vec::new();
    for index in 0..report.findings.len() {
        progress.check()?;
        label_details.push(details(&report, index));
    }
    Ok(document(&report, label_details).into_string())
}

fn document(report: &Report<'_>, label_details: Vec<Markup>) -> Markup {
    let diff = report.vocabulary.diff.as_ref();
    let title = match diff {
        Some(diff) => format!("Articles for the new descriptors of MeSH {}", diff.new),
        None => format!("Labels in {}", report.subject.corpus),
    };
    let label_noun = if diff.is_some() {
        "Descriptor"
    } else {
        "Label"
    };
    html! {
        (DOCTYPE)
        html lang="en" {
            (head(&title))
            body {
                (header(&title, &report.subject))
                main {
                    (summary(report, label_noun))
                    (label_table(report, label_noun))
                    section {
                        h2 { "Figures" }
                        div.flow { @for figure in run_figures(report) { (figure) } }
                    }
                    @if let Some(diff) = diff { (changes(&report.vocabulary, diff)) }
                }
                (footer())
                dialog aria-labelledby="details-title" {
                    form method="dialog" { button { "Close" } }
                    div #details {}
                }
                // page.js copies one of these into the dialog. All text in them is escaped, so none
                // can end the element.
                @for (index, details) in label_details.into_iter().enumerate() {
                    script type="text/html" id={ "label-" (index) } { (details) }
                }
                script { (PreEscaped(include_str!("../../assets/page.js"))) }
            }
        }
    }
}

fn head(title: &str) -> Markup {
    html! {
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
            // An empty icon keeps the browser from asking for one.
            link rel="icon" href="data:,";
            title { (title) }
            style { (PreEscaped(include_str!("../../assets/page.css"))) }
        }
    }
}

fn header(title: &str, subject: &Subject<'_>) -> Markup {
    html! {
        header {
            p.brand { "litlabel" }
            h1 { (title) }
            p {
                "Run " b { (subject.name) }
                " on corpus " b { (subject.corpus) }
                ", by the method " b { (subject.parameter("method").unwrap_or_default()) }
                @if let Some(model) = subject.parameter("model") { " with " (model) }
                "."
            }
        }
    }
}

fn footer() -> Markup {
    html! {
        footer {
            "Made by litlabel " (env!("CARGO_PKG_VERSION")) ". "
            "Its findings are a program's suggestions, not NLM's indexing. "
            "MeSH and PubMed are courtesy of the U.S. National Library of Medicine."
        }
    }
}
