//! MeSH's XML records. The elements read here have kept their names and places since before 2006;
//! those that changed (dates, registry numbers, semantic types) are not needed.

use std::collections::HashSet;

use litlabel_core::{Descriptor, EntryCombination, MappedHeading, Qualifier, Supplementary, Ui};

use crate::{error::Fault, xml::Element};

/// Elements that make up much of a file and that nothing here reads.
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

pub(super) fn descriptor(record: Element<'_>) -> Result<Descriptor, Fault> {
    let name = required(record, "DescriptorName/String")?;
    let concepts = Concepts::read(record, &name);
    let texts = |list, item| record.items(list, item).filter_map(Element::text).collect();
    Ok(Descriptor {
        ui: required(record, "DescriptorUI")?.into(),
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
            .filter_map(combination)
            .collect(),
        introduced: ["DateIntroduced/Year", "DateEstablished/Year"]
            .into_iter()
            .find_map(|path| record.text_at(path)?.parse().ok()),
    })
}

pub(super) fn supplementary(record: Element<'_>) -> Result<Supplementary, Fault> {
    let name = required(record, "SupplementalRecordName/String")?;
    let concepts = Concepts::read(record, &name);
    let mapped = |heading| {
        Some(MappedHeading {
            descriptor: referred_ui(heading)?,
            qualifier: referred_qualifier(heading),
        })
    };
    Ok(Supplementary {
        ui: required(record, "SupplementalRecordUI")?.into(),
        name,
        terms: concepts.terms,
        concepts: concepts.uis,
        mapped_to: record
            .items("HeadingMappedToList", "HeadingMappedTo")
            .filter_map(mapped)
            .collect(),
    })
}

pub(super) fn qualifier(record: Element<'_>) -> Result<Qualifier, Fault> {
    let name = required(record, "QualifierName/String")?;
    let scope_note = Concepts::read(record, &name).scope_note;
    Ok(Qualifier {
        ui: required(record, "QualifierUI")?.into(),
        name,
        scope_note,
    })
}

fn required(record: Element<'_>, path: &'static str) -> Result<String, Fault> {
    record
        .text_at(path)
        .ok_or_else(|| Fault::new(format!("{path} is missing")))
}

fn combination(element: Element<'_>) -> Option<EntryCombination> {
    let pair = element.find("ECIN")?;
    let replacement = referred_ui(element.find("ECOUT")?)?;
    Some(EntryCombination {
        descriptor: referred_ui(pair)?,
        qualifier: referred_qualifier(pair)?,
        replacement,
    })
}

/// The asterisk of a major heading stands inside the UI.
fn referred_ui(element: Element<'_>) -> Option<Ui> {
    Some(
        element
            .text_at("DescriptorReferredTo/DescriptorUI")?
            .trim_start_matches('*')
            .into(),
    )
}

fn referred_qualifier(element: Element<'_>) -> Option<String> {
    element.text_at("QualifierReferredTo/QualifierName/String")
}

struct Concepts {
    uis: Vec<Ui>,
    scope_note: Option<String>,
    terms: Vec<String>,
    abbreviations: Vec<String>,
}

impl Concepts {
    fn read(record: Element<'_>, name: &str) -> Self {
        let mut concepts: Vec<_> = record.items("ConceptList", "Concept").collect();
        concepts.sort_by_cached_key(|concept| !concept.flag("PreferredConceptYN"));
        let (mut terms, mut abbreviations) = (vec![name.to_owned()], Vec::new());
        for term in concepts
            .iter()
            .flat_map(|concept| concept.items("TermList", "Term"))
        {
            let Some(text) = term.text_at("String") else {
                continue;
            };
            if matches!(term.attribute("LexicalTag").as_deref(), Some("ABB" | "ACR")) {
                abbreviations.push(text.clone());
            }
            terms.push(text);
        }
        for list in [&mut terms, &mut abbreviations] {
            let mut seen = HashSet::new();
            list.retain(|term| seen.insert(term.clone()));
        }
        Self {
            uis: concepts
                .iter()
                .filter_map(|concept| concept.text_at("ConceptUI"))
                .map(Ui::from)
                .collect(),
            scope_note: concepts
                .first()
                .and_then(|concept| concept.text_at("ScopeNote")),
            terms,
            abbreviations,
        }
    }
}
