//! `dataset`, on generated corpora.

use crate::{
    fixtures::{citation, descriptor, import_mosses, import_releases, placed, pubmed, release},
    harness::{Lab, assert_mentions},
};

pub fn assert_no_rule_is_broken(lab: &Lab) {
    assert_eq!(
        lab.rows(
            include_str!("dataset_rules.sql")
                .split_once('\n')
                .unwrap()
                .1
        ),
        [""; 0]
    );
}

/// Enough for every set. Some articles are unindexed, some indexed by machine, and some old ones have a
/// new one's text.
fn full_corpus(lab: &Lab) {
    let article = |pmid: u32| {
        let old = pmid.is_multiple_of(2);
        let headings: &[&str] = match pmid / 2 % 10 {
            0 if !old => &["D900003", "D900001"],
            0..=4 => &["D900001"],
            5..=8 => &["D900002"],
            _ => &[],
        };
        let title = if pmid.is_multiple_of(6) {
            format!("STUDY {}!", pmid + 1)
        } else {
            format!("Study {pmid}.")
        };
        let record = citation(pmid, &title, if old { 2018 } else { 2019 }, headings);
        record.replace(
            "<MedlineCitation>",
            if pmid.is_multiple_of(7) {
                "<MedlineCitation IndexingMethod=\"Automated\">"
            } else {
                "<MedlineCitation>"
            },
        )
    };
    import_mosses(lab);
    lab.write(
        "a.xml",
        pubmed(&(1..=10_000).map(article).collect::<Vec<_>>()),
    );
    lab.write(
        "b.xml",
        pubmed(&(10_001..=24_000).map(article).collect::<Vec<_>>()),
    );
    lab.run("import articles a.xml b.xml");
}

#[test]
fn full_sets_keep_every_rule_and_depend_on_the_seed_alone() {
    let lab = Lab::new();
    full_corpus(&lab);
    assert_mentions(
        &lab.run("dataset 2019 --threads 1"),
        &["# Dataset 2019", "a.xml, b.xml", "Seed 0"],
    );
    assert_eq!(
        lab.rows("SELECT split, ratio, own, others, reason FROM dataset_sets ORDER BY ALL"),
        [
            "test|1:3|1000|3000|",
            "test_hard|1:3|1000|3000|",
            "train|1:1|1000|1000|",
            "train|1:3|1000|3000|"
        ]
    );
    lab.run("import articles a.xml");
    lab.run("dataset 2019 --threads 3 --name again");
    lab.run("dataset 2019 --seed 1 --name other");
    lab.run("dataset 2019 --human-only --ratio 2:3 --candidates 100 --name human");
    assert_no_rule_is_broken(&lab);

    let rows = |dataset| {
        lab.rows(&format!(
            "SELECT * EXCLUDE dataset FROM examples WHERE dataset = '{dataset}' ORDER BY ALL"
        ))
    };
    assert!(rows("2019") == rows("again") && rows("2019") != rows("other"));
    let automated = "SELECT DISTINCT dataset FROM examples JOIN documents USING (doc_id) WHERE indexing_method = 'Automated' ORDER BY 1";
    assert_eq!(lab.rows(automated), ["2019", "again", "other"]);
    let nested = "SELECT dataset, doc_id FROM examples WHERE ratio = '1:1' EXCEPT SELECT dataset, doc_id FROM examples WHERE ratio = '1:3'";
    assert_eq!(lab.rows(nested), [""; 0]);
    assert_eq!(
        lab.rows("SELECT role, year, articles FROM frequencies ORDER BY ALL"),
        ["descriptor|2019|1200", "host|2018|6000", "host|2019|6000"]
    );

    lab.run("export --dataset 2019 --out flat.parquet");
    assert_eq!(
        lab.rows("SELECT count(title), count_if(gold), min(name) FROM 'flat.parquet'"),
        ["14000|2000|Peat Moss"]
    );
    assert_mentions(
        &lab.read("flat.card.md"),
        &["| train | 1:3 | 1 | 0 | 0 | 4000 | 0 |"],
    );
}

#[test]
fn annotations_that_nlm_moves_over_are_gold_and_a_small_set_has_a_reason() {
    let lab = Lab::new();
    let reference = |ui: &str| {
        format!("<DescriptorReferredTo><DescriptorUI>{ui}</DescriptorUI></DescriptorReferredTo>")
    };
    let combination = format!(
        "<EntryCombinationList><EntryCombination><ECIN>{}<QualifierReferredTo><QualifierName><String>injuries</String>\
         </QualifierName></QualifierReferredTo></ECIN><ECOUT>{}</ECOUT></EntryCombination></EntryCombinationList>",
        reference("D900001"),
        reference("D900004")
    );
    let concept = "<ConceptList><Concept PreferredConceptYN=\"Y\"><ConceptUI>M900001</ConceptUI></Concept></ConceptList>";
    let kept = [
        descriptor("D900002", "Globins", ""),
        descriptor("D900003", "Rats", ""),
    ];
    let new = [
        descriptor("D900001", "Cornea", &combination),
        descriptor("D900004", "Corneal Injuries", ""),
        descriptor("D900005", "Cytoglobin", concept),
    ];
    import_releases(
        &lab,
        [
            release(&[&kept[..], &[descriptor("D900001", "Cornea", "")]].concat()),
            release(&[&kept[..], &new].concat()),
        ],
    );
    lab.write("supp.xml", format!(
        "<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C900001</SupplementalRecordUI><SupplementalRecordName>\
         <String>cytoglobin</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>{}</HeadingMappedTo>\
         </HeadingMappedToList>{concept}</SupplementalRecord></SupplementalRecordSet>",
        reference("*D900002")
    ));
    lab.run("import mesh --release 2018 supp.xml");
    let headings: [&[&str]; 5] = [
        &["D900001/injuries"],
        &["D900001/surgery", "D900003/injuries"],
        &["D900002", "C900001"],
        &["D900002"],
        &["D900003"],
    ];
    let articles: Vec<_> = (1..)
        .zip(headings)
        .map(|(pmid, headings)| citation(pmid, &format!("Study {pmid}."), 2010, headings))
        .collect();
    lab.write("a.xml", pubmed(&articles));
    lab.run("import articles a.xml");
    lab.run("dataset 2019 --ratio 1:1");
    assert_eq!(
        lab.rows("SELECT label, doc_id, gold FROM examples WHERE role = 'candidate' ORDER BY ALL"),
        [
            "D900004|1|true",
            "D900004|2|",
            "D900005|3|true",
            "D900005|4|"
        ]
    );
    assert_eq!(
        lab.rows("SELECT DISTINCT reason FROM dataset_sets ORDER BY 1"),
        [
            "no articles since the release carry the descriptor",
            "too few articles before the release carry a host (2)"
        ]
    );
    assert_no_rule_is_broken(&lab);
}

#[test]
fn an_article_under_a_narrower_descriptor_is_no_negative() {
    let lab = Lab::new();
    let old = [
        descriptor("D900001", "Mosses", &placed("B01")),
        descriptor("D900002", "Rats", &placed("B02")),
    ];
    let new = [
        descriptor("D900003", "Peat Moss", &placed("B01.1")),
        descriptor("D900004", "Red Peat Moss", &placed("B01.1.1")),
    ];
    import_releases(&lab, [release(&old), release(&[old, new].concat())]);
    let heading = |pmid: u32| ["D900003", "D900004", "D900002", "D900002"][pmid as usize % 4];
    let article = |pmid| citation(pmid, &format!("Site {pmid}."), 2020, &[heading(pmid)]);
    lab.write("a.xml", pubmed(&Vec::from_iter((1..=40).map(article))));
    lab.run("import articles a.xml");
    lab.run("dataset 2019");
    let negatives = "SELECT DISTINCT labels[1] FROM examples JOIN documents USING (doc_id) \
                     WHERE label = 'D900003' AND NOT gold";
    assert_eq!(lab.rows(negatives), ["D900002"]);
}
