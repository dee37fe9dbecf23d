//! `litlabel diff`.

use anyhow::ensure;
use indicatif::HumanCount;
use litlabel_core::{NewDescriptor, Origin, Release};
use litlabel_mesh::diff_releases;
use litlabel_store::{Artifact, Workspace};

use crate::{
    context::Context,
    output::{counted, table},
};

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
        let workspace = context.edit()?;
        let diff = compare(context, &workspace, self.old, self.new)?;
        let new = diff.rows::<NewDescriptor>()?;
        let rows = Origin::ALL.map(|origin| {
            vec![
                origin.to_string(),
                new.iter()
                    .filter(|descriptor| descriptor.origin == origin)
                    .count()
                    .to_string(),
            ]
        });
        context.say(table(&["origin", "new descriptors"], rows));
        Ok(())
    }
}

pub fn compare(
    context: &Context,
    workspace: &Workspace,
    old: Release,
    new: Release,
) -> anyhow::Result<Artifact> {
    ensure!(
        old < new,
        "cannot compare {old} with {new}\n  help: the first must be the older release"
    );
    let outcome = diff_releases(workspace, old, new)?;
    let counts = outcome.artifact.counts();
    let [added, deleted, renamed, moved] =
        ["new", "deleted", "renamed", "moved"].map(|kind| HumanCount(counts.get(kind)));
    context.say(format_args!(
        "MeSH {old} to {new}: {added} new, {deleted} deleted, {renamed} renamed, {moved} moved{}",
        context.outcome(&outcome)
    ));
    if counts.get("old_supplementary") == 0 {
        context.warn(format_args!(
            "MeSH {old} has no supp file, so promoted supplementary records and their hosts may be missed\n  \
             help: add it with `litlabel import mesh --release {old} supp{old}.gz`"
        ));
    }
    if counts.get("unresolved_links") > 0 {
        context.warn(format_args!(
            "no descriptor of MeSH {old} was found for {}\n  \
             help: see them with `litlabel sql 'FROM hosts WHERE host_ui IS NULL'`",
            counted(counts.get("unresolved_links"), "link")
        ));
    }
    Ok(outcome.artifact)
}
