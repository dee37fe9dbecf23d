use std::{collections::BTreeMap, fs, path::Path};

use crate::{LabelIdentity, StoreError, Verdict, VerdictLog, Verdicts, WhenBusy, Workspace};

fn verdict(doc_id: &str, verdict: bool) -> Verdict {
    Verdict {
        label: "Moss".into(),
        vocabulary: Some("plants".into()),
        doc_id: doc_id.into(),
        verdict,
        ..Verdict::default()
    }
}

fn for_verdicts(root: &Path) -> Workspace {
    Workspace::initialize(root).unwrap();
    Workspace::edit_verdicts(root, WhenBusy::Refuse).unwrap()
}

fn in_force(workspace: &Workspace) -> BTreeMap<String, bool> {
    let moss = LabelIdentity {
        vocabulary: Some("plants"),
        own_id: None,
        label: "Moss",
    };
    let verdicts = Verdicts::read(workspace, "c", [moss]).unwrap();
    let rows = verdicts.of_label("Moss");
    rows.map(|row| (row.doc_id.to_string(), row.verdict))
        .collect()
}

#[test]
fn after_any_undos_the_verdicts_are_those_of_the_changes_that_stand() {
    let mut rng = fastrand::Rng::with_seed(0);
    let folder = tempfile::tempdir().unwrap();
    let workspace = for_verdicts(folder.path());
    let mut standing = BTreeMap::<u64, Verdict>::new();
    for _ in 0..80 {
        let log = VerdictLog::open(&workspace, "c").unwrap();
        let to_undo = rng.choice(standing.keys().copied());
        if let Some(change) = to_undo.filter(|_| rng.u8(..3) == 0) {
            log.undo(Some(change), None).unwrap();
            standing.remove(&change);
        } else {
            let given = verdict(&rng.u8(..4).to_string(), rng.bool());
            if let Some(change) = log.record(vec![given.clone()]).unwrap() {
                standing.insert(change.number, given);
            }
        }
        let rows = standing.values();
        let expected = rows
            .map(|row| (row.doc_id.to_string(), row.verdict))
            .collect();
        assert_eq!(in_force(&workspace), expected);
    }
}

#[test]
fn verdicts_without_their_manifest_are_named_as_damage() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = for_verdicts(folder.path());
    let log = VerdictLog::open(&workspace, "c").unwrap();
    log.record(vec![verdict("1", true)]).unwrap();
    fs::remove_file(folder.path().join("verdicts/c/manifest.json")).unwrap();
    let reopened = VerdictLog::open(&workspace, "c");
    assert!(matches!(reopened, Err(StoreError::Damaged { .. })));
    assert!(matches!(
        workspace.artifacts(),
        Err(StoreError::Damaged { .. })
    ));
}
