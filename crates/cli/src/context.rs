//! What every command is given: the workspace's place, and the terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::{output::notice, progress::Bars};

const DEFAULT_WORKSPACE: &str = "litlabel-workspace";

pub struct Context {
    /// The workspace, if the user named one.
    pub named_workspace: Option<PathBuf>,
    pub progress: Bars,
}

impl Context {
    pub fn new(named_workspace: Option<PathBuf>) -> Self {
        Self { named_workspace, progress: Bars::default() }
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
