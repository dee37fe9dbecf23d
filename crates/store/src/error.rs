//! What can go wrong with a workspace.

use std::{
    io,
    path::{Path, PathBuf},
};

use litlabel_core::{Advice, Cancelled, EncodeError, Release};

use crate::key::{Key, Kind};

/// A failure to read or change a workspace.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum StoreError {
    #[error("cannot {action} {path}\n  {cause}")]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },

    #[error("there is no workspace at {0}")]
    NoWorkspace(PathBuf),

    #[error("another litlabel command is writing to {0}")]
    Busy(PathBuf),

    #[error("another litlabel command is reading {0}")]
    BeingRead(PathBuf),

    #[error("the {0} is not ready for this task")]
    Unprepared(Key),

    #[error("the workspace at {0} was opened for reading only")]
    ReadOnly(PathBuf),

    #[error("{path} has format version {found}, and this litlabel reads up to {newest}")]
    NewerFormat {
        path: PathBuf,
        found: u32,
        newest: u32,
    },

    #[error("{path} is damaged\n  {problem}")]
    Damaged { path: PathBuf, problem: String },

    #[error("the workspace has no {key}{}", list_present(.present))]
    Missing { key: Key, present: Vec<Key> },

    #[error("MeSH {0} was imported without its descriptors")]
    NoDescriptors(Release),

    #[error("{0}")]
    CannotUndo(String),

    #[error("cannot write a table\n  {0}")]
    Table(String),

    #[error(transparent)]
    Encode(#[from] EncodeError),

    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

fn list_present(present: &[Key]) -> String {
    if present.is_empty() {
        return String::new();
    }
    let names: Vec<_> = present.iter().map(Key::to_string).collect();
    format!("\n  it has {}", names.join(", "))
}

impl StoreError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::NoWorkspace(_) => Some(Advice::ChooseWorkspace),
            Self::Busy(_) => Some(Advice::WaitForWriter),
            Self::BeingRead(_) => Some(Advice::General("let it finish")),
            Self::Unprepared(_) => Some(Advice::PrepareTasks),
            Self::NewerFormat { .. } => Some(Advice::General("install a newer litlabel")),
            Self::Damaged { path, .. } => Some(how_to_repair(path)),
            Self::Missing { key, .. } => Some(key.how_to_make()),
            Self::NoDescriptors(release) => Some(Key::Mesh(*release).how_to_make()),
            _ => None,
        }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn damaged(path: &Path, problem: impl ToString) -> Self {
        Self::Damaged {
            path: path.to_owned(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn table(cause: impl ToString) -> Self {
        Self::Table(cause.to_string())
    }
}

/// An artifact's files lie at `KIND/NAME/FILE`.
fn how_to_repair(file: &Path) -> Advice {
    let kind_folder = file.ancestors().nth(2).unwrap_or(file);
    let kind = Kind::ALL
        .into_iter()
        .find(|kind| kind_folder.ends_with(kind.folder()));
    match kind {
        Some(kind) if kind.is_cache() => Advice::ClearCache,
        Some(Kind::Verdicts) => Advice::General(
            "restore it from a backup, or move its folder out of the workspace and import the \
             sheets again",
        ),
        _ => Advice::General(
            "restore it from a backup, or delete it and repeat the command that wrote it",
        ),
    }
}
