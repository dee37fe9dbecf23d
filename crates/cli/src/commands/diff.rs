//! `litlabel diff`.

use litlabel_engine::{DiffSpec, Release};

use crate::{context::Context, show::text::table};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel diff 2018 2019
  litlabel diff 2018 2019 && litlabel sql new-descriptors")]
pub struct Diff {
    /// The older release
    old: Release,

    /// The newer release
    new: Release,
}

impl Diff {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let spec = DiffSpec {
            old: self.old,
            new: self.new,
        };
        let console = &context.console;
        let report = context.project.diff(&spec, console)?;
        console.record_report(&report);
        let origins = report.origins.iter();
        let rows = origins.map(|row| vec![row.origin.to_string(), row.descriptors.to_string()]);
        console.say(table(&["origin", "new descriptors"], rows));
        Ok(())
    }
}
