//! Where every reader of articles puts them. It numbers the records, writes them and keeps the counts.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Deletion, DocId, Document, IdKind, Split, Ui};
use litlabel_store::{Fingerprint, HeadingUse, PartWriter, ShardWriter};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    error::ReadError,
    identifiers::{normal_doi, normal_pmid},
    markup::plain_text,
    text_hash::text_hash,
    works,
};

/// Writes the shard of one imported file.
pub(super) struct ArticleWriter<'s> {
    shard: &'s ShardWriter<'s>,
    /// See [`Document::source`].
    source: &'s str,
    file_name: String,
    /// See [`Document::layout`].
    layout: String,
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
        file_name: String,
        split: Option<Split>,
    ) -> Result<Self, ReadError> {
        Ok(Self {
            shard,
            source: key.as_str(),
            file_name,
            layout: String::new(),
            split,
            documents: shard.table()?,
            deletions: shard.table()?,
            next_record: 0,
            heading_names: NameCounts::default(),
            supplementary_names: NameCounts::default(),
        })
    }

    /// Says what the following articles come from. See [`Document::layout`].
    pub fn set_layout(&mut self, layout: &str) {
        self.layout = layout.into();
    }

    /// The same for the rows of a table with this header.
    pub fn set_table_layout(&mut self, header: &[String]) {
        let hash = xxh3_64(header.join("\n").to_lowercase().as_bytes());
        self.layout = format!("{}{hash:016x}", Document::TABLE);
    }

    /// As [`Self::add`], for an article whose title and abstract may hold HTML.
    pub fn add_with_markup(&mut self, mut document: Document) -> Result<(), ReadError> {
        // A missing id is made from the text with its markup, as the ids in stored corpora were.
        identify(&mut document);
        document.title = document
            .title
            .and_then(plain_text)
            .map(|title| title.replace('\n', " "));
        document.abstract_text = document.abstract_text.and_then(plain_text);
        self.add(document)
    }

    /// Adds an article. Its `doc_id` is the file's own id for it, or empty. Its `pmid` and `doi` may be
    /// as the file writes them, and are dropped if they are none.
    pub fn add(&mut self, mut document: Document) -> Result<(), ReadError> {
        document.source = self.source.into();
        document.record = self.next_record;
        document.split = self.split.or(document.split);
        document.text_hash = text_hash(&document);
        document.sources = Some(vec![self.file_name.clone()]);
        document.layout = Some(self.layout.clone());
        document.retracted = Some(document.is_retracted() || has_retracted_title(&document));
        if document.id_kind.is_none() {
            identify(&mut document);
        }
        self.next_record = self.next_record.checked_add(1).ok_or_else(|| {
            ReadError::new(format!(
                "the limit of {} records in one file is passed",
                u32::MAX
            ))
        })?;

        let headings = document.headings.as_deref().unwrap_or_default();
        // A heading that may be a whole list is counted once the vocabulary has told which it is.
        if !works::may_be_list_of_headings(&document) {
            self.heading_names.add(headings);
        }
        self.supplementary_names.add(&document.supplementary);

        let shard = self.shard;
        shard.count("records", 1);
        shard.count("with_abstract", document.abstract_text.is_some().into());
        shard.count("indexed", document.headings.is_some().into());
        shard.count("headings", headings.len());
        shard.count("labelled", document.own_labels.is_some().into());
        shard.count("with_pmid", document.pmid.is_some().into());
        shard.count(works::UNANCHORED, (!works::is_anchored(&document)).into());
        shard.count(
            works::UNREAD_HEADINGS,
            works::may_have_unread_headings(&document).into(),
        );
        if document.is_too_long_to_read() {
            shard.count("too_long", 1);
        }
        Ok(self.documents.push(&document)?)
    }

    /// Adds one to a count by which the user hears of something, such as a row that was left out.
    pub fn note(&self, count: &str) {
        self.shard.count(count, 1);
    }

    /// Counts a record that is left out. `reason` completes "3 records", such as "without any text".
    pub fn skip(&self, reason: &str) {
        self.shard.count(&format!("{}{reason}", works::SKIPPED), 1);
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

/// Gives an article without an id of the file's own its PMID, its DOI, or one that is made from its
/// text and so is the same in any file.
fn identify(document: &mut Document) {
    document.pmid = document.pmid.as_deref().and_then(normal_pmid);
    document.doi = document.doi.as_deref().and_then(normal_doi);
    let own_id = Some(document.doc_id.as_str()).filter(|id| !id.is_empty());
    let (kind, id) = match (own_id, &document.pmid, &document.doi) {
        (Some(own), Some(pmid), _) if own == pmid => (IdKind::Pmid, pmid.clone()),
        (Some(own), _, _) => (IdKind::Own, own.to_owned()),
        (None, Some(pmid), _) => (IdKind::Pmid, pmid.clone()),
        (None, None, Some(doi)) => (IdKind::Doi, doi.clone()),
        (None, None, None) => {
            let title = document.title.as_deref().unwrap_or_default();
            let abstract_text = document.abstract_text.as_deref().unwrap_or_default();
            let hash = xxh3_64(format!("{title}\n{abstract_text}").as_bytes());
            (IdKind::Text, format!("text-{hash:016x}"))
        }
    };
    document.id_kind = Some(kind);
    document.doc_id = id.into();
}

/// Publishers write `RETRACTED: …` or `RETRACTED ARTICLE: …`, and Web of Science adds a note at the end.
fn has_retracted_title(document: &Document) -> bool {
    let title = document.title.as_deref().unwrap_or_default();
    let opening = title.split_once(':').map_or("", |(opening, _)| opening);
    ["retracted", "retracted article"]
        .iter()
        .any(|mark| opening.eq_ignore_ascii_case(mark))
        || title.contains("(Retracted article. See ")
}
