use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{
    ChangeKind, Descriptor, EntryCombination, HostSource, MappedHeading, Origin, Supplementary, Ui,
};

use crate::{Diff, compare};

fn descriptor(ui: &str, name: &str, tree_numbers: &[&str]) -> Descriptor {
    Descriptor {
        ui: ui.into(),
        name: name.into(),
        terms: vec![name.into()],
        tree_numbers: tree_numbers
            .iter()
            .map(|number| number.to_string())
            .collect(),
        ..Descriptor::default()
    }
}

fn previously_indexed(ui: &str, entries: &[&str]) -> Descriptor {
    let previous_indexing = entries.iter().map(|entry| entry.to_string()).collect();
    Descriptor {
        previous_indexing,
        ..descriptor(ui, ui, &[])
    }
}

/// Compares `old` with `old` plus `added`.
fn diff_after_adding(old: &[Descriptor], records: &[Supplementary], added: &[Descriptor]) -> Diff {
    compare(old, records, &[old, added].concat())
}

fn origins(diff: &Diff) -> Vec<Origin> {
    diff.new_descriptors
        .iter()
        .map(|descriptor| descriptor.origin)
        .collect()
}

fn hosts(diff: &Diff) -> Vec<(Option<&str>, HostSource)> {
    diff.hosts
        .iter()
        .map(|link| (link.host_ui.as_ref().map(|ui| ui.as_str()), link.source))
        .collect()
}

#[test]
fn renamed_descriptor_is_not_reported_as_new() {
    let old = [descriptor("D900001", "Moss", &["Z99.100"])];
    let new = [
        descriptor("D900001", "Mosses", &["Z99.200"]),
        descriptor("D900002", "Ferns", &["Z99.100"]),
    ];
    let diff = compare(&old, &[], &new);
    let changes: Vec<_> = diff
        .changes
        .iter()
        .map(|change| (change.ui.as_str(), change.kind))
        .collect();
    assert_eq!(
        changes,
        [
            ("D900001", ChangeKind::Renamed),
            ("D900001", ChangeKind::Moved),
            ("D900002", ChangeKind::New)
        ]
    );
}

#[test]
fn both_owners_of_a_tree_number_are_parents() {
    let old = [
        descriptor("D1", "A", &["Z99.100"]),
        descriptor("D2", "B", &["Z99.100"]),
    ];
    let diff = diff_after_adding(&old, &[], &[descriptor("D3", "C", &["Z99.100.5"])]);
    assert_eq!(origins(&diff), [Origin::BrandNew]);
    assert_eq!(
        hosts(&diff),
        [
            (Some("D1"), HostSource::Parent),
            (Some("D2"), HostSource::Parent)
        ]
    );
}

#[test]
fn a_new_parent_passes_the_search_on_to_its_own() {
    let old = [
        descriptor("D0", "Top", &["Z99"]),
        descriptor("D1", "A", &["Z99.1"]),
    ];
    let diff = diff_after_adding(
        &old,
        &[],
        &[
            descriptor("D2", "B", &["Z99.1.2"]),
            descriptor("D3", "C", &["Z99.1.2.3"]),
        ],
    );
    assert_eq!(hosts(&diff), [(Some("D1"), HostSource::Parent); 2]);
}

#[test]
fn a_concept_or_an_entry_term_is_promoted() {
    let mut old = descriptor("D1", "Brain Injuries", &[]);
    old.concepts = vec!["M1".into(), "M2".into()];
    old.terms.push("Brain Contusion".into());
    let concept = Descriptor {
        concepts: vec!["M2".into()],
        ..descriptor("D2", "Brain Injuries, Traumatic", &[])
    };
    let diff = diff_after_adding(
        &[old],
        &[],
        &[concept, descriptor("D3", "Brain Contusion", &[])],
    );
    assert_eq!(origins(&diff), [Origin::PromotedConcept; 2]);
    assert_eq!(hosts(&diff), [(Some("D1"), HostSource::Concept); 2]);
}

#[test]
fn a_gained_entry_combination_is_an_origin() {
    let cornea = descriptor("D1", "Cornea", &[]);
    let rule = EntryCombination {
        descriptor: "D1".into(),
        qualifier: "injuries".into(),
        replacement: "D2".into(),
    };
    let new = [
        Descriptor {
            entry_combinations: vec![rule],
            ..cornea.clone()
        },
        descriptor("D2", "Corneal Injuries", &[]),
    ];
    let diff = compare(&[cornea], &[], &new);
    assert_eq!(origins(&diff), [Origin::EntryCombination]);
    assert_eq!(hosts(&diff), [(Some("D1"), HostSource::EntryCombination)]);
    assert_eq!(diff.hosts[0].qualifier.as_deref(), Some("injuries"));
    assert!(diff.new_descriptors[0].has_ground_truth);
}

#[test]
fn a_deleted_descriptor_with_several_successors_was_split() {
    let old = [descriptor("D1", "Gizzard", &[])];
    let avian = previously_indexed("D2", &["Gizzard (1966-2018)"]);
    for note in [
        "2019; see GIZZARD 1966-2018",
        "2019; use GIZZARD 1966-2018",
        "2019; was GIZZARD 1966-2018",
    ] {
        let other = Descriptor {
            history_note: Some(note.into()),
            ..descriptor("D3", "Gizzard, Non-avian", &[])
        };
        let diff = compare(&old, &[], &[avian.clone(), other]);
        assert_eq!(origins(&diff), [Origin::Split; 2]);
        assert_eq!(hosts(&diff), [(Some("D1"), HostSource::Split); 2]);
    }
    assert_eq!(
        origins(&compare(&old, &[], &[avian])),
        [Origin::PreviouslyIndexed]
    );
}

#[test]
fn a_supplementary_record_is_found_by_its_concept_or_by_the_public_note() {
    let old = [descriptor("D1", "Globins", &[])];
    let record = Supplementary {
        ui: "C1".into(),
        name: "mossin".into(),
        terms: vec!["mossin".into()],
        concepts: vec!["M7".into()],
        mapped_to: vec![MappedHeading {
            descriptor: "D1".into(),
            qualifier: None,
        }],
    };
    let by_concept = Descriptor {
        concepts: vec!["M7".into()],
        ..descriptor("D2", "Moss Globin", &[])
    };
    let note = Some("2019; MOSSIN was indexed under GLOBINS 2002-2018".into());
    let by_note = Descriptor {
        public_note: note,
        ..descriptor("D2", "Moss Globin", &[])
    };
    for (new, records, found) in [
        (&by_concept, vec![record.clone()], true),
        (&by_note, vec![record], true),
        (&by_note, vec![], false),
    ] {
        let diff = diff_after_adding(&old, &records, std::slice::from_ref(new));
        assert_eq!(origins(&diff), [Origin::PromotedSupplementary]);
        assert_eq!(hosts(&diff), [(Some("D1"), HostSource::Supplementary)]);
        assert_eq!(diff.hosts[0].supplementary_ui, found.then(|| "C1".into()));
    }
}

#[test]
fn previous_indexing_gives_the_latest_entries_through_old_names() {
    let mut renamed = descriptor("D1", "Anti-Bacterial Agents", &[]);
    renamed.terms.push("Antibiotics".into());
    let old = [
        renamed,
        descriptor("D2", "Atropine", &[]),
        descriptor("D3", "CD4/CD8 Ratio", &[]),
        descriptor("D4", "Moss", &[]),
    ];
    let entries = [
        "Moss (1966-1980)",
        "Antibiotics (1981-1986)",
        "ATROPINE/*analogs (81-86)",
        "CD4/CD8 Ratio (1986)",
    ];
    let diff = diff_after_adding(&old, &[], &[previously_indexed("D9", &entries)]);
    assert_eq!(
        hosts(&diff),
        ["D1", "D2", "D3"].map(|ui| (Some(ui), HostSource::PreviousIndexing))
    );
    assert_eq!(
        diff.hosts
            .iter()
            .map(|link| link.qualifier.as_deref())
            .collect::<Vec<_>>(),
        [None, Some("analogs"), None]
    );
}

#[test]
fn an_entry_that_names_nothing_is_kept_and_the_parents_serve() {
    let mut new = previously_indexed("D2", &["specific muscles/surgery (1968-2010)"]);
    new.tree_numbers.push("Z99.1".into());
    let diff = diff_after_adding(&[descriptor("D1", "Surgery", &["Z99"])], &[], &[new]);
    assert_eq!(origins(&diff), [Origin::PreviouslyIndexed]);
    assert_eq!(
        hosts(&diff),
        [
            (None, HostSource::PreviousIndexing),
            (Some("D1"), HostSource::Parent)
        ]
    );
    assert_eq!(diff.hosts[0].raw, "specific muscles/surgery (1968-2010)");
}

/// What a diff can tell of a descriptor.
#[derive(Debug, Default, PartialEq)]
struct Outline {
    name: String,
    tree_numbers: BTreeSet<String>,
}

fn outlines(release: &[Descriptor]) -> BTreeMap<Ui, Outline> {
    let mut outlines = BTreeMap::new();
    for descriptor in release {
        let outline = Outline {
            name: descriptor.name.clone(),
            tree_numbers: descriptor.tree_numbers.iter().cloned().collect(),
        };
        outlines.insert(descriptor.ui.clone(), outline);
    }
    outlines
}

fn random_release(rng: &mut fastrand::Rng) -> Vec<Descriptor> {
    let mut release = Vec::new();
    for number in 0..8 {
        if rng.bool() {
            let name = ["A", "B"][rng.usize(..2)];
            let tree_numbers: Vec<_> = (0..rng.usize(..3))
                .map(|_| ["Z", "Z.1", "Z.1.2"][rng.usize(..3)])
                .collect();
            release.push(descriptor(&format!("D{number}"), name, &tree_numbers));
        }
    }
    release
}

#[test]
fn a_diff_applied_to_the_old_release_gives_the_new_one() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..200 {
        let old = random_release(&mut rng);
        let new = random_release(&mut rng);
        let mut patched = outlines(&old);
        for change in compare(&old, &[], &new).changes {
            if change.kind == ChangeKind::Deleted {
                patched.remove(&change.ui);
                continue;
            }
            let outline = patched.entry(change.ui).or_default();
            if matches!(change.kind, ChangeKind::New | ChangeKind::Renamed) {
                outline.name = change.new_name.unwrap();
            }
            if matches!(change.kind, ChangeKind::New | ChangeKind::Moved) {
                outline.tree_numbers = change.new_tree_numbers.into_iter().collect();
            }
        }
        assert_eq!(patched, outlines(&new));
    }
}
