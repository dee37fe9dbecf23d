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

/// Any further authors are "et al."
const MAX_AUTHORS: usize = 3;

/// There is no `document` if an update has deleted the article since the run.
pub(super) fn article(row: &Prediction, document: Option<&Document>, gold: Option<bool>) -> Markup {
    let heading = match document.and_then(|document| document.title.as_deref()) {
        Some(title) => sentence(title, row),
        None => html! { "Article " (row.doc_id) },
    };
    html! {
        li {
            h4 {
                @if let Some(document) = document {
                    @if document.is_retracted() { span.retracted { "Retracted" } " " }
                    (article_link(document, heading))
                } @else {
                    (heading)
                }
            }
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
                @if let Some(authors) = first_authors(document) { span { (authors) } }
                @if let Some(journal) = &document.journal { span { (journal) } }
                @if let Some(year) = document.year { span { (year) } }
            }
            @match document {
                Some(document) => { (identifiers(document)) }
                None => { span { (row.doc_id) } }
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

fn first_authors(document: &Document) -> Option<String> {
    let authors = document.authors.as_deref().unwrap_or_default();
    match authors.len() {
        0 => None,
        1..=MAX_AUTHORS => Some(authors.join("; ")),
        _ => Some(format!("{} et al.", authors[..MAX_AUTHORS].join("; "))),
    }
}

/// The PMID or else the DOI, and the article's own id if that is another.
fn identifiers(document: &Document) -> Markup {
    let pmid = document.exported_pmid();
    let shown = pmid.or(document.doi.as_deref());
    html! {
        @if let Some(id) = shown {
            span { @if pmid.is_some() { "PMID " } @else { "DOI " } (id) }
        }
        @if shown != Some(document.doc_id.as_str()) { span { (document.doc_id) } }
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
    use litlabel_core::IdKind;

    use super::*;

    fn shown(document: &Document) -> String {
        article(&Prediction::default(), Some(document), None).into_string()
    }

    fn numbered_row() -> Document {
        Document {
            title: Some("Moss".into()),
            id_kind: Some(IdKind::Own),
            ..Document::new("12")
        }
    }

    #[test]
    fn an_article_is_linked_by_its_pmid_or_else_its_doi_and_never_by_its_own_number() {
        let mut document = numbered_row();
        assert_eq!(
            shown(&document),
            "<li><h4>Moss</h4><p class=\"source\"><span>12</span></p></li>"
        );
        document.doi = Some("10.5555/a<1>#2".into());
        assert!(shown(&document).contains("href=\"https://doi.org/10.5555/a%3C1%3E%232\""));
        assert!(shown(&document).contains("<span>DOI 10.5555/a&lt;1&gt;#2</span>"));
        document.pmid = Some("31".into());
        assert!(shown(&document).contains("href=\"https://pubmed.ncbi.nlm.nih.gov/31/\""));
        assert!(shown(&document).contains("<span>PMID 31</span><span>12</span>"));
    }

    #[test]
    fn three_authors_stand_before_the_journal_and_the_year() {
        let document = Document {
            authors: Some(["A, B", "<C>", "D", "E"].map(String::from).into()),
            journal: Some("Bogs".into()),
            year: Some(2015),
            ..numbered_row()
        };
        let source = "<span>A, B; &lt;C&gt;; D et al.</span><span>Bogs</span><span>2015</span>";
        assert!(shown(&document).contains(source));
    }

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
