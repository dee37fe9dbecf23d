//! Writes what merging has found: the works that need a row of their own, and the corpus's index.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use litlabel_core::{Document, IdKind};
use litlabel_store::{
    Alias, Counts, DoubtfulPair, Draft, Fingerprint, HeadingUse, ImportedFile, MergedRecord, Shard,
    ShardWriter, StoreError, Superseded, Table,
};

use super::{
    choices::MergeChoices,
    clusters::Grouping,
    combine::{combine, revise},
    headings::Vocabulary,
    load::Loaded,
    naming::Names,
    record::{Position, Record, SKIPPED},
    revisions::Revisions,
};

pub(super) struct Works<'a> {
    pub files: &'a [Shard],
    pub revisions: &'a Revisions,
    pub loaded: &'a Loaded,
    pub grouping: &'a Grouping,
    pub names: &'a Names,
}

impl Works<'_> {
    fn record(&self, index: usize) -> &Record {
        &self.loaded.records[index]
    }

    /// The indexes of the works for which no imported row will do as it is, in the order of their ids.
    fn rewritten(&self) -> Vec<usize> {
        let needs_a_row = |&work: &usize| match self.grouping.works[work][..] {
            [only] => {
                self.record(only).has_new_headings
                    || self.record(only).id != self.names.work_ids[work]
            }
            _ => true,
        };
        let mut works: Vec<_> = (0..self.grouping.works.len()).filter(needs_a_row).collect();
        works.sort_by_key(|&work| &self.names.work_ids[work]);
        works
    }

    /// The shard of the works that have a row of their own. None if no work has.
    pub fn write_articles(
        &self,
        draft: &Draft<'_>,
        vocabulary: &Vocabulary,
    ) -> Result<Option<Shard>, StoreError> {
        let works = self.rewritten();
        if works.is_empty() {
            return Ok(None);
        }
        let mut documents = self.read_documents(draft, &works, vocabulary)?;
        let mut articles: Vec<_> = works
            .iter()
            .map(|&work| self.article_of(work, &mut documents))
            .collect();
        let key = Fingerprint::of(&articles);
        for (article, record) in articles.iter_mut().zip(0..) {
            article.source = key.as_str().into();
            article.record = record;
        }
        let shard = draft.shard(&key, "", |shard| {
            let with_headings = articles.iter().filter(|article| article.headings.is_some());
            shard.count("live", articles.len());
            shard.count("live_indexed", with_headings.count());
            shard.write(&articles)
        })?;
        Ok(Some(shard))
    }

    /// The records of these works, by their indexes.
    fn read_documents(
        &self,
        draft: &Draft<'_>,
        works: &[usize],
        vocabulary: &Vocabulary,
    ) -> Result<HashMap<usize, Document>, StoreError> {
        let members = works.iter().flat_map(|&work| &self.grouping.works[work]);
        let wanted: BTreeMap<Position, usize> = members
            .map(|&index| (self.record(index).position, index))
            .collect();
        let mut documents = HashMap::new();
        for (file, shard) in (0..).zip(self.files) {
            let mut end = Position { file, record: 0 };
            for part in shard.parts_of(Document::NAME) {
                let start = end;
                end.record += part.rows as u32;
                if wanted.range(start..end).next().is_none() {
                    continue;
                }
                for mut document in draft.read::<Document>(part)? {
                    if let Some(&index) = wanted.get(&Position {
                        file,
                        record: document.record,
                    }) {
                        vocabulary.find_headings(&mut document);
                        documents.insert(index, document);
                    }
                }
            }
        }
        Ok(documents)
    }

    fn article_of(&self, work: usize, documents: &mut HashMap<usize, Document>) -> Document {
        let members = &self.grouping.works[work];
        // From the latest, so that a later correction fills a gap before an earlier one can.
        let mut corrected: Vec<_> = members
            .iter()
            .filter(|&&index| self.grouping.corrected_by[index].is_some())
            .collect();
        corrected.sort_by_key(|&&index| std::cmp::Reverse(self.record(index).position));
        for &index in corrected {
            let latest = self.latest_correction(index);
            let earlier = documents
                .remove(&index)
                .expect("every record has been read");
            // A table that is saved again under its name is replaced, emptied cells too.
            let is_saved_again = self.record(index).file_name == self.record(latest).file_name
                && self.record(index).position.file != self.record(latest).position.file;
            if !is_saved_again && let Some(later) = documents.remove(&latest) {
                documents.insert(latest, revise(earlier, later));
            }
        }

        let id = &self.names.work_ids[work];
        let namesakes = members
            .iter()
            .filter(|&&index| self.names.record_ids[index] == *id);
        let file_names: BTreeSet<_> = members
            .iter()
            .map(|&index| self.record(index).file_name.clone())
            .collect();
        Document {
            source: String::new(),
            record: 0,
            doc_id: id.clone(),
            id_kind: namesakes
                .map(|&index| self.record(index).id_kind)
                .min()
                .flatten(),
            sources: Some(file_names.into_iter().collect()),
            ..combine(
                members
                    .iter()
                    .filter_map(|index| documents.remove(index))
                    .collect(),
            )
        }
    }

    fn latest_correction(&self, mut index: usize) -> usize {
        while let Some(later) = self.grouping.corrected_by[index] {
            index = later;
        }
        index
    }

    /// The shard that says which imported rows are not live, and why.
    pub fn write_index(
        &self,
        draft: &Draft<'_>,
        key: &Fingerprint,
        choices: &MergeChoices,
    ) -> Result<Shard, StoreError> {
        let shard = draft.shard_writer();
        self.write_superseded(&shard)?;
        self.write_merges(&shard)?;
        self.write_doubts(&shard)?;
        shard.write(&self.accounts())?;
        shard.write(&Vec::from_iter(choices.rows()))?;
        let mut uses = shard.table()?;
        for (name, &count) in &self.loaded.heading_uses {
            uses.push(&HeadingUse {
                name: name.clone(),
                supplementary: false,
                uses: count,
            })?;
        }
        uses.finish()?;
        Ok(shard.finish(key, ""))
    }

    fn source_of(&self, position: Position) -> String {
        self.files[position.file as usize].key.as_str().into()
    }

    fn write_superseded(&self, shard: &ShardWriter<'_>) -> Result<(), StoreError> {
        let rewritten = self
            .rewritten()
            .into_iter()
            .map(|work| &self.grouping.works[work]);
        let replaced: Vec<_> = rewritten
            .chain(&self.grouping.withdrawn)
            .flatten()
            .map(|&index| self.record(index))
            .collect();
        let mut positions = self.revisions.superseded.clone();
        positions.extend(replaced.iter().map(|record| record.position));
        positions.sort_unstable();

        let records = Counts::total(self.files).get("records") as usize;
        let replaced_with_headings = replaced.iter().filter(|record| record.has_headings).count();
        shard.count("live", records - positions.len());
        shard.count(
            "live_indexed",
            self.revisions.live_with_headings as usize - replaced_with_headings,
        );
        let mut table = shard.table()?;
        for position in positions {
            table.push(&Superseded {
                source: self.source_of(position),
                record: position.record,
            })?;
        }
        table.finish()
    }

    fn write_merges(&self, shard: &ShardWriter<'_>) -> Result<(), StoreError> {
        let mut records = shard.table()?;
        let mut aliases = shard.table()?;
        for (work, members) in self.grouping.works.iter().enumerate() {
            let doc_id = &self.names.work_ids[work];
            for alias in &self.names.aliases[work] {
                aliases.push(&Alias {
                    alias: alias.clone(),
                    doc_id: doc_id.clone(),
                })?;
            }
            for &index in members {
                let record = self.record(index);
                let has_suffix = self.names.record_ids[index] != record.id;
                // Users know only the ids that their files give.
                let is_given_id = matches!(record.id_kind, Some(IdKind::Own | IdKind::Pmid));
                if has_suffix && is_given_id && self.names.record_ids[index] == *doc_id {
                    shard.count("contested_ids", 1);
                }
                if members.len() > 1 || has_suffix || record.has_new_headings {
                    records.push(&MergedRecord {
                        doc_id: doc_id.clone(),
                        record_id: self.names.record_ids[index].clone(),
                        file: record.file_name.clone(),
                        source: self.source_of(record.position),
                        record: record.position.record,
                        rule: self.grouping.rules[index].map(|rule| rule.name().into()),
                    })?;
                }
            }
        }
        records.finish()?;
        aliases.finish()
    }

    /// One row for each pair of works, unless the user has decided on both.
    fn write_doubts(&self, shard: &ShardWriter<'_>) -> Result<(), StoreError> {
        let mut work_of = HashMap::new();
        let mut is_decided = Vec::new();
        for (work, members) in self.grouping.works.iter().enumerate() {
            work_of.extend(members.iter().map(|&index| (index, work)));
            is_decided.push(
                members
                    .iter()
                    .any(|&index| self.record(index).decided_group.is_some()),
            );
        }
        let mut pairs = Vec::new();
        for doubt in &self.grouping.doubts {
            if let [Some(&one), Some(&other)] = doubt.records.map(|index| work_of.get(&index))
                && one != other
                && !(is_decided[one] && is_decided[other])
            {
                let ids = &self.names.work_ids;
                pairs.push(DoubtfulPair {
                    doc_id: Ord::min(&ids[one], &ids[other]).clone(),
                    other_doc_id: Ord::max(&ids[one], &ids[other]).clone(),
                    reason: doubt.reason.into(),
                });
            }
        }
        pairs.sort();
        pairs.dedup_by(|a, b| a.doc_id == b.doc_id && a.other_doc_id == b.other_doc_id);
        shard.count("doubtful_pairs", pairs.len());
        shard.write(&pairs)
    }

    /// What became of each file's records.
    fn accounts(&self) -> Vec<ImportedFile> {
        let mut accounts: Vec<_> = self
            .files
            .iter()
            .zip(1..)
            .map(|(shard, position)| account_of(shard, position))
            .collect();
        let later_records = &self.revisions.later_records;
        for position in later_records {
            accounts[position.file as usize].revised += 1;
        }
        let corrections: BTreeSet<_> = self.grouping.corrected_by.iter().flatten().collect();
        for members in self.grouping.works.iter().chain(&self.grouping.withdrawn) {
            // A record that revises one of PubMed's is counted already, and stands for the first.
            let is_counted = |index: usize| {
                later_records
                    .binary_search(&self.record(index).position)
                    .is_ok()
            };
            let first = members
                .iter()
                .min_by_key(|&&index| (!is_counted(index), self.record(index).position));
            for index in members {
                let record = self.record(*index);
                let account = &mut accounts[record.position.file as usize];
                account.with_headings += u64::from(record.has_new_headings && !record.has_headings);
                if Some(index) == first || is_counted(*index) {
                    continue;
                }
                let is_correction =
                    corrections.contains(index) || self.grouping.corrected_by[*index].is_some();
                if is_correction {
                    account.revised += 1;
                } else {
                    account.merged += 1;
                }
            }
        }
        for account in &mut accounts {
            account.new = account.read - account.skipped - account.merged - account.revised;
        }
        accounts
    }
}

/// What a file's own shard has counted.
fn account_of(shard: &Shard, position: u32) -> ImportedFile {
    let counts = &shard.counts;
    let mut account = ImportedFile {
        file: shard.input.clone(),
        source: shard.key.as_str().into(),
        position,
        with_abstract: counts.get("with_abstract"),
        with_headings: counts.get("indexed"),
        with_pmid: counts.get("with_pmid"),
        deletions: counts.get("deletions"),
        ..ImportedFile::default()
    };
    for reason in counts.named(SKIPPED) {
        let count = counts.get(&format!("{SKIPPED}{reason}"));
        account.skipped += count;
        account.skip_reasons.push(format!("{count} {reason}"));
    }
    account.read = counts.get("records") + account.skipped;
    account
}
