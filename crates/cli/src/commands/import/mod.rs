//! `litlabel import`.

mod articles;
mod labels;
mod mesh;

use std::{fs, io, path::PathBuf};

use anyhow::Context as _;
pub use articles::{add_articles, report_unresolved};
use litlabel_ingest::Encoding;
pub use mesh::add_mesh;

use crate::context::Context;

#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  litlabel import mesh --release 2019 desc2019.gz supp2019.gz
  litlabel import articles pubmed19n0001.xml.gz
  litlabel import labels topics.csv")]
pub enum Import {
    /// Import a release's desc, supp and qual XML; each file replaces the release's file of its kind
    Mesh(mesh::Mesh),
    /// Add articles to a corpus, oldest file first: for one article, the later file wins
    Articles(articles::Articles),
    /// Import your own vocabulary from a table, to look for in place of MeSH
    Labels(labels::Labels),
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (Self::Mesh(mesh::Mesh { files, .. })
        | Self::Articles(articles::Articles { files, .. })
        | Self::Labels(labels::Labels { files, .. })) = &self;
        // The list is read first: the command that writes it may need the workspace.
        let paths = files.paths()?;
        if paths.is_empty() {
            context.warn("the list names no file, so nothing was imported");
            return Ok(());
        }
        let workspace = match &self {
            Self::Articles(articles) if articles.share.task.is_some() => {
                if !articles.share.task.is_some_and(|task| task.has_company()) {
                    context.create()?;
                }
                articles.share.edit(context)?
            }
            _ => context.create()?,
        };
        match self {
            Self::Mesh(mesh) => add_mesh(
                context,
                &workspace,
                mesh.release,
                &paths,
                mesh.files.encoding,
            ),
            Self::Articles(articles) => add_articles(
                context,
                &workspace,
                &articles.corpus,
                &paths,
                &articles.options(),
            ),
            Self::Labels(labels) => labels.run(context, &workspace, &paths),
        }
    }
}

#[derive(clap::Args)]
struct Files {
    /// Files or folders: plain, gzip, zip or tar. Their content tells the format
    #[arg(required_unless_present = "files_from", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// A file with one path on each line; - is standard input
    #[arg(long, value_name = "LIST")]
    files_from: Option<PathBuf>,

    /// The files' encoding, such as latin1 [default: UTF-8]
    #[arg(long)]
    encoding: Option<Encoding>,
}

impl Files {
    fn paths(&self) -> anyhow::Result<Vec<PathBuf>> {
        let Some(list) = &self.files_from else {
            return Ok(self.files.clone());
        };
        let text = if list == "-" {
            io::read_to_string(io::stdin())
        } else {
            fs::read_to_string(list)
        };
        let text = text.with_context(|| format!("cannot read the list {}", list.display()))?;
        let listed = text
            .trim_start_matches('\u{feff}')
            .lines()
            .filter(|line| !line.trim().is_empty());
        Ok(self
            .files
            .iter()
            .cloned()
            .chain(listed.map(PathBuf::from))
            .collect())
    }
}
