//! Finds every label's entry terms in one pass over an article.

use std::collections::BTreeMap;

use litlabel_core::{
    Document, Label,
    terms::{Denial, Mention, Term, TermFinder, TooManyTerms, opposites},
    words::{Words, uninverted},
};

/// One sentence of an article. The title counts as one.
pub(crate) struct Sentence<'t> {
    /// See [`Document::sentences`].
    pub ordinal: u32,
    pub words: Words<'t>,
}

impl<'t> Sentence<'t> {
    pub fn all(document: &'t Document) -> Vec<Self> {
        document
            .sentences()
            .map(|(ordinal, text)| Self {
                ordinal,
                words: Words::of(text),
            })
            .collect()
    }
}

/// Some of an article's sentences, by their index. Those after the 63rd count as one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SentenceSet(u64);

impl SentenceSet {
    pub const LAST_INDEX: usize = 63;

    pub fn insert(&mut self, index: usize) {
        self.0 |= 1 << index.min(Self::LAST_INDEX);
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 >> index.min(Self::LAST_INDEX) & 1 == 1
    }

    pub fn indexes(self) -> impl Iterator<Item = usize> {
        let end = (u64::BITS - self.0.leading_zeros()) as usize;
        (0..end).filter(move |&index| self.contains(index))
    }

    /// Whether it has the title or, in an article without one, the first sentence.
    pub fn has_title(self) -> bool {
        self.contains(0)
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// All labels' terms. A label is known by its index.
pub(crate) struct Matcher {
    finder: TermFinder,
    /// In the finder's order.
    terms: Vec<LabelTerm>,
}

struct LabelTerm {
    label: usize,
    text: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Name,
    Synonym,
    Abbreviation,
    /// See [`Label::longer_terms`].
    Longer,
    /// A term with its sign reversed. It denies the label, unless the sentence has the label's own sign too.
    Opposite {
        own_sign: &'static str,
    },
}

/// One label's terms in one article.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Occurrence<'m> {
    /// The first sentence with a term.
    pub ordinal: u32,
    /// The longest term in it.
    pub term: &'m str,
    /// The sentences with a term.
    pub sentences: SentenceSet,
    /// The sentences with an abbreviation that the article itself gives the term.
    pub abbreviated: SentenceSet,
    pub as_name: bool,
    /// Whether a term of several words occurs.
    pub as_phrase: bool,
    /// The sentences with a term that is no abbreviation.
    pub spelled_out: SentenceSet,
}

/// The labels' terms in one article.
#[derive(Debug, Default)]
pub(crate) struct Found<'m> {
    pub occurrences: BTreeMap<usize, Occurrence<'m>>,
    /// The sentences in which a label's term is negated, has the opposite sign, is a part of a longer term, or is cut by
    /// a list's comma.
    pub denied: BTreeMap<usize, SentenceSet>,
}

impl Matcher {
    pub fn new(labels: &[Label]) -> Result<Self, TooManyTerms> {
        let mut terms = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            let name = Words::of(&uninverted(&label.name)).normal_form().to_owned();
            for text in &label.terms {
                let role = if Term::new(text, &label.abbreviations).is_abbreviation {
                    Role::Abbreviation
                } else if Words::of(&uninverted(text)).normal_form() == name {
                    Role::Name
                } else {
                    Role::Synonym
                };
                terms.push(LabelTerm {
                    label: index,
                    text: text.clone(),
                    role,
                });
                for opposite in opposites(text) {
                    let role = Role::Opposite {
                        own_sign: opposite.own_sign,
                    };
                    terms.push(LabelTerm {
                        label: index,
                        text: opposite.text,
                        role,
                    });
                }
            }
            for text in &label.longer_terms {
                terms.push(LabelTerm {
                    label: index,
                    text: text.clone(),
                    role: Role::Longer,
                });
            }
        }
        let sought = terms.iter().map(|term| Term {
            text: &term.text,
            is_abbreviation: term.role == Role::Abbreviation,
        });
        Ok(Self {
            finder: TermFinder::new(sought)?,
            terms,
        })
    }

    pub fn find(&self, document: &Document) -> Found<'_> {
        self.find_in(&Sentence::all(document))
    }

    pub fn find_in(&self, sentences: &[Sentence<'_>]) -> Found<'_> {
        let mut found = Found::default();
        let mut abbreviations = Vec::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let mut mentions = self.finder.find(&sentence.words);
            mentions.sort_by_key(|mention| (std::cmp::Reverse(mention.words.len()), mention.term));
            for mention in &mentions {
                let term = &self.terms[mention.term];
                if term.role == Role::Longer {
                    continue;
                }
                if let Role::Opposite { own_sign } = term.role {
                    if !sentence.words.forms().any(|form| form == own_sign) {
                        found.denied.entry(term.label).or_default().insert(index);
                    }
                    continue;
                }
                if self.is_denied(mention, &mentions) {
                    found.denied.entry(term.label).or_default().insert(index);
                    continue;
                }
                let first = Occurrence {
                    ordinal: sentence.ordinal,
                    term: &term.text,
                    ..Occurrence::default()
                };
                let occurrence = found.occurrences.entry(term.label).or_insert(first);
                occurrence.sentences.insert(index);
                occurrence.as_name |= term.role == Role::Name;
                occurrence.as_phrase |= mention.words.len() > 1;
                if term.role != Role::Abbreviation {
                    occurrence.spelled_out.insert(index);
                }
                abbreviations.extend(
                    abbreviation_after(mention, &sentence.words).map(|text| (term.label, text)),
                );
            }
        }
        abbreviations.sort_unstable();
        abbreviations.dedup();
        for (label, abbreviation) in abbreviations {
            let occurrence = found.occurrences.entry(label).or_default();
            occurrence.abbreviated = occurrence
                .abbreviated
                .union(sentences_with(abbreviation, sentences));
        }
        found
    }

    fn is_denied(&self, mention: &Mention, all: &[Mention]) -> bool {
        let label = self.terms[mention.term].label;
        let overrules = |other: &Mention| {
            let term = &self.terms[other.term];
            let denies_its_parts = match other.denial {
                Some(Denial::Negated) => true,
                Some(Denial::ListItems | Denial::IndefiniteArticle) => false,
                None => term.role == Role::Longer,
            };
            term.label == label && mention.yields_to(other) && denies_its_parts
        };
        mention.denial.is_some() || all.iter().any(overrules)
    }
}

/// The `TBI` of `traumatic brain injury (TBI)`.
fn abbreviation_after<'t>(mention: &Mention, words: &Words<'t>) -> Option<&'t str> {
    let (before, next) = words
        .text()
        .split_at(words.all().get(mention.words.end)?.span.start);
    let abbreviation = words.spelling(mention.words.end);
    let capitals = abbreviation
        .chars()
        .filter(char::is_ascii_uppercase)
        .count();
    let initial = words.form(mention.words.start).chars().next()?;
    let starts_alike = next.starts_with([initial, initial.to_ascii_uppercase()]);
    (before.ends_with('(') && capitals >= 2 && starts_alike)
        .then(|| abbreviation.trim_end_matches('s'))
}

fn sentences_with(abbreviation: &str, sentences: &[Sentence<'_>]) -> SentenceSet {
    let mut found = SentenceSet::default();
    for (index, Sentence { words, .. }) in sentences.iter().enumerate() {
        if (0..words.all().len())
            .any(|word| words.spelling(word).trim_end_matches('s') == abbreviation)
        {
            found.insert(index);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn article(text: &str) -> Document {
        Document {
            abstract_text: Some(text.into()),
            ..Document::default()
        }
    }

    #[test]
    fn an_occurrence_names_the_first_sentence_and_its_longest_term() {
        let labels = [Label {
            terms: vec!["Moss".into(), "Peat Moss".into()],
            ..Label::default()
        }];
        let matcher = Matcher::new(&labels).unwrap();
        let found = matcher.find(&article(
            "Ferns grew. So did peat mosses (PMs). The moss died. PM was gone. Peat.",
        ));
        let occurrence = &found.occurrences[&0];
        assert_eq!((occurrence.ordinal, occurrence.term), (2, "Peat Moss"));
        assert_eq!(
            [occurrence.sentences, occurrence.abbreviated],
            [SentenceSet(0b0110), SentenceSet(0b1010)]
        );
    }

    #[test]
    fn a_term_inside_a_longer_or_a_negated_one_does_not_occur() {
        let terms = vec!["Moss".into(), "Peat Moss".into()];
        let labels = [Label {
            terms,
            longer_terms: vec!["Moss Animals".into()],
            ..Label::default()
        }];
        let matcher = Matcher::new(&labels).unwrap();
        let found = matcher.find(&article("Moss animals swam. We saw no peat moss."));
        assert!(found.occurrences.is_empty());
        assert_eq!(found.denied[&0], SentenceSet(0b11));
        assert_eq!(
            matcher
                .find(&article("Moss animals live on moss."))
                .occurrences[&0]
                .term,
            "Moss"
        );
    }

    #[test]
    fn the_opposite_sign_denies_a_term_unless_both_signs_are_named() {
        let labels = [Label {
            terms: vec!["Rh+ Donors".into()],
            ..Label::default()
        }];
        let matcher = Matcher::new(&labels).unwrap();
        for text in [
            "Plasma of Rh-negative donors.",
            "Plasma of Rh negative donors.",
        ] {
            assert_eq!(
                matcher.find(&article(text)).denied[&0],
                SentenceSet(0b1),
                "{text}"
            );
        }
        assert!(
            matcher
                .find(&article("Plasma of Rh-positive and Rh-negative donors."))
                .denied
                .is_empty()
        );
    }

    #[test]
    fn an_item_of_a_list_is_a_term_though_two_items_read_like_a_longer_one() {
        let terms = vec!["Moss".into(), "Peat Moss".into()];
        let labels = [Label {
            terms,
            longer_terms: vec!["Moss Animals".into()],
            ..Label::default()
        }];
        let matcher = Matcher::new(&labels).unwrap();
        for text in [
            "We weighed peat, moss, and bark.",
            "We counted moss, animals and stones.",
        ] {
            assert_eq!(
                matcher.find(&article(text)).occurrences[&0].term,
                "Moss",
                "{text}"
            );
        }
    }
}
