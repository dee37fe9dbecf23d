//! Makes one article of each *work*, however many records the imported files have of it.
//!
//! Imported parts are never changed. Where a work has several records, or its one record needs another
//! id or gains headings, the work gets a row of its own in a further shard, and its records are listed
//! as superseded. All of this is worked out again whenever a file is added.
//!
//! 1. [`revisions`] applies PubMed's own updates and deletions, in bounded memory.
//! 2. [`load`] reads the records that could be of one work with another. In a corpus that is all from
//!    PubMed there are none.
//! 3. [`clusters`] groups them, by what [`compare`] says of the pairs that [`blocks`] finds.
//! 4. [`naming`] gives each work its id, [`headings`] finds MeSH among keywords, and [`combine`]
//!    takes each field from the best record.
//! 5. [`output`] writes the tables.
//!
//! Only PubMed's updates and the corrected copies of a table depend on the order of the files.

mod blocks;
mod choices;
mod citation;
mod clusters;
mod combine;
mod compare;
mod copies;
mod headings;
mod load;
mod naming;
mod output;
mod record;
mod revisions;

use litlabel_core::{Document, Progress};
use litlabel_store::{
    Artifact, Counts, Draft, Fingerprint, Key, Kind, Outcome, Shard, StoreError, Summary, Verdicts,
    Workspace,
};

pub use self::choices::MergeChoices;
use self::{headings::Vocabulary, output::Works};
pub(crate) use self::{
    headings::{may_be_list_of_headings, may_have_unread_headings},
    record::{SKIPPED, UNANCHORED, UNREAD_HEADINGS, is_anchored},
};
use crate::import::fingerprint_of_keys;

/// Raise this when the same files would give other works.
const MERGING_VERSION: u32 = 1;

/// A corpus that is ready to be published.
pub(crate) struct WholeCorpus {
    pub shards: Vec<Shard>,
    pub summary: Summary,
}

/// Whether a shard of a corpus is made from the others. It then has no file's name as its `input`.
pub(crate) fn is_derived(shard: &Shard) -> bool {
    shard.input.is_empty()
}

/// Whether another release of MeSH could change a corpus's articles.
pub fn depends_on_mesh(corpus: &Artifact) -> bool {
    corpus.counts().get(UNREAD_HEADINGS) > 0
}

/// Works a corpus out again from the files that it has, with these choices and the imported releases.
pub fn refresh_corpus(
    workspace: &Workspace,
    corpus: &str,
    choices: &MergeChoices,
    progress: &dyn Progress,
) -> Result<Outcome, StoreError> {
    let key = Key::Corpus(corpus.into());
    let mut files = workspace.get(&key)?.shards().to_vec();
    files.retain(|shard| !is_derived(shard));
    let draft = workspace.draft(key)?;
    let whole = derive(workspace, corpus, &draft, files, choices, progress)?;
    draft.publish_if_changed(whole.shards, whole.summary)
}

/// Adds the derived shards to those of the files, which are in the order of import.
pub(crate) fn derive(
    workspace: &Workspace,
    corpus: &str,
    draft: &Draft<'_>,
    mut files: Vec<Shard>,
    choices: &MergeChoices,
    progress: &dyn Progress,
) -> Result<WholeCorpus, StoreError> {
    for file in &mut files {
        progress.check()?;
        *file = draft.with_all_columns::<Document>(file)?;
    }
    let mut releases = Vec::new();
    if Counts::total(&files).get(UNREAD_HEADINGS) > 0 {
        releases = workspace.list(Kind::Mesh)?;
    }
    let of_files = fingerprint_of_keys(&files);
    let of_releases: Vec<_> = releases.iter().map(Artifact::fingerprint).collect();
    let key = Fingerprint::of(&(MERGING_VERSION, &of_files, choices, of_releases));
    if let Some(published) = draft.published()
        && published
            .shards()
            .last()
            .is_some_and(|last| last.key == key)
        && published.check_present().is_ok()
    {
        return Ok(WholeCorpus {
            shards: published.shards().to_vec(),
            summary: published.summary().clone(),
        });
    }

    let revisions = revisions::apply(draft, &files, progress)?;
    let vocabulary = Vocabulary::read(&releases)?;
    let loaded = load::records(draft, &files, &revisions, &vocabulary, choices, progress)?;
    let grouping = clusters::group(&loaded.records, &revisions, choices, progress)?;
    let mut judged_ids = Default::default();
    if !loaded.records.is_empty() {
        judged_ids = Verdicts::judged_ids(workspace, corpus)?;
    }
    let works = Works {
        files: &files,
        revisions: &revisions,
        loaded: &loaded,
        names: &naming::name_works(&loaded.records, &grouping.works, &judged_ids),
        grouping: &grouping,
    };
    let merged = works.write_articles(draft, &vocabulary)?;
    let index = works.write_index(draft, &key, choices)?;

    let fingerprint = match &merged {
        None if grouping.withdrawn.is_empty() => of_files,
        _ => Fingerprint::of(&(of_files, merged.as_ref().map(|shard| &shard.key), &key)),
    };
    // The merged works come first, so that a further file which changes none only adds to the corpus.
    let shards = [Vec::from_iter(merged), files, vec![index]].concat();
    let summary = choices.recorded_in(Summary::new(fingerprint).counting(Counts::total(&shards)));
    Ok(WholeCorpus { shards, summary })
}
