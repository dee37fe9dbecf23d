use std::sync::LazyLock;

use super::lab;
use crate::harness::{Lab, MODEL, repository, succeeds};

#[derive(Debug, serde::Deserialize)]
struct Figures {
    precision: f64,
    f1: f64,
    absent_clean: f64,
    promised: f64,
}

fn backfill(lab: &Lab, method: &str) -> Figures {
    lab.run(&format!("backfill 2020 --method {method}"));
    let query = repository().join("tests/real_data/every_prediction.sql");
    let mut command = lab.command(&[
        "sql",
        "--format=json",
        "--param=folder=data/natural",
        "--param=release=2020",
    ]);
    let [figures] = serde_json::from_str(&succeeds(command.arg("--file").arg(query))).unwrap();
    figures
}

#[test]
#[ignore = "needs real data"]
fn at_the_real_prevalence_auto_passes_match_and_keeps_its_promise() {
    LazyLock::force(&MODEL);
    let lab = lab();
    lab.run("import mesh --release 2019 data/natural/desc2019.gz");
    lab.run("import mesh --release 2020 data/natural/desc2020.gz");
    lab.run("import articles data/natural/articles.jsonl.gz");
    let baseline = backfill(&lab, "match");
    let auto = backfill(&lab, "auto");
    assert!(
        auto.f1 >= baseline.f1 + 0.2 && auto.absent_clean >= 0.9,
        "{auto:?} {baseline:?}"
    );
    assert!((auto.promised - auto.precision).abs() <= 0.06, "{auto:?}");
}
