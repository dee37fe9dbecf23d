//! One article in a label's list, with the evidence for the label marked.

use std::ops::Range;

use litlabel_core::{
    Document, split_sentences,
    terms::{Term, TermFinder},
    words::Words,
};
use litlabel_store::Prediction;
use maud::{Markup, html};

use super::links::article_link;

/// There is no `document` if an update has deleted the article since the run.
pub(super) fn article(row: &Prediction, document: Option<&Document>, gold: Option<bool>) -> Markup {
    let heading = match document.and_then(|document| document.title.as_deref()) {
        Some(title) => sentence(title, row),
        None => html! { "Article " (row.doc_id) },
    };
    html! {
        li {
            h4 { (article_link(&row.doc_id, heading)) }
            (source_line(row, document, gold))
            (excerpt(row, document))
        }
    }
}

fn source_line(row: &Prediction, document: Option<&Document>, gold: Option<bool>) -> Markup {
    html! {
        p.source {
            @if let Some(score) = row.score { span.score { (format!("{score:.2}")) } }
            @if let Some(document) = document {
                @if let Some(journal) = &document.journal { span { (journal) } }
                @if let Some(year) = document.year { span { (year) } }
            }
            span {
                @if row.doc_id.pmid().is_some() { "PMID " }
                (row.doc_id)
            }
            @if row.verdict.is_some() { span.good { "confirmed by a curator" } }
            @if let Some(kind) = row.evidence_kind { span { "found by " (kind.in_words()) } }
            // The run knows nothing of the indexing of an article that it did not score.
            @if row.score.is_some() && !row.candidate { span { "outside the previous indexing" } }
            @if gold == Some(true) { span.good { "agrees with the gold label" } }
            @if gold == Some(false) { span.bad { "not in the gold labels" } }
        }
    }
}

/// The evidence between the sentences before and after it. Evidence that is not in the article stands
/// alone. Where the title is the evidence, or there is none, the abstract's start is shown.
fn excerpt(row: &Prediction, document: Option<&Document>) -> Markup {
    let title = document.and_then(|document| document.title.as_deref());
    let abstract_text = document.and_then(|document| document.abstract_text.as_deref());
    let mut sentences = split_sentences(abstract_text.unwrap_or_default());
    if let Some(evidence) = row.evidence.as_deref()
        && title != Some(evidence)
        && !sentences.contains(&evidence)
    {
        sentences = vec![evidence];
    }
    let middle = sentences
        .iter()
        .position(|text| is_evidence(text, row))
        .unwrap_or(0);
    let start = middle.saturating_sub(1);
    let end = sentences.len().min(middle + 2);
    html! {
        @if !sentences.is_empty() {
            p {
                @if start > 0 { "… " }
                @for text in &sentences[start..end] { (sentence(text, row)) " " }
                @if end < sentences.len() { "…" }
            }
        }
    }
}

fn is_evidence(text: &str, row: &Prediction) -> bool {
    row.evidence.as_deref() == Some(text)
}

fn sentence(text: &str, row: &Prediction) -> Markup {
    if is_evidence(text, row) {
        highlighted(text, row.term.as_deref())
    } else {
        html! { (text) }
    }
}

/// The evidence, marked, with its term in bold.
fn highlighted(evidence: &str, term: Option<&str>) -> Markup {
    html! {
        mark {
            @if let Some(span) = term.and_then(|term| find_term(term, evidence)) {
                (evidence[..span.start])
                b { (evidence[span.clone()]) }
                (evidence[span.end..])
            } @else {
                (evidence)
            }
        }
    }
}

/// Where the term stands, in any number or spelling.
fn find_term(term: &str, text: &str) -> Option<Range<usize>> {
    let finder = TermFinder::new([Term::new(term, &[])]).ok()?;
    let words = Words::of(text);
    let mentions = finder.find(&words);
    let mention = mentions.iter().find(|mention| mention.denial.is_none())?;
    Some(words.span(&mention.words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_found_inverted_and_in_the_plural_and_the_rest_stays_text() {
        let marked = highlighted(
            "<i>Two traumatic brain-injuries.",
            Some("Brain Injury, Traumatic"),
        );
        assert_eq!(
            marked.into_string(),
            "<mark>&lt;i&gt;Two <b>traumatic brain-injuries</b>.</mark>"
        );
    }

    #[test]
    fn an_article_that_a_curator_added_is_listed_without_a_score() {
        let row = Prediction {
            doc_id: "a1".into(),
            predicted: true,
            verdict: Some(true),
            ..Prediction::default()
        };
        assert_eq!(
            article(&row, None, None).into_string(),
            "<li><h4>Article a1</h4><p class=\"source\"><span>a1</span>\
             <span class=\"good\">confirmed by a curator</span></p></li>"
        );
    }
}
