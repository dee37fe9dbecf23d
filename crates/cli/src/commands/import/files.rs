//! The options that name the files to import.

use std::path::PathBuf;

use anyhow::Context;
use litlabel_engine::Encoding;

use crate::terminal::streams::read_text;

#[derive(clap::Args)]
pub struct FileOptions {
    /// Files or folders: plain, gzip, zip or tar. Their content tells the format
    #[arg(required_unless_present = "files_from", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A file with one path on each line; - is standard input
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,

    /// The files' encoding, such as latin1 [default: UTF-8]
    #[arg(long)]
    pub encoding: Option<Encoding>,
}

impl FileOptions {
    pub fn paths(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut paths = self.files.clone();
        if let Some(list) = &self.files_from {
            let text = read_text(list)
                .with_context(|| format!("cannot read the list {}", list.display()))?;
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            paths.extend(lines.map(PathBuf::from));
        }
        Ok(paths)
    }
}
