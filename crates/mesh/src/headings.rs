//! Resolves the headings that a corpus gives by name, across renamings.
//!
//! A file uses the names of some year, and does not say which. So every imported release is tried,
//! starting with the one that knows the most of the corpus's names: that settles a name which has
//! passed from one descriptor to another. Entry terms come after all preferred names.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use litlabel_core::{Descriptor, Supplementary, Ui};
use litlabel_store::{
    Artifact, Counts, Fingerprint, HeadingLink, HeadingUse, Key, Kind, Outcome, StoreError,
    Summary, Table, Workspace,
};
use serde::Deserialize;

use crate::vocabulary::fold;

#[derive(Deserialize)]
struct Named {
    ui: Ui,
    name: String,
    terms: Vec<String>,
}

/// Those names and entry terms of one table of one release that the corpus uses.
#[derive(Default)]
struct Known {
    names: HashMap<String, Ui>,
    terms: HashMap<String, Ui>,
}

/// Brings a corpus's links up to date with it and with the imported releases. The counts `unresolved`
/// and `unresolved_uses` are of the headings' names that no release knows, and of their occurrences.
pub fn link_headings(workspace: &Workspace, corpus: &str) -> Result<Outcome, StoreError> {
    let articles = workspace.get(&Key::Corpus(corpus.into()))?;
    let uses: Vec<_> = articles.parts(HeadingUse::NAME).collect();
    let releases = if uses.is_empty() {
        Vec::new()
    } else {
        workspace.list(Kind::Mesh)?
    };
    let fingerprint = Fingerprint::of(&(
        &uses,
        releases
            .iter()
            .map(Artifact::fingerprint)
            .collect::<Vec<_>>(),
    ));

    workspace.ensure(Key::Headings(corpus.into()), &fingerprint, |draft| {
        let shard = draft.shard::<StoreError>(&fingerprint, "", |shard| {
            let mut totals = BTreeMap::<(bool, String), u64>::new();
            for part in &uses {
                for row in articles.read::<HeadingUse>(part)? {
                    *totals.entry((row.supplementary, row.name)).or_default() += row.uses;
                }
            }
            let wanted = totals.keys().map(|(_, name)| fold(name)).collect();
            let descriptors = known(&releases, Descriptor::NAME, &wanted)?;
            let has_substances = totals.keys().any(|&(supplementary, _)| supplementary);
            let records = known(
                if has_substances { &releases } else { &[] },
                Supplementary::NAME,
                &wanted,
            )?;

            let mut table = shard.table()?;
            for ((supplementary, name), uses) in totals {
                let folded = fold(&name);
                // A record that has since become a descriptor is still the record here.
                let record = supplementary.then(|| resolve(&records, &folded)).flatten();
                let ui = record.or_else(|| resolve(&descriptors, &folded)).cloned();
                if !supplementary {
                    shard.count("names", 1);
                    shard.count("unresolved", ui.is_none().into());
                    shard.count(
                        "unresolved_uses",
                        if ui.is_none() { uses as usize } else { 0 },
                    );
                }
                table.push(&HeadingLink {
                    name,
                    supplementary,
                    ui,
                    uses,
                })?;
            }
            table.finish()
        })?;
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total([&shard]));
        draft.publish(vec![shard], summary)
    })
}

/// The best-fitting release first; of equals, the older.
fn known(
    releases: &[Artifact],
    table: &str,
    wanted: &HashSet<String>,
) -> Result<Vec<Known>, StoreError> {
    let mut all = Vec::new();
    for release in releases {
        let mut known = Known::default();
        for part in release.parts(table) {
            for record in release.read::<Named>(part)? {
                let used = |text: &String| {
                    Some(fold(text))
                        .filter(|text| wanted.contains(text))
                        .zip(Some(&record.ui))
                };
                known
                    .names
                    .extend(used(&record.name).map(|(name, ui)| (name, ui.clone())));
                known.terms.extend(
                    record
                        .terms
                        .iter()
                        .filter_map(used)
                        .map(|(term, ui)| (term, ui.clone())),
                );
            }
        }
        all.push(known);
    }
    all.sort_by_key(|known| Reverse(known.names.len()));
    Ok(all)
}

fn resolve<'a>(releases: &'a [Known], name: &str) -> Option<&'a Ui> {
    let by_name = releases.iter().find_map(|known| known.names.get(name));
    by_name.or_else(|| releases.iter().find_map(|known| known.terms.get(name)))
}
