//! `import articles`: a corpus is a list of imported files, in which the later one wins.

mod bioasq;
mod liveness;
mod pubmed;
mod sink;

use std::{collections::HashSet, path::PathBuf};

use litlabel_core::{Progress, Split};
use litlabel_store::{Counts, Fingerprint, Key, Summary, Workspace};

use crate::{
    Encoding, Import, IngestError,
    error::Fault,
    input::{Member, read_each},
};
use sink::Sink;

/// Raised when the same file would give other rows.
const READER_VERSION: u32 = 1;

const EXPECTED: &str = "give PubMed XML or BioASQ JSON; MeSH goes to `litlabel import mesh`";

/// How to read files of articles.
#[derive(Clone, Debug, Default)]
pub struct ArticleOptions {
    /// The split that all their articles belong to.
    pub split: Option<Split>,
    /// Their encoding, if it is not UTF-8.
    pub encoding: Option<Encoding>,
}

/// Adds files to a corpus. A file that it already holds is not read again, but counts as the later one.
pub fn import_articles(
    workspace: &Workspace,
    corpus: &str,
    files: &[PathBuf],
    options: &ArticleOptions,
    progress: &dyn Progress,
) -> Result<Import, IngestError> {
    let draft = workspace.draft(Key::Corpus(corpus.into()))?;
    let given = read_each(files, progress, |input, progress| {
        let key =
            Fingerprint::of(&(READER_VERSION, &input.checksum, options.split, options.encoding.map(Encoding::name)));
        let mut reused = true;
        let shard = draft.shard::<Fault>(&key, &input.name(), |shard| {
            reused = false;
            let mut sink = Sink::new(shard, &key, options.split)?;
            input.for_each_member(options.encoding, progress, |member| read(member, &mut sink))?;
            sink.finish()
        })?;
        progress.advance(if reused { input.bytes } else { 0 });
        Ok(shard)
    })?;
    let read = Counts::total(&given);

    let earlier = draft.published().into_iter().flat_map(|artifact| artifact.shards());
    let mut shards: Vec<_> = earlier.filter(|shard| !liveness::is_index(shard)).cloned().chain(given).collect();
    let mut seen = HashSet::new();
    shards.reverse();
    shards.retain(|shard| seen.insert(shard.key.clone()));
    shards.reverse();

    let fingerprint = Fingerprint::of(&shards.iter().map(|shard| &shard.key).collect::<Vec<_>>());
    shards.push(liveness::index(&draft, &fingerprint, &shards, progress)?);
    let summary = Summary::new(fingerprint).counting(Counts::total(&shards));
    Ok(Import { outcome: draft.publish_if_changed(shards, summary)?, read })
}

fn read(member: Member<'_>, sink: &mut Sink<'_>) -> Result<(), Fault> {
    match member.head.chars().next() {
        Some('<') => pubmed::read(member.text, sink),
        Some('{' | '[') => bioasq::read(member.text, sink),
        Some(_) => Err(Fault::with_help("it starts like neither XML nor JSON", EXPECTED)),
        None => Err(Fault::cut_off("it is empty")),
    }
}

#[cfg(test)]
mod tests;
