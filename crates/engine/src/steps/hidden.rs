//! A corpus with old descriptors hidden from it, and the answers that were hidden.

use std::collections::BTreeSet;

use litlabel_core::{Document, Label};
use litlabel_eval::{Gold, GoldPair};
use litlabel_mesh::{HeadingCounts, HiddenKind, MeshError, Mix, Selection, Thesaurus};
use litlabel_store::{Corpus, HeadingLinks, Hiding, StoreError};

/// Adds how many of these articles carry each heading.
pub fn count_uses<'a>(
    usage: &mut HeadingCounts,
    documents: impl IntoIterator<Item = &'a Document>,
    links: &HeadingLinks,
) {
    for document in documents
        .into_iter()
        .filter(|document| document.headings.is_some())
    {
        usage.articles += 1;
        for heading in BTreeSet::from_iter(links.headings_of(document)) {
            *usage.uses.entry(heading.into()).or_default() += 1;
        }
    }
}

/// How many of the corpus's articles carry each heading.
pub fn usage(corpus: &Corpus, links: &HeadingLinks) -> Result<HeadingCounts, StoreError> {
    let mut usage = HeadingCounts::default();
    for part in corpus.parts() {
        count_uses(&mut usage, &corpus.indexing(part)?, links);
    }
    Ok(usage)
}

/// The descriptors that a backtest hides.
pub fn choose(
    thesaurus: &Thesaurus,
    usage: &HeadingCounts,
    descriptors: u16,
) -> Result<Vec<Label>, MeshError> {
    let none = &BTreeSet::new();
    let mix = Mix::like_a_release(descriptors.into());
    thesaurus.choose_hidden(
        usage,
        &Selection {
            mix,
            seed: 0,
            kind: HiddenKind::Leaf,
            reserved: none,
            removed: none,
        },
    )
}

/// The headings that are hidden, from the corpus as it was imported.
pub fn gold(corpus: &Corpus, labels: &[Label], hiding: &Hiding) -> Result<Gold, StoreError> {
    let mut positives = Vec::new();
    for part in corpus.parts() {
        for document in corpus.indexing(part)? {
            for label in hiding.hidden_from(&document) {
                positives.push(GoldPair {
                    label: label.id.clone(),
                    doc_id: document.doc_id.clone(),
                    gold: true,
                });
            }
        }
    }
    Ok(Gold::exhaustive(
        labels.iter().map(|label| label.id.as_str()),
        positives,
    ))
}
