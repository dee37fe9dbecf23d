//! Input past a limit, and input that tries to reach beyond its file. `bench/limits.py` times the refusals.

use std::process::Command;

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions, succeeds},
};

#[test]
fn each_limit_is_named() {
    let lab = Lab::new();
    let many = |text: &str| text.repeat(1_000_002);
    for (content, phrase) in [
        (
            pubmed(&[format!("<PubmedArticle>{}</PubmedArticle>", many("<a/>"))]).into_bytes(),
            "1000000 items",
        ),
        (
            format!("PMID- 1\n{}", many("AB  -\n")).into(),
            "1000000 items",
        ),
        (
            format!("{{\"title\": [{}0]}}", many("0,")).into(),
            "1000000 items",
        ),
        (
            format!("id\ttitle\n1\t\"a\"b\n2{}", many("\t")).into(),
            "1000000 items",
        ),
        (
            format!("title,labels\nMoss,{}", many("a;")).into(),
            "1000000 items",
        ),
        (
            format!("{{\"title\": {}{}}}", "[".repeat(200), "]".repeat(200)).into(),
            "recursion limit",
        ),
        (
            format!("PMID- 1\nTI  - {}", "a".repeat(65 << 20)).into(),
            "64 MB",
        ),
        (
            zip(&[("a.csv", &format!("id,title{}", "\n".repeat(65 << 20)))]),
            "inflation",
        ),
    ] {
        lab.write("file", content);
        assert_mentions(&lab.fails("import articles file"), &[phrase]);
    }
    lab.write("labels.csv", format!("name\n{}", "a\n".repeat(500_001)));
    assert_mentions(&lab.fails("import labels labels.csv"), &["500000 labels"]);
    lab.write("a.csv", "title\nMoss grows on stone.\n");
    lab.run("import articles a.csv");
    lab.add_tiny_model();
    lab.write(
        "tiny/config.json",
        lab.read("tiny/config.json")
            .replace("\"hidden_size\": 16", "\"hidden_size\": 1000000"),
    );
    assert_mentions(&lab.fails("embed --model tiny"), &["65,536"]);
}

#[test]
fn an_entity_reads_no_file_and_an_archive_writes_none() {
    let lab = Lab::new();
    lab.write("secret", "sesame");
    let declaration = format!(
        "<!DOCTYPE a [<!ENTITY x SYSTEM \"file://{}\">]>",
        lab.path("secret").display()
    );
    lab.write(
        "a.xml",
        declaration + &pubmed(&[citation(1, "&x;", 2001, &[])]),
    );
    assert_mentions(
        &lab.fails("import articles a.xml"),
        &["`&x;` is not one of XML's entities"],
    );
    let outside = lab.path("outside.csv");
    lab.write(
        "in/a.zip",
        zip(&[
            ("../outside.csv", "title\nMoss\n"),
            (outside.to_str().unwrap(), "title\nFern\n"),
        ]),
    );
    lab.run("import articles in/a.zip");
    assert_eq!(
        lab.rows("SELECT title FROM documents WHERE title = 'Moss'"),
        ["Moss"]
    );
    assert!(!outside.exists());
}

#[test]
fn an_abstract_of_ten_megabytes_without_a_full_stop_is_judged_within_a_gigabyte() {
    let lab = Lab::new();
    import_mosses(&lab);
    lab.add_tiny_model();
    let texts = [
        "peat moss and no peat moss in bogs ".repeat(300_000),
        "a ".repeat(5_000_000),
        "m".repeat(10_000_000),
    ];
    let mut table = String::from("id,title,abstract,mesh\n");
    for (index, text) in texts.iter().enumerate() {
        table += &format!("{},Peat moss,{text},Mosses\n", index + 1);
    }
    lab.write("a.csv", table);
    let import = lab.run("import articles a.csv");
    assert_mentions(&import, &["in 3 records", "first 1,000,000 bytes"]);
    for line in [
        "import articles a.csv --corpus again",
        "embed --model tiny",
        "backfill 2019 --model tiny",
        "backfill 2019 --model tiny --method lws --run lws",
        "backfill 2019 --model tiny --method wsl-combined --run wsl",
        "predict --from trained --run trained",
        "review export --out sheet.csv",
        "report",
    ] {
        let mut limited = Command::new("sh");
        limited.args([
            "-c",
            "ulimit -d 1000000; exec \"$@\" -w w --threads 2",
            "sh",
        ]);
        limited
            .arg(env!("CARGO_BIN_EXE_litlabel"))
            .args(line.split(' '));
        succeeds(limited.current_dir(lab.path("")));
    }
    assert_eq!(
        lab.rows("SELECT count(*) FROM predictions WHERE run = 'default'"),
        ["3"]
    );
}
