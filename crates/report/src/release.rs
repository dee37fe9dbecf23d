//! Where a run's labels come from: a release and its changes, or a user's vocabulary.

use std::collections::{BTreeMap, HashMap};

use litlabel_core::{Change, Descriptor, Host, NewDescriptor, Origin, OwnLabel, Release, Ui};
use litlabel_store::{Artifact, HIDDEN_FROM, Key, StoreError, Workspace};

#[derive(Default)]
pub(crate) struct Background {
    pub diff: Option<Diff>,
    /// By the label's id.
    pub labels: HashMap<String, About>,
}

pub(crate) struct Diff {
    pub old: String,
    pub new: Release,
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub(crate) struct About {
    pub definition: Option<String>,
    pub origin: Option<Origin>,
    /// With their names.
    pub hosts: BTreeMap<Ui, String>,
}

impl Background {
    pub fn read(workspace: &Workspace, run: &Artifact) -> Result<Self, StoreError> {
        let mut found = Self::default();
        let mut release = run
            .parameter("release")
            .or(run.parameter(HIDDEN_FROM))
            .and_then(|year| year.parse().ok());
        for source in run
            .summary()
            .sources
            .iter()
            .filter_map(|(key, _)| workspace.find(key).transpose())
        {
            let source = source?;
            match source.key() {
                Key::Dataset(_) => {
                    release = source
                        .parameter("release")
                        .and_then(|year| year.parse().ok())
                }
                Key::Vocabulary(_) => {
                    let about = |label: OwnLabel| {
                        (
                            label.name,
                            About {
                                definition: label.definition,
                                ..About::default()
                            },
                        )
                    };
                    found.labels.extend(source.rows()?.into_iter().map(about));
                }
                _ => {}
            }
        }
        let Some(release) = release else {
            return Ok(found);
        };
        for Descriptor { ui, scope_note, .. } in workspace
            .find(&Key::Mesh(release))?
            .map_or(Ok(Vec::new()), |mesh| mesh.rows())?
        {
            found.about(&ui).definition = scope_note;
        }
        if let Some(diff) = workspace
            .find(&Key::Diff(release))?
            .filter(|_| run.parameter(HIDDEN_FROM).is_none())
        {
            diff.rows::<NewDescriptor>()?
                .into_iter()
                .for_each(|new| found.about(&new.ui).origin = Some(new.origin));
            diff.rows::<Host>()?.into_iter().for_each(|link| {
                found
                    .about(&link.ui)
                    .hosts
                    .extend(link.host_ui.zip(link.host_name))
            });
            found.diff = Some(Diff {
                old: diff.parameter("old").unwrap_or_default().into(),
                new: release,
                changes: diff.rows()?,
            });
        }
        Ok(found)
    }

    fn about(&mut self, ui: &Ui) -> &mut About {
        self.labels.entry(ui.to_string()).or_default()
    }

    pub fn hosts(&self, label: &str) -> impl Iterator<Item = (&Ui, &String)> {
        self.labels
            .get(label)
            .into_iter()
            .flat_map(|about| &about.hosts)
    }
}
