//! Hiding old descriptors, to measure a method and to fit `auto`'s weights.

use std::sync::LazyLock;

use crate::{
    fixtures::*,
    harness::{Lab, MODEL, assert_mentions, cells},
    mosses::title,
};

const MOSSES: &str = "D900001";
const PEAT_MOSS: &str = "D900002";
const ROCK_MOSS: &str = "D900003";
const RATS: &str = "D900004";

/// Peat Moss and Rock Moss are the leaves under Mosses.
fn with_articles(articles: &[String]) -> Lab {
    let lab = Lab::new();
    let tree = [
        (MOSSES, "Mosses", "B01"),
        (PEAT_MOSS, "Peat Moss", "B01.1"),
        (ROCK_MOSS, "Rock Moss", "B01.2"),
        (RATS, "Rats", "B02"),
    ];
    lab.write(
        "d.xml",
        release(&tree.map(|(ui, name, place)| descriptor(ui, name, &placed(place)))),
    );
    lab.write("a.xml", pubmed(articles));
    lab.run("import mesh --release 2018 d.xml");
    lab.run("import articles a.xml");
    lab
}

/// Articles 100 to 111 are on peat moss, and have these headings.
fn peat_indexed_as(headings: impl Fn(u32) -> &'static [&'static str]) -> Vec<String> {
    let peat = (100..112).map(|pmid| citation(pmid, &title(0, pmid), 2010, headings(pmid)));
    let desert = (200..224).map(|pmid| citation(pmid, &title(1, pmid), 2010, &[MOSSES]));
    let rats = (300..320).map(|pmid| citation(pmid, &title(2, pmid), 2010, &[RATS]));
    peat.chain(desert).chain(rats).collect()
}

fn measure(lab: &Lab, name: &str) -> f64 {
    lab.sql(&format!(
        "SELECT value FROM metrics WHERE metric = '{name}'"
    ))[0]["value"]
        .as_f64()
        .unwrap()
}

#[test]
fn present_and_absent_descriptors_are_hidden_and_match_stands_beside_the_method() {
    LazyLock::force(&MODEL);
    let articles = peat_indexed_as(|_| &[PEAT_MOSS]);
    let lab = with_articles(&articles);
    let output = cells(&lab.run("backtest"));
    assert_mentions(
        &output,
        &[
            "Hid 2 descriptors of MeSH 2018: 1 with articles, 1 without",
            "\nauto 1.000",
            "\nmatch 1.000",
        ],
    );
    assert_eq!(
        [measure(&lab, "micro_f1"), measure(&lab, "absent_clean")],
        [1.0, 1.0]
    );

    // Some positives got no host. `match` never sees them, and they count against it.
    let beside = measure(&lab, "micro_term_occurs_recall");
    lab.run("backtest --method match");
    let hosted = lab.sql("SELECT count(*) AS n FROM predictions WHERE predicted")[0]["n"]
        .as_f64()
        .unwrap();
    assert!(hosted < 12.0);
    assert_eq!([measure(&lab, "micro_recall"), beside], [hosted / 12.0; 2]);
    lab.run("eval --run backtest");
    assert_eq!(measure(&lab, "micro_recall"), hosted / 12.0);

    lab.write("few.xml", pubmed(&articles[12..]));
    lab.run("import articles few.xml --corpus few");
    assert_mentions(
        &lab.fails("backtest --corpus few"),
        &["no descriptor to hide"],
    );
}

#[test]
fn every_wrong_prediction_counts_however_large_the_host() {
    let article = |pmid: u32| match pmid {
        ..=12 => citation(pmid, "Peat moss of the north.", 2010, &[MOSSES, PEAT_MOSS]),
        13..=172 => citation(pmid, "Unlike peat moss, it is green.", 2010, &[MOSSES]),
        _ => citation(pmid, "It is green.", 2010, &[MOSSES]),
    };
    let lab = with_articles(&Vec::from_iter((1..=8012).map(article)));
    lab.run("backtest --method match");
    assert_eq!(
        [
            measure(&lab, "micro_precision"),
            measure(&lab, "micro_recall")
        ],
        [12.0 / 172.0, 1.0]
    );
}

#[test]
fn a_hidden_descriptors_own_heading_never_reaches_a_score() {
    LazyLock::force(&MODEL);
    // The same articles, but the other half of them has the descriptor.
    let even = with_articles(&peat_indexed_as(|pmid| {
        if pmid % 2 == 0 {
            &[PEAT_MOSS, MOSSES]
        } else {
            &[MOSSES]
        }
    }));
    let odd = with_articles(&peat_indexed_as(|pmid| {
        if pmid % 2 == 1 {
            &[MOSSES, PEAT_MOSS]
        } else {
            &[MOSSES]
        }
    }));
    for method in ["auto", "wsl-tfidf", "wsl-combined"] {
        let [even, odd] = [&even, &odd].map(|lab| {
            lab.run(&format!("backtest --method {method}"));
            lab.rows("SELECT label, doc_id, score FROM predictions ORDER BY ALL")
        });
        assert!(even.len() >= 72);
        assert_eq!(even, odd, "{method}");
    }
}

#[test]
fn a_list_of_descriptors_to_leave_out_must_name_some() {
    let lab = with_articles(&peat_indexed_as(|_| &[PEAT_MOSS]));
    lab.write("names.txt", "Peat Moss\n");
    assert_mentions(
        &lab.fails("backtest --save-weights w.json --leave-out names.txt"),
        &["names.txt", "no descriptor's UI"],
    );
}
