//! A curator's verdicts, and the precision that they show.

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions, cells},
    mosses::mosses,
};

#[test]
fn verdicts_override_predictions_teach_auto_and_outlast_every_run() {
    let lab = mosses();
    lab.run("backfill 2019");
    let desert = || {
        lab.sql("SELECT score FROM predictions WHERE doc_id = '217'")[0]["score"]
            .as_f64()
            .unwrap()
    };
    let before = desert();
    lab.run("review export --per-label 12 --out sheet.csv");
    assert_mentions(
        &lab.fails("review export --out sheet.csv"),
        &["may hold verdicts"],
    );
    assert_mentions(&lab.fails("review import sheet.csv"), &["no verdict yet"]);
    assert_eq!(
        lab.rows("SELECT count(*), count_if(chosen = 'random'), count(title), count(verdict) FROM 'sheet.csv'"),
        ["12|3|12|0"]
    );

    let yes: String = (200..210)
        .map(|pmid| format!("D900003;{pmid};Yes;uncertain\r\n"))
        .collect();
    lab.write("filled.csv", format!("Label;Doc_ID;Verdict;chosen\r\n{yes}peat moss;100;NO;random\r\nD900003;101;y;random\r\nD900003;102;;random\r\n"));
    assert_mentions(
        &lab.run("review import filled.csv"),
        &[
            "12 verdicts: 11 yes, 1 no",
            "0.50 (95% interval 0.09 to 0.91)",
            "Run `default`",
        ],
    );
    assert!(desert() > before + 0.1, "{before} {}", desert());

    lab.run("backfill 2019 --method match");
    let reviewed = "SELECT doc_id, predicted, verdict FROM predictions WHERE doc_id IN ('100', '102', '200') ORDER BY 1";
    assert_eq!(
        lab.rows(reviewed),
        ["100|false|false", "102|true|", "200|true|true"]
    );
    assert_mentions(&lab.run("export"), &["D900003,100,0.75,false"]);
    assert!(!lab.run("review export").contains(",100,"));
    lab.write(
        "bad.csv",
        "label,doc_id,verdict\nD900003,103,no\nFerns,1,yes\n",
    );
    assert_mentions(&lab.fails("review import bad.csv"), &["no label `Ferns`"]);
    assert_eq!(lab.rows("SELECT count(*) FROM verdicts"), ["12"]);
}

/// Fills in a fresh sheet: yes for the label Lichens, no for any other.
fn review(lab: &Lab) -> String {
    lab.run("review export --out sheet.csv");
    let rows = lab.rows("SELECT label, doc_id, label = 'Lichens', chosen FROM 'sheet.csv'");
    lab.write(
        "filled.csv",
        format!(
            "label,doc_id,verdict,chosen\n{}\n",
            rows.join("\n").replace('|', ",")
        ),
    );
    lab.run("review import filled.csv")
}

fn lichens_and_ferns() -> Lab {
    let lab = Lab::new();
    let topic = |number: u32| if number < 1000 { "Lichens" } else { "Ferns" };
    let articles: Vec<_> = (0..1020)
        .map(|number| citation(number + 1, topic(number), 2010, &[]))
        .collect();
    lab.write("a.xml", pubmed(&articles));
    lab.write("labels.csv", "name\nLichens\nFerns\n");
    lab.run("import articles a.xml");
    lab.run("import labels labels.csv");
    lab.run("backfill --labels --method match");
    lab
}

#[test]
fn the_total_precision_weighs_each_label_by_its_predictions() {
    let lab = lichens_and_ferns();
    // 1,000 of 1,020 are right, although half of the rows on the sheet are wrong.
    assert_mentions(
        &review(&lab),
        &[
            "0.98 (95% interval",
            "10 random rows that stand for 1,020 predictions",
        ],
    );
    assert_mentions(
        &cells(&lab.run("review precision")),
        &["Ferns 0 of 5 0.00", "Lichens 5 of 5 1.00", "0.98"],
    );
}

#[test]
fn verdicts_on_one_runs_sample_say_nothing_of_another_runs_precision() {
    let lab = lichens_and_ferns();
    review(&lab);
    lab.run("backfill --labels --method match --threshold 2 --run nothing");
    lab.run("backfill --labels --method match --threshold -1 --run everything");
    lab.run("backfill --labels --method match --threshold -1");
    for run in ["nothing", "everything", "default"] {
        assert_mentions(
            &lab.run(&format!("review precision --run {run}")),
            &["cannot be estimated"],
        );
    }
}
