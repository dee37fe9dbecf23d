//! Where every reader of articles puts them. It numbers the records, writes them and keeps the counts.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Deletion, DocId, Document, Split, Ui};
use litlabel_store::{Fingerprint, HeadingUse, PartWriter, ShardWriter};
use xxhash_rust::xxh3::xxh3_64;

use crate::{error::ReadError, markup::plain_text};

/// Writes the shard of one imported file.
pub(super) struct ArticleWriter<'s> {
    shard: &'s ShardWriter<'s>,
    /// See [`Document::source`].
    source: &'s str,
    /// The split of all its articles, which overrides a split that the file gives.
    split: Option<Split>,
    documents: PartWriter<'s, Document>,
    deletions: PartWriter<'s, Deletion>,
    next_record: u32,
    heading_names: NameCounts,
    supplementary_names: NameCounts,
}

impl<'s> ArticleWriter<'s> {
    pub fn new(
        shard: &'s ShardWriter<'s>,
        key: &'s Fingerprint,
        split: Option<Split>,
    ) -> Result<Self, ReadError> {
        Ok(Self {
            shard,
            source: key.as_str(),
            split,
            documents: shard.table()?,
            deletions: shard.table()?,
            next_record: 0,
            heading_names: NameCounts::default(),
            supplementary_names: NameCounts::default(),
        })
    }

    /// Adds an article whose title and abstract may hold HTML.
    pub fn add_with_markup(&mut self, mut document: Document) -> Result<(), ReadError> {
        // A missing id is made from the text with its markup, as the ids in stored corpora were.
        ensure_id(&mut document);
        document.title = document
            .title
            .and_then(plain_text)
            .map(|title| title.replace('\n', " "));
        document.abstract_text = document.abstract_text.and_then(plain_text);
        self.add(document)
    }

    pub fn add(&mut self, mut document: Document) -> Result<(), ReadError> {
        document.source = self.source.into();
        document.record = self.next_record;
        document.split = self.split.or(document.split);
        document.text_hash = text_hash(&document);
        ensure_id(&mut document);
        self.next_record = self.next_record.checked_add(1).ok_or_else(|| {
            ReadError::new(format!(
                "the limit of {} records in one file is passed",
                u32::MAX
            ))
        })?;

        let headings = document.headings.as_deref().unwrap_or_default();
        self.heading_names.add(headings);
        self.supplementary_names.add(&document.supplementary);

        let shard = self.shard;
        shard.count("records", 1);
        shard.count("with_abstract", document.abstract_text.is_some().into());
        shard.count("indexed", document.headings.is_some().into());
        shard.count("headings", headings.len());
        shard.count("labelled", document.own_labels.is_some().into());
        if document.is_too_long_to_read() {
            shard.count("too_long", 1);
        }
        Ok(self.documents.push(&document)?)
    }

    /// Adds one to a count by which the user hears of something, such as a row that was left out.
    pub fn note(&self, count: &str) {
        self.shard.count(count, 1);
    }

    /// Records that a citation is deleted. A deletion takes the number of the record that follows it.
    pub fn delete(&mut self, doc_id: DocId, version: u32) -> Result<(), ReadError> {
        self.shard.count("deletions", 1);
        let deletion = Deletion {
            source: self.source.into(),
            record: self.next_record,
            doc_id,
            version,
        };
        Ok(self.deletions.push(&deletion)?)
    }

    pub fn finish(self) -> Result<(), ReadError> {
        self.documents.finish()?;
        self.deletions.finish()?;
        let mut table = self.shard.table()?;
        for (counts, supplementary) in [
            (self.heading_names, false),
            (self.supplementary_names, true),
        ] {
            for (name, uses) in counts.into_sorted() {
                table.push(&HeadingUse {
                    name,
                    supplementary,
                    uses,
                })?;
            }
        }
        Ok(table.finish()?)
    }
}

/// How often each heading or substance is given by name alone. A later stage resolves these names against MeSH.
#[derive(Default)]
struct NameCounts(HashMap<String, u64>);

impl NameCounts {
    fn add(&mut self, uis_or_names: &[String]) {
        for key in uis_or_names {
            if !Ui::is_well_formed(key) {
                *self.0.entry(key.clone()).or_default() += 1;
            }
        }
    }

    fn into_sorted(self) -> BTreeMap<String, u64> {
        self.0.into_iter().collect()
    }
}

/// An article without an id gets one from its text, which is the same in any file and any order.
fn ensure_id(document: &mut Document) {
    if document.doc_id.as_str().is_empty() {
        let title = document.title.as_deref().unwrap_or_default();
        let abstract_text = document.abstract_text.as_deref().unwrap_or_default();
        let hash = xxh3_64(format!("{title}\n{abstract_text}").as_bytes());
        document.doc_id = format!("text-{hash:016x}").into();
    }
}

/// Each byte in lower case, or 0 for ASCII's spaces and punctuation.
const FOLDED_BYTES: [u8; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            table[index] = byte.to_ascii_lowercase();
        }
        index += 1;
    }
    table
};

/// See [`Document::text_hash`].
fn text_hash(document: &Document) -> Option<u64> {
    let text = document
        .abstract_text
        .as_ref()
        .or(document.title.as_ref())?;
    let mut kept = vec![0; text.len()];
    let mut length = 0;
    // Every byte is written, and the next overwrites one that is not kept. A branch would be mispredicted at every
    // space.
    for byte in text.bytes() {
        let folded = FOLDED_BYTES[usize::from(byte)];
        kept[length] = folded;
        length += usize::from(folded != 0);
    }
    Some(xxh3_64(&kept[..length]))
}
