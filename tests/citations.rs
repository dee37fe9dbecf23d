//! The whole citation, from every format that is not a table. All records are model-written.

use crate::{
    fixtures::*,
    harness::{Lab, assert_mentions},
};

const CITATION: &str = "pmid, doi, title, abstract, array_to_string(authors, '+'), journal, year, volume, issue, pages, work_type";
const EXPECTED: &str = "31|10.5555/moss_31|β-Carotene in moss near Malmö|It is wet.|Müller, Ada+van Dam, Bo|J Moss|2015|7|2|11-19|JOUR";

/// These columns of a file's articles, in the order of their titles.
#[track_caller]
fn read(file: &str, columns: &str) -> Vec<String> {
    let lab = Lab::new();
    lab.write("file", file);
    lab.run("import articles file");
    lab.rows(&format!("SELECT {columns} FROM documents ORDER BY title"))
}

#[track_caller]
fn refusal(file: &str) -> String {
    let lab = Lab::new();
    lab.write("file", file);
    lab.fails("import articles file")
}

/// A record of RIS, with `|` between its other lines.
fn ris(title: &str, lines: &str) -> String {
    let lines = lines.replace('|', "\n");
    format!("TY  - JOUR\nTI  - {title}\n{lines}\nER  - \n\n")
}

const PUBMED_XML: &str = r#"<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>31</PMID><Article>
<Journal><ISSN>1234-5678</ISSN><JournalIssue><Volume>7</Volume><Issue>2</Issue><PubDate><Year>2015</Year></PubDate></JournalIssue><Title>J Moss</Title></Journal>
<ArticleTitle>β-Carotene in moss near Malmö</ArticleTitle><Pagination><MedlinePgn>11-19</MedlinePgn></Pagination>
<ELocationID EIdType="doi" ValidYN="N">10.5555/wrong</ELocationID><Abstract><AbstractText>It is wet.</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Ada</ForeName><Initials>A</Initials><AffiliationInfo><Affiliation>Bog</Affiliation></AffiliationInfo></Author>
<Author ValidYN="N"><LastName>Dam</LastName></Author><Author><LastName>van Dam</LastName><ForeName>Bo</ForeName></Author></AuthorList>
<Language>eng</Language></Article></MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.5555/moss_31</ArticleId></ArticleIdList></PubmedData></PubmedArticle></PubmedArticleSet>"#;

const MEDLINE: &str = "PMID- 31
IS  - 1234-5678 (Print)
VI  - 7
IP  - 2
DP  - 2015 Mar
TI  - β-Carotene in moss near
      Malmö
PG  - 11-19
LID - S123 [pii]
LID - 10.5555/moss_31 [doi]
AB  - It is wet.
FAU - Müller, Ada
AU  - Müller A
FAU - van Dam, Bo
AU  - van Dam B
LA  - eng
JT  - J Moss
";

const RIS: &str = "TY  - JOUR
A1  - Müller, Ada
A1  - van Dam, Bo
T1  - β-Carotene in moss near Malmö
JF  - J Moss
Y1  - 2015/03//
VL  - 7
IS  - 2
SP  - 11
EP  - 19
AB  - It is wet.
AB  - Copyright of J Moss is the property of its publisher.
L3  - 10.5555/moss_31
AN  - 31
DB  - cmedm
DP  - EBSCOhost
ER  -
";

const BIBTEX: &str = r#"Exported by ada@example.org
@comment{jabref-meta: {groups}}
@String{jm = "J " # {Moss}}
@ARTICLE{Müller 2015,
  Author = {M{\"u}ller, Ada and Bo van Dam and others},
  title = "$\beta$-{Carotene} in \textit{moss} near Malm\"{o}", % checked
  abstract = {It is
     wet.},
  journal = jm, year = 2015, month = mar, volume = {7}, number = {2}, pages = {11--19},
  funding_text 1 = {None},
  doi = {10.5555/moss\_31},
  note = {Publisher: Bog Press
PMID: 31},
}
"#;

const ENDNOTE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<xml><records><record><rec-number>5</rec-number><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style>Müller, Ada</style></author><author>van Dam, Bo</author></authors></contributors>
<titles><title><style>β-Carotene in </style><style face="italic">moss</style><style> near Malmö</style></title><secondary-title>J Moss</secondary-title></titles>
<pages>11-19</pages><volume>7</volume><number>2</number><dates><year>2015</year></dates><accession-num>31</accession-num>
<abstract>It is
wet.</abstract><electronic-resource-num>10.5555/moss_31</electronic-resource-num>
<remote-database-provider>NLM</remote-database-provider></record></records></xml>"#;

const WOS: &str = "FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Muller, A
   van Dam, B
AF Müller, Ada
   van Dam, Bo
TI β-Carotene in moss
   near Malmö
SO J Moss
ID PEAT; WATER
AB It is wet.
CR Fen C, 2001, J MOSS, V1, P1, DOI 10.5555/cited
PY 2015
VL 7
IS 2
BP 11
EP 19
DI 10.5555/moss_31
PM 31
ER

EF
";

const OVID_TAGS: &str = "<1. >
VN  - Ovid Technologies
DB  - Ovid MEDLINE(R) <2015>
UI  - 31
AU  - Müller A
FA  - Müller, Ada
FA  - van Dam, Bo
TI  - β-Carotene in moss near Malmö
SO  - J Moss. 7(2):11-19, 2015 Mar.
MH  - Bogs/mi [Microbiology]
MH  - *Bogs/ch [Chemistry]
MH  - Humans
DO  - https://dx.doi.org/10.5555/moss_31
AB  - It is wet.
Link to the Ovid Full Text or citation: https://example.org/
";

const OVID_LABELS: &str = "Database: Ovid MEDLINE(R) ALL <1946 to 2020>
Search Strategy:
1  moss.ti. (1)

<1>
Unique Identifier
  31
Title
  β-Carotene in moss
  near Malmö
Source
  J Moss. 7(2):11-19, 2015 Mar.
Authors Full Name
  Müller, Ada; van Dam, Bo
Institution
  Bog University
MeSH Subject Headings
    Bogs/mi [Microbiology]
    *Bogs/ch [Chemistry]
    Humans
Abstract
  It is wet.
Digital Object Identifier
  https://dx.doi.org/10.5555/moss_31
";

#[test]
fn every_format_gives_the_same_citation_with_any_line_ending() {
    let files = [
        PUBMED_XML,
        MEDLINE,
        RIS,
        BIBTEX,
        WOS,
        OVID_TAGS,
        OVID_LABELS,
    ];
    for file in files {
        for ending in ["\n", "\r\n", "\r"] {
            let saved = format!("\u{feff}\n{file}").replace('\n', ending);
            assert_eq!(read(&saved, CITATION), [EXPECTED], "{saved:?}");
        }
    }
    for ending in ["\n", "\r\n"] {
        assert_eq!(read(&ENDNOTE.replace('\n', ending), CITATION), [EXPECTED]);
    }
    for file in [PUBMED_XML, MEDLINE] {
        let rest = read(file, "issn, language, database, retracted");
        assert_eq!(rest, ["1234-5678|eng|PubMed|false"]);
    }
}

#[test]
fn ovids_mesh_headings_are_headings_and_embases_are_keywords() {
    for file in [OVID_TAGS, OVID_LABELS] {
        assert_eq!(
            read(file, "heading_names, qualifiers, major"),
            ["[Bogs, Humans]|[[microbiology, chemistry], []]|[true, false]"]
        );
    }
    let embase = "<1. >\nDB  - Embase\nUI  - 31\nTI  - Moss\nMH  - bog\nSO  - J Moss. 7(2) (pp 1998-2003), 2015.\n";
    assert_eq!(
        read(embase, "pmid, heading_names, keywords, volume, pages, year"),
        ["|[]|[bog]|7|1998-2003|2015"]
    );
}

#[test]
fn a_book_has_its_own_citation_and_nothing_of_its_references() {
    let book = |pmid: u32, chapter: &str| {
        format!(
            r#"<PubmedBookArticle><BookDocument><PMID>{pmid}</PMID><Book><Publisher><PublisherName>Bog Press</PublisherName></Publisher>
            <BookTitle>Mosses</BookTitle><AuthorList Type="editors"><Author><LastName>Fen</LastName></Author></AuthorList>
            <ELocationID EIdType="doi">10.5555/book</ELocationID></Book>{chapter}<ReferenceList><Reference><ArticleIdList>
            <ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList></BookDocument></PubmedBookArticle>"#
        )
    };
    let chapter = r#"<ArticleTitle>Peat</ArticleTitle><AuthorList Type="authors"><Author><CollectiveName>Bog Group</CollectiveName></Author></AuthorList>"#;
    assert_eq!(
        read(
            &pubmed(&[book(1, ""), book(2, chapter)]),
            "pmid, work_type, doi, authors, publisher"
        ),
        [
            "1|BOOK|10.5555/book||Bog Press",
            "2|CHAP||[Bog Group]|Bog Press"
        ]
    );
}

#[test]
fn a_retracted_article_is_marked_and_its_notice_is_not() {
    let medline = "PMID- 1\nTI  - A\nRIN - J Moss. 2016. PMID: 2\n\nPMID- 2\nTI  - B\nPT  - Retraction of Publication\nROF - J Moss. 2015. PMID: 1\n\nPMID- 3\nTI  - C\nPT  - Retracted Publication\n";
    assert_eq!(read(medline, "retracted"), ["true", "false", "true"]);
    for (relation, retracted) in [("RetractionIn", "true"), ("RetractionOf", "false")] {
        let notice = format!(
            r#"</Article><CommentsCorrectionsList><CommentsCorrections RefType="{relation}"><PMID>2</PMID></CommentsCorrections></CommentsCorrectionsList>"#
        );
        let xml = PUBMED_XML.replace("</Article>", &notice);
        assert_eq!(read(&xml, "retracted"), [retracted]);
    }
}

#[test]
fn each_databases_own_place_for_the_pmid_is_read() {
    let places = [
        "DB  - Ovid MEDLINE(R)|ID  - #",
        "DB  - Ovid MEDLINE(R)|ID  - 5|AN  - #",
        "L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=med12&NEWS=N&AN=#",
        "DP  - NLM|AN  - #|C2  - 5",
        "DB  - Embase|DB  - Medline|AN  - 5|C5  - #",
        "DB  - Scopus|C2  - #",
        "AN  - CN-00000005|C3  - EMBASE 5,PUBMED #",
        "AN  - MEDLINE:#",
        "UR  - https://www.ncbi.nlm.nih.gov/pubmed/#",
        "N1  - Publisher: Bog Press|PMID: #",
    ];
    let mut file = String::new();
    let mut expected = Vec::new();
    for (pmid, place) in (11..).zip(places) {
        let pmid = format!("{pmid}");
        file += &ris(&format!("Moss {pmid}"), &place.replace('#', &pmid));
        expected.push(pmid);
    }
    assert_eq!(read(&file, "pmid"), expected);
}

#[test]
fn another_number_or_another_articles_pmid_is_no_pmid() {
    let places = [
        "ID  - 5",
        "AN  - 5",
        "C2  - 5",
        "DP  - EBSCOhost|AN  - 5",
        "DB  - PubMed Central|AN  - 5",
        "DB  - Embase|ID  - 5|L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=emed12&AN=5",
        "DB  - Medline|AN  - 5|UR  - https://www.embase.com/search/results?id=L5",
        "DB  - APA PsycInfo <2021>|M1  - Fen, C. (2001). https://pubmed.ncbi.nlm.nih.gov/5",
        "N1  - Comment on: J Moss. 2015;1:1. PMID: 5",
        "N1  - Erratum in: J Moss. 2015;1:1.|PMID: 5",
    ];
    let records = (1..).zip(places);
    let file: String = records
        .map(|(number, place)| ris(&format!("Moss {number}"), place))
        .collect();
    let rows = read(&file, "pmid IS NULL AND doc_id LIKE 'text-%'");
    assert_eq!(rows, vec!["true"; places.len()]);
}

#[test]
fn na_is_no_value() {
    let file = ["A", "B"].map(|title| ris(title, "AB  - NA|DO  - NA|VL  - NA|KW  - n/a|KW  - Na"));
    assert_eq!(
        read(&file.concat(), "title, abstract, doi, volume, keywords"),
        ["A||||[Na]", "B||||[Na]"]
    );
}

#[test]
fn nothing_after_er_joins_the_record_before() {
    for file in [
        "1. \nTY  - JOUR\nTI  - A\nAB  - a\nER  - \n\nLink to the text: x\n\n2. \nTY  - JOUR\nTI  - B\nAB  - b\nER  - \nLink: x\n",
        "<1. >\nTY  - JOUR\nTI  - A\nAB  - a\nER  - \n<2. >\nTY  - JOUR\nTI  - B\nAB  - b\nER  - \n",
        "Record #1 of 2\nProvider: x\n\nTY  -  JOUR\nTI  -  A\nAB  -  a\nER  -\n\nRecord #2 of 2\nTY  -  JOUR\nTI  -  B\nAB  -  b\nER  -",
        "TI  - A\nTY  - JOUR\nAB  - a\nER  - \nAB  - b\nTI  - B\nTY  - JOUR\nER  - \n",
        "TY  - JOUR\nTI  - A\nAB  - a\nER  - \u{feff}TY  - JOUR\nTI  - B\nAB  - b\nER  - ",
        "    ty  - JOUR\n    ti  - A\n    ab  - a\n    er  -\n    ty  - JOUR\n    ti  - B\n    ab  - b\n    er  -\n",
    ] {
        assert_eq!(read(file, "title, abstract"), ["A|a", "B|b"], "{file}");
    }
}

#[test]
fn mesh_among_keywords_is_found_in_every_spelling() {
    let lab = Lab::new();
    lab.write("mesh.xml", release(&[descriptor("D900001", "Bogs", "")]));
    let records = [
        ris("A", "DP  - NLM|KW  - moss|Bogs/*chemistry"),
        ris("B", "DB  - Ovid MEDLINE(R)|KW  - *Bogs/ch [Chemistry]"),
        ris("C", "AN  - CN-00000005|KW  - Bogs [*chemistry]"),
        ris("D", "DB  - PubMed|KW  - Bogs / Chemistry*|KW  - Mg/kg"),
    ];
    lab.write("a.ris", records.concat());
    lab.run("import mesh --release 2019 mesh.xml");
    lab.run("import articles a.ris");
    assert_eq!(
        lab.rows("SELECT labels, qualifiers, major FROM documents"),
        ["[D900001]|[[chemistry]]|[true]"; 4]
    );
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for (file, end) in [
        (RIS, "ER"),
        (WOS, "PM"),
        (BIBTEX, "doi"),
        (ENDNOTE, "</record>"),
    ] {
        let start = &file[..file.rfind(end).unwrap()];
        assert_mentions(&refusal(start), &["incomplete"]);
    }
}

#[test]
fn bibtex_may_repeat_a_key_and_hold_a_dollar() {
    let file = "@book{a, title = {A costs $5}}@misc(a, title = \"B costs $5 or $6\")\n";
    assert_eq!(
        read(file, "title, work_type"),
        ["A costs $5|BOOK", "B costs $5 or $6|GEN"]
    );
}

#[test]
fn each_new_format_has_its_limits() {
    let titled = |title: String| format!("@article{{k, title = {{{title}}}}}");
    let doubling = format!(
        "@string{{a = {{moss}}}}\n{}",
        "@string{a = a # a}\n".repeat(60)
    );
    let many = |text: &str| text.repeat(1_000_001);
    for (file, phrase) in [
        (
            titled("\\x{".repeat(100_000) + &"}".repeat(100_000)),
            "nest more than 32",
        ),
        (titled("{{a}}".repeat(100_000)), "10000 pairs of braces"),
        (doubling, "@string"),
        (format!("PT J\nDE {}\nER\n", many("a;")), "1000000 items"),
        (format!("<1. >\n{}", many("AU  - a\n")), "1000000 items"),
        (
            format!("<xml><records><record>{}", "<a>".repeat(600)),
            "nest more than 512",
        ),
    ] {
        assert_mentions(&refusal(&file), &[phrase]);
    }
}
