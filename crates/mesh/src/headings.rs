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
    Artifact, Counts, Fingerprint, HeadingLink, HeadingUse, Key, Kind, Outcome, Part, ShardWriter,
    StoreError, Summary, Table, Workspace,
};
use serde::Deserialize;

use crate::lookup::fold_name;

/// The columns that descriptors and supplementary records share.
#[derive(Deserialize)]
struct NamedRecord {
    ui: Ui,
    name: String,
    terms: Vec<String>,
}

/// A name as a corpus spells it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct UsedName {
    /// Whether it is listed among the substances, and not among the headings.
    supplementary: bool,
    name: String,
}

/// Those names and entry terms of one table of one release that the corpus uses, folded.
#[derive(Default)]
struct KnownNames {
    names: HashMap<String, Ui>,
    terms: HashMap<String, Ui>,
}

/// Brings a corpus's links up to date with it and with the imported releases. The counts `unresolved`
/// and `unresolved_uses` are of the headings' names that no release knows, and of their occurrences.
pub fn link_headings(workspace: &Workspace, corpus: &str) -> Result<Outcome, StoreError> {
    let articles = workspace.get(&Key::Corpus(corpus.into()))?;
    let use_parts: Vec<_> = articles.parts(HeadingUse::NAME).collect();
    let releases = if use_parts.is_empty() {
        Vec::new()
    } else {
        workspace.list(Kind::Mesh)?
    };
    let release_fingerprints: Vec<_> = releases.iter().map(Artifact::fingerprint).collect();
    let fingerprint = Fingerprint::of(&(&use_parts, release_fingerprints));

    workspace.ensure(Key::Headings(corpus.into()), &fingerprint, |draft| {
        let shard = draft.shard::<StoreError>(&fingerprint, "", |shard| {
            write_links(count_uses(&articles, &use_parts)?, &releases, shard)
        })?;
        let summary = Summary::new(fingerprint.clone()).counting(Counts::total([&shard]));
        draft.publish(vec![shard], summary)
    })
}

fn count_uses(articles: &Artifact, parts: &[&Part]) -> Result<BTreeMap<UsedName, u64>, StoreError> {
    let mut totals = BTreeMap::new();
    for part in parts {
        for row in articles.read::<HeadingUse>(part)? {
            let name = UsedName {
                supplementary: row.supplementary,
                name: row.name,
            };
            *totals.entry(name).or_default() += row.uses;
        }
    }
    Ok(totals)
}

fn write_links(
    use_counts: BTreeMap<UsedName, u64>,
    releases: &[Artifact],
    shard: &ShardWriter<'_>,
) -> Result<(), StoreError> {
    let wanted = use_counts
        .keys()
        .map(|used| fold_name(&used.name))
        .collect();
    let descriptors = read_known_names(releases, Descriptor::NAME, &wanted)?;
    let records = if use_counts.keys().any(|used| used.supplementary) {
        read_known_names(releases, Supplementary::NAME, &wanted)?
    } else {
        Vec::new()
    };

    let mut table = shard.table()?;
    for (
        UsedName {
            supplementary,
            name,
        },
        uses,
    ) in use_counts
    {
        let folded = fold_name(&name);
        let ui = if supplementary {
            // A record that has since become a descriptor is still the record here.
            resolve(&records, &folded).or_else(|| resolve(&descriptors, &folded))
        } else {
            resolve(&descriptors, &folded)
        };
        if !supplementary {
            let unresolved_uses = if ui.is_none() { uses as usize } else { 0 };
            shard.count("names", 1);
            shard.count("unresolved", ui.is_none().into());
            shard.count("unresolved_uses", unresolved_uses);
        }
        table.push(&HeadingLink {
            name,
            supplementary,
            ui: ui.cloned(),
            uses,
        })?;
    }
    table.finish()
}

/// For each release, the `wanted` names that it knows. The release that knows the most comes first;
/// of equals, the older.
fn read_known_names(
    releases: &[Artifact],
    table: &str,
    wanted: &HashSet<String>,
) -> Result<Vec<KnownNames>, StoreError> {
    let mut by_release = Vec::new();
    for release in releases {
        let mut known = KnownNames::default();
        for part in release.parts(table) {
            for record in release.read::<NamedRecord>(part)? {
                known.add(&record, wanted);
            }
        }
        by_release.push(known);
    }
    by_release.sort_by_key(|known| Reverse(known.names.len()));
    Ok(by_release)
}

impl KnownNames {
    fn add(&mut self, record: &NamedRecord, wanted: &HashSet<String>) {
        let name = fold_name(&record.name);
        if wanted.contains(&name) {
            self.names.insert(name, record.ui.clone());
        }
        for term in &record.terms {
            let term = fold_name(term);
            if wanted.contains(&term) {
                self.terms.insert(term, record.ui.clone());
            }
        }
    }
}

fn resolve<'a>(releases: &'a [KnownNames], name: &str) -> Option<&'a Ui> {
    let by_name = releases.iter().find_map(|known| known.names.get(name));
    by_name.or_else(|| releases.iter().find_map(|known| known.terms.get(name)))
}
