//! The articles to judge for each label.

use litlabel_core::{Label, Progress, Unit};
use litlabel_store::{
    Candidate, Corpus, CorpusPart, Counts, Fingerprint, HeadingLinks, Key, Outcome, Summary, Workspace,
};

use crate::{
    DatasetError,
    frames::live_articles,
    links::{Rules, Tie},
};

/// Stores, under `name`, the articles that carry one of a label's hosts, or the supplementary record
/// that it was promoted from, and not yet the label. Without `links`, or in a corpus without headings,
/// every article is a candidate. There is one shard per part of the corpus; the counts are `pairs`
/// and `articles`.
pub fn select_candidates(
    workspace: &Workspace,
    corpus: &Corpus,
    links: Option<&HeadingLinks>,
    name: &str,
    labels: &[Label],
    progress: &dyn Progress,
) -> Result<Outcome, DatasetError> {
    let rules = links.filter(|_| corpus.indexed() > 0).map(|links| Rules::new(labels, links)).transpose()?;
    let ids: Vec<_> = labels.iter().map(|label| &label.id).collect();
    let settings = Fingerprint::of(&(ids, rules.as_ref().map(Rules::rows).transpose()?));
    let shard_keys: Vec<_> =
        corpus.parts().iter().map(|part| Fingerprint::of(&(&settings, part.fingerprint()))).collect();
    let fingerprint = Fingerprint::of(&shard_keys);

    let key = Key::Candidates { corpus: corpus.name().into(), labels: name.into() };
    workspace.ensure(key, &fingerprint, |draft| {
        progress.start("Selecting candidates", corpus.records(), Unit::Items("articles"));
        let mut shards = Vec::new();
        for (part, key) in corpus.parts().iter().zip(&shard_keys) {
            shards.push(draft.shard::<DatasetError>(key, part.id(), |shard| {
                let pairs = pairs(corpus, part, rules.as_ref(), labels.len() as u32)?;
                shard.count("pairs", pairs.len());
                shard.count("articles", pairs.chunk_by(|a, b| a.0 == b.0).count());
                let mut table = shard.table()?;
                for (record, label) in pairs {
                    table.push(&Candidate { record, label: labels[label as usize].id.clone() })?;
                }
                Ok(table.finish()?)
            })?);
            progress.advance(part.part.rows);
        }
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total(&shards));
        Ok(draft.publish(shards, summary)?)
    })
}

/// Pairs of record and label, in order.
fn pairs(
    corpus: &Corpus,
    part: &CorpusPart,
    rules: Option<&Rules>,
    labels: u32,
) -> Result<Vec<(u32, u32)>, DatasetError> {
    let Some(rules) = rules else {
        return Ok(part.live_records().flat_map(|record| (0..labels).map(move |label| (record, label))).collect());
    };
    let links = rules.apply(&live_articles(corpus, part, rules.columns())?)?;
    Ok(links.into_iter().filter(|link| link.tie != Tie::Label).map(|link| (link.record, link.label)).collect())
}
