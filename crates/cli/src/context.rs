//! What every command is given.

use std::path::PathBuf;

use litlabel_engine::Project;

use crate::{show::text::shell_quoted, terminal::console::Console};

pub struct Context {
    pub project: Project,
    pub console: Console,
    /// All commands and their options, with the defaults of `litlabel.toml`.
    pub program: clap::Command,
    /// None is the default workspace.
    pub named_workspace: Option<PathBuf>,
}

impl Context {
    /// A line that the user can paste into a shell, to run these words on the same workspace.
    pub fn command_line(&self, words: &[impl AsRef<str>]) -> String {
        let mut line = String::from("litlabel");
        if let Some(folder) = &self.named_workspace {
            line += &format!(" -w {}", shell_quoted(&folder.to_string_lossy()));
        }
        for word in words {
            line += &format!(" {}", shell_quoted(word.as_ref()));
        }
        line
    }
}
