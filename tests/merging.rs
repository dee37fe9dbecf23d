//! Records of one work become one article, and no others do.

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions},
};

/// A record of RIS from lines such as `TI Moss`.
fn ris(fields: &[&str]) -> String {
    let lines = fields
        .iter()
        .map(|field| format!("{}  -{}\n", &field[..2], &field[2..]));
    format!("TY  - JOUR\n{}ER  - \n\n", String::from_iter(lines))
}

fn lab_with(files: &[(&str, &str)]) -> Lab {
    let lab = Lab::new();
    for (name, content) in files {
        lab.write(name, content);
    }
    lab
}

/// Imports the files one by one in several orders, and all at once. All must give the same articles.
fn import_in_any_order(files: &[(&str, &str)]) -> Lab {
    let mut names: Vec<_> = files.iter().map(|(name, _)| *name).collect();
    let at_once = lab_with(files);
    at_once.run(&format!("import articles {}", names.join(" ")));
    let state = |lab: &Lab| {
        ["documents", "merges", "aliases", "doubtful_pairs"]
            .map(|view| lab.rows(&format!("FROM {view} ORDER BY ALL")))
    };
    let expected = state(&at_once);
    let mut rng = fastrand::Rng::with_seed(0);
    names.reverse();
    for _ in 0..2 {
        let lab = lab_with(files);
        for name in names.iter().chain(&names[..1]) {
            lab.run(&format!("import articles {name}"));
        }
        assert_eq!(state(&lab), expected, "{names:?}");
        rng.shuffle(&mut names);
    }
    at_once
}

const TITLE: &str = "TI Bog moss extract for dry skin in winter";
const MEDLINE: &str = "PMID- 31\nDP  - 2015\nTI  - Bog moss extract for dry skin in winter.\n\
                       AB  - It eased dry skin.\nLID - 10.5555/moss.31 [doi]\nMH  - Humans\nMH  - *Mosses\n";

#[test]
fn five_databases_records_of_one_pmid_are_one_article_with_the_best_of_each() {
    let lab = import_in_any_order(&[
        ("pubmed.nbib", MEDLINE),
        ("cochrane.ris", &ris(&[TITLE, "C3 PUBMED 31", "VL 7"])),
        (
            "embase.ris",
            &ris(&[TITLE, "DB Embase", "C5 31", "AU Example, A."]),
        ),
        (
            "scopus.ris",
            &ris(&[TITLE, "DB Scopus", "C2 31", "AB Cut short"]),
        ),
        (
            "zotero.ris",
            &ris(&[TITLE, "DO https://doi.org/10.5555/MOSS.31"]),
        ),
        ("set.csv", "PMID,Title\n31,Bog moss extract\n"),
    ]);
    assert_eq!(
        lab.rows("SELECT doc_id, pmid, abstract, heading_names, volume, authors, len(sources) FROM documents"),
        ["31|31|It eased dry skin.|[Humans, Mosses]|7|[Example, A.]|6"]
    );
    assert_eq!(
        lab.rows("SELECT identified, duplicates_removed, to_screen FROM prisma"),
        ["6|5|1"]
    );
    assert_eq!(
        lab.rows("SELECT sum(new), sum(merged) FROM imports"),
        ["1|5"]
    );
}

#[test]
fn one_doi_in_any_spelling_is_one_work_but_a_supplements_doi_is_not() {
    let spellings = [
        "10.5555/Moss.61",
        "doi:10.5555/MOSS.61",
        "http://dx.doi.org/10.5555/moss.61",
    ];
    let copies = spellings
        .map(|doi| ris(&[TITLE, &format!("DO {doi}")]))
        .concat();
    let posters = ["TI Poster 1: moss", "TI Poster 2: moss", "TI Ferns"];
    let posters = posters
        .map(|title| ris(&[title, "DO 10.5555/meeting"]))
        .concat();
    let lab = import_in_any_order(&[("copies.ris", &copies), ("posters.ris", &posters)]);
    assert_eq!(
        lab.rows("SELECT doi, count(DISTINCT doc_id) FROM documents GROUP BY doi ORDER BY doi"),
        ["10.5555/meeting|3", "10.5555/moss.61|1"]
    );
}

#[test]
fn without_ids_title_author_year_and_pages_decide_and_a_doubt_is_listed() {
    let cited = |title, author, pages| ris(&[title, author, pages, "PY 2015", "VL 7", "T2 J Moss"]);
    let one = [
        cited(TITLE, "AU Müller, A.", "SP 11"),
        cited("TI Editorial", "AU Example, B.", "SP 1"),
        cited(
            "TI The ferns of the northern coast, part I",
            "AU Sample, C.",
            "SP 20",
        ),
    ];
    let other = [
        cited(
            "TI Bog-moss extract for dry skin in winter. [Review]",
            "AU Anna Muller",
            "SP 11-19",
        ),
        cited(TITLE, "AU Müller, A.", "SP S353"),
        cited("TI Editorial", "AU Example, B.", "SP 101"),
        cited(
            "TI The ferns of the northern coast, part II",
            "AU Sample, C.",
            "SP 20",
        ),
    ];
    let lab = import_in_any_order(&[("one.ris", &one.concat()), ("other.ris", &other.concat())]);
    assert_eq!(
        lab.rows("SELECT count(DISTINCT doc_id) FROM documents"),
        ["6"]
    );
    assert_eq!(
        lab.rows("SELECT rule, pages FROM merges ORDER BY pages"),
        ["citation|11", "citation|11-19"]
    );
    assert_mentions(
        &lab.run("sql doubtful-pairs --format csv"),
        &["S353", "part II"],
    );
}

#[test]
fn different_pmids_are_never_one_work_and_a_record_that_fits_both_joins_neither() {
    let twins = [MEDLINE, &MEDLINE.replace("PMID- 31", "PMID- 32")].join("\n");
    let lab = import_in_any_order(&[
        ("twins.nbib", &twins),
        ("other.ris", &ris(&[TITLE, "DO 10.5555/moss.31"])),
    ]);
    assert_eq!(
        lab.rows("SELECT doc_id FROM documents ORDER BY 1"),
        ["10.5555/moss.31", "31", "32"]
    );
    assert_eq!(lab.rows("SELECT count(*) FROM doubtful_pairs"), ["2"]);
    assert_mentions(&lab.fails("duplicates join 31 32"), &["different PMIDs"]);
}

#[test]
fn two_tables_that_number_their_rows_alike_lose_none_and_have_no_pmids() {
    let lab = import_in_any_order(&[
        (
            "a.csv",
            "id,title\n1,Peat moss in bogs\n31,Ferns on walls\n",
        ),
        ("b.csv", "id,title\n1,Lichens on roofs\n2,Algae in ponds\n"),
        ("pubmed.nbib", MEDLINE),
    ]);
    assert_eq!(
        lab.rows("SELECT regexp_replace(doc_id, '~.*', '~'), pmid FROM documents ORDER BY ALL"),
        ["1~|", "1~|", "2|", "31|31", "31~|"]
    );
}

#[test]
fn a_corrected_copy_of_a_table_replaces_its_rows() {
    let lab = lab_with(&[
        (
            "a.csv",
            "id,title,year\n1,Peat moss in bgos,2001\n2,Ferns on walls,2002\n",
        ),
        (
            "a-v2.csv",
            "id,title,year\n1,Sphagnum,\n2,Ferns on walls,2003\n",
        ),
    ]);
    let rows = "SELECT doc_id, title, year FROM documents ORDER BY doc_id";
    lab.run("import articles a.csv a-v2.csv");
    assert_eq!(lab.rows(rows), ["1|Sphagnum|2001", "2|Ferns on walls|2003"]);
    assert_eq!(
        lab.rows("SELECT new, revised FROM imports ORDER BY position"),
        ["2|0", "0|2"]
    );
    // Saved again under its name, it replaces its own rows whole.
    lab.write("a-v2.csv", "id,title,year\n2,Ferns on walls,\n");
    lab.run("import articles a-v2.csv");
    assert_eq!(lab.rows(rows)[1], "2|Ferns on walls|2002");
}

#[test]
fn pubmeds_update_revises_a_merged_article_and_its_deletion_removes_every_copy() {
    let deletion = "<DeleteCitation><PMID>31</PMID></DeleteCitation>".to_owned();
    let lab = lab_with(&[
        ("pubmed.nbib", MEDLINE),
        ("scopus.ris", &ris(&[TITLE, "DB Scopus", "C2 31", "VL 7"])),
        (
            "revised.xml",
            &pubmed(&[citation(31, "Revised.", 2015, &[])]),
        ),
        ("deleted.xml", &pubmed(&[deletion])),
    ]);
    lab.run("import articles pubmed.nbib scopus.ris revised.xml");
    assert_eq!(
        lab.rows("SELECT title, abstract, volume FROM documents"),
        ["Revised.||7"]
    );
    lab.run("import articles deleted.xml");
    assert!(lab.rows("FROM documents").is_empty());
    let counts =
        "SELECT identified, duplicates_removed, removed_for_other_reasons, to_screen FROM prisma";
    assert_eq!(lab.rows(counts), ["3|1|2|0"]);
}

fn with_a_verdict_on(first_file: (&str, &str), doc_id: &str) -> Lab {
    let lab = lab_with(&[
        first_file,
        ("labels.csv", "name\nMoss\n"),
        ("pubmed.nbib", MEDLINE),
    ]);
    lab.write(
        "sheet.csv",
        format!("label,doc_id,verdict\nMoss,{doc_id},no\n"),
    );
    lab.run(&format!("import articles {}", first_file.0));
    lab.run("import labels labels.csv");
    lab.run("backfill --labels --method match");
    lab.run("review import sheet.csv");
    lab
}

#[track_caller]
fn rejected(lab: &Lab) -> Vec<String> {
    lab.run("export --out all.parquet");
    let in_sql = lab.rows("SELECT doc_id FROM predictions WHERE NOT verdict");
    assert_eq!(
        in_sql,
        lab.rows("SELECT doc_id FROM 'all.parquet' WHERE NOT verdict")
    );
    in_sql
}

#[test]
fn an_id_that_is_merged_away_keeps_its_verdict_and_a_split_gives_both_back() {
    let doi = "10.5555/moss.31";
    let lab = with_a_verdict_on(("a.ris", &ris(&[TITLE, "DO 10.5555/moss.31"])), doi);
    lab.run("import articles pubmed.nbib");
    assert_eq!(rejected(&lab), [doi]);
    lab.run("backfill --labels --method match");
    assert_eq!(rejected(&lab), ["31"]);

    let articles = || lab.rows("SELECT doc_id FROM documents ORDER BY 1");
    lab.run(&format!("duplicates split {doi}"));
    lab.write("more.csv", "pmid,title\n5,Ferns\n");
    lab.run("import articles more.csv");
    assert_eq!(articles(), [doi, "31", "5"]);
    lab.run("backfill --labels --method match");
    assert_eq!(rejected(&lab), [doi]);
    lab.run(&format!("duplicates join 31 {doi}"));
    assert_eq!(articles(), ["31", "5"]);
}

#[test]
fn an_id_with_a_verdict_never_passes_to_another_article() {
    let lab = with_a_verdict_on(("a.csv", "id,title\n31,Moss on roofs\n"), "31");
    lab.run("import articles pubmed.nbib");
    assert_eq!(
        lab.rows("SELECT title FROM documents WHERE doc_id = '31'"),
        ["Moss on roofs"]
    );
    assert_eq!(
        lab.rows("SELECT count(*), count(pmid) FROM documents"),
        ["2|1"]
    );
}

#[test]
fn merging_can_be_turned_off_and_on() {
    let lab = lab_with(&[
        ("pubmed.nbib", MEDLINE),
        ("scopus.ris", &ris(&[TITLE, "DB Scopus", "C2 31"])),
    ]);
    let articles = || lab.rows("SELECT count(DISTINCT doc_id) FROM documents");
    lab.run("import articles pubmed.nbib --no-merge");
    lab.run("import articles scopus.ris");
    assert_eq!(articles(), ["2"]);
    lab.run("duplicates on");
    assert_eq!(articles(), ["1"]);
}

#[test]
fn an_article_of_format_1_keeps_its_id_when_a_record_with_a_pmid_joins_it() {
    let lab = Lab::of_format(1);
    let stored = &lab.sql("FROM documents WHERE doc_id = 'sample-15'")[0];
    let [title, text] = ["title", "abstract"].map(|column| stored[column].as_str().unwrap());
    lab.write(
        "a.nbib",
        format!("PMID- 77\nDP  - 2013\nTI  - {title}\nAB  - {text}\n"),
    );
    lab.run("import articles a.nbib");
    assert_eq!(
        lab.rows("SELECT doc_id FROM documents WHERE pmid = '77'"),
        ["sample-15"]
    );
    assert_eq!(
        lab.rows("SELECT count(*) FROM documents WHERE corpus = 'default'"),
        ["28"]
    );
}

#[test]
fn mesh_among_keywords_and_in_comma_lists_is_found_whenever_the_vocabulary_comes() {
    let names = [
        "Humans",
        "Minerals",
        "Bacteria",
        "Databases, Protein",
        "Kidney Diseases",
    ];
    let descriptors: Vec<_> = (1..)
        .zip(names)
        .map(|(number, name)| descriptor(&format!("D90000{number}"), name, ""))
        .collect();
    let records = [
        ris(&[
            "TI A",
            "DB Ovid MEDLINE(R)",
            "KW *Minerals/me [Metabolism]",
            "KW Bacteria",
            "KW cave life",
        ]),
        ris(&["TI B", "KW Humans\nMinerals/*metabolism"]),
        ris(&["TI C", "DB Embase", "KW Humans", "KW *Minerals"]),
        ris(&["TI D", "KW Minerals", "KW Bacteria"]),
    ];
    for mesh_comes_first in [true, false] {
        let lab = lab_with(&[
            ("mesh.xml", &release(&descriptors)),
            ("a.ris", &records.concat()),
            (
                "a.csv",
                "title,mesh\nE,\"Humans, Databases, Protein, Kidney Diseases\"\nF,\"Databases, Protein\"\n",
            ),
        ]);
        let mut lines = [
            "import articles a.ris a.csv",
            "import mesh --release 2019 mesh.xml",
        ];
        lines.rotate_left(usize::from(mesh_comes_first));
        for line in lines {
            lab.run(line);
        }
        assert_eq!(
            lab.rows("SELECT title, labels FROM documents ORDER BY title"),
            [
                "A|[D900002, D900003]",
                "B|[D900001, D900002]",
                "C|",
                "D|",
                "E|[D900001, D900004, D900005]",
                "F|[D900004]"
            ]
        );
    }
}

#[test]
fn random_copies_of_random_works_come_to_those_works_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut files = [String::new(), String::new(), String::new(), String::new()];
    let mut works = 0;
    for work in 1..=80 {
        let word = |rng: &mut fastrand::Rng| String::from_iter((0..8).map(|_| rng.lowercase()));
        let title = format!(
            "TI {}",
            Vec::from_iter((0..5).map(|_| word(&mut rng))).join(" ")
        );
        let citation = [
            title,
            format!("AU {}, A.", word(&mut rng)),
            "PY 2015".into(),
            "VL 7".into(),
            format!("SP {work}"),
        ];
        let extras = [
            format!("DO 10.5555/{work}"),
            format!("PM {work}"),
            format!("AB {}", word(&mut rng)),
        ];
        let copies = rng.choose_multiple(0..files.len(), rng.clone().usize(..4));
        works += usize::from(!copies.is_empty());
        for file in copies {
            let fields = citation.iter().chain(extras.iter().filter(|_| rng.bool()));
            files[file] += &ris(&Vec::from_iter(fields.map(String::as_str)));
        }
    }
    let names = ["a.ris", "b.ris", "c.ris", "d.ris"];
    let lab = import_in_any_order(&Vec::from_iter(
        names.into_iter().zip(files.iter().map(String::as_str)),
    ));
    assert_eq!(
        lab.rows("SELECT count(*), count(DISTINCT pages) FROM documents"),
        [format!("{works}|{works}")]
    );
}
