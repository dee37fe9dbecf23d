//! The articles to judge for each label.

use litlabel_core::{Label, Progress, Unit};
use litlabel_store::{
    Candidate, Corpus, CorpusPart, Counts, Fingerprint, HeadingLinks, Key, Outcome, StoreError,
    Summary, Tie, Ties, Workspace,
};

/// Which articles are candidates.
#[derive(Clone, Copy, Debug)]
pub struct Criteria<'a> {
    /// The name to store them under.
    pub name: &'a str,
    /// The labels.
    pub labels: &'a [Label],
    /// Without them, every article is a candidate for every label.
    pub links: Option<&'a HeadingLinks>,
    /// Whether articles that were indexed since a label's introduction are left out.
    pub earlier_only: bool,
}

/// Stores the articles that carry one of a label's hosts, or the supplementary record that it was promoted from,
/// and neither the label nor a narrower descriptor. There is one shard per part of the corpus; the counts are
/// `pairs`, `articles`, and `later` for the pairs that `earlier_only` left out.
pub fn select_candidates(
    workspace: &Workspace,
    corpus: &Corpus,
    criteria: &Criteria<'_>,
    progress: &dyn Progress,
) -> Result<Outcome, StoreError> {
    let labels = criteria.labels;
    let ties = criteria.links.map(|links| Ties::new(labels, links));
    let dated_ids: Vec<_> = labels
        .iter()
        .map(|label| (&label.id, label.introduced))
        .collect();
    let settings = Fingerprint::of(&(dated_ids, &ties, criteria.earlier_only, corpus.hiding()));
    let shard_keys: Vec<_> = corpus
        .parts()
        .iter()
        .map(|part| Fingerprint::of(&(&settings, part.fingerprint())))
        .collect();
    let fingerprint = Fingerprint::of(&shard_keys);

    let key = Key::Candidates {
        corpus: corpus.name().into(),
        labels: criteria.name.into(),
    };
    workspace.ensure(key, &fingerprint, |draft| {
        progress.start(
            "Selecting candidates",
            corpus.records(),
            Unit::Items("articles"),
        );
        let mut shards = Vec::new();
        for (part, key) in corpus.parts().iter().zip(&shard_keys) {
            progress.check()?;
            shards.push(draft.shard::<StoreError>(key, part.id(), |shard| {
                let selected = match &ties {
                    Some(ties) => by_hosts(corpus, part, ties, criteria)?,
                    None => everything(part, labels.len()),
                };
                shard.count("pairs", selected.pairs.len());
                shard.count(
                    "articles",
                    selected.pairs.chunk_by(|a, b| a.record == b.record).count(),
                );
                shard.count("later", selected.later);
                let mut table = shard.table()?;
                for SelectedPair { record, label } in selected.pairs {
                    table.push(&Candidate {
                        record,
                        label: labels[label].id.clone(),
                    })?;
                }
                table.finish()
            })?);
            progress.advance(part.part.rows);
        }
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total(&shards));
        draft.publish(shards, summary)
    })
}

struct SelectedPair {
    record: u32,
    /// An index into the labels.
    label: usize,
}

#[derive(Default)]
struct Selected {
    /// In the order of their records.
    pairs: Vec<SelectedPair>,
    /// How many were left out for being indexed since their label's introduction.
    later: usize,
}

fn everything(part: &CorpusPart, labels: usize) -> Selected {
    let pairs = part
        .live_records()
        .flat_map(|record| (0..labels).map(move |label| SelectedPair { record, label }));
    Selected {
        pairs: pairs.collect(),
        later: 0,
    }
}

fn by_hosts(
    corpus: &Corpus,
    part: &CorpusPart,
    ties: &Ties,
    criteria: &Criteria<'_>,
) -> Result<Selected, StoreError> {
    let mut selected = Selected::default();
    for document in corpus.indexing(part)? {
        for (label, tie) in ties.of(&document) {
            if !matches!(tie, Tie::Host | Tie::Moved) {
                continue;
            }
            if criteria.earlier_only && criteria.labels[label].was_known_for(&document) {
                selected.later += 1;
            } else {
                selected.pairs.push(SelectedPair {
                    record: document.record,
                    label,
                });
            }
        }
    }
    Ok(selected)
}
