//! What every command is given: the workspace's place, and the terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
};

use litlabel_store::{StoreError, Workspace};

use crate::{output::notice, progress::Bars};

const DEFAULT_WORKSPACE: &str = "litlabel-workspace";

pub struct Context {
    /// The workspace, if the user named one.
    pub named_workspace: Option<PathBuf>,
    pub progress: Bars,
    /// See [`crate::invocation::words`].
    pub words: Vec<String>,
    wait: bool,
}

impl Context {
    pub fn new(named_workspace: Option<PathBuf>, wait: bool, words: Vec<String>) -> Self {
        Self { named_workspace, progress: Bars::default(), words, wait }
    }

    /// The same surroundings, for another command.
    pub fn running(&self, words: Vec<String>) -> Self {
        Self::new(self.named_workspace.clone(), self.wait, words)
    }

    /// The workspace, for writing.
    pub fn edit(&self) -> Result<Workspace, StoreError> {
        self.or_wait(Workspace::edit(self.root()))
    }

    /// The workspace, for writing; started if there is none.
    pub fn create(&self) -> Result<Workspace, StoreError> {
        self.or_wait(Workspace::create(self.root()))
    }

    fn or_wait(&self, opened: Result<Workspace, StoreError>) -> Result<Workspace, StoreError> {
        match opened {
            Err(StoreError::Busy(_)) if self.wait => Workspace::edit_when_free(self.root()),
            other => other,
        }
    }

    pub fn root(&self) -> &Path {
        self.named_workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE.as_ref())
    }

    /// Prints a summary. The work goes on if nobody is listening.
    pub fn say(&self, text: impl Display) {
        self.progress.clear();
        let _ = writeln!(io::stdout(), "{text}");
    }

    pub fn warn(&self, text: impl Display) {
        self.progress.clear();
        notice(format_args!("warning: {text}"));
    }
}
