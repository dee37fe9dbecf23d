//! Databases' tables, workbooks, and what is skipped in a folder. The samples are model-written.

use crate::{
    fixtures::{workbook, zip},
    harness::{Lab, assert_mentions},
};

fn import(content: impl AsRef<[u8]>) -> Lab {
    let lab = Lab::new();
    lab.write("file", content);
    lab.run("import articles file");
    lab
}

fn select(lab: &Lab, columns: &str) -> Vec<String> {
    lab.rows(&format!("SELECT {columns} FROM documents ORDER BY title"))
}

/// A sheet's XML, from lines with bars between their cells.
fn sheet(table: &str) -> String {
    let mut xml = String::new();
    for (line, number) in table.lines().zip(1..) {
        xml += &format!("<row r=\"{number}\">");
        for (text, column) in line.split('|').zip('A'..) {
            let place = format!("{column}{number}");
            xml += &match text.parse::<f64>() {
                Ok(_) => format!("<c r=\"{place}\"><v>{text}</v></c>"),
                Err(_) => format!("<c r=\"{place}\" t=\"inlineStr\"><is><t>{text}</t></is></c>"),
            };
        }
        xml += "</row>";
    }
    xml
}

#[test]
fn every_databases_table_gives_the_same_citation() {
    const CITATION: &str = "title, year, journal, authors[2], volume, issue, pages, doi, pmid, labels IS NULL, database";
    for (table, second_author, pmid, database) in [
        (
            "\"SEARCH QUERY\",\"moss:ti\"\n\nTitle,Author Names,Source,Source title,Publication Year,Volume,Issue,First Page,Last Page,Medline PMID,DOI\n\
             Moss,\"Bog A., Fern B.\",J Moss (2016) 7:1,J Moss,2016,7,1,11,19,17,10.5555/M1",
            "Fern, B.",
            "17",
            "Embase",
        ),
        (
            "CENTRAL ID,Author(s),Title,Source,Year,Volume,Issue,Pages,PubMed ID,DOI\n\
             CN-1,\"Bog, A; Fern, B\",Moss,J Moss,2016,7,1,11\u{2010}19,PUBMED 17,10.5555/m1",
            "Fern, B",
            "17",
            "Cochrane",
        ),
        (
            "Authors,Author full names,Title,Year,Source title,Volume,Issue,Page start,Page end,Cited by,DOI,PubMed ID,Source,EID\n\
             Bog A.; Fern B.,\"Bog, Al (1); Fern, Bo (2)\",Moss,2016,J Moss,7,1,11,19,0,10.5555/m1,17,Scopus,2-s2.0-1",
            "Fern, Bo",
            "17",
            "Scopus",
        ),
        (
            "id,display_name,publication_year,doi,ids.pmid,primary_location.source.display_name,biblio.volume,biblio.issue,biblio.first_page,biblio.last_page,authorships.author.display_name,is_retracted,open_access.is_oa,cited_by_count\n\
             https://openalex.org/W1,Moss,2016,https://doi.org/10.5555/m1,https://pubmed.ncbi.nlm.nih.gov/17,J Moss,7.0,1,11,19,Al Bog|Bo Fern,False,True,0",
            "Bo Fern",
            "17",
            "OpenAlex",
        ),
        (
            "id,source,pmid,doi,title,authorString,journalTitle,issue,journalVolume,pubYear,pageInfo,isOpenAccess,inEPMC,hasPDF\n\
             17,MED,17,10.5555/m1,Moss,\"Bog A, Fern BC.\",J Moss,1,7,2016,11-19,Y,N,N",
            "Fern, BC",
            "17",
            "Europe PMC",
        ),
        (
            "PMID,Title,Authors,Citation,Journal/Book,Publication Year,NIHMS ID,DOI\n\
             17,Moss,\"Bog A, Fern BC.\",J Moss. 2016 Feb;7(1):11-19. doi: 10.5555/m1.,J Moss,2016,,10.5555/m1",
            "Fern, BC",
            "17",
            "PubMed",
        ),
        (
            "Key,Publication Year,Author,Title,Publication Title,DOI,Pages,Issue,Volume,Library Catalog,Extra,Number\n\
             AB12,2016,\"Bog, A.; Fern, B.\",Moss,J Moss,10.5555/m1,11-19,1,7,PubMed,Place: Oslo PMID: 17 PMCID: PMC3,",
            "Fern, B.",
            "17",
            "PubMed",
        ),
        (
            "Article Title,Author,Journal Title,Publication Date,Volume,Issue,Pages,Accession Number,DOI,PLink\n\
             Moss,\"Bog, Al; Fern, Bo\",J Moss,\"=\"\"4/3/2016\"\"\",7,1,\"=\"\"11-19\"\"\",17,10.5555/m1,https://example.org",
            "Fern, Bo",
            "",
            "EBSCOhost",
        ),
        (
            "Authors, Primary\tTitle Primary\tPeriodical Full\tPub Year\tVolume\tIssue\tStart Page\tOther Pages\tDOI\tPMID\n\
             Bog,Al;Fern,Bo\tMoss\tJ Moss\t2016\t7\t1\t11\t19\t10.5555/m1\t ",
            "Fern, Bo",
            "",
            "",
        ),
        (
            "author,title,Published Year,journal,doi,number,pages,volume\n\
             Bog A.Fern B. C.,Moss,2016,J Moss,10.5555/m1   LK  - https://example.org,1,11-19,7",
            "Fern, B. C.",
            "",
            "",
        ),
    ] {
        let expected =
            format!("Moss|2016|J Moss|{second_author}|7|1|11-19|10.5555/m1|{pmid}|true|{database}");
        assert_eq!(select(&import(table), CITATION), [expected], "{table}");
    }
}

#[test]
fn web_of_sciences_id_is_keywords_and_its_counts_are_no_labels() {
    let table = "\u{feff}PT\tAU\tTI\tSO\tLA\tDT\tDE\tID\tTC\tPU\tSN\tPY\tBP\tEP\tDI\tPM\tUT\r\n\
        J\tBog, A\t\"Wet\" moss\tJ MOSS\tEnglish\tArticle; Retracted Publication\tmoss\tPEAT; WATER\t0\tFEN\t1234-5679\t2015\t3\t9\t10.5555/w1\t17\tWOS:1\t\r\n\
        B\tBog, A\tFerns\tJ MOSS\t\tBook Chapter\t\tPEAT; WATER\t1\t\t\t2016\t\t\t10.5555/w2\t\tWOS:2\t\r\n";
    let lab = import(Vec::from_iter(
        table.encode_utf16().flat_map(u16::to_le_bytes),
    ));
    assert_eq!(
        select(
            &lab,
            "doc_id, title, year, array_to_string(keywords, '+'), pages, work_type, retracted, language, publisher, issn, labels IS NULL"
        ),
        [
            "17|\"Wet\" moss|2015|moss+PEAT+WATER|3-9|JOUR|true|English|FEN|1234-5679|true",
            "10.5555/w2|Ferns|2016|PEAT+WATER||CHAP|false||||true"
        ]
    );
}

#[test]
fn embases_lists_are_split_only_at_the_commas_between_their_terms() {
    let lab = import(
        "Title,Author Keywords,Emtree Drug Index Terms,Medline PMID\n\
                      Moss,\"bog,Moss, Peat\",\"peat (drug dose, toxicity), 1,2 diol\",17\n",
    );
    assert_eq!(
        select(&lab, "array_to_string(keywords, '+')"),
        ["bog+Moss, Peat+peat (drug dose, toxicity)+1,2 diol"]
    );
}

#[test]
fn a_row_of_totals_is_no_article() {
    let lab = import("Title,Cited by\nMoss,3\nTotal recall,4\nTotal,7\n");
    assert_eq!(select(&lab, "title"), ["Moss", "Total recall"]);
}

#[test]
fn a_label_that_a_user_adds_to_a_databases_table_is_read() {
    let lab = import(
        "display_name,publication_year,has_fulltext,is_retracted,Language\nMoss,2016,True,True,1\n",
    );
    assert_eq!(
        select(&lab, "array_to_string(labels, '+'), language, retracted"),
        ["Language||true"]
    );
}

#[test]
fn a_tables_own_numbers_are_pmids_only_if_the_user_says_so() {
    let lab = Lab::new();
    lab.write("a.csv", "id,title\n1,Moss in bogs\n2,Ferns on walls\n");
    lab.write("b.csv", "id,title\n1,Algae in ponds\n2,Lichens on roofs\n");
    lab.run("import articles a.csv b.csv");
    assert_eq!(
        lab.rows("SELECT count(*), count(pmid) FROM documents"),
        ["4|0"]
    );

    lab.run("import articles a.csv --pmid-column id --corpus declared");
    assert_eq!(
        lab.rows("SELECT pmid FROM documents WHERE corpus = 'declared' ORDER BY 1"),
        ["1", "2"]
    );
    assert_mentions(
        &lab.fails("import articles a.csv --pmid-column medline"),
        &["no column is named `medline`"],
    );
}

#[test]
fn the_pmid_is_the_id_unless_another_column_is_named() {
    let lab = import("id,pmid,title\n0,17,Algae\n1,,Ferns\n2,thesis-1,Moss\n");
    assert_eq!(select(&lab, "doc_id, pmid"), ["17|17", "1|", "thesis-1|"]);
    lab.run("import articles file --id-column id --corpus own");
    assert_eq!(
        lab.rows("SELECT doc_id, pmid FROM documents WHERE corpus = 'own' ORDER BY 1"),
        ["0|17", "1|", "2|"]
    );
}

#[test]
fn placeholders_are_no_id_and_no_abstract() {
    for (column, id) in [
        ("pmid", "NA"),
        ("pubmed id", "0"),
        ("pmid", "0.0"),
        ("id", "0"),
        ("id", "None"),
        ("doi", "-"),
    ] {
        let lab = import(format!(
            "{column},title,abstract\n{id},Algae,NA\n{id},Ferns,[No abstract available]\n{id},Moss,0\n"
        ));
        assert_eq!(
            lab.rows(
                "SELECT count_if(doc_id LIKE 'text-%'), count(pmid), count(abstract) FROM documents"
            ),
            ["3|0|0"],
            "{column} {id}"
        );
    }
}

#[test]
fn the_pmid_of_an_article_that_is_commented_on_is_not_taken() {
    let lab = import("Title,Extra\nA reply,Comment on: J Moss. 2015. PMID: 17\n");
    assert_eq!(select(&lab, "pmid IS NULL"), ["true"]);
}

#[test]
fn a_workbook_gives_the_sheets_that_hold_the_table_and_names_the_others() {
    let lab = Lab::new();
    let notes = sheet("Title\nOur search");
    let first = sheet("May 2026\n\n|PMID|Title|Year\n|1.7E1|Algae|2001|a note\n\n|18|Ferns");
    let second = sheet("PMID|Title|Year\n19|Moss|2003");
    lab.write("book", workbook(&[&notes, &first, &second]));
    assert_mentions(
        &lab.run("import articles book"),
        &["skipped the sheet Sheet1 ("],
    );
    assert_eq!(
        select(&lab, "pmid, title, year"),
        ["17|Algae|2001", "18|Ferns|", "19|Moss|2003"]
    );
    lab.run("import articles book --format xlsx --encoding latin1");

    lab.write("a.csv", "title\nMoss\n");
    assert_mentions(
        &lab.fails("import articles a.csv --format xlsx"),
        &["not an XLSX workbook"],
    );
}

#[test]
fn labels_gold_and_verdicts_are_read_from_workbooks() {
    let lab = import("pmid,title\n17,Bog moss\n18,Ferns\n");
    for (name, table) in [
        ("labels.xlsx", "name|synonyms\nPeat moss|bog moss"),
        (
            "gold.xlsx",
            "label|doc_id|gold\nPeat moss|17|1\nPeat moss|18|1",
        ),
        (
            "sheet.xlsx",
            "label|doc_id|verdict\nPeat moss|17|no\nPeat moss|18",
        ),
    ] {
        lab.write(name, workbook(&[&sheet(table)]));
    }
    lab.run("import labels labels.xlsx");
    lab.run("backfill --labels --method match");
    // One of two is found, and nothing else: F1 is 2/3.
    assert_mentions(&lab.run("eval --gold gold.xlsx"), &["0.667"]);
    lab.run("review import sheet.xlsx");
    assert_eq!(lab.rows("SELECT doc_id FROM verdicts"), ["17"]);
}

#[test]
fn a_cell_in_a_sheets_far_corner_costs_nothing() {
    let corner = r#"<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>"#;
    let lab = import(workbook(&[&(sheet("title\nMoss") + corner)]));
    assert_eq!(select(&lab, "title"), ["Moss"]);
}

#[test]
fn a_workbook_past_a_limit_or_damaged_is_refused() {
    let lab = Lab::new();
    let small = sheet("title\nMoss");
    let wide_header = format!(
        "<row><c t=\"str\"><v>title</v></c>{}</row>",
        "<c><v>7</v></c>".repeat(16_000)
    );
    let sparse = wide_header + &"<row><c><v>1</v></c></row>".repeat(10_000);
    let styles = " ".repeat(17 << 20);
    for (content, phrase) in [
        (workbook(&[&" ".repeat(65 << 20)]), "limit on inflation"),
        (workbook(&[&sparse]), "limit on inflation"),
        (workbook(&[small.as_str(); 101]), "100 sheets"),
        (
            zip(&[("xl/workbook.xml", ""), ("xl/styles.xml", &styles)]),
            "16 MB",
        ),
        (workbook(&[&small])[..300].to_vec(), "incomplete or damaged"),
        (workbook(&[""]), "sheets are empty"),
        (workbook(&[&sheet("a|b\n1|2")]), "no row is a header"),
    ] {
        lab.write("book", content);
        assert_mentions(&lab.fails("import articles book"), &[phrase]);
    }
}

#[test]
fn a_folder_is_read_without_the_workspace_and_what_is_skipped_is_named() {
    let lab = Lab::new();
    lab.write("licensed-drugs.ris", "TY  - JOUR\nTI  - Moss\nER  - \n");
    lab.write("README.txt", "Notes.");
    lab.write("~$open.xlsx", "\0");
    lab.write(
        "more.zip",
        zip(&[("a.csv", "title\nFerns\n"), ("doc/LICENSE", "Ours.")]),
    );
    assert_mentions(
        &lab.run("import articles ."),
        &[
            "./w (a workspace)",
            "README.txt",
            "~$open.xlsx",
            "doc/LICENSE",
        ],
    );
    lab.run("import articles .");
    assert_eq!(select(&lab, "title"), ["Ferns", "Moss"]);
    assert_mentions(&lab.fails("import articles w"), &["is a workspace"]);
}

#[test]
fn a_failed_formula_is_no_id_and_the_first_of_several_addresses_is_kept() {
    let lab = import(
        "PMID,Title,URL\n#DIV/0!,Bogs,https://a.example/1 https://b.example/2\n#DIV/0!,Fens,\n",
    );
    let rows = select(&lab, "doc_id LIKE '#%', url");
    assert_eq!(rows, ["false|https://a.example/1", "false|"]);
}
