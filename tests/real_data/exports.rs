use serde::Deserialize;

use super::{data, lab};

/// A row of `counts.csv`.
#[derive(Deserialize)]
struct Expected {
    file: String,
    records: u64,
    with_abstract: u64,
    pmids: u64,
}

#[test]
#[ignore = "needs real data"]
fn every_export_gives_its_records_and_abstracts_and_at_least_its_pmids() {
    let mut counts = csv::Reader::from_path(data().join("exports/counts.csv")).unwrap();
    let files: Vec<Expected> = counts.deserialize().map(Result::unwrap).collect();
    assert!(!files.is_empty());
    let mut faults = Vec::new();
    for expected in files {
        let lab = lab();
        let path = format!("data/exports/{}", expected.file);
        let output = lab
            .command(&["import", "articles", &path])
            .output()
            .unwrap();
        if !output.status.success() {
            faults.push(String::from_utf8_lossy(&output.stderr).into_owned());
            continue;
        }
        let found = &lab
            .sql("SELECT (read - skipped)::INT AS records, with_abstract, with_pmid FROM imports")
            [0];
        let is_right = found["records"] == expected.records
            && found["with_abstract"] == expected.with_abstract
            && found["with_pmid"].as_u64().unwrap() >= expected.pmids;
        if !is_right {
            faults.push(format!("{}: {found}", expected.file));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs real data"]
fn a_real_search_with_duplicates_comes_to_within_two_percent_of_its_584_works() {
    let lab = lab();
    lab.run("import articles data/exports/duplicates.csv.gz");
    let works = lab.sql("SELECT to_screen FROM prisma")[0]["to_screen"]
        .as_u64()
        .unwrap();
    assert!((573..=595).contains(&works), "{works}");
}
