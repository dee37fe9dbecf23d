//! Finds what a job looks for: a release's new descriptors, or a user's own labels.

use litlabel_core::{Advice, Label, OwnLabel, Release, terms::add_longer_terms};
use litlabel_mesh::{diff_releases, new_labels, previous_release};
use litlabel_store::{Artifact, Key, Provenance, Source, Workspace};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::{Event, Warning},
    reports::DiffReport,
    spec::runs::LabelSource,
    text::counted,
};

/// The parameter of a run or a dataset that holds the release whose new descriptors it is about.
pub(crate) const RELEASE: &str = "release";

/// The labels of a job.
pub(crate) struct LabelSet {
    /// Names their candidates in the workspace.
    pub name: String,
    pub labels: Vec<Label>,
    /// None if they are the user's own.
    pub release: Option<Release>,
    /// The vocabulary, or the two releases. The diff is not among them: a release has only one, which
    /// a job with another older release replaces.
    pub sources: Vec<Source>,
}

impl LabelSet {
    pub fn read(context: Context<'_>, workspace: &Workspace, source: &LabelSource) -> Result<Self> {
        match source {
            LabelSource::Mesh { release, since } => {
                Self::new_descriptors(context, workspace, *release, *since)
            }
            LabelSource::Vocabulary(name) => Self::vocabulary(workspace, name),
        }
    }

    /// Compares the releases, if that is still to do.
    pub fn new_descriptors(
        context: Context<'_>,
        workspace: &Workspace,
        release: Release,
        since: Option<Release>,
    ) -> Result<Self> {
        let since = match since {
            Some(since) => since,
            None => previous_release(workspace, release)?,
        };
        compare(context, workspace, since, release)?;
        Ok(Self {
            name: release.to_string(),
            labels: new_labels(workspace, release)?,
            release: Some(release),
            sources: vec![
                workspace.get(&Key::Mesh(since))?.as_source(),
                workspace.get(&Key::Mesh(release))?.as_source(),
            ],
        })
    }

    fn vocabulary(workspace: &Workspace, name: &str) -> Result<Self> {
        let vocabulary = workspace.get(&Key::Vocabulary(name.into()))?;
        let mut labels = Vec::new();
        let mut all_terms = Vec::new();
        for row in vocabulary.rows::<OwnLabel>()? {
            let label = Label {
                vocabulary: Some(name.into()),
                ..Label::from(row)
            };
            all_terms.extend(label.terms.clone());
            labels.push(label);
        }
        let all_terms: Vec<_> = all_terms.iter().map(String::as_str).collect();
        add_longer_terms(&mut labels, &all_terms)?;
        Ok(Self {
            name: format!("labels {name}"),
            labels,
            release: None,
            sources: vec![vocabulary.as_source()],
        })
    }

    /// Keeps the labels with these ids or names, in any letter case. An empty list keeps all.
    pub fn keep_only(&mut self, wanted: &[String]) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let is_named = |label: &Label, text: &str| {
            is_same_name(text, &label.id) || is_same_name(text, &label.name)
        };
        for text in wanted {
            if !self.labels.iter().any(|label| is_named(label, text)) {
                return Err(self.unknown_label(text));
            }
        }
        self.labels
            .retain(|label| wanted.iter().any(|text| is_named(label, text)));
        self.name.push_str(" chosen");
        Ok(())
    }

    fn unknown_label(&self, text: &str) -> Error {
        let has_term = |label: &&Label| label.terms.iter().any(|term| is_same_name(text, term));
        let advice = match self.labels.iter().find(has_term) {
            Some(label) => Advice::UseLabelName(label.name.clone()),
            None if self.release.is_some() => Advice::ListNewDescriptors,
            None => Advice::General("give a name as it stands in the imported file"),
        };
        let problem = match self.release {
            Some(release) => format!("`{text}` is not new in MeSH {release}"),
            None => format!("`{text}` is not one of your labels"),
        };
        Error::refused(problem).advising(advice)
    }

    /// What a run of these labels records of them.
    pub fn provenance(&self) -> Provenance {
        let release = self.release.map(|year| (RELEASE.into(), year.to_string()));
        Provenance {
            spec: None,
            sources: self.sources.clone(),
            parameters: release.into_iter().collect(),
        }
    }
}

fn is_same_name(typed: &str, name: &str) -> bool {
    name.to_lowercase() == typed.trim().to_lowercase()
}

/// Stores the diff of two releases, unless it is there.
pub(crate) fn compare(
    context: Context<'_>,
    workspace: &Workspace,
    old: Release,
    new: Release,
) -> Result<DiffReport> {
    if old >= new {
        let advice = Advice::General("the first must be the older release");
        return Err(Error::refused(format!("cannot compare {old} with {new}")).advising(advice));
    }
    let outcome = diff_releases(workspace, old, new)?;
    let counts = outcome.artifact.counts();
    let report = DiffReport {
        old,
        new,
        added: counts.get("new"),
        deleted: counts.get("deleted"),
        renamed: counts.get("renamed"),
        moved: counts.get("moved"),
        published: (&outcome).into(),
    };
    context.observer.event(Event::Compared(&report));
    if counts.get("old_supplementary") == 0 {
        context.observer.warn(Warning::with_advice(
            format!(
                "MeSH {old} has no supp file, so promoted supplementary records and their hosts may \
                 be missed"
            ),
            Advice::ImportSupplementary(old),
        ));
    }
    let unresolved = counts.get("unresolved_links");
    if unresolved > 0 {
        let links = counted(unresolved, "link");
        context.observer.warn(Warning::with_advice(
            format!("no descriptor of MeSH {old} was found for {links}"),
            Advice::ListUnresolvedHosts,
        ));
    }
    Ok(report)
}

/// Makes the stored diff the one that a run or a dataset was made with, since a later job may have
/// compared the same release with another.
pub(crate) fn republish_diff_for(workspace: &Workspace, artifact: &Artifact) -> Result<()> {
    let sources = &artifact.summary().sources;
    let releases: Vec<_> = sources
        .iter()
        .filter_map(|source| source.key.mesh_release())
        .collect();
    if let [old, new] = releases[..] {
        diff_releases(workspace, old, new)?;
    }
    Ok(())
}
