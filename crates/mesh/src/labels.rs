//! Makes the labels that methods look for from a stored diff.

use std::collections::{HashMap, HashSet};

use litlabel_core::{Descriptor, Host, HostSource, Label, LabelHost, NewDescriptor, Release, Ui};
use litlabel_store::{Key, Kind, StoreError, Table, Workspace};
use serde::Deserialize;

use crate::{error::MeshError, stage::year_before, thesaurus::Thesaurus};

/// The new descriptors of a release whose diff is stored, in the order of their UIs.
pub fn new_labels(workspace: &Workspace, release: Release) -> Result<Vec<Label>, MeshError> {
    let diff = workspace.get(&Key::Diff(release))?;
    let mut links = HashMap::<Ui, Vec<Host>>::new();
    for link in diff.rows::<Host>()? {
        links.entry(link.ui.clone()).or_default().push(link);
    }
    let thesaurus = Thesaurus::read(workspace, release)?;
    let old_release = diff
        .parameter("old")
        .and_then(|year| year.parse().ok())
        .unwrap_or(year_before(release));
    let first_releases = first_releases(workspace, old_release, release)?;
    let new_descriptors = diff.rows::<NewDescriptor>()?;

    let mut labels = Vec::new();
    for new in &new_descriptors {
        let Some(descriptor) = thesaurus.get(new.ui.as_str()) else {
            continue;
        };
        let first_release = first_releases.get(&new.ui).copied().unwrap_or(release);
        let mut label = Label {
            has_ground_truth: new.has_ground_truth,
            introduced: Some(year_introduced(descriptor, old_release, first_release)),
            ..Label::from(descriptor)
        };
        for link in links.remove(&new.ui).unwrap_or_default() {
            add_link(&mut label, link);
        }
        update_host_names(&mut label, &thesaurus);
        labels.push(label);
    }
    let new_uis: HashSet<_> = new_descriptors.iter().map(|new| &new.ui).collect();
    thesaurus.add_relatives(&mut labels, |ui| new_uis.contains(ui))?;
    Ok(labels)
}

/// The year in the descriptor's record, if the releases without and with it bear that out.
fn year_introduced(descriptor: &Descriptor, without: Release, first_with: Release) -> i32 {
    match descriptor.introduced {
        Some(year) if without.0 < year && year <= first_with.0 => year,
        _ => first_with.0,
    }
}

/// Of the imported releases between two others, the first that has each descriptor.
fn first_releases(
    workspace: &Workspace,
    since: Release,
    until: Release,
) -> Result<HashMap<Ui, Release>, StoreError> {
    #[derive(Deserialize)]
    struct Row {
        ui: Ui,
    }

    let mut first = HashMap::new();
    for artifact in workspace.list(Kind::Mesh)? {
        let &Key::Mesh(release) = artifact.key() else {
            continue;
        };
        if since < release && release < until {
            for row in artifact.columns::<Row>(Descriptor::NAME)? {
                first.entry(row.ui).or_insert(release);
            }
        }
    }
    Ok(first)
}

/// Adds the link's supplementary record and its host, unless the label has them.
fn add_link(label: &mut Label, link: Host) {
    if let Some(record) = link.supplementary_ui
        && !label.records.contains(&record)
    {
        label.records.push(record);
    }
    let Some((ui, name)) = link.host_ui.zip(link.host_name) else {
        return;
    };
    let index = match label.hosts.iter().position(|host| host.ui == ui) {
        Some(index) => index,
        None => {
            label.hosts.push(LabelHost {
                ui,
                terms: vec![name.clone()],
                name,
                ..LabelHost::default()
            });
            label.hosts.len() - 1
        }
    };
    if link.source == HostSource::EntryCombination {
        label.hosts[index]
            .replaced_qualifiers
            .extend(link.qualifier);
    }
}

/// A host that is still in the label's release takes its name and terms from there.
fn update_host_names(label: &mut Label, thesaurus: &Thesaurus) {
    for host in &mut label.hosts {
        if let Some(current) = thesaurus.get(host.ui.as_str()) {
            host.name = current.name.clone();
            host.terms = current.terms.clone();
        }
    }
}
