//! Where every reader of articles puts them: numbers the records, writes them and keeps the counts.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Deletion, DocId, Document, Split, Ui};
use litlabel_store::{Fingerprint, HeadingUse, PartWriter, ShardWriter};
use xxhash_rust::xxh3::xxh3_64;

use crate::{error::Fault, markup::plain_text};

pub(super) struct Sink<'s> {
    shard: &'s ShardWriter<'s>,
    source: &'s str,
    split: Option<Split>,
    documents: PartWriter<'s, Document>,
    deletions: PartWriter<'s, Deletion>,
    records: u32,
    /// How often each heading, and each substance, is given by name alone.
    names: [HashMap<String, u64>; 2],
}

impl<'s> Sink<'s> {
    pub fn new(
        shard: &'s ShardWriter<'s>,
        key: &'s Fingerprint,
        split: Option<Split>,
    ) -> Result<Self, Fault> {
        let (documents, deletions) = (shard.table()?, shard.table()?);
        Ok(Self {
            shard,
            source: key.as_str(),
            split,
            documents,
            deletions,
            records: 0,
            names: Default::default(),
        })
    }

    /// Adds an article whose title and abstract may hold HTML.
    pub fn add_with_markup(&mut self, mut document: Document) -> Result<(), Fault> {
        // From the text as it was given, so that an id which is already stored stays the same.
        ensure_id(&mut document);
        document.title = document
            .title
            .and_then(plain_text)
            .map(|title| title.replace('\n', " "));
        document.abstract_text = document.abstract_text.and_then(plain_text);
        self.add(document)
    }

    pub fn add(&mut self, mut document: Document) -> Result<(), Fault> {
        document.source = self.source.into();
        document.record = self.records;
        document.split = self.split.or(document.split);
        self.records += 1;
        document.text_hash = text_hash(&document);
        ensure_id(&mut document);

        let headings = document.headings.as_deref().unwrap_or_default();
        for (keys, names) in [headings, &document.supplementary]
            .into_iter()
            .zip(&mut self.names)
        {
            for name in keys.iter().filter(|key| !Ui::is_well_formed(key)) {
                *names.entry(name.clone()).or_default() += 1;
            }
        }
        self.shard.count("records", 1);
        self.shard
            .count("with_abstract", document.abstract_text.is_some().into());
        self.shard
            .count("indexed", document.headings.is_some().into());
        self.shard.count("headings", headings.len());
        self.shard
            .count("labelled", document.own_labels.is_some().into());
        Ok(self.documents.push(&document)?)
    }

    /// Notes something that the user should hear of, under the name of a count.
    pub fn note(&self, count: &str) {
        self.shard.count(count, 1);
    }

    pub fn delete(&mut self, doc_id: DocId, version: u32) -> Result<(), Fault> {
        self.shard.count("deletions", 1);
        Ok(self.deletions.push(&Deletion {
            source: self.source.into(),
            record: self.records,
            doc_id,
            version,
        })?)
    }

    pub fn finish(self) -> Result<(), Fault> {
        self.documents.finish()?;
        self.deletions.finish()?;
        let mut table = self.shard.table()?;
        for (names, supplementary) in self.names.into_iter().zip([false, true]) {
            BTreeMap::from_iter(names)
                .into_iter()
                .try_for_each(|(name, uses)| {
                    table.push(&HeadingUse {
                        name,
                        supplementary,
                        uses,
                    })
                })?;
        }
        Ok(table.finish()?)
    }
}

/// An article without an id gets one from its text, which is the same in any file and any order.
fn ensure_id(document: &mut Document) {
    if document.doc_id.as_str().is_empty() {
        let text = [&document.title, &document.abstract_text]
            .map(|text| text.as_deref().unwrap_or_default());
        document.doc_id = format!("text-{:016x}", xxh3_64(text.join("\n").as_bytes())).into();
    }
}

/// Each byte in lower case, or 0 for spaces and punctuation.
const FOLDED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], u8::MAX);
    while byte > 0 {
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte -= 1;
    }
    table
};

/// See [`Document::text_hash`].
fn text_hash(document: &Document) -> Option<u64> {
    let text = document
        .abstract_text
        .as_ref()
        .or(document.title.as_ref())?;
    let (mut kept, mut length) = (vec![0; text.len()], 0);
    // Without a branch, which every space would mispredict.
    for byte in text.bytes() {
        let folded = FOLDED[usize::from(byte)];
        kept[length] = folded;
        length += usize::from(folded != 0);
    }
    Some(xxh3_64(&kept[..length]))
}
