//! What every command is given: the workspace's place, and the console.

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
};

use litlabel_store::{StoreError, Workspace};

use crate::console::Console;

const DEFAULT_WORKSPACE: &str = "litlabel-workspace";

#[derive(Clone)]
pub struct Context {
    /// The workspace, if the user named one.
    pub named_workspace: Option<PathBuf>,
    /// See [`crate::invocation::words`].
    pub words: Vec<String>,
    pub wait: bool,
    pub console: Arc<Console>,
}

impl Deref for Context {
    type Target = Console;

    fn deref(&self) -> &Console {
        &self.console
    }
}

impl Context {
    /// The same surroundings, for another command.
    pub fn running(&self, words: Vec<String>) -> Self {
        Self {
            words,
            ..self.clone()
        }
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
        self.named_workspace
            .as_deref()
            .unwrap_or(DEFAULT_WORKSPACE.as_ref())
    }
}
