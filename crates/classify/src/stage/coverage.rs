//! Which articles a run has scored, and which of them it has embedded. By this, a small update of
//! the corpus scores only its own parts.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use litlabel_store::{
    Artifact, Corpus, CorpusPart, Draft, Embedded, Fingerprint, Shard, StoreError, Unscored,
};

use crate::budget::paid::EmbeddedRecords;

/// The count of the corpus's parts that the run has scored.
const SCORED_PARTS: &str = "scored_parts";

/// What a published run's scores cover of the corpus as it is now.
#[derive(Default)]
pub(super) struct ScoredExtent {
    /// The indexes of the parts whose live articles have all been scored.
    pub scored_parts: HashSet<usize>,
    pub already_embedded: Arc<EmbeddedRecords>,
}

impl ScoredExtent {
    /// The published shard, if it can be read and the corpus has only been added to since.
    pub fn find<'d>(draft: &'d Draft<'_>, corpus: &Corpus) -> Option<&'d Shard> {
        let mut shards = draft.published().into_iter().flat_map(Artifact::shards);
        shards.find(|shard| {
            let parts = corpus
                .parts()
                .get(..shard.counts.get(SCORED_PARTS) as usize);
            parts.is_some_and(|parts| shard.input == name_of(parts)) && draft.is_present(shard)
        })
    }

    /// `shard` is from [`Self::find`].
    pub fn read(draft: &Draft<'_>, shard: &Shard, corpus: &Corpus) -> Result<Self, StoreError> {
        let mut unscored_by_source = HashMap::<_, Vec<u32>>::new();
        for row in draft.rows::<Unscored>(shard)? {
            let records = unscored_by_source.entry(row.source.unwrap_or_default());
            records.or_default().push(row.record);
        }
        let mut scored_parts = HashSet::new();
        let parts = &corpus.parts()[..shard.counts.get(SCORED_PARTS) as usize];
        for (index, part) in parts.iter().enumerate() {
            // Deleting a citation's last version brings the one before it back, which has no score.
            let mut unscored = unscored_by_source.get(&part.source).into_iter().flatten();
            let has_revived_record =
                unscored.any(|record| part.records.contains(record) && part.is_live(*record));
            if !has_revived_record {
                scored_parts.insert(index);
            }
        }
        let mut already_embedded = EmbeddedRecords::default();
        already_embedded.add(draft.rows::<Embedded>(shard)?);
        Ok(Self {
            scored_parts,
            already_embedded: Arc::new(already_embedded),
        })
    }
}

/// The coverage of a run that has scored the whole corpus as it is now.
pub(super) fn write_coverage(
    draft: &Draft<'_>,
    corpus: &Corpus,
    already_embedded: &EmbeddedRecords,
) -> Result<Shard, StoreError> {
    let shard = draft.shard_writer();
    shard.count(SCORED_PARTS, corpus.parts().len());
    let mut unscored = shard.table()?;
    for part in corpus.parts() {
        for &record in &part.superseded {
            let source = Some(part.source.clone());
            unscored.push(&Unscored { source, record })?;
        }
    }
    unscored.finish()?;
    let mut embedded = shard.table()?;
    for row in already_embedded.rows() {
        embedded.push(&row)?;
    }
    embedded.finish()?;
    let key = Fingerprint::of(&("coverage", corpus.artifact().fingerprint()));
    Ok(shard.finish(&key, &name_of(corpus.parts())))
}

fn name_of(parts: &[CorpusPart]) -> String {
    let ids: Vec<_> = parts.iter().map(CorpusPart::id).collect();
    format!("coverage {}", Fingerprint::of(&ids).as_str())
}
