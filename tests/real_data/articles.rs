use super::lab;
use crate::harness::assert_mentions;

#[test]
#[ignore = "needs real data"]
fn bulk_files_give_their_counts() {
    for (file, records, deletions, live) in [
        ("pubmed20n0014", "30,000", 0, "30000|14832|29998|288334"),
        ("pubmed21n1298", "20,788", 20, "20783|18440|335|3668"),
        ("pubmed20n1016_excerpt", "735", 218, "733|661|8|93"),
        ("pubmed26n1334_excerpt", "30", 0, "30|27|8|86"),
    ] {
        let lab = lab();
        let output = lab.run(&format!("import articles data/pubmed/bulk/{file}.xml.gz"));
        assert_mentions(
            &output,
            &[
                &format!("Read {records} records"),
                &format!("; {deletions} deletions"),
            ],
        );
        assert_eq!(
            lab.rows(
                "SELECT count(*), count(abstract), count(labels), sum(len(labels)) FROM documents"
            ),
            [live],
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn efetch_replies_and_the_bioasq_sample_give_their_counts() {
    let lab = lab();
    let mut files: Vec<_> = lab
        .path("data/pubmed/efetch")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    files.push(lab.path("data/bioasq/sampleData1a.json"));
    for (number, file) in files.iter().enumerate() {
        lab.run(&format!(
            "import articles {} --corpus {number}",
            file.display()
        ));
    }
    let titled = lab.rows("SELECT count(title) FROM documents GROUP BY corpus ORDER BY corpus");
    assert_eq!(titled, ["2", "2", "1", "1", "1", "1", "5"]);
}

#[test]
#[ignore = "needs real data"]
fn exports_and_labelled_corpora_give_their_counts_without_a_flag() {
    let lab = lab();
    let headings = "count(*), sum(len(labels))";
    let labelled = "count(*), count_if(len(labels) > 0)";
    let carrying = |name| format!("count_if(list_contains(labels, '{name}'))");
    for (corpus, (files, records, columns, expected)) in [
        (
            "pubmed/exports/pubmed-collaborat-set.nbib",
            "58",
            headings,
            "58|487",
        ),
        (
            "pubmed/exports/legacy_pubmed_result_100.txt",
            "100",
            headings,
            "100|763",
        ),
        ("pubmed/exports/pubmed_zotero.ris", "6", "count(title)", "6"),
        (
            "pubmed/exports/csv-2020dpspre-set.csv",
            "532",
            "count(title), count(abstract), count(labels)",
            "532|0|0",
        ),
        (
            "setn/mesh_2018_biomineralization_pos_neg_ratio_1_1.txt",
            "2,000",
            "count(*)",
            "1993",
        ),
        (
            "setn/mesh_2018_chlorophyceae_pos_neg_ratio_1_1.txt",
            "2,000",
            "count(*)",
            "1993",
        ),
        (
            "setn/mesh_2018_cytoglobin_pos_neg_ratio_1_1.txt",
            "1,000",
            "count(*)",
            "998",
        ),
        (
            "setn/mesh_2018_cytoglobin_pos_neg_ratio_1_3.txt",
            "2,000",
            "count(*) = count(abstract)",
            "true",
        ),
        (
            "setn/mesh_2019_biomineralization_mixed.txt",
            "338",
            &carrying("Biomineralization"),
            "86",
        ),
        (
            "setn/mesh_2019_chlorophyceae_mixed.txt",
            "365",
            &carrying("Chlorophyceae"),
            "93",
        ),
        (
            "setn/mesh_2019_cytoglobin_mixed.txt",
            "219",
            &carrying("Cytoglobin"),
            "55",
        ),
        ("hoc/train.tsv", "1,108", labelled, "1108|1108"),
        ("hoc/dev.tsv", "157", labelled, "157|157"),
        ("hoc/test.tsv", "315", headings, "315|478"),
        ("hoc/original.tar.gz", "1,852", labelled, "1852|1580"),
        ("litcovid/test.tsv", "2,500", labelled, "2500|2500"),
        (
            "litcovid/train_stripped_a.csv data/litcovid/train_stripped_b.csv",
            "6,913",
            labelled,
            "6558|6558",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        assert_mentions(
            &lab.run(&format!("import articles data/{files} --corpus {corpus}")),
            &[&format!("Read {records} records")],
        );
        assert_eq!(
            lab.rows(&format!(
                "SELECT {columns} FROM documents WHERE corpus = '{corpus}'"
            )),
            [expected],
            "{files}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn datasets_cover_a_whole_release_and_break_no_rule() {
    let lab = lab();
    lab.run(
        "import mesh --release 2018 data/mesh/rebuilt/desc2018.gz data/mesh/rebuilt/supp2018.gz",
    );
    lab.run("import mesh --release 2019 data/mesh/rebuilt/desc2019.gz");
    lab.run("import articles data/pubmed/bulk");
    lab.run("dataset 2019");
    assert_eq!(
        lab.rows("SELECT count(DISTINCT label), count(*), sum(own) > 10000 FROM dataset_sets"),
        ["421|1684|true"]
    );
    crate::dataset::assert_no_rule_is_broken(&lab);
}
