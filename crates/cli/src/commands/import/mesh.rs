//! `litlabel import mesh`.

use std::path::PathBuf;

use litlabel_core::Release;
use litlabel_ingest::{Encoding, import_mesh};
use litlabel_mesh::link_headings;
use litlabel_store::{Key, Kind, Workspace};

use super::Files;
use crate::{context::Context, output::counted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import mesh --release 2018 desc2018.gz supp2018.gz qual2018.xml
  litlabel import mesh --release 2019 desc2019.zip")]
pub struct Mesh {
    /// The release's year
    #[arg(long, value_name = "YEAR")]
    pub(super) release: Release,

    #[command(flatten)]
    pub(super) files: Files,
}

pub fn add_mesh(
    context: &Context,
    workspace: &Workspace,
    release: Release,
    files: &[PathBuf],
    encoding: Option<Encoding>,
) -> anyhow::Result<()> {
    let outcome = import_mesh(workspace, release, files, encoding, &context.progress)?.outcome;
    let counts = outcome.artifact.counts();
    let tables = [
        ("descriptors", "descriptor"),
        ("supplementary", "supplementary record"),
        ("qualifiers", "qualifier"),
    ];
    let held = tables.iter().filter(|(table, _)| counts.get(table) > 0);
    let held: Vec<_> = held
        .map(|(table, noun)| counted(counts.get(table), noun))
        .collect();
    context.say(format_args!(
        "MeSH {}: {}{}",
        release,
        held.join(", "),
        context.outcome(&outcome)
    ));

    // Nothing inside a file says which release it is.
    for file in files.iter().filter_map(|path| path.file_name()?.to_str()) {
        let year = ["desc", "supp", "qual"]
            .iter()
            .find_map(|kind| file.strip_prefix(kind)?.get(..4)?.parse().ok());
        if year.is_some_and(|year: Release| year != release) {
            context.warn(format_args!(
                "{file} was imported as release {}, despite its name",
                release
            ));
        }
    }
    for corpus in workspace.list(Kind::Corpus)? {
        if let Key::Corpus(name) = corpus.key() {
            link_headings(workspace, name)?;
        }
    }
    Ok(())
}
