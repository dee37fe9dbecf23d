//! `litlabel import mesh`.

use std::path::PathBuf;

use litlabel_engine::{ImportMeshSpec, Release};

use super::files::FileOptions;
use crate::{context::Context, show::imports};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel import mesh --release 2018 desc2018.gz supp2018.gz qual2018.xml
  litlabel import mesh --release 2019 desc2019.zip")]
pub struct Mesh {
    /// The release's year
    #[arg(long, value_name = "YEAR")]
    release: Release,

    #[command(flatten)]
    pub files: FileOptions,
}

impl Mesh {
    pub fn run(self, context: &Context, files: Vec<PathBuf>) -> anyhow::Result<()> {
        let spec = ImportMeshSpec {
            release: self.release,
            files,
            encoding: self.files.encoding,
        };
        import(context, &spec)
    }
}

pub fn import(context: &Context, spec: &ImportMeshSpec) -> anyhow::Result<()> {
    let console = &context.console;
    let report = context.project.import_mesh(spec, console)?;
    console.record_report(&report);
    console.record_published(&report.published);
    console.say(imports::mesh(&report));
    Ok(())
}
