//! Finds every label's entry terms in one pass over a text.

use std::collections::{BTreeMap, HashMap};

use aho_corasick::{AhoCorasick, BuildError};
use litlabel_core::{
    Document, Label,
    words::{base_forms, spaced, uninverted},
};

/// All labels' terms. A label is known by its index.
pub(crate) struct Matcher {
    /// Matched in any case, number and spelling.
    words: Patterns,
    /// Matched in their own case only: `AIDS` is not in `hearing aids`.
    abbreviations: Patterns,
}

struct Patterns {
    automaton: AhoCorasick,
    /// For each pattern, the labels that have it, each with the term that it stands for.
    owners: Vec<BTreeMap<usize, String>>,
}

/// One label's terms in one article.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occurrence<'a> {
    /// The first sentence with a term.
    pub ordinal: u32,
    /// The longest term in it.
    pub term: &'a str,
    /// How many sentences have one.
    pub sentences: u32,
    /// Which: see [`place`].
    pub places: u64,
}

impl Matcher {
    pub fn new(labels: &[Label]) -> Result<Self, BuildError> {
        let [mut words, mut abbreviations] = [(); 2].map(|()| BTreeMap::<String, BTreeMap<usize, String>>::new());
        for (index, label) in labels.iter().enumerate() {
            for term in label.terms.iter().filter(|term| term.contains(char::is_alphanumeric)) {
                let (patterns, forms) = if is_abbreviation(label, term) {
                    let form = spaced(term);
                    (&mut abbreviations, [format!("{}s ", form.trim_end()), form])
                } else {
                    (&mut words, [term, &uninverted(term)].map(|form| base_forms(&spaced(form))))
                };
                for form in forms {
                    patterns.entry(form).or_default().entry(index).or_insert(term.clone());
                }
            }
        }
        Ok(Self { words: Patterns::new(words)?, abbreviations: Patterns::new(abbreviations)? })
    }

    /// The labels whose terms occur in an article.
    pub fn find(&self, document: &Document) -> HashMap<usize, Occurrence<'_>> {
        let mut found = HashMap::<usize, Occurrence<'_>>::new();
        for (ordinal, sentence) in document.sentences() {
            let spaced = spaced(sentence);
            let mut terms: Vec<_> = self.words.find(&base_forms(&spaced)).collect();
            // In a sentence of capitals, case tells nothing.
            if sentence.contains(char::is_lowercase) || !sentence.contains(' ') {
                terms.extend(self.abbreviations.find(&spaced));
            }
            terms.sort_unstable_by_key(|&(label, term)| (label, std::cmp::Reverse(term.len()), term));
            terms.dedup_by_key(|(label, _)| *label);
            for (label, term) in terms {
                let occurrence = found.entry(label).or_insert(Occurrence { ordinal, term, sentences: 0, places: 0 });
                occurrence.sentences += 1;
                occurrence.places |= place(ordinal);
            }
        }
        found
    }
}

impl Patterns {
    fn new(patterns: BTreeMap<String, BTreeMap<usize, String>>) -> Result<Self, BuildError> {
        Ok(Self { automaton: AhoCorasick::new(patterns.keys())?, owners: patterns.into_values().collect() })
    }

    fn find(&self, text: &str) -> impl Iterator<Item = (usize, &str)> {
        let owners = self.automaton.find_overlapping_iter(text).flat_map(|found| &self.owners[found.pattern()]);
        owners.map(|(&label, term)| (label, term.as_str()))
    }
}

/// A sentence's bit in a set of sentences. Those after the 63rd share one.
pub(crate) fn place(ordinal: u32) -> u64 {
    1 << ordinal.min(63)
}

/// A single word that MeSH marks as an abbreviation, or a short one in capitals. A longer phrase is
/// unambiguous in any case.
pub(crate) fn is_abbreviation(label: &Label, term: &str) -> bool {
    let capitals = term.len() <= 6 && term.len() > 1 && !term.trim_end_matches('s').contains(char::is_lowercase);
    !term.contains(' ') && (capitals || label.abbreviations.iter().any(|marked| marked == term))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn occurs(term: &str, text: &str) -> bool {
        let labels = [Label { terms: vec![term.into()], ..Label::default() }];
        let document = Document { title: Some(text.into()), ..Document::default() };
        Matcher::new(&labels).unwrap().find(&document).contains_key(&0)
    }

    #[test]
    fn an_inverted_plural_name_matches_its_natural_form() {
        assert!(occurs("Brain Injuries, Traumatic", "after traumatic brain injury"));
        assert!(occurs("Leukemia, Myeloid, Acute", "Acute myeloid leukaemias."));
        assert!(!occurs("Brain Injuries, Traumatic", "after brain injury"));
    }

    #[test]
    fn only_whole_words_match_and_abbreviations_only_in_their_case() {
        assert!(!occurs("AIDS", "hearing aids"));
        assert!(!occurs("AIDS", "HEARING AIDS FOR CHILDREN"));
        assert!(!occurs("Rats", "operates"));
        assert!(occurs("AIDS", "living with HIV/AIDS"));
        assert!(occurs("SNP", "three SNPs"));
    }

    #[test]
    fn an_occurrence_names_the_first_sentence_and_its_longest_term() {
        let labels = [Label { terms: vec!["Moss".into(), "Peat Moss".into()], ..Label::default() }];
        let text = "Ferns grew. So did peat mosses. The moss died. Peat. Moss was gone.";
        let document = Document { abstract_text: Some(text.into()), ..Document::default() };
        let matcher = Matcher::new(&labels).unwrap();
        assert_eq!(
            matcher.find(&document)[&0],
            Occurrence { ordinal: 2, term: "Peat Moss", sentences: 3, places: 0b101100 }
        );
    }
}
