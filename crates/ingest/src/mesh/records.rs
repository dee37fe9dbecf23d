//! MeSH's XML records. The elements read here have kept their names and places since before 2006;
//! those that changed (dates, registry numbers, semantic types) are not needed.

use litlabel_core::{Descriptor, EntryCombination, MappedHeading, Qualifier, Supplementary, Ui};

use crate::{error::ReadError, text::remove_repeats, xml::Element};

/// Whether an element is one of those that make up much of a file, and that nothing here reads.
pub(super) fn is_unused(name: &str) -> bool {
    matches!(
        name,
        "AllowableQualifiersList"
            | "DateCreated"
            | "ThesaurusIDlist"
            | "SemanticTypeList"
            | "SourceList"
            | "ConceptRelationList"
    )
}

pub(super) fn descriptor(record: Element<'_>) -> Result<Descriptor, ReadError> {
    let name = required_text(record, "DescriptorName/String")?;
    let concepts = Concepts::read(record, &name);
    let texts = |list, item| record.items(list, item).filter_map(Element::text).collect();
    Ok(Descriptor {
        ui: required_text(record, "DescriptorUI")?.into(),
        name,
        scope_note: concepts.scope_note,
        terms: concepts.terms,
        abbreviations: concepts.abbreviations,
        concepts: concepts.uis,
        tree_numbers: texts("TreeNumberList", "TreeNumber"),
        previous_indexing: texts("PreviousIndexingList", "PreviousIndexing"),
        public_note: record.text_at("PublicMeSHNote"),
        history_note: record.text_at("HistoryNote"),
        entry_combinations: record
            .items("EntryCombinationList", "EntryCombination")
            .filter_map(entry_combination)
            .collect(),
        introduced: ["DateIntroduced/Year", "DateEstablished/Year"]
            .into_iter()
            .find_map(|path| record.text_at(path)?.parse().ok()),
    })
}

pub(super) fn supplementary(record: Element<'_>) -> Result<Supplementary, ReadError> {
    let name = required_text(record, "SupplementalRecordName/String")?;
    let concepts = Concepts::read(record, &name);
    Ok(Supplementary {
        ui: required_text(record, "SupplementalRecordUI")?.into(),
        name,
        terms: concepts.terms,
        concepts: concepts.uis,
        mapped_to: record
            .items("HeadingMappedToList", "HeadingMappedTo")
            .filter_map(mapped_heading)
            .collect(),
    })
}

pub(super) fn qualifier(record: Element<'_>) -> Result<Qualifier, ReadError> {
    let name = required_text(record, "QualifierName/String")?;
    let scope_note = Concepts::read(record, &name).scope_note;
    Ok(Qualifier {
        ui: required_text(record, "QualifierUI")?.into(),
        name,
        scope_note,
    })
}

fn required_text(record: Element<'_>, path: &'static str) -> Result<String, ReadError> {
    record
        .text_at(path)
        .ok_or_else(|| ReadError::new(format!("{path} is missing")))
}

/// A pair of descriptor and qualifier (`ECIN`) for which indexers must use another descriptor (`ECOUT`).
fn entry_combination(element: Element<'_>) -> Option<EntryCombination> {
    let pair = element.find("ECIN")?;
    let replacement = referred_descriptor(element.find("ECOUT")?)?;
    Some(EntryCombination {
        descriptor: referred_descriptor(pair)?,
        qualifier: referred_qualifier(pair)?,
        replacement,
    })
}

fn mapped_heading(element: Element<'_>) -> Option<MappedHeading> {
    Some(MappedHeading {
        descriptor: referred_descriptor(element)?,
        qualifier: referred_qualifier(element),
    })
}

fn referred_descriptor(element: Element<'_>) -> Option<Ui> {
    let ui = element.text_at("DescriptorReferredTo/DescriptorUI")?;
    // The asterisk of a major heading stands inside the UI.
    Some(ui.trim_start_matches('*').into())
}

fn referred_qualifier(element: Element<'_>) -> Option<String> {
    element.text_at("QualifierReferredTo/QualifierName/String")
}

/// What a record's concepts hold. The preferred concept comes first in each list.
struct Concepts {
    uis: Vec<Ui>,
    /// The preferred concept's definition.
    scope_note: Option<String>,
    /// The record's name, and then its entry terms.
    terms: Vec<String>,
    /// The terms that are tagged as abbreviations or acronyms.
    abbreviations: Vec<String>,
}

impl Concepts {
    fn read(record: Element<'_>, name: &str) -> Self {
        let mut concepts: Vec<_> = record.items("ConceptList", "Concept").collect();
        concepts.sort_by_cached_key(|concept| !concept.is_yes("PreferredConceptYN"));

        let mut uis = Vec::new();
        let mut terms = vec![name.to_owned()];
        let mut abbreviations = Vec::new();
        for concept in &concepts {
            uis.extend(concept.text_at("ConceptUI").map(Ui::from));
            for term in concept.items("TermList", "Term") {
                let Some(text) = term.text_at("String") else {
                    continue;
                };
                if matches!(term.attribute("LexicalTag").as_deref(), Some("ABB" | "ACR")) {
                    abbreviations.push(text.clone());
                }
                terms.push(text);
            }
        }
        remove_repeats(&mut terms);
        remove_repeats(&mut abbreviations);

        let preferred = concepts.first();
        Self {
            uis,
            scope_note: preferred.and_then(|concept| concept.text_at("ScopeNote")),
            terms,
            abbreviations,
        }
    }
}
