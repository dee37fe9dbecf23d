//! The advice that comes with a damaged file works.

use std::fs;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions},
    mosses::mosses,
};

#[test]
fn importing_a_damaged_file_again_undoes_no_later_revision_or_deletion() {
    let original = Lab::new();
    let baseline = [11, 12, 13].map(|pmid| citation(pmid, "First.", 2010, &[]));
    original.write("baseline.xml", pubmed(&baseline));
    original.run("import articles baseline.xml");
    let part = original.part("corpora", "documents");
    let deletion = "<DeleteCitation><PMID>12</PMID></DeleteCitation>".into();
    original.write(
        "update.xml",
        pubmed(&[citation(11, "Revised.", 2010, &[]), deletion]),
    );
    original.run("import articles update.xml");

    for is_deleted in [true, false] {
        let lab = original.copy();
        let part = lab
            .path("w/corpora/default")
            .join(part.file_name().unwrap());
        fs::write(&part, "damaged").unwrap();
        assert_mentions(&lab.fails("status --verify"), &["delete it and repeat"]);
        if is_deleted {
            fs::remove_file(part).unwrap();
        }
        lab.run("import articles baseline.xml");
        lab.run("status --verify");
        let titles = lab.rows("SELECT doc_id, title FROM documents ORDER BY doc_id");
        assert_eq!(titles, ["11|Revised.", "13|First."]);
    }
}

#[test]
fn a_missing_part_of_any_cache_is_mended_as_advised() {
    let original = mosses();
    original.add_tiny_model();
    original.run("backfill 2019 --model tiny");
    let results = original.run("export");
    for cache in ["sentences", "phrases", "candidates"] {
        let lab = original.copy();
        fs::remove_file(lab.part(cache, cache)).unwrap();
        assert_mentions(&lab.fails("status"), &["`litlabel clean --cache`"]);
        lab.run("clean --cache");
        lab.run("backfill 2019 --model tiny --refit");
        lab.run("status --verify");
        assert_eq!(lab.run("export"), results);
    }
}

#[test]
fn a_file_that_an_earlier_release_imported_replaces_its_own_rows_and_mends_them() {
    for is_damaged in [false, true] {
        let lab = Lab::of_format(1);
        if is_damaged {
            fs::remove_file(lab.part("corpora/coded", "documents")).unwrap();
        }
        lab.run("import articles coded.csv --corpus coded");
        lab.run("status --verify");
        let records = "SELECT count(*) FROM stored.documents WHERE corpus = 'coded'";
        assert_eq!(lab.rows(records), ["12"]);
    }
}

#[test]
fn a_dataset_whose_articles_are_gone_is_not_exported_without_them() {
    let lab = mosses();
    lab.run("dataset 2019");
    fs::remove_dir_all(lab.path("w/corpora")).unwrap();
    lab.run("import articles a.xml --split train");
    assert_mentions(
        &lab.fails("export --dataset 2019"),
        &["litlabel dataset 2019"],
    );
}
