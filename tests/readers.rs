//! Tables and tagged text, as people save them.

use std::process::Command;

use crate::harness::{Lab, assert_mentions, succeeds};

const CLEAN: &str = "pmid,title,abstract,year,labels\n11,\"Moss, wet\",It is \"green\".,2001,bog;stone\n12,Ferns,,1999,stone\n";
const EXPECTED: [&str; 2] = [
    "11|Moss, wet|It is \"green\".|2001|bog+stone",
    "12|Ferns|none|1999|stone",
];

fn documents(lab: &Lab, corpus: &str) -> Vec<String> {
    lab.rows(&format!(
        "SELECT doc_id, title, coalesce(abstract, 'none'), year, array_to_string(labels, '+') FROM documents WHERE corpus = '{corpus}' ORDER BY 1"
    ))
}

#[test]
fn every_way_of_saving_a_table_gives_the_same_documents() {
    let lab = Lab::new();
    let variants = [
        CLEAN.to_owned(),
        format!("\u{feff}My search, May 2026\r\n\r\n{},,,,\r\n", CLEAN.replace('\n', "\r\n\r\n")),
        CLEAN.replace('\n', "\r"),
        "sep=;\nPubMed ID;TITLE;Text;Date;Label\n11.0;Moss, wet;\"It is \"\"green\"\".\";3 May 2001;bog|stone\n12;Ferns;N/A;31/12/1999;stone\n".into(),
        "id\ttitle\tabstract\tyear\tbog\tstone\n11\tMoss, wet\tIt is \"green\".\t2001\t1\tTRUE\n12\tFerns\t\t1999\t0\tyes\n".into(),
        "pmid|title|abstract|year|labels\nPMID: 11|Moss, wet|It is \"green\".|2001|['bog', 'stone']\n12|Ferns||1999|['stone']".into(),
        r#"{"pmid": 11, "title": "Moss, wet", "abstract": "It is \"green\".", "year": 2001, "labels": ["bog", "stone"]}

           {"labels": "stone", "pmid": "12", "title": "Ferns", "abstract": null, "year": "1999"}"#.into(),
    ];
    for (number, content) in variants.iter().enumerate() {
        lab.write("file", content);
        lab.run(&format!("import articles file --corpus {number}"));
        assert_eq!(documents(&lab, &number.to_string()), EXPECTED, "{content}");
    }

    lab.sql("COPY (SELECT doc_id::INT AS pmid, title, abstract, year, labels FROM documents WHERE corpus = '0') TO 'a.parquet'");
    lab.write("folder/inner/a.csv", CLEAN);
    lab.write("folder/README.txt", "Notes.");
    succeeds(
        Command::new("tar")
            .args(["czf", "a.tgz", "folder"])
            .current_dir(lab.path("")),
    );
    lab.write(
        "utf16",
        [0xfeff]
            .into_iter()
            .chain(CLEAN.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    for name in ["a.parquet", "folder", "a.tgz", "utf16"] {
        lab.run(&format!("import articles {name} --corpus {name}"));
        assert_eq!(documents(&lab, name), EXPECTED, "{name}");
    }

    lab.write(
        "odd",
        CLEAN.replace("pmid,title,abstract,year,labels", "a,b,c,d,e"),
    );
    lab.run("import articles odd --corpus odd --format csv --id-column a --title-column B --text-column c --year-column d --label-column e");
    assert_eq!(documents(&lab, "odd"), EXPECTED);
}

#[test]
fn a_table_that_could_be_misread_is_refused_with_the_cause() {
    let lab = Lab::new();
    for (content, phrases) in [
        ("11,Moss\n12,Ferns\n", &["no row is a header", "`Moss`"][..]),
        (
            "pmid,title\n11,Moss, wet\n",
            &["3 cells stand under 2 columns on line 2"],
        ),
        (
            "pmid,title\n11,\"Moss\n12,Ferns\n",
            &["line 2", "not closed"],
        ),
        ("pmid,title\n3.2E+07,Moss\n", &["rounded by a spreadsheet"]),
        ("pmid,journal\n11,Bogs\n", &["--title-column"]),
        ("title,Title\nMoss,Ferns\n", &["two columns"]),
        (
            "title\tlabels\nMoss\tbog, stone\nFerns\tbog\n",
            &["`bog, stone`", "--list-separator"],
        ),
        ("TY  - JOUR\nTI  - Moss\n", &["ER is missing"]),
    ] {
        lab.write("file", content);
        assert_mentions(&lab.fails("import articles file"), phrases);
    }
}

#[test]
fn a_label_column_with_a_stray_value_is_not_dropped_in_silence() {
    let lab = Lab::new();
    lab.write(
        "a",
        "text,bog,stone,cited\nMoss.,1.0E+00,1,0\nFern.,0,maybe,1\nAlga.,０,0,7\n,Total,,\n",
    );
    let output = lab.run("import articles a");
    assert_mentions(
        &output,
        &[
            "from the columns bog\n",
            "`stone` holds more than 0 and 1",
            "left out 1 record",
        ],
    );
    assert!(!output.contains("cited"));
}

#[test]
fn a_row_without_an_id_gets_the_same_one_in_any_file() {
    let lab = Lab::new();
    lab.write("a", "text\nMoss grows.\nFerns wilt.\n");
    lab.write("b", "{\"text\": \"Ferns wilt.\"}");
    assert_mentions(
        &lab.run("import articles a b"),
        &["2 articles, after 1 repeated"],
    );
}

#[test]
fn medline_and_ris_keep_wrapped_lines_headings_and_ids() {
    let lab = Lab::new();
    let medline = "\nPMID- 11\nDP  - 2001 May\nTI  - Moss on\n      stone.\nAB  - It is\n      AB - positive.\nMH  - *Cornea/injuries\nMH  - CD4/CD8 Ratio\n\nPMID- 12\nTI  - Ferns.\n";
    let ris = "Exported today\nTY  - JOUR\nT1  - Moss on\nstone.\nN2  - Short.\nPY  - 2001/05/03\nDP  - NLM\nAN  - 11\nER  -\nTY  - JOUR\nTI  - Ferns.\nDB  - Scopus\nAN  - 99\nDO  - 10.5555/x\nER  - \n";
    for ending in ["\n", "\r\n", "\r"] {
        lab.write("m", medline.replace('\n', ending));
        lab.write("r", ris.replace('\n', ending));
        lab.run("import articles m --corpus m");
        lab.run("import articles r --corpus r");
        assert_eq!(
            documents(&lab, "m"),
            [
                "11|Moss on stone.|It is AB - positive.|2001|Cornea+CD4/CD8 Ratio",
                "12|Ferns.|none||"
            ]
        );
        assert_eq!(
            documents(&lab, "r"),
            ["10.5555/x|Ferns.|none||", "11|Moss on stone.|Short.|2001|"]
        );
    }
}

#[test]
fn the_papers_own_layouts_are_read() {
    let lab = Lab::new();
    lab.write("hoc/text/11.txt", "Cells grew.\nThey spread.\n");
    lab.write(
        "hoc/labels/11.txt",
        "< Resisting cell death--Apoptosis ANDInducing angiogenesis < NULL",
    );
    lab.write("lines", "b'Clone #4 of \\xce\\xb2 cells. labels: #Moss#Rats\\n'\nb\"It\\\\'s wet. labels: #Moss\"\n");
    lab.run("import articles hoc lines");
    assert_eq!(
        lab.rows("SELECT abstract, array_to_string(labels, '+') FROM documents ORDER BY 1"),
        [
            "Cells grew.\nThey spread.|inducing angiogenesis+resisting cell death",
            "Clone #4 of β cells.|Moss+Rats",
            "It's wet.|Moss"
        ]
    );
}

#[test]
fn own_labels_are_looked_for_in_every_article() {
    let lab = Lab::new();
    lab.write("a.csv", CLEAN);
    lab.write(
        "labels.csv",
        "Topics\n\nCode;Name;Synonyms;Description;Parent\n1;Plants;;;\n2;Bryophytes;moss|liverwort;Small plants.;1\n",
    );
    lab.run("import articles a.csv");
    assert_mentions(&lab.fails("backfill --labels"), &["import labels"]);
    assert_mentions(&lab.run("import labels labels.csv"), &["2 labels"]);
    assert_eq!(
        lab.rows("SELECT broader[1], definition FROM labels WHERE id = '2'"),
        ["Plants|Small plants."]
    );
    lab.run("backfill --labels --method match");
    assert_eq!(
        lab.rows("SELECT label, doc_id, term, (SELECT count(*) FROM predictions) FROM predictions WHERE predicted"),
        ["Bryophytes|11|moss|4"]
    );
    lab.write("twice.csv", "name,synonyms\nMoss,a\nmoss,b\n");
    assert_mentions(&lab.fails("import labels twice.csv"), &["two rows differ"]);
}
