//! What the default method promises.

use std::sync::LazyLock;

use crate::{
    fixtures::*,
    harness::{Lab, MODEL, assert_mentions},
    mosses::{PEAT, mosses, predicted, title},
};

const SCORES: &str =
    "SELECT label, doc_id, score, predicted, evidence FROM predictions ORDER BY ALL";

fn with_articles(articles: &[String]) -> Lab {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    import_mosses(&lab);
    lab.write("a.xml", pubmed(articles));
    lab.run("import articles a.xml");
    lab
}

fn about(topic: usize, pmids: std::ops::Range<u32>, year: i32, heading: &str) -> Vec<String> {
    pmids
        .map(|pmid| citation(pmid, &title(topic, pmid), year, &[heading]))
        .collect()
}

#[test]
fn a_descriptor_without_articles_has_none_found() {
    let lab = with_articles(
        &[
            about(1, 200..230, 2010, "D900001"),
            about(2, 300..330, 2010, "D900002"),
        ]
        .concat(),
    );
    assert_mentions(
        &lab.run("backfill 2019"),
        &["0 pairs predicted", "1 label: none found"],
    );
    assert_eq!(lab.rows("SELECT note FROM thresholds"), ["none found"]);
}

#[test]
fn later_articles_are_proposed_only_when_asked_for() {
    let lab = mosses();
    let undated = citation(8, &title(0, 8), 2020, &["D900001"]).replace("<Year>2020</Year>", "");
    let completed =
        "</PMID><DateCompleted><Year>2019</Year><Month>03</Month><Day>01</Day></DateCompleted>";
    let indexed_late = citation(9, &title(0, 9), 2017, &["D900001"]).replace("</PMID>", completed);
    let unindexed = citation(7, &title(0, 7), 2020, &[]);
    lab.write("b.xml", pubmed(&[unindexed, undated, indexed_late]));
    lab.run("import articles b.xml");

    assert_mentions(
        &lab.run("backfill 2019"),
        &["left out: 19 pairs", "--include-later"],
    );
    assert_eq!(predicted(&lab), [&PEAT[..], &["7", "8"]].concat());
    assert_eq!(
        lab.rows("SELECT count(*) FROM predictions WHERE doc_id IN ('9', '250')"),
        ["0"]
    );
    lab.run("backfill 2019 --include-later");
    assert_eq!(predicted(&lab), [&PEAT[..], &["7", "8", "9"]].concat());
}

const SPHAGNUM: &str = "Sphagnum lawns raise the water table of ombrotrophic mires";

/// Article 1 is on the descriptor without naming it, and so are the later articles 150 to 169.
fn sphagnum_score(later_heading: &str) -> (f64, String) {
    let sphagnum = |pmid: u32, year, heading| {
        citation(
            pmid,
            &format!("{SPHAGNUM} at site {pmid}."),
            year,
            &[heading],
        )
    };
    let later = (150..170)
        .map(|pmid| sphagnum(pmid, 2020, later_heading))
        .collect();
    let others = [
        about(1, 200..220, 2010, "D900001"),
        about(1, 250..280, 2020, "D900001"),
    ]
    .concat();
    let lab = with_articles(&[vec![sphagnum(1, 2010, "D900001")], later, others].concat());
    lab.run("backfill 2019");
    let row = &lab.sql("SELECT score, evidence_kind || ': ' || evidence AS why FROM predictions WHERE doc_id = '1'")[0];
    (
        row["score"].as_f64().unwrap(),
        row["why"].as_str().unwrap().into(),
    )
}

#[test]
fn later_articles_move_a_score_tenfold_and_are_shown_as_evidence() {
    let (taught_yes, evidence) = sphagnum_score("D900003");
    let (taught_no, _) = sphagnum_score("D900001");
    assert!(
        taught_yes > 0.1 && taught_no < 0.01,
        "{taught_yes} {taught_no}"
    );
    assert_mentions(&evidence, &["later_article: Resembles article 1", SPHAGNUM]);
}

#[test]
fn an_article_that_arrives_after_the_fit_is_judged_like_any_other() {
    let lab = with_articles(&about(2, 300..320, 2010, "D900002"));
    assert_mentions(&lab.run("backfill 2019"), &["0 pairs predicted"]);
    lab.write(
        "b.xml",
        pubmed(&[citation(1, "Peat Moss", 2010, &["D900001"])]),
    );
    lab.run("import articles b.xml");
    lab.run("backfill 2019");
    assert_eq!(predicted(&lab), ["1"]);
}

#[test]
fn the_same_articles_in_one_file_and_in_five_get_the_same_scores() {
    let articles = [
        about(0, 100..110, 2010, "D900001"),
        about(0, 150..160, 2020, "D900003"),
        about(1, 200..600, 2010, "D900001"),
        about(1, 600..630, 2020, "D900001"),
    ];
    let articles = articles.concat();
    let whole = with_articles(&articles);
    let split = with_articles(&[]);
    for (number, some) in articles.rchunks(articles.len() / 5).enumerate() {
        split.write(&format!("{number}.xml"), pubmed(some));
    }
    split.run("import articles 0.xml 1.xml 2.xml 3.xml 4.xml");
    for options in ["--budget all", "--budget 50 --include-later"] {
        let [whole, split] = [&whole, &split].map(|lab| {
            lab.run(&format!("backfill 2019 --precision f32 {options}"));
            lab.rows("SELECT doc_id, round(score, 3), predicted FROM predictions ORDER BY ALL")
        });
        assert!(whole.len() >= 410);
        assert_eq!(whole, split, "{options}");
    }
}

/// 2019 adds Peat Moss and Rock Moss under Mosses, and the publication type Field Notes under Reports.
fn with_tree() -> Lab {
    LazyLock::force(&MODEL);
    let lab = Lab::new();
    let old = [
        descriptor("D900001", "Mosses", &placed("B01")),
        descriptor("D900002", "Sphagnum palustre", &placed("B01.1.1")),
        descriptor("D900005", "Reports", &placed("V02")),
    ];
    let new = [
        descriptor(
            "D900003",
            "Peat Moss",
            &(placed("B01.1") + &previously("Mosses (1966-2018)")),
        ),
        descriptor(
            "D900004",
            "Rock Moss",
            &(placed("B01.2") + &previously("Mosses (1966-2018)")),
        ),
        descriptor("D900006", "Field Notes", &placed("V02.1")),
    ];
    import_releases(&lab, [release(&old), release(&[old, new].concat())]);
    lab
}

#[test]
fn an_article_with_a_narrower_heading_is_no_find() {
    let lab = with_tree();
    let headings: [&[&str]; 3] = [&["D900001"], &["D900001", "D900002"], &["D900002"]];
    let articles = (1..)
        .zip(headings)
        .map(|(pmid, headings)| citation(pmid, &title(0, pmid), 2010, headings));
    lab.write("a.xml", pubmed(&Vec::from_iter(articles)));
    lab.run("import articles a.xml");
    for method in ["auto", "match"] {
        lab.run(&format!("backfill 2019 --method {method}"));
        assert_eq!(
            lab.rows("SELECT doc_id, predicted FROM predictions WHERE name = 'Peat Moss'"),
            ["1|true"]
        );
    }
}

#[test]
fn a_publication_type_is_read_from_and_proposed_as_a_publication_type() {
    let lab = with_tree();
    let typed = |pmid: u32, kind: &str| {
        let types = format!(
            "<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList></Article>"
        );
        citation(
            pmid,
            "Field notes from a summer on the tundra.",
            2010,
            &["D900001"],
        )
        .replace("</Article>", &types)
    };
    lab.write(
        "a.xml",
        pubmed(&[typed(1, "Reports"), typed(2, "Field Notes")]),
    );
    lab.run("import articles a.xml");
    for method in ["auto", "match"] {
        assert_mentions(
            &lab.run(&format!("backfill 2019 --method {method}")),
            &["proposed as a publication type"],
        );
        let rows = lab.rows("SELECT doc_id, candidate, predicted, label_kind FROM predictions WHERE label = 'D900006'");
        assert_eq!(rows, ["1|true|true|publication_type"]);
    }
    assert_mentions(&lab.run("export --format ris"), &["M3  - Field Notes"]);
}

#[test]
fn chosen_descriptors_get_the_scores_that_they_have_among_all() {
    let lab = with_tree();
    lab.write(
        "a.xml",
        pubmed(
            &[
                about(0, 100..106, 2010, "D900001"),
                about(1, 200..212, 2010, "D900001"),
            ]
            .concat(),
        ),
    );
    lab.run("import articles a.xml");
    lab.run("backfill 2019");
    let mut among_all = lab.rows(SCORES);
    among_all.retain(|row| !row.starts_with("D900006"));
    crate::harness::succeeds(&mut lab.command(&[
        "backfill",
        "2019",
        "--label",
        "peat moss",
        "--label",
        "D900004",
    ]));
    assert_eq!(lab.rows(SCORES), among_all);
    assert_mentions(
        &lab.fails("backfill 2019 --label Mosses"),
        &["`Mosses` is not new in MeSH 2019"],
    );
}
