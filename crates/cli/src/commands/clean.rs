//! `litlabel clean`.

use indicatif::DecimalBytes;
use litlabel_store::Workspace;
use serde_json::json;

use crate::{context::Context, output::counted};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel clean
  litlabel clean --cache --dry-run

It removes replaced parts, and the unfinished work of interrupted commands other than `train`.")]
pub struct Clean {
    /// Also remove all embeddings and candidates, which later runs make again
    #[arg(long)]
    cache: bool,
    /// Only say how much would be freed
    #[arg(long)]
    dry_run: bool,
}

impl Clean {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (verb, files) = match self.dry_run {
            true => (
                "Would free",
                Workspace::open(context.root())?.dispensable(self.cache)?,
            ),
            false => ("Freed", context.edit()?.clean(self.cache)?),
        };
        let bytes = files.iter().map(|(_, bytes)| bytes).sum();
        context.result(json!({"files": files.len(), "bytes": bytes}));
        context.say(format_args!(
            "{verb} {} in {}",
            DecimalBytes(bytes),
            counted(files.len() as u64, "file")
        ));
        Ok(())
    }
}
