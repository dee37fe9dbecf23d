//! The concepts of a SKOS thesaurus. The statements about one concept may lie anywhere in the file.

use std::collections::BTreeMap;

use litlabel_core::{Advice, OwnLabel};

use super::{
    collected::{TextBudget, check_label_count},
    rdf::{Literal, Object, Statement},
};
use crate::{error::ReadError, table::parse_bool, text::clean};

const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";
const DEPRECATED: &str = "http://www.w3.org/2002/07/owl#deprecated";
/// These may have a preferred label too.
const TYPES_LEFT_OUT: [&str; 8] = [
    "http://www.w3.org/2004/02/skos/core#ConceptScheme",
    "http://www.w3.org/2004/02/skos/core#Collection",
    "http://www.w3.org/2004/02/skos/core#OrderedCollection",
    "http://www.w3.org/2002/07/owl#Ontology",
    "http://www.w3.org/2002/07/owl#AnnotationProperty",
    "http://www.w3.org/2002/07/owl#DatatypeProperty",
    "http://www.w3.org/2002/07/owl#ObjectProperty",
    "http://www.w3.org/2002/07/owl#DeprecatedClass",
];

#[derive(Default)]
pub(super) struct Thesaurus {
    concepts: BTreeMap<String, Concept>,
    budget: TextBudget,
}

#[derive(Default)]
struct Concept {
    names: Vec<Literal>,
    synonyms: Vec<Literal>,
    definitions: Vec<Literal>,
    scope_notes: Vec<Literal>,
    broader: Vec<String>,
    is_left_out: bool,
}

impl Thesaurus {
    pub fn add(&mut self, statement: Statement) -> Result<(), ReadError> {
        let subject = statement.subject;
        let predicate = statement.predicate.as_str();
        match (predicate.strip_prefix(SKOS), statement.object) {
            (Some("prefLabel"), Object::Literal(name)) => {
                self.concept(subject, &name.text)?.names.push(name);
            }
            (Some("altLabel" | "hiddenLabel"), Object::Literal(name)) => {
                self.concept(subject, &name.text)?.synonyms.push(name);
            }
            (Some("definition"), Object::Literal(note)) => {
                self.concept(subject, &note.text)?.definitions.push(note);
            }
            (Some("scopeNote"), Object::Literal(note)) => {
                self.concept(subject, &note.text)?.scope_notes.push(note);
            }
            (Some("broader"), Object::Resource(broader)) => {
                self.concept(subject, &broader)?.broader.push(broader);
            }
            (Some("narrower"), Object::Resource(narrower)) => {
                self.concept(narrower, &subject)?.broader.push(subject);
            }
            (None, Object::Resource(class))
                if predicate == TYPE && TYPES_LEFT_OUT.contains(&class.as_str()) =>
            {
                self.concept(subject, "")?.is_left_out = true;
            }
            (None, Object::Literal(value))
                if predicate == DEPRECATED && parse_bool(value.text.trim()) == Some(true) =>
            {
                self.concept(subject, "")?.is_left_out = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// The concept with this address, which is about to gain `text`.
    fn concept(&mut self, address: String, text: &str) -> Result<&mut Concept, ReadError> {
        self.budget.spend(text)?;
        if !self.concepts.contains_key(&address) {
            self.budget.spend(&address)?;
            check_label_count(self.concepts.len() + 1)?;
        }
        Ok(self.concepts.entry(address).or_default())
    }

    pub fn into_labels(self) -> Result<Vec<OwnLabel>, ReadError> {
        let mut concepts = self.concepts.values();
        if concepts.all(|concept| concept.names.is_empty()) {
            return Err(ReadError::with_advice(
                "no concept in it has a `skos:prefLabel`",
                Advice::General("give an ontology in OBO, or as BioPortal's CSV"),
            ));
        }
        let labels = self
            .concepts
            .into_iter()
            .filter(|(_, concept)| !concept.is_left_out)
            .filter_map(|(address, concept)| concept.into_label(address));
        Ok(labels.collect())
    }
}

impl Concept {
    fn into_label(mut self, address: String) -> Option<OwnLabel> {
        let name = self.names.iter().min_by_key(|name| preference(name))?;
        let is_readable = |literal: &&Literal| {
            Language::of(literal) != Language::Other || literal.language == name.language
        };
        let best_of = |notes: &[Literal]| {
            let readable = notes.iter().filter(is_readable);
            clean(&readable.min_by_key(|note| preference(note))?.text)
        };
        let name_text = clean(&name.text)?;
        let mut synonyms: Vec<_> = (self.names.iter().chain(&self.synonyms))
            .filter(is_readable)
            .filter_map(|synonym| clean(&synonym.text))
            .filter(|synonym| *synonym != name_text)
            .collect();
        // Statements have no order.
        synonyms.sort();
        synonyms.dedup();
        self.broader.sort();
        self.broader.dedup();
        let is_blank_node = address.starts_with("_:");
        Some(OwnLabel {
            name: name_text,
            id: (!is_blank_node).then_some(address),
            synonyms,
            definition: best_of(&self.definitions).or_else(|| best_of(&self.scope_notes)),
            broader: self.broader,
        })
    }
}

/// The most wanted first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Language {
    English,
    Unstated,
    Other,
}

impl Language {
    fn of(literal: &Literal) -> Self {
        match literal.language.split('-').next() {
            Some("en") => Self::English,
            Some("") => Self::Unstated,
            _ => Self::Other,
        }
    }
}

/// The lowest is the best. So `en` goes before `en-gb`, and the file's order does not matter.
fn preference(literal: &Literal) -> (Language, &str, &str) {
    (Language::of(literal), &literal.language, &literal.text)
}
