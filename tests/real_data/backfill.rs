use std::sync::LazyLock;

use super::lab;
use crate::harness::{Lab, MODEL};

/// Macro-F1 and mean average precision of a run, after checking that it scored exactly the gold pairs.
fn quality(lab: &Lab, run: &str) -> (f64, f64) {
    let row = &lab.sql(&format!(
        "WITH pairs AS (
             SELECT label, score, predicted, gold = '1' AS gold,
                 avg((gold = '1')::INT) OVER (PARTITION BY label ORDER BY score DESC) AS precision
             FROM (FROM predictions WHERE run = '{run}' AND candidate)
             FULL JOIN read_csv('data/backfill/gold.csv', all_varchar = true) USING (label, doc_id)),
         labels AS (
             SELECT count_if(score IS NULL OR gold IS NULL) AS unmatched, avg(precision) FILTER (gold) AS ap,
                 2 * count_if(gold AND predicted) / (count_if(gold) + count_if(predicted)) AS f1
             FROM pairs GROUP BY label)
         SELECT sum(unmatched) AS unmatched, avg(f1) AS f1, avg(ap) AS ap FROM labels"
    ))[0];
    println!("{run}: {row}");
    assert_eq!(row["unmatched"], 0);
    (row["f1"].as_f64().unwrap(), row["ap"].as_f64().unwrap())
}

#[test]
#[ignore = "needs real data"]
fn zsl_reaches_the_papers_quality_and_auto_ranks_better() {
    LazyLock::force(&MODEL);
    let lab = lab();
    lab.run("import mesh --release 2018 data/backfill/desc2018.gz");
    lab.run("import mesh --release 2019 data/backfill/desc2019.gz");
    lab.run("import articles data/backfill/articles.json.gz");
    lab.run("backfill 2019 --method zsl --run zsl");
    let (f1, ap) = quality(&lab, "zsl");
    assert!(f1 >= 0.49 && ap >= 0.56, "{f1} {ap}");
    lab.run("backfill 2019");
    let (_, ap) = quality(&lab, "default");
    assert!(ap >= 0.77, "{ap}");
}
