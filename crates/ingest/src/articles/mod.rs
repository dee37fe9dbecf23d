//! `import articles`: a corpus is a list of imported files, in which the later one wins.

mod bioasq;
mod format;
mod hoc;
mod liveness;
mod pubmed;
mod rows;
mod setn;
mod sink;
mod tagged;

use std::{collections::HashSet, path::PathBuf};

use litlabel_core::{Progress, Split};
use litlabel_store::{Counts, Draft, Fingerprint, Key, Shard, Summary, Workspace};

use crate::{
    Encoding, Import, IngestError,
    error::Fault,
    input::{Member, read_some},
};
pub use format::Format;
pub(crate) use hoc::is_hoc_member;
pub use rows::ArticleColumns;
use sink::Sink;

/// Raised when the same file would give other rows.
const READER_VERSION: u32 = 2;

const EXPECTED: &str =
    "`litlabel import articles --help` lists the formats; MeSH goes to `litlabel import mesh`";

/// How to read files of articles.
#[derive(Clone, Debug, Default)]
pub struct ArticleOptions {
    /// The split that all their articles belong to.
    pub split: Option<Split>,
    /// Their encoding, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// Their format, if it is not to be told from their content.
    pub format: Option<Format>,
    /// The columns of tables, where their names are not the usual ones.
    pub columns: ArticleColumns,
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
    let given = read_files(workspace, &draft, files, options, progress)?;
    let read = Counts::total(&given);

    let earlier = draft
        .published()
        .into_iter()
        .flat_map(|artifact| artifact.shards());
    let mut shards: Vec<_> = earlier
        .filter(|shard| !liveness::is_index(shard))
        .cloned()
        .chain(given)
        .collect();
    let mut seen = HashSet::new();
    shards.reverse();
    shards.retain(|shard| seen.insert(shard.key.clone()));
    shards.reverse();

    let fingerprint = Fingerprint::of(&shards.iter().map(|shard| &shard.key).collect::<Vec<_>>());
    shards.push(liveness::index(&draft, &fingerprint, &shards, progress)?);
    let summary = Summary::new(fingerprint).counting(Counts::total(&shards));
    Ok(Import {
        outcome: draft.publish_if_changed(shards, summary)?,
        read,
    })
}

/// Reads a task's share of the files, for [`import_articles`] to find. Returns what they held.
pub fn import_share(
    workspace: &Workspace,
    corpus: &str,
    files: &[PathBuf],
    options: &ArticleOptions,
    progress: &dyn Progress,
) -> Result<Counts, IngestError> {
    Ok(Counts::total(&read_files(
        workspace,
        &workspace.draft(Key::Corpus(corpus.into()))?,
        files,
        options,
        progress,
    )?))
}

fn read_files(
    workspace: &Workspace,
    draft: &Draft<'_>,
    files: &[PathBuf],
    options: &ArticleOptions,
    progress: &dyn Progress,
) -> Result<Vec<Shard>, IngestError> {
    read_some(
        files,
        |index| workspace.makes(index),
        progress,
        |input, progress| {
            let settings = (
                options.split,
                options.encoding.map(Encoding::name),
                options.format,
                &options.columns,
            );
            let key = Fingerprint::of(&(READER_VERSION, &input.checksum, settings));
            let mut reused = true;
            let shard = draft.shard::<Fault>(&key, &input.name(), |shard| {
                reused = false;
                let mut sink = Sink::new(shard, &key, options.split)?;
                let mut hoc = hoc::Collector::default();
                input.for_each_member(options.encoding, progress, |member| {
                    read(member, options, &mut hoc, &mut sink)
                })?;
                hoc.finish(&mut sink)?;
                sink.finish()
            })?;
            progress.advance(if reused { input.bytes } else { 0 });
            Ok(shard)
        },
    )
}

fn read(
    member: Member<'_>,
    options: &ArticleOptions,
    hoc: &mut hoc::Collector,
    sink: &mut Sink<'_>,
) -> Result<(), Fault> {
    match options.format.map_or_else(|| Format::of(&member), Ok)? {
        Format::Pubmed => pubmed::read(member.text, sink),
        Format::Bioasq => bioasq::read(member.text, sink),
        Format::Medline => tagged::read_medline(member.text, sink),
        Format::Ris => tagged::read_ris(member.text, sink),
        Format::Setn => setn::read(member.text, sink),
        Format::Hoc => hoc.add(member),
        table => rows::read(member, table, &options.columns, sink),
    }
}

#[cfg(test)]
mod tests;
