//! Finds every label's entry terms in one pass over an article.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use litlabel_core::{
    Document, Label,
    terms::{Denial, Mention, Term, TermFinder, TooManyTerms, opposites},
    words::{Words, uninverted},
};

/// One sentence of an article, split into words. The title counts as one.
pub(crate) struct SplitSentence<'t> {
    /// See [`Document::sentences`].
    pub ordinal: u32,
    pub words: Words<'t>,
}

impl<'t> SplitSentence<'t> {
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

/// Some of an article's sentences, as one bit for each index. All from [`Self::LAST_INDEX`] on
/// share the last bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SentenceSet(u64);

impl SentenceSet {
    pub const LAST_INDEX: usize = 63;

    fn bit(index: usize) -> u64 {
        1 << index.min(Self::LAST_INDEX)
    }

    pub fn insert(&mut self, index: usize) {
        self.0 |= Self::bit(index);
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 & Self::bit(index) != 0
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

/// A text to look for, and what finding it says about a label.
struct LabelTerm {
    label: usize,
    text: String,
    role: TermRole,
}

#[derive(Clone, Copy, PartialEq)]
enum TermRole {
    Name,
    Synonym,
    Abbreviation,
    /// See [`Label::longer_terms`].
    Longer,
    /// A term with its sign reversed. It denies the label, unless the sentence has the label's own
    /// sign too.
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
    /// Whether the label's name occurs, and not only a synonym.
    pub as_name: bool,
    /// Whether a term of several words occurs.
    pub as_phrase: bool,
    /// The sentences with a term that is no abbreviation.
    pub spelled_out: SentenceSet,
}

/// The labels' terms in one article.
#[derive(Debug, Default)]
pub(crate) struct Found<'m> {
    /// By label. Denied terms do not count.
    pub occurrences: BTreeMap<usize, Occurrence<'m>>,
    /// The sentences in which a label's term is negated, has the opposite sign, is a part of a
    /// longer term, or is cut by a list's comma.
    pub denied: BTreeMap<usize, SentenceSet>,
}

/// An abbreviation that an article itself gives one of a label's terms.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GivenAbbreviation<'t> {
    label: usize,
    text: &'t str,
}

/// Everything to look for on behalf of the label with this index.
fn terms_of(index: usize, label: &Label) -> Vec<LabelTerm> {
    let normal_form = |text: &str| Words::of(&uninverted(text)).normal_form().to_owned();
    let name = normal_form(&label.name);
    let mut terms = Vec::new();
    let mut add = |text: String, role: TermRole| {
        terms.push(LabelTerm {
            label: index,
            text,
            role,
        })
    };
    for text in &label.terms {
        let role = if Term::new(text, &label.abbreviations).is_abbreviation {
            TermRole::Abbreviation
        } else if normal_form(text) == name {
            TermRole::Name
        } else {
            TermRole::Synonym
        };
        add(text.clone(), role);
        for opposite in opposites(text) {
            let own_sign = opposite.own_sign;
            add(opposite.text, TermRole::Opposite { own_sign });
        }
    }
    for text in &label.longer_terms {
        add(text.clone(), TermRole::Longer);
    }
    terms
}

impl<'m> Found<'m> {
    fn deny(&mut self, label: usize, sentence_index: usize) {
        self.denied.entry(label).or_default().insert(sentence_index);
    }

    fn add(
        &mut self,
        term: &'m LabelTerm,
        mention: &Mention,
        sentence: &SplitSentence<'_>,
        sentence_index: usize,
    ) {
        let first = Occurrence {
            ordinal: sentence.ordinal,
            term: &term.text,
            ..Occurrence::default()
        };
        let occurrence = self.occurrences.entry(term.label).or_insert(first);
        occurrence.sentences.insert(sentence_index);
        occurrence.as_name |= term.role == TermRole::Name;
        occurrence.as_phrase |= mention.words.len() > 1;
        if term.role != TermRole::Abbreviation {
            occurrence.spelled_out.insert(sentence_index);
        }
    }
}

impl Matcher {
    pub fn new(labels: &[Label]) -> Result<Self, TooManyTerms> {
        let mut terms = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            terms.extend(terms_of(index, label));
        }
        let sought = terms.iter().map(|term| Term {
            text: &term.text,
            is_abbreviation: term.role == TermRole::Abbreviation,
        });
        Ok(Self {
            finder: TermFinder::new(sought)?,
            terms,
        })
    }

    pub fn find(&self, document: &Document) -> Found<'_> {
        self.find_in(&SplitSentence::all(document))
    }

    pub fn find_in(&self, sentences: &[SplitSentence<'_>]) -> Found<'_> {
        let mut found = Found::default();
        let mut abbreviations = BTreeSet::new();
        for (index, sentence) in sentences.iter().enumerate() {
            let mut mentions = self.finder.find(&sentence.words);
            // The longest comes first, so that it is the one that an occurrence names.
            mentions.sort_by_key(|mention| (Reverse(mention.words.len()), mention.term));
            let denying = self.denying_mentions(&mentions);
            for mention in &mentions {
                let term = &self.terms[mention.term];
                let label = term.label;
                match term.role {
                    // It matters only in that it denies the terms inside it.
                    TermRole::Longer => {}
                    TermRole::Opposite { own_sign } => {
                        if !sentence.words.forms().any(|form| form == own_sign) {
                            found.deny(label, index);
                        }
                    }
                    _ if denying.denies(label, mention) => found.deny(label, index),
                    _ => {
                        found.add(term, mention, sentence, index);
                        if let Some(text) = abbreviation_after(mention, &sentence.words) {
                            abbreviations.insert(GivenAbbreviation { label, text });
                        }
                    }
                }
            }
        }
        for GivenAbbreviation { label, text } in abbreviations {
            let occurrence = found.occurrences.entry(label).or_default();
            occurrence.abbreviated = occurrence
                .abbreviated
                .union(sentences_with(text, sentences));
        }
        found
    }

    /// The mentions that deny the terms inside them: negated terms, and longer ones.
    fn denying_mentions<'m>(&self, mentions: &'m [Mention]) -> DenyingMentions<'m> {
        let mut denying = DenyingMentions::default();
        for mention in mentions {
            let term = &self.terms[mention.term];
            let denies_its_parts = match mention.denial {
                Some(Denial::Negated) => true,
                Some(Denial::ListItems | Denial::IndefiniteArticle) => false,
                None => term.role == TermRole::Longer,
            };
            if denies_its_parts {
                denying.insert(term.label, mention);
            }
        }
        denying
    }
}

/// Mentions by label and by each of their words. A text without full stops is one long sentence, in
/// which comparing all mentions with each other would take hours.
#[derive(Default)]
struct DenyingMentions<'m>(HashMap<(usize, usize), Vec<&'m Mention>>);

impl<'m> DenyingMentions<'m> {
    fn insert(&mut self, label: usize, mention: &'m Mention) {
        for word in mention.words.clone() {
            self.0.entry((label, word)).or_default().push(mention);
        }
    }

    /// Whether the mention is denied itself, or lies inside one of these that has its label.
    fn denies(&self, label: usize, mention: &Mention) -> bool {
        let overlapping = self.0.get(&(label, mention.words.start));
        let mut overlapping = overlapping.into_iter().flatten();
        mention.denial.is_some() || overlapping.any(|other| mention.yields_to(other))
    }
}

/// The `TBI` of `traumatic brain injury (TBI)`, without a plural's `s`.
fn abbreviation_after<'t>(mention: &Mention, words: &Words<'t>) -> Option<&'t str> {
    const FEWEST_CAPITALS: usize = 2;
    let next_word = mention.words.end;
    let start = words.all().get(next_word)?.span.start;
    let (before, rest) = words.text().split_at(start);
    let abbreviation = words.spelling(next_word);
    let capitals = abbreviation
        .chars()
        .filter(char::is_ascii_uppercase)
        .count();
    let initial = words.form(mention.words.start).chars().next()?;
    let starts_alike = rest.starts_with([initial, initial.to_ascii_uppercase()]);
    let is_abbreviation = before.ends_with('(') && capitals >= FEWEST_CAPITALS && starts_alike;
    is_abbreviation.then(|| abbreviation.trim_end_matches('s'))
}

fn sentences_with(abbreviation: &str, sentences: &[SplitSentence<'_>]) -> SentenceSet {
    let mut found = SentenceSet::default();
    for (index, SplitSentence { words, .. }) in sentences.iter().enumerate() {
        let mut spellings = (0..words.all().len()).map(|word| words.spelling(word));
        if spellings.any(|spelling| spelling.trim_end_matches('s') == abbreviation) {
            found.insert(index);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn indexes(sentences: SentenceSet) -> Vec<usize> {
        sentences.indexes().collect()
    }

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
        assert_eq!(occurrence.ordinal, 2);
        assert_eq!(occurrence.term, "Peat Moss");
        assert_eq!(indexes(occurrence.sentences), [1, 2]);
        assert_eq!(indexes(occurrence.abbreviated), [1, 3]);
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
        assert_eq!(indexes(found.denied[&0]), [0, 1]);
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
            let found = matcher.find(&article(text));
            assert_eq!(indexes(found.denied[&0]), [0], "{text}");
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
