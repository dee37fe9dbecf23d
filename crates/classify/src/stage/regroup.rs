//! Sorts the rows of work in progress, which is divided by part of the corpus, into one shard for
//! each group of labels.

use std::collections::HashMap;

use litlabel_store::{CorpusPart, Fitted, Remark, Score, Shard, ShardWriter, StoreError, Table};
use rayon::prelude::*;

use super::{
    batch::Stage,
    plan::{LabelGroup, Need},
};

/// The count of the pairs that the budget kept from being embedded.
pub(super) const PASSED_OVER: &str = "passed_over";
/// When more rows than this are waiting, the groups that have most write a part.
const MOST_WAITING_ROWS: usize = 1 << 19;

/// The shards that batches have made.
#[derive(Default)]
pub(super) struct Work {
    /// Of the groups that needed a fit, if any did.
    pub fit: Option<Shard>,
    pub scores: Vec<Shard>,
}

/// One shard for each group, in their order. That of a group which needed nothing stays as it is.
pub(super) fn regroup(
    stage: Stage<'_>,
    groups: &[LabelGroup],
    work: &Work,
) -> Result<Vec<Shard>, StoreError> {
    let draft = stage.draft;
    let mut sorter = Sorter::new(stage, groups);
    if let Some(fit) = &work.fit {
        sorter.write_by_label(draft.rows::<Fitted>(fit)?, |row| row.label.as_deref())?;
        sorter.write_by_label(draft.rows::<Remark>(fit)?, |row| Some(&row.label))?;
    }
    let kept_parts = KeptParts::new(stage);
    for group in groups {
        let Need::Update(published) = &group.need else {
            continue;
        };
        for part in published.parts_of(Score::NAME) {
            let mut rows = draft.read::<Score>(part)?;
            rows.retain(|row| kept_parts.still_hold(row));
            sorter.add(rows)?;
        }
    }
    for shard in &work.scores {
        for part in shard.parts_of(Score::NAME) {
            let mut rows = draft.read::<Score>(part)?;
            // Articles are scored in the order in which their vectors happen to be stored.
            rows.sort_by_key(|row| row.record);
            sorter.add(rows)?;
        }
    }
    sorter.flush(0)?;

    let mut shards = Vec::new();
    for (group, pending) in groups.iter().zip(sorter.pending) {
        let mut shard = pending
            .writer
            .finish(&group.scores_key, group.fit_key.as_str());
        let ids = group
            .labels
            .iter()
            .map(|&label| &stage.job.labels[label].id);
        shard.labels = ids.cloned().collect();
        match &group.need {
            Need::Nothing(published) => shard = published.clone(),
            Need::Update(published) => {
                let fits = published
                    .parts
                    .iter()
                    .filter(|part| part.table != Score::NAME);
                shard.parts.extend(fits.cloned());
            }
            Need::Fit => {}
        }
        shards.push(shard);
    }
    Ok(shards)
}

/// The parts of the corpus that are not scored again after an update, by their imported file.
struct KeptParts<'a>(HashMap<&'a str, Vec<&'a CorpusPart>>);

impl<'a> KeptParts<'a> {
    fn new(stage: Stage<'a>) -> Self {
        let mut by_source = HashMap::<_, Vec<_>>::new();
        for &index in &stage.coverage.scored_parts {
            let part = &stage.job.corpus().parts()[index];
            let parts = by_source.entry(part.source.as_str());
            parts.or_default().push(part);
        }
        Self(by_source)
    }

    /// Whether the row's article is in one of them, and has been neither revised nor deleted.
    fn still_hold(&self, row: &Score) -> bool {
        let parts = row.source.as_deref().and_then(|source| self.0.get(source));
        let mut parts = parts.into_iter().flatten();
        parts.any(|part| part.records.contains(&row.record) && part.is_live(row.record))
    }
}

/// One group's shard, and the scores that wait to be written to it.
struct Pending<'a> {
    writer: ShardWriter<'a>,
    rows: Vec<Score>,
}

struct Sorter<'a> {
    /// By group.
    pending: Vec<Pending<'a>>,
    group_by_label: HashMap<&'a str, usize>,
}

impl<'a> Sorter<'a> {
    fn new(stage: Stage<'a>, groups: &[LabelGroup]) -> Self {
        let mut pending = Vec::new();
        let mut group_by_label = HashMap::new();
        for (index, group) in groups.iter().enumerate() {
            for &label in &group.labels {
                group_by_label.insert(stage.job.labels[label].id.as_str(), index);
            }
            pending.push(Pending {
                writer: stage.draft.shard_writer(),
                rows: Vec::new(),
            });
        }
        Self {
            pending,
            group_by_label,
        }
    }

    /// For a table that fits in memory.
    fn write_by_label<T: Table + Sync>(
        &self,
        rows: Vec<T>,
        label_of: impl Fn(&T) -> Option<&str>,
    ) -> Result<(), StoreError> {
        let mut by_group: Vec<Vec<T>> = self.pending.iter().map(|_| Vec::new()).collect();
        for row in rows {
            if let Some(&group) = label_of(&row).and_then(|id| self.group_by_label.get(id)) {
                by_group[group].push(row);
            }
        }
        let groups = self.pending.par_iter().zip(&by_group);
        groups.try_for_each(|(pending, rows)| pending.writer.write(rows))
    }

    fn add(&mut self, rows: Vec<Score>) -> Result<(), StoreError> {
        for row in rows {
            if let Some(&group) = self.group_by_label.get(row.label.as_str()) {
                self.pending[group].rows.push(row);
            }
        }
        let waiting: usize = self.pending.iter().map(|group| group.rows.len()).sum();
        if waiting > MOST_WAITING_ROWS {
            let half_the_average = waiting / self.pending.len() / 2;
            self.flush(half_the_average)?;
        }
        Ok(())
    }

    /// Writes a part for each group that has more than so many rows waiting.
    fn flush(&mut self, more_than: usize) -> Result<(), StoreError> {
        self.pending
            .par_iter_mut()
            .filter(|group| group.rows.len() > more_than)
            .try_for_each(|group| {
                let rows = std::mem::take(&mut group.rows);
                let passed_over = rows.iter().filter(|row| row.passed_over).count();
                group.writer.count(PASSED_OVER, passed_over);
                group.writer.write(&rows)
            })
    }
}
