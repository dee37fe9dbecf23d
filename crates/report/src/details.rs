//! One label's page: what it means, its figures, and its articles with their evidence.

use litlabel_core::{Document, Ui};
use litlabel_store::{LabelKind, Prediction};
use maud::{Markup, html};

use crate::{
    Report, figures,
    text::{highlighted, number, origin_name, with_interval},
};

/// PubMed's search box takes a URL of about this many ids.
const MOST_IN_A_LINK: usize = 200;
const PUBMED: &str = "https://pubmed.ncbi.nlm.nih.gov/";

fn outside(address: &str, text: Markup) -> Markup {
    html! { a href=(address) target="_blank" rel="noopener noreferrer" { (text) } }
}

/// A link to the MeSH browser, if the id is MeSH's.
pub(crate) fn mesh_link(id: &str, text: &str) -> Markup {
    let text = html! { (text) };
    if Ui::is_well_formed(id) {
        outside(
            &format!("https://meshb.nlm.nih.gov/record/ui?ui={id}"),
            text,
        )
    } else {
        text
    }
}

pub(crate) fn details(report: &Report<'_>, index: usize) -> Markup {
    let (finding, quality) = (&report.findings[index], &report.quality);
    let (cut, about) = (
        finding.cut,
        report.background.labels.get(&finding.cut.label),
    );
    let pmids = Vec::from_iter(
        finding
            .predicted
            .iter()
            .filter_map(|id| id.pmid())
            .take(MOST_IN_A_LINK)
            .map(|pmid| pmid.to_string()),
    );
    html! {
        h2 #details-title { (cut.name) }
        @if let Some(definition) = about.and_then(|about| about.definition.as_ref()) { p.lead { (definition) } }
        dl.facts {
            @if cut.label != cut.name { div { dt { "MeSH browser" } dd { (mesh_link(&cut.label, &cut.label)) } } }
            @if let Some(origin) = about.and_then(|about| about.origin) { div { dt { "Origin" } dd { (origin_name(origin)) } } }
            @if about.is_some_and(|about| !about.hosts.is_empty()) {
                div { dt { "Indexed before as" } dd {
                    @for (place, (ui, name)) in report.background.hosts(&cut.label).enumerate() { @if place > 0 { "; " } (mesh_link(ui.as_str(), name)) }
                } }
            }
            div { dt { "Found" } dd { (number(finding.predicted.len())) " of " (number(cut.candidates)) " candidates" } }
            @if let Some(f1) = quality.measured(Some(&cut.label), "f1") { div { dt { "Measured F1" } dd { (with_interval(f1)) } } }
            @if let Some((precision, _)) = finding.promised { div { dt { "Expected to be right" } dd { (format!("{:.0}%", 100.0 * precision)) } } }
            @if cut.label_kind == Some(LabelKind::PublicationType) { div { dt { "Kind" } dd { "publication type" } } }
            @if let Some(note) = &cut.note { div { dt { "Note" } dd { (note) } } }
        }
        div.figures {
            @for figure in [
                figures::scores(finding),
                figures::sentences(finding),
                figures::years(&report.collection.years[index]),
                figures::precision_recall("Precision and recall", [("", &finding.judged[..])]),
            ].into_iter().flatten() { (figure) }
        }
        h3 { "Articles" }
        p.quiet {
            @if finding.predicted.is_empty() { "None was found. " }
            @else if finding.best.len() < finding.predicted.len() { "The best " (finding.best.len()) "; " code { "litlabel export" } " gives all. " }
            @if !pmids.is_empty() {
                (outside(&format!("{PUBMED}?term={}", pmids.join(",")), html! { "Open " (pmids.len()) " in PubMed" }))
            }
        }
        ol.articles { @for row in &finding.best { (article(row, report.collection.listed.get(&row.doc_id), quality.gold(row))) } }
    }
}

/// The evidence stands between its neighbours. Without the article, which an update may have deleted, it stands alone.
fn article(row: &Prediction, document: Option<&Document>, gold: Option<bool>) -> Markup {
    let is_evidence = |text: &str| row.evidence.as_deref() == Some(text);
    let shown = |text: &str| {
        if is_evidence(text) {
            highlighted(text, row.term.as_deref())
        } else {
            html! { (text) }
        }
    };
    let title = document.and_then(|document| document.title.as_deref());
    let mut body = Vec::from_iter(
        document
            .iter()
            .flat_map(|document| document.sentences())
            .filter(|(ordinal, _)| *ordinal > 0)
            .map(|(_, text)| text),
    );
    if !title.is_some_and(is_evidence)
        && !body.iter().any(|text| is_evidence(text))
        && row.evidence.is_some()
    {
        body = Vec::from_iter(row.evidence.as_deref());
    }
    let middle = body.iter().position(|text| is_evidence(text)).unwrap_or(0);
    let (from, to) = (middle.saturating_sub(1), body.len().min(middle + 2));
    let heading = title.map_or(html! { "Article " (row.doc_id) }, shown);
    html! {
        li {
            h4 { @if let Some(pmid) = row.doc_id.pmid() { (outside(&format!("{PUBMED}{pmid}/"), heading)) } @else { (heading) } }
            p.source {
                span.score { (format!("{:.2}", row.score)) }
                @if let Some(journal) = document.and_then(|document| document.journal.as_ref()) { span { (journal) } }
                @if let Some(year) = document.and_then(|document| document.year) { span { (year) } }
                span { @if row.doc_id.pmid().is_some() { "PMID " } (row.doc_id) }
                @if row.verdict.is_some() { span.good { "confirmed by a curator" } }
                @if let Some(kind) = row.evidence_kind { span { "found by " (kind.in_words()) } }
                @if !row.candidate { span { "outside the previous indexing" } }
                @if gold == Some(true) { span.good { "agrees with the gold label" } }
                @if gold == Some(false) { span.bad { "not in the gold labels" } }
            }
            @if !body.is_empty() {
                p { @if from > 0 { "… " } @for text in &body[from..to] { (shown(text)) " " } @if to < body.len() { "…" } }
            }
        }
    }
}
