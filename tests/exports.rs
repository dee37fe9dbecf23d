//! Citations on their way out: in workbooks, exports, sheets, queries and the report.

use std::{fs::File, io};

use serde_json::{Value, json};

use crate::{
    fixtures::{citation, import_mosses, pubmed},
    harness::{Lab, assert_mentions, succeeds},
};

const PLAIN_COLUMNS: &str =
    "label,doc_id,score,predicted,evidence,term,name,threshold,method,corpus,candidate,verdict";
const CITATION_COLUMNS: &str = "title,authors,year,journal,volume,issue,pages,pmid,doi,retracted";
const RETRACTION_WARNING: &str = "the predictions include 1 retracted article";

/// Four articles on moss: PMIDs 31 and 32, of which 32 is retracted, one with a DOI, and row 12 of a table.
fn searched() -> Lab {
    let lab = Lab::new();
    lab.write(
        "pubmed.nbib",
        "PMID- 31\nDP  - 2015\nTI  - Moss in the Pyrénées.\nJT  - Bogs\n\n\
         PMID- 32\nDP  - 2016\nTI  - Moss cures all.\nPT  - Retracted Publication\n",
    );
    lab.write(
        "other.ris",
        "TY  - JOUR\nTI  - Moss on roofs\nDO  - 10.5555/roof\nER  - \n",
    );
    lab.write("own.csv", "id,title\n12,=1+1 moss\n");
    lab.run("import articles pubmed.nbib other.ris own.csv");
    search_for_moss(&lab);
    lab
}

fn search_for_moss(lab: &Lab) {
    lab.write("labels.csv", "name\nMoss\n");
    lab.run("import labels labels.csv");
    lab.run("backfill --labels --method match");
}

/// A workbook's only worksheet, read without a library for the format.
struct Worksheet {
    xml: String,
    /// The header first. Text is a string, and an empty cell is null.
    rows: Vec<Vec<Value>>,
}

impl Worksheet {
    fn read(lab: &Lab, name: &str) -> Self {
        let mut archive = zip::ZipArchive::new(File::open(lab.path(name)).unwrap()).unwrap();
        let mut member = |name| io::read_to_string(archive.by_name(name).unwrap()).unwrap();
        let xml = member("xl/worksheets/sheet1.xml");
        let shared = member("xl/sharedStrings.xml");
        let texts: Vec<_> = shared.split("<si><t").skip(1).collect();
        let mut rows = Vec::new();
        for row in xml.split("<row ").skip(1) {
            let mut cells = Vec::new();
            for cell in row
                .split("<c r=\"")
                .skip(1)
                .filter(|cell| cell.contains("<v>"))
            {
                cells.resize(usize::from(cell.as_bytes()[0] - b'A'), Value::Null);
                let value = between(cell, "<v>", "</v>");
                cells.push(if cell.contains("t=\"s\"") {
                    json!(between(texts[value.parse::<usize>().unwrap()], ">", "</t>"))
                } else if cell.contains("t=\"b\"") {
                    json!(value == "1")
                } else {
                    value.parse().unwrap()
                });
            }
            rows.push(cells);
        }
        Self { xml, rows }
    }

    fn header(&self) -> String {
        let names = self.rows[0].iter().map(|name| name.as_str().unwrap());
        names.collect::<Vec<_>>().join(",")
    }

    /// Some cells of the row whose `doc_id` is this text.
    #[track_caller]
    fn cells(&self, doc_id: &str, columns: &[&str]) -> Value {
        let cell = |row: &[Value], column: &str| {
            let index = self.rows[0].iter().position(|name| name == column).unwrap();
            row.get(index).cloned().unwrap_or_default()
        };
        let row = self.rows.iter().find(|row| cell(row, "doc_id") == doc_id);
        let row = row.unwrap();
        columns.iter().map(|column| cell(row, column)).collect()
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let rest = text.split_once(start).unwrap().1;
    rest.split_once(end).unwrap().0
}

#[test]
fn a_workbook_has_citations_with_ids_as_text_and_no_formula() {
    let lab = searched();
    assert_mentions(&lab.run("export --out found.XLSX"), &[RETRACTION_WARNING]);
    let sheet = Worksheet::read(&lab, "found.XLSX");
    assert_eq!(
        sheet.header(),
        format!("{PLAIN_COLUMNS},{CITATION_COLUMNS}")
    );
    let columns = ["title", "year", "journal", "pmid", "doi", "retracted"];
    for (doc_id, expected) in [
        (
            "31",
            json!(["Moss in the Pyrénées.", 2015, "Bogs", "31", null, false]),
        ),
        (
            "32",
            json!(["Moss cures all.", 2016, null, "32", null, true]),
        ),
        (
            "10.5555/roof",
            json!(["Moss on roofs", null, null, null, "10.5555/roof", false]),
        ),
        ("12", json!(["=1+1 moss", null, null, null, null, false])),
    ] {
        assert_eq!(sheet.cells(doc_id, &columns), expected);
    }
    assert!(!sheet.xml.contains("<f>"));
    assert_mentions(&sheet.xml, &["state=\"frozen\"", "customWidth"]);
}

#[test]
fn a_sheet_as_a_workbook_offers_verdicts_and_guards_only_what_import_would_unguard() {
    let lab = searched();
    lab.write(
        "odd.csv",
        "id,title\n=4+4,Moss one\n'-a7,Moss two\n007,Moss three\n",
    );
    lab.run("import articles odd.csv");
    lab.run("backfill --labels --method match");
    lab.run("review export --out sheet.xlsx");
    let sheet = Worksheet::read(&lab, "sheet.xlsx");
    for (doc_id, title) in [
        ("=4+4", "Moss one"),
        ("''-a7", "Moss two"),
        ("007", "Moss three"),
    ] {
        assert_eq!(sheet.cells(doc_id, &["title"]), json!([title]));
    }
    assert_eq!(
        sheet.cells("32", &["label", "verdict", "pmid", "retracted"]),
        json!(["Moss", null, "32", true])
    );
    assert_eq!(sheet.rows[0][3], "verdict");
    assert_mentions(&sheet.xml, &["sqref=\"D2:D8\"", "\"yes,no\""]);
    assert_mentions(
        &lab.fails("review export --out sheet.xlsx"),
        &["may hold verdicts"],
    );
}

#[test]
fn a_query_as_a_workbook_keeps_long_numbers_and_says_what_excel_cannot_hold() {
    let lab = searched();
    let query = "SELECT 'a' AS doc_id, 1.5 AS half, 12345678901234567 AS hash, 'nan'::DOUBLE AS nan, \
                 NULL AS blank, repeat('é', 32767) AS whole, repeat('é', 32768) AS cut";
    let output = succeeds(&mut lab.command(&["sql", query, "--out", "answer.xlsx"]));
    assert_mentions(&output, &["cut the text of 1 cell at Excel's limit"]);
    assert_eq!(
        Worksheet::read(&lab, "answer.xlsx")
            .cells("a", &["half", "hash", "nan", "blank", "whole", "cut"]),
        json!([
            1.5,
            "12345678901234567",
            "NaN",
            null,
            "é".repeat(32_767),
            "é".repeat(32_766) + "…"
        ])
    );

    lab.write("many.sql", "FROM range(1048576)");
    assert_mentions(
        &lab.fails("sql --file many.sql --out many.xlsx"),
        &["limit of 1,048,575 rows"],
    );
    assert!(!lab.path("many.xlsx").exists());
}

#[test]
fn citations_and_a_byte_order_mark_are_added_only_when_asked_for() {
    let lab = searched();
    assert_mentions(
        &lab.run("export --out plain.csv"),
        &[RETRACTION_WARNING, "--citations"],
    );
    assert!(
        lab.read("plain.csv")
            .starts_with(&format!("{PLAIN_COLUMNS}\n"))
    );
    for file in ["cited.csv", "cited.jsonl", "cited.parquet"] {
        lab.run(&format!("export --citations --out {file}"));
        assert_eq!(
            lab.rows(&format!(
                "SELECT doc_id, pmid, year, retracted FROM '{file}' ORDER BY 1"
            )),
            [
                "10.5555/roof|||false",
                "12|||false",
                "31|31|2015|false",
                "32|32|2016|true"
            ]
        );
    }
    let csv = lab.read("cited.csv");
    assert!(csv.starts_with(&format!("\u{feff}{PLAIN_COLUMNS},{CITATION_COLUMNS}\n")));
    assert_mentions(
        &csv,
        &[",Moss in the Pyrénées.,,2015,Bogs,", ",'=1+1 moss,,"],
    );
    assert!(lab.read("cited.jsonl").starts_with('{'));
    assert_mentions(
        &lab.fails("export --citations --format pmids"),
        &["no place for citations"],
    );
}

#[test]
fn a_dataset_gains_the_citations_columns_that_it_lacks() {
    let lab = Lab::new();
    import_mosses(&lab);
    let article = |pmid: u32| {
        let heading = ["D900001", "D900002", "D900003"][pmid as usize % 3];
        citation(pmid, &format!("Peat moss {pmid}."), 2010, &[heading])
    };
    let articles: Vec<_> = (1..=30).map(article).collect();
    lab.write("a.xml", pubmed(&articles));
    lab.run("import articles a.xml");
    lab.run("dataset 2019 --ratio 1:1");
    lab.run("export --dataset 2019 --out set.xlsx");
    let sheet = Worksheet::read(&lab, "set.xlsx");
    assert!(sheet.header().ends_with(
        "doc_id,year,title,abstract,authors,journal,volume,issue,pages,pmid,doi,retracted"
    ));
    let pmid = &lab.rows("SELECT doc_id FROM examples")[0];
    assert_eq!(
        sheet.cells(pmid, &["title", "pmid", "retracted"]),
        json!([format!("Peat moss {pmid}."), pmid, false])
    );
}

#[test]
fn a_tables_own_number_is_no_pmid_in_any_export() {
    let lab = searched();
    assert_mentions(
        &lab.run("export --format pmids --out pmids.txt"),
        &["left out 2 articles without a PMID", RETRACTION_WARNING],
    );
    assert_eq!(lab.read("pmids.txt"), "31\n32\n");
    lab.run("export --format bioasq --out bioasq.json");
    assert_mentions(
        &lab.read("bioasq.json"),
        &["\"pmid\":31", "\"pmid\":\"12\""],
    );
    lab.run("report");
    let page = lab.read("report.html");
    assert_mentions(
        &page,
        &["PMID 31", "?term=31,32\"", "https://doi.org/10.5555/roof"],
    );
    assert!(!page.contains("PMID 12") && !page.contains("nih.gov/12/"));
}

#[test]
fn a_retracted_article_is_kept_and_marked_wherever_people_read() {
    let lab = searched();
    lab.run("report");
    let page = lab.read("report.html");
    assert_eq!(page.matches("<span class=\"retracted\">").count(), 1);
    assert_mentions(
        &page,
        &[
            "Retracted</span> <a href=\"https://pubmed.ncbi.nlm.nih.gov/32/\"",
            "1 of them retracted",
        ],
    );

    lab.run("review export --out sheet.csv");
    let header = "label,name,doc_id,verdict,title,evidence,abstract,chosen,retracted\n";
    assert!(lab.read("sheet.csv").starts_with(header));
    lab.write(
        "gold.csv",
        "doc_id,Moss\n31,0\n32,0\n12,1\n10.5555/roof,1\n",
    );
    lab.run("eval --gold gold.csv");
    lab.run("backfill --labels --method match --threshold 2 --run none");
    lab.run("sql top-articles --out top.csv");
    lab.run("sql worst-errors --out errors.csv");
    lab.run("sql disagreements -p other=none --out disputed.csv");
    for file in ["sheet.csv", "top.csv", "errors.csv", "disputed.csv"] {
        assert_eq!(
            lab.rows(&format!("SELECT doc_id FROM '{file}' WHERE retracted")),
            ["32"],
            "{file}"
        );
    }
    for format in ["jsonl", "ris", "bioasq", "biocreative"] {
        assert_mentions(
            &lab.run(&format!("export --format {format}")),
            &[RETRACTION_WARNING],
        );
    }
    assert!(!lab.run("export --run none").contains("retracted"));
}

#[test]
fn a_run_that_is_older_than_a_merge_lists_the_work_once_with_its_pmid() {
    let lab = Lab::new();
    lab.write(
        "own.csv",
        "id,title\na,Moss on walls\nb,A moss of the desert\n",
    );
    lab.run("import articles own.csv");
    search_for_moss(&lab);
    lab.write(
        "pubmed.nbib",
        "PMID- 77\nTI  - Moss on walls and sand.\nPT  - Retracted Publication\n",
    );
    lab.run("import articles pubmed.nbib");
    lab.run("duplicates join a b 77");
    assert_eq!(
        lab.rows("SELECT doc_id FROM predictions ORDER BY 1"),
        ["a", "b"]
    );

    lab.run("export --format pmids --out pmids.txt");
    assert_eq!(lab.read("pmids.txt"), "77\n");
    assert_eq!(lab.run("export --format ris").matches("TY  - ").count(), 1);
    assert_eq!(
        lab.run("export --format bioasq")
            .matches("\"pmid\":77")
            .count(),
        1
    );
    assert_mentions(
        &lab.run("export --citations --out cited.csv"),
        &[RETRACTION_WARNING],
    );
    assert_eq!(
        lab.rows("SELECT doc_id, pmid FROM 'cited.csv'"),
        ["a|77", "b|77"]
    );
    lab.run("review export --out sheet.csv");
    assert_eq!(
        lab.rows("SELECT doc_id, title FROM 'sheet.csv'"),
        ["77|Moss on walls and sand."]
    );
    lab.run("sql top-articles --out top.csv");
    assert_eq!(
        lab.rows("SELECT DISTINCT retracted FROM 'top.csv'"),
        ["true"]
    );
    lab.run("report");
    assert_eq!(lab.read("report.html").matches("PMID 77").count(), 1);
}

#[test]
fn an_article_of_format_1_that_gains_a_pmid_is_exported_with_it() {
    let lab = Lab::of_format(1);
    let first = "SELECT min(doc_id) FROM predictions WHERE run = 'default' AND name = 'Cytoglobin' AND predicted";
    let doc_id = &lab.rows(first)[0];
    lab.write("pubmed.nbib", "PMID- 77\nTI  - Cytoglobin.\n");
    lab.run("import articles pubmed.nbib");
    lab.run(&format!("duplicates join {doc_id} 77"));
    assert_eq!(
        lab.rows("SELECT doc_id FROM documents WHERE pmid = '77'"),
        [doc_id.as_str()]
    );
    lab.run("export --format pmids --label Cytoglobin --out pmids.txt");
    assert_eq!(lab.read("pmids.txt"), "77\n");
}
