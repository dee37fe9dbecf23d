//! What a command looks for: a release's new descriptors, or a user's own labels.

use indicatif::HumanCount;
use litlabel_core::{Label, OwnLabel, Release};
use litlabel_dataset::select_candidates;
use litlabel_mesh::{link_headings, new_labels, previous_release};
use litlabel_store::{Artifact, Corpus, HeadingLinks, Key, Workspace};

use super::{DEFAULT_NAME, diff, import::report_unresolved, name, unchanged};
use crate::{context::Context, output::counted};

#[derive(clap::Args)]
pub struct Targets {
    /// The release whose new descriptors are looked for
    #[arg(value_name = "YEAR")]
    release: Option<Release>,

    /// The release to compare it with [default: the latest imported one before it]
    #[arg(long, value_name = "YEAR", requires = "release")]
    since: Option<Release>,

    /// Look for your own labels instead, in every article
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = DEFAULT_NAME, value_parser = name)]
    labels: Option<String>,
}

impl Targets {
    pub fn release(release: Release) -> Self {
        Self { release: Some(release), since: None, labels: None }
    }

    /// The labels and their candidates, after running whatever is missing of the stages before.
    pub fn candidates(
        &self,
        context: &Context,
        workspace: &Workspace,
        corpus: &Corpus,
    ) -> anyhow::Result<(Vec<Label>, Artifact)> {
        let (name, labels, links) = match self.release {
            Some(release) => {
                let labels = new_descriptors(context, workspace, release, self.since)?.1;
                (release.to_string(), labels, Some(heading_links(context, workspace, corpus)?))
            }
            None => {
                let name = self.labels.as_deref().unwrap_or(DEFAULT_NAME);
                let own = workspace.get(&Key::Vocabulary(name.into()))?.rows::<OwnLabel>()?;
                (format!("labels {name}"), own.into_iter().map(Label::from).collect(), None)
            }
        };
        let candidates = select_candidates(workspace, corpus, links.as_ref(), &name, &labels, &context.progress)?;
        let counts = candidates.artifact.counts();
        context.say(format_args!(
            "Candidates: {} of label and article, in {} of {}{}",
            counted(counts.get("pairs"), "pair"),
            HumanCount(counts.get("articles")),
            counted(corpus.live(), "article"),
            unchanged(&candidates),
        ));
        if links.is_some() && corpus.indexed() > 0 && corpus.indexed() < corpus.live() {
            context.warn(format_args!(
                "{} without headings cannot be chosen by host\n  \
                 help: in a corpus where no article has headings, every article is a candidate",
                counted(corpus.live() - corpus.indexed(), "article")
            ));
        }
        Ok((labels, candidates.artifact))
    }
}

/// The older release, and the descriptors that are new since.
pub fn new_descriptors(
    context: &Context,
    workspace: &Workspace,
    release: Release,
    since: Option<Release>,
) -> anyhow::Result<(Release, Vec<Label>)> {
    let since = since.map_or_else(|| previous_release(workspace, release), Ok)?;
    diff::compare(context, workspace, since, release)?;
    Ok((since, new_labels(workspace, release)?))
}

pub fn heading_links(context: &Context, workspace: &Workspace, corpus: &Corpus) -> anyhow::Result<HeadingLinks> {
    let links = link_headings(workspace, corpus.name())?;
    report_unresolved(context, &links);
    Ok(HeadingLinks::read(&links.artifact)?)
}
