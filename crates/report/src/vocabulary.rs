//! Where a run's labels come from: a release and its changes, or a user's vocabulary.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Change, Descriptor, Host, NewDescriptor, Origin, OwnLabel, Release, Ui};
use litlabel_store::{Artifact, HIDDEN_FROM, Key, Source, StoreError, Workspace};

use crate::subject::Subject;

#[derive(Default)]
pub(crate) struct Vocabulary {
    /// None unless the run's labels are the new descriptors of a release.
    pub diff: Option<ReleaseDiff>,
    /// By the label's id.
    labels: HashMap<String, LabelInfo>,
}

pub(crate) struct ReleaseDiff {
    pub old: String,
    pub new: Release,
    pub changes: Vec<Change>,
}

#[derive(Default)]
struct LabelInfo {
    definition: Option<String>,
    origin: Option<Origin>,
    host_names: BTreeMap<Ui, String>,
}

impl Vocabulary {
    /// Whatever has been removed from the workspace since the run is left out.
    pub fn read(workspace: &Workspace, subject: &Subject<'_>) -> Result<Self, StoreError> {
        let mut vocabulary = Self::default();
        let mut year = subject
            .parameter("release")
            .or(subject.parameter(HIDDEN_FROM))
            .map(str::to_owned);
        for Source { key, .. } in &subject.run.artifact().summary().sources {
            let Some(source) = workspace.find(key)? else {
                continue;
            };
            match source.key() {
                Key::Dataset(_) => year = source.parameter("release").map(str::to_owned),
                Key::Vocabulary(_) => {
                    for label in source.rows::<OwnLabel>()? {
                        vocabulary.info_mut(&label.name).definition = label.definition;
                    }
                }
                _ => {}
            }
        }
        let Some(release) = year.and_then(|year| year.parse().ok()) else {
            return Ok(vocabulary);
        };
        if let Some(mesh) = workspace.find(&Key::Mesh(release))? {
            for descriptor in mesh.rows::<Descriptor>()? {
                vocabulary.info_mut(descriptor.ui.as_str()).definition = descriptor.scope_note;
            }
        }
        // A backtest's labels are old descriptors, of which the diff says nothing.
        if let Some(diff) = workspace.find(&Key::Diff(release))?
            && !subject.is_backtest()
        {
            vocabulary.add_diff(&diff, release)?;
        }
        Ok(vocabulary)
    }

    fn add_diff(&mut self, diff: &Artifact, release: Release) -> Result<(), StoreError> {
        for new in diff.rows::<NewDescriptor>()? {
            self.info_mut(new.ui.as_str()).origin = Some(new.origin);
        }
        for link in diff.rows::<Host>()? {
            if let (Some(host), Some(name)) = (link.host_ui, link.host_name) {
                self.info_mut(link.ui.as_str())
                    .host_names
                    .insert(host, name);
            }
        }
        self.diff = Some(ReleaseDiff {
            old: diff.parameter("old").unwrap_or_default().into(),
            new: release,
            changes: diff.rows()?,
        });
        Ok(())
    }

    fn info_mut(&mut self, label: &str) -> &mut LabelInfo {
        self.labels.entry(label.into()).or_default()
    }

    pub fn definition(&self, label: &str) -> Option<&str> {
        self.labels.get(label)?.definition.as_deref()
    }

    pub fn origin(&self, label: &str) -> Option<Origin> {
        self.labels.get(label)?.origin
    }

    /// The name of each of a label's hosts, by its UI.
    pub fn hosts(&self, label: &str) -> &BTreeMap<Ui, String> {
        static NONE: BTreeMap<Ui, String> = BTreeMap::new();
        self.labels
            .get(label)
            .map_or(&NONE, |info| &info.host_names)
    }

    /// How many of the release's new descriptors have this origin.
    pub fn count_with_origin(&self, origin: Origin) -> usize {
        self.labels
            .values()
            .filter(|info| info.origin == Some(origin))
            .count()
    }
}
