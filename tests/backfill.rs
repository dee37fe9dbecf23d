//! The main job, and its exports.

use std::sync::LazyLock;

use crate::{
    fixtures::*,
    harness::{Lab, MODEL, assert_mentions},
};

fn demo() -> (Lab, String) {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    let output = lab.run("demo");
    (lab, output)
}

#[test]
fn the_demo_finds_articles_by_term_and_by_meaning_and_none_for_one_descriptor() {
    let (lab, output) = demo();
    assert_mentions(
        &output,
        &[
            "model-written",
            "Biomineralization",
            "evidence",
            "misses it",
            "none found",
        ],
    );
    let found = |name: &str| {
        lab.rows(&format!("SELECT doc_id, term FROM predictions WHERE predicted AND name = '{name}' ORDER BY doc_id"))
    };
    assert_eq!(
        found("Cytoglobin"),
        ["sample-15|Cytoglobin", "sample-16|CYGB"]
    );
    assert_eq!(
        found("Biomineralization"),
        ["sample-01|Biomineralization", "sample-02|", "sample-03|"]
    );
    assert!(found("Neuroglobin").is_empty());
    assert_eq!(
        lab.rows("SELECT count(*) FROM predictions WHERE candidate"),
        ["35"]
    );
}

#[test]
fn the_demo_refuses_a_workspace_with_other_data() {
    let lab = Lab::new();
    import_mosses(&lab);
    let before = lab.snapshot();
    assert_mentions(&lab.fails("demo"), &["your own data"]);
    assert!(lab.snapshot() == before);
}

#[test]
fn zsl_scores_are_the_cosines_of_the_stored_vectors() {
    let (lab, _) = demo();
    assert_mentions(
        &lab.run("backfill 2019 --method zsl --run zsl"),
        &["Embedded 1 text,"],
    );
    let rows = lab.rows(
        "WITH best AS (
             SELECT label, doc_id, any_value(score) AS score, any_value(evidence) AS evidence, max(len(s.vector)) AS width,
                 max(list_cosine_similarity(s.vector, p.vector)) AS cosine,
                 arg_max(s.text, list_cosine_similarity(s.vector, p.vector)) AS nearest
             FROM predictions JOIN sentences s USING (corpus, doc_id) JOIN phrases p ON p.text = name
             WHERE run = 'zsl' GROUP BY ALL)
         SELECT count(*), max(width), max(abs(score - cosine)) < 1e-5, bool_and(evidence = nearest) FROM best",
    );
    assert_eq!(rows, ["39|384|true|true"]);
}

#[test]
fn a_second_backfill_does_no_work_and_nothing_is_embedded_twice() {
    let (lab, _) = demo();
    let before = lab.snapshot();
    assert_eq!(lab.run("backfill 2019").matches("(up to date)").count(), 3);
    assert!(lab.snapshot() == before);
    assert_mentions(&lab.run("embed"), &["Embedded 0 texts"]);

    lab.write(
        "update.json",
        bioasq(&[("sample-16", "Iron in the diet of seals.", &["Globins"])]),
    );
    lab.run("import articles update.json");
    assert_mentions(&lab.run("backfill 2019"), &["Embedded 1 text"]);
    assert_eq!(
        lab.rows("SELECT text FROM sentences WHERE doc_id = 'sample-16'"),
        ["Iron in the diet of seals."]
    );
    assert_eq!(
        lab.rows("SELECT DISTINCT predicted FROM predictions WHERE doc_id = 'sample-16'"),
        ["false"]
    );
}

#[test]
fn the_number_of_threads_changes_no_result() {
    let (lab, _) = demo();
    let other = Lab::new();
    other.run("--threads 1 demo");
    assert_eq!(lab.run("export"), other.run("export"));
}

#[test]
fn candidates_carry_a_host_but_not_yet_the_descriptor() {
    let lab = Lab::new();
    import_mosses(&lab);
    let headings: [&[&str]; 5] = [
        &["D900001"],
        &["D900001", "D900003"],
        &["D900002"],
        &[],
        &["D900001"],
    ];
    let mut records: Vec<_> = (1..)
        .zip(headings)
        .map(|(pmid, headings)| citation(pmid, "On peat moss.", 2001, headings))
        .collect();
    records.push("<DeleteCitation><PMID>5</PMID></DeleteCitation>".into());
    lab.write("a.xml", pubmed(&records));
    lab.run("import articles a.xml");
    assert_mentions(
        &lab.run("backfill 2019 --method match"),
        &["1 article without headings"],
    );
    assert_eq!(
        lab.rows("SELECT doc_id, predicted, evidence, term FROM predictions"),
        ["1|true|On peat moss.|Peat Moss"]
    );

    lab.write(
        "bare.json",
        bioasq(&[("7", "On peat moss.", &[]), ("8", "On rats.", &[])]),
    );
    lab.run("import articles bare.json --corpus bare");
    lab.run("backfill 2019 --method match --corpus bare");
    assert_eq!(
        lab.rows("SELECT corpus, doc_id, predicted FROM predictions ORDER BY doc_id"),
        ["bare|7|true", "bare|8|false"]
    );
}

#[test]
fn too_little_to_threshold_gives_a_reason_and_every_candidate_is_still_exported() {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    import_mosses(&lab);
    lab.write(
        "a.json",
        bioasq(&[
            ("1", "Peat moss in bogs.", &["Mosses"]),
            ("2", "Short.", &["Mosses"]),
        ]),
    );
    lab.run("import articles a.json");
    assert_mentions(
        &lab.run("backfill 2019 --method zsl"),
        &["1 label: one candidate"],
    );
    assert_eq!(
        lab.rows("SELECT doc_id, score > 0, predicted FROM predictions ORDER BY doc_id"),
        ["1|true|false", "2|false|false"]
    );
    assert_eq!(lab.run("export").lines().count(), 3);
}

#[test]
fn every_export_format_holds_the_same_rows_and_csv_holds_no_formula() {
    let lab = Lab::new();
    import_mosses(&lab);
    lab.write(
        "a.json",
        bioasq(&[
            ("1", "Ferns.", &["Mosses"]),
            ("2", "=1+1, said the \"peat moss\"", &["Mosses"]),
        ]),
    );
    lab.run("import articles a.json");
    lab.run("backfill 2019 --method match");
    lab.run("export --run default --format csv --out p.txt");
    assert_eq!(
        lab.read("p.txt"),
        "label,doc_id,score,predicted,evidence,term,name,threshold,method,corpus,candidate,verdict\n\
         D900003,2,0.75,true,\"'=1+1, said the \"\"peat moss\"\"\",Peat Moss,Peat Moss,0.5,match,default,true,\n\
         D900003,1,0.0,false,,,Peat Moss,0.5,match,default,true,\n"
    );
    lab.run("export --out p.parquet");
    lab.run("export --out p.jsonl");
    let lines: Vec<serde_json::Value> = lab
        .read("p.jsonl")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(lines[0]["evidence"], "=1+1, said the \"peat moss\"");
    assert_eq!(lab.sql("FROM 'p.parquet'"), lines);
    assert_eq!(
        lab.run("export --predicted-only --format jsonl")
            .lines()
            .count(),
        1
    );
}

#[test]
fn whatever_is_missing_is_named_with_the_next_step() {
    let lab = Lab::new();
    assert_mentions(&lab.fails("backfill 2019"), &["no workspace", "import"]);
    import_mosses(&lab);
    assert_mentions(
        &lab.fails("backfill 2019"),
        &["corpus `default`", "import articles"],
    );
    lab.write("a.json", bioasq(&[]));
    lab.run("import articles a.json");
    assert_mentions(
        &lab.fails("backfill 2018"),
        &["no MeSH 2017", "--release 2017"],
    );
    assert_mentions(&lab.fails("diff 2019 2018"), &["older"]);
    assert_mentions(
        &lab.run("backfill 2019 --method match --run mine"),
        &["no candidates"],
    );
    assert_mentions(&lab.fails("export"), &["no run `default`", "run `mine`"]);
}
