//! What can go wrong with a workspace.

use std::{
    io,
    path::{Path, PathBuf},
};

use litlabel_core::{Cancelled, EncodeError, Release};

use crate::{FORMAT_VERSION, Key, Kind};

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

    #[error(
        "there is no workspace at {0}\n  help: name one with `-w DIR`; `litlabel import` starts a new one"
    )]
    NoWorkspace(PathBuf),

    #[error("another litlabel command is writing to {0}\n  help: let it finish, or add `--wait`")]
    Busy(PathBuf),

    #[error("another litlabel command is reading {0}\n  help: let it finish")]
    BeingRead(PathBuf),
    #[error(
        "the {0} is not ready for this task\n  help: run the same command with `--task 0/N` first"
    )]
    Unprepared(Key),
    #[error("the workspace at {0} was opened for reading only")]
    ReadOnly(PathBuf),

    #[error(
        "{path} has format version {found}, and this litlabel reads up to {FORMAT_VERSION}\n  \
         help: install a newer litlabel"
    )]
    NewerFormat { path: PathBuf, found: u32 },

    #[error("{path} is damaged\n  {problem}\n  help: restore it from a backup, or {}", remedy(.path))]
    Damaged { path: PathBuf, problem: String },

    #[error("the workspace has no {key}{}\n  help: {}", others(.present), key.how_to_make())]
    Missing { key: Key, present: Vec<Key> },

    #[error("MeSH {0} was imported without its descriptors\n  help: {help}", help = Key::Mesh(*.0).how_to_make())]
    NoDescriptors(Release),

    #[error("cannot write a table\n  {0}")]
    Table(String),

    #[error(transparent)]
    Encode(#[from] EncodeError),

    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

fn remedy(path: &Path) -> &'static str {
    match path
        .ancestors()
        .nth(2)
        .is_some_and(|folder| folder.ends_with(Kind::Verdicts.folder()))
    {
        true => "move its folder out of the workspace and import the sheets again",
        false => "delete it and repeat the command that wrote it",
    }
}

fn others(present: &[Key]) -> String {
    let names: Vec<_> = present.iter().map(Key::to_string).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("\n  it has {}", names.join(", "))
    }
}

impl StoreError {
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
