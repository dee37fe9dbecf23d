//! Finds the terms of a vocabulary that hold a label's term, as `Insulin Receptor Substrate` holds
//! `Insulin Receptor`.

use rayon::prelude::*;

use super::finder::{Term, TermFinder, TooManyTerms};
use crate::{
    Label,
    words::{Words, uninverted},
};

/// Fills in each label's [`Label::longer_terms`], from the terms of its whole vocabulary.
pub fn add_longer_terms(labels: &mut [Label], vocabulary: &[&str]) -> Result<(), TooManyTerms> {
    let mut terms = Vec::new();
    let mut label_of_term = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        for term in &label.terms {
            terms.push(Term::new(term, &label.abbreviations));
            label_of_term.push(index);
        }
    }
    let finder = TermFinder::new(terms)?;
    let inner_terms: Vec<_> = vocabulary
        .par_iter()
        .map(|longer| terms_inside(longer, &finder))
        .collect();
    for (longer, inner_terms) in vocabulary.iter().zip(inner_terms) {
        for term in inner_terms {
            let label = &mut labels[label_of_term[term]];
            if !label.terms.iter().any(|own| own == longer) {
                label.longer_terms.push(uninverted(longer));
                // The comma of `Hand, Foot and Mouth Disease` is a list's, and inverts nothing.
                if longer
                    .split_once(", ")
                    .is_some_and(|(_, rest)| rest.contains(" and "))
                {
                    label.longer_terms.push(longer.to_string());
                }
            }
        }
    }
    for label in labels {
        label.longer_terms.sort_unstable();
        label.longer_terms.dedup();
    }
    Ok(())
}

/// The indexes of the finder's terms that are a part of `longer`, or all of it in inverted order.
fn terms_inside(longer: &str, finder: &TermFinder) -> Vec<usize> {
    let natural = uninverted(longer);
    let words = Words::of(&natural);
    finder
        .find(&words)
        .iter()
        .filter(|mention| mention.is_inverted || mention.words.len() < words.all().len())
        .map(|mention| mention.term)
        .collect()
}
