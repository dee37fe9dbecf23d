//! `litlabel import`.

use std::path::PathBuf;

use indicatif::HumanCount;
use litlabel_core::{Release, Split};
use litlabel_ingest::{ArticleOptions, Encoding, import_articles, import_mesh};
use litlabel_mesh::link_headings;
use litlabel_store::{Key, Kind, Outcome, Workspace};

use super::{DEFAULT_NAME, name, unchanged};
use crate::{context::Context, output::counted};

#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  litlabel import mesh --release 2019 desc2019.gz supp2019.gz
  litlabel import articles pubmed19n0001.xml.gz")]
pub enum Import {
    /// Import a release's desc, supp and qual XML: plain, gzip or zip
    Mesh(Mesh),
    /// Add PubMed XML or BioASQ JSON to a corpus: plain, gzip or zip
    Articles(Articles),
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import mesh --release 2018 desc2018.gz supp2018.gz qual2018.xml
  litlabel import mesh --release 2019 desc2019.zip")]
pub struct Mesh {
    /// The release's year
    #[arg(long, value_name = "YEAR")]
    pub release: Release,

    /// The files, told apart by their content. Each replaces the release's file of its kind
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// The files' encoding, such as latin1 [default: UTF-8]
    #[arg(long)]
    pub encoding: Option<Encoding>,
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import articles baseline/*.xml.gz updatefiles/*.xml.gz
  litlabel import articles allMeSH_2022.zip --corpus bioasq --encoding latin1")]
pub struct Articles {
    /// The files, oldest first: for one article, the later file wins
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The corpus to add to
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    corpus: String,

    /// Mark the articles as train, dev or test
    #[arg(long)]
    split: Option<Split>,

    /// The files' encoding, such as latin1 [default: UTF-8]
    #[arg(long)]
    encoding: Option<Encoding>,
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let workspace = Workspace::create(context.root())?;
        match self {
            Self::Mesh(mesh) => mesh.run(context, &workspace),
            Self::Articles(Articles { files, corpus, split, encoding }) => {
                add_articles(context, &workspace, &corpus, &files, &ArticleOptions { split, encoding })
            }
        }
    }
}

impl Mesh {
    pub fn run(&self, context: &Context, workspace: &Workspace) -> anyhow::Result<()> {
        let outcome = import_mesh(workspace, self.release, &self.files, self.encoding, &context.progress)?.outcome;
        let counts = outcome.artifact.counts();
        let tables =
            [("descriptors", "descriptor"), ("supplementary", "supplementary record"), ("qualifiers", "qualifier")];
        let held = tables.iter().filter(|(table, _)| counts.get(table) > 0);
        let held: Vec<_> = held.map(|(table, noun)| counted(counts.get(table), noun)).collect();
        context.say(format_args!("MeSH {}: {}{}", self.release, held.join(", "), unchanged(&outcome)));

        // Nothing inside a file says which release it is.
        for file in self.files.iter().filter_map(|path| path.file_name()?.to_str()) {
            let year = ["desc", "supp", "qual"].iter().find_map(|kind| file.strip_prefix(kind)?.get(..4)?.parse().ok());
            if year.is_some_and(|year: Release| year != self.release) {
                context.warn(format_args!("{file} was imported as release {}, despite its name", self.release));
            }
        }
        for corpus in workspace.list(Kind::Corpus)? {
            if let Key::Corpus(name) = corpus.key() {
                link_headings(workspace, name)?;
            }
        }
        Ok(())
    }
}

pub fn add_articles(
    context: &Context,
    workspace: &Workspace,
    corpus: &str,
    files: &[PathBuf],
    options: &ArticleOptions,
) -> anyhow::Result<()> {
    let import = import_articles(workspace, corpus, files, options, &context.progress)?;
    let read = |name| import.read.get(name);
    context.say(format_args!(
        "Read {}: {} with an abstract, {} indexed with {}; {}",
        counted(read("records"), "record"),
        HumanCount(read("with_abstract")),
        HumanCount(read("indexed")),
        counted(read("headings"), "heading"),
        counted(read("deletions"), "deletion"),
    ));
    let live = counted(import.outcome.artifact.counts().get("live"), "article");
    context.say(format_args!("Corpus `{corpus}`: {live}{}", unchanged(&import.outcome)));
    let links = link_headings(workspace, corpus)?;
    if !workspace.list(Kind::Mesh)?.is_empty() {
        report_unresolved(context, &links);
    }
    Ok(())
}

pub fn report_unresolved(context: &Context, links: &Outcome) {
    let counts = links.artifact.counts();
    if counts.get("unresolved") > 0 {
        context.warn(format_args!(
            "no imported release knows {} ({}); such headings are kept as names\n  \
             help: see them with `litlabel sql 'FROM heading_names WHERE ui IS NULL'`",
            counted(counts.get("unresolved"), "heading name"),
            counted(counts.get("unresolved_uses"), "use"),
        ));
    }
}
