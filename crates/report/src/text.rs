//! Numbers, names and highlights, as the page words them.

use std::ops::Range;

use litlabel_core::{
    Origin,
    terms::{Term, TermFinder},
    words::Words,
};
use litlabel_store::Metric;
use maud::{Markup, html};

/// `1,204`.
pub(crate) fn number(count: impl ToString) -> String {
    let digits = count.to_string();
    Vec::from_iter(
        digits
            .as_bytes()
            .rchunks(3)
            .rev()
            .map(String::from_utf8_lossy),
    )
    .join(",")
}

pub(crate) fn with_interval(metric: &Metric) -> String {
    let interval = metric
        .low
        .zip(metric.high)
        .map(|(low, high)| format!(" ({low:.2} to {high:.2})"));
    format!("{:.2}{}", metric.value, interval.unwrap_or_default())
}

pub(crate) fn origin_name(origin: Origin) -> &'static str {
    match origin {
        Origin::PromotedConcept => "promoted concept",
        Origin::PromotedSupplementary => "promoted record",
        Origin::EntryCombination => "heading with qualifier",
        Origin::Split => "split",
        Origin::PreviouslyIndexed => "previously indexed",
        Origin::BrandNew => "brand new",
    }
}

/// Where the term stands, in any number or spelling.
fn place_of(term: &str, sentence: &str) -> Option<Range<usize>> {
    let words = Words::of(sentence);
    let mentions = TermFinder::new([Term::new(term, &[])]).ok()?.find(&words);
    mentions
        .iter()
        .find(|mention| mention.denial.is_none())
        .map(|mention| words.span(&mention.words))
}

/// The evidence, marked, with its term in bold.
pub(crate) fn highlighted(sentence: &str, term: Option<&str>) -> Markup {
    html! {
        mark {
            @if let Some(place) = term.and_then(|term| place_of(term, sentence)) {
                (sentence[..place.start]) b { (sentence[place.clone()]) } (sentence[place.end..])
            } @else { (sentence) }
        }
    }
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
        assert_eq!([number(999), number(1_204_000)], ["999", "1,204,000"]);
    }
}
