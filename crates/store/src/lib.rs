//! The workspace: where every stage finds its input and leaves its result.
//!
//! A stage's result is an [`Artifact`]: a folder of Parquet parts and one manifest that lists them,
//! in [`Shard`]s. A stage fills a [`Draft`] and publishes it by renaming the manifest into place, so
//! all its tables change at once or not at all.
//!
//! ```
//! use litlabel_core::Document;
//! use litlabel_store::{Fingerprint, Key, Summary, Workspace};
//!
//! let folder = tempfile::tempdir()?;
//! let workspace = Workspace::create(folder.path())?;
//! let fingerprint = Fingerprint::of(&"the inputs");
//! let draft = workspace.draft(Key::Corpus("mine".into()))?;
//! let shard = draft.shard(&fingerprint, "a note", |shard| shard.write([&Document::new("17")]))?;
//! let corpus = draft.publish(vec![shard], Summary::new(fingerprint))?;
//! assert_eq!(corpus.rows::<Document>()?[0].doc_id.as_str(), "17");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod artifact;
mod corpus;
mod dataset;
mod draft;
mod embeddings;
mod error;
mod files;
mod hiding;
mod key;
mod manifest;
mod pairs;
mod parquet_io;
mod run;
pub mod seeds;
mod tables;
mod task;
mod ties;
mod upkeep;
mod vector_cache;
mod verdicts;
mod workspace;

pub use artifact::{Artifact, Outcome};
pub use corpus::{Corpus, CorpusPart, HeadingLinks};
pub use dataset::{Dataset, FlatExample};
pub use draft::{Draft, PartWriter, ShardWriter};
pub use embeddings::{EmbeddedSentences, Embeddings};
pub use error::StoreError;
pub use hiding::Hiding;
pub use key::{Key, Kind};
pub use manifest::{Counts, FORMAT_VERSION, Fingerprint, Part, Shard, Source, Summary};
pub use pairs::{Pair, Pairs, Sample};
pub use parquet_io::{ParquetWriter, column_names, read_parquet, write_parquet};
pub use run::{HIDDEN_FROM, Prediction, Run};
pub use tables::{
    BackgroundScore, Candidate, DatasetCard, DatasetSet, Epoch, EvidenceKind, Fitted, GoldLabel,
    HeadingLink, HeadingUse, LabelKind, Metric, Remark, Score, Superseded, Table, TableInfo,
    Threshold, Unscored, Verdict, catalog,
};
pub use task::Task;
pub use ties::{Tie, Ties};
pub use verdicts::Verdicts;
pub use workspace::Workspace;

#[cfg(test)]
mod tests;
