use std::{collections::BTreeMap, fs, io::Write, path::PathBuf};

use litlabel_core::{Document, Silent};
use litlabel_store::{Corpus, Workspace};

use super::*;

struct Bench {
    folder: tempfile::TempDir,
    workspace: Workspace,
    options: ArticleOptions,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            workspace: Workspace::create(folder.path()).unwrap(),
            folder,
            options: ArticleOptions::default(),
        }
    }

    fn import(&self, files: &[impl AsRef<[u8]>]) -> Result<Vec<Document>, IngestError> {
        let paths: Vec<PathBuf> = (0..files.len())
            .map(|n| self.folder.path().join(format!("file{n}")))
            .collect();
        paths
            .iter()
            .zip(files)
            .for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        import_articles(&self.workspace, "c", &paths, &self.options, &Silent)?;
        let corpus = Corpus::open(&self.workspace, "c")?;
        let mut live: Vec<_> = corpus
            .parts()
            .iter()
            .flat_map(|part| corpus.documents(part).unwrap())
            .collect();
        assert_eq!(live.len() as u64, corpus.live());
        live.sort_by(|a, b| a.doc_id.cmp(&b.doc_id));
        Ok(live)
    }

    fn titles(&self, files: &[impl AsRef<[u8]>]) -> Vec<String> {
        self.import(files)
            .unwrap()
            .into_iter()
            .map(|document| document.title.unwrap())
            .collect()
    }
}

fn read_one(file: impl AsRef<[u8]>) -> Document {
    let [document] = Bench::new().import(&[file]).unwrap().try_into().unwrap();
    document
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    Bench::new().import(&[file]).unwrap_err().to_string()
}

fn set(records: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<PubmedArticleSet>{records}</PubmedArticleSet>\n")
}

fn record(pmid: u32, version: u32, article: &str, rest: &str) -> String {
    format!(
        "<PubmedArticle><MedlineCitation><PMID Version=\"{version}\">{pmid}</PMID>\
         <Article>{article}</Article>{rest}</MedlineCitation></PubmedArticle>"
    )
}

fn titled(pmid: u32, version: u32, title: &str) -> String {
    record(
        pmid,
        version,
        &format!("<ArticleTitle>{title}</ArticleTitle>"),
        "",
    )
}

fn deletion(pmid: u32, version: u32) -> String {
    format!("<DeleteCitation><PMID Version=\"{version}\">{pmid}</PMID></DeleteCitation>")
}

#[test]
fn inline_markup_and_entities_become_plain_text() {
    for (xml, plain) in [
        (
            "Pond <i>algae</i> fix CO<sub>2</sub> slowly.",
            "Pond algae fix CO2 slowly.",
        ),
        (
            "Salt &amp; heat cut &#x3b2;-cell yield (p &lt; 0.05).",
            "Salt & heat cut β-cell yield (p < 0.05).",
        ),
        (
            "A <![CDATA[<b>]]> <mml:math><mml:mi>x</mml:mi><mml:annotation>tex</mml:annotation></mml:math>",
            "A <b> x",
        ),
    ] {
        let article = format!(
            "<ArticleTitle>{xml}</ArticleTitle><Abstract><AbstractText>{xml}</AbstractText></Abstract>"
        );
        let document = read_one(set(&record(1, 1, &article, "")));
        assert_eq!(
            (document.title.as_deref(), document.abstract_text.as_deref()),
            (Some(plain), Some(plain))
        );
    }
}

#[test]
fn sections_are_separate_sentences_and_other_text_stays_out() {
    let article = r#"<Abstract><AbstractText Label="AIM">We grew moss</AbstractText>
        <AbstractText Label="">It thrived.</AbstractText><CopyrightInformation>Ours.</CopyrightInformation></Abstract>"#;
    let document = read_one(set(&record(
        1,
        1,
        article,
        "<OtherAbstract><AbstractText>Mousse.</AbstractText></OtherAbstract>",
    )));
    assert_eq!(
        document.sentences().collect::<Vec<_>>(),
        [(1, "We grew moss"), (2, "It thrived.")]
    );
}

#[test]
fn a_medline_date_gives_its_first_year() {
    for (date, year) in [
        ("Autumn 2014", Some(2014)),
        ("2003 Nov-2004 Feb", Some(2003)),
        ("Spring", None),
    ] {
        let journal = format!(
            "<Journal><JournalIssue><PubDate><MedlineDate>{date}</MedlineDate></PubDate></JournalIssue></Journal>"
        );
        assert_eq!(read_one(set(&record(1, 1, &journal, ""))).year, year);
    }
}

#[test]
fn a_later_file_revises_deletes_and_restores() {
    let bench = Bench::new();
    assert_eq!(
        bench.titles(&[set(&(titled(11, 1, "old") + &titled(12, 1, "twelve")))]),
        ["old", "twelve"]
    );
    assert_eq!(
        bench.titles(&[set(&(titled(11, 1, "revised") + &deletion(12, 1)))]),
        ["revised"]
    );
    assert_eq!(
        bench.titles(&[set(&titled(12, 1, "back"))]),
        ["revised", "back"]
    );
}

#[test]
fn the_highest_version_wins_whatever_the_order() {
    let bench = Bench::new();
    assert_eq!(
        bench.titles(&[set(&(titled(21, 2, "second") + &titled(21, 1, "first")))]),
        ["second"]
    );
    assert_eq!(
        bench.titles(&[set(&titled(21, 1, "first, revised"))]),
        ["second"]
    );
    assert_eq!(bench.titles(&[set(&deletion(21, 2))]), ["first, revised"]);
}

#[test]
fn a_cited_pmid_is_not_an_article() {
    let comments = "<CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>";
    assert_eq!(
        read_one(set(&record(31, 1, "", comments))).doc_id.as_str(),
        "31"
    );
}

#[test]
fn headings_keep_their_qualifiers_and_supplementary_records_stay_apart() {
    let document = read_one(
        r#"<MedlineCitationSet><MedlineCitation IndexingMethod="Automated"><PMID>1</PMID>
        <DateCompleted><Year>2001</Year></DateCompleted>
        <ChemicalList><Chemical><NameOfSubstance UI="C900001">mossin</NameOfSubstance></Chemical></ChemicalList>
        <SupplMeshList><SupplMeshName UI="C900002">Moss syndrome</SupplMeshName></SupplMeshList>
        <MeshHeadingList><MeshHeading><DescriptorName UI="D900001">Cornea</DescriptorName>
        <QualifierName MajorTopicYN="Y">injuries</QualifierName></MeshHeading>
        <MeshHeading><DescriptorName>Rats</DescriptorName></MeshHeading></MeshHeadingList>
        </MedlineCitation></MedlineCitationSet>"#,
    );
    assert_eq!(document.headings.unwrap(), ["D900001", "Rats"]);
    assert_eq!(document.qualifiers, [vec!["injuries"], vec![]]);
    assert_eq!(document.major, [true, false]);
    assert_eq!(document.supplementary, ["C900001", "C900002"]);
    assert_eq!(
        (document.indexed_year, document.indexing_method.as_deref()),
        (Some(2001), Some("Automated"))
    );
    assert_eq!(read_one(set(&titled(1, 1, "not indexed"))).headings, None);
}

#[test]
fn grouping_files_into_imports_changes_nothing() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..12 {
        let mut last_word = BTreeMap::new();
        let mut files = vec![String::new(); 4];
        for (number, file) in files.iter_mut().enumerate() {
            for step in 0..rng.usize(1..8) {
                let (pmid, version, title) =
                    (rng.u32(1..5), rng.u32(1..3), format!("{number}.{step}"));
                let deleted = rng.u8(..4) == 0;
                *file += &if deleted {
                    deletion(pmid, version)
                } else {
                    titled(pmid, version, &title)
                };
                last_word.insert((pmid, version), (!deleted).then_some(title));
            }
            *file = set(file);
        }
        let live: BTreeMap<_, _> = last_word
            .into_iter()
            .filter_map(|((pmid, _), title)| Some((pmid, title?)))
            .collect();
        let bench = Bench::new();
        let titles = files
            .chunks(rng.usize(1..5))
            .fold(None, |_, group| Some(bench.titles(group)));
        assert_eq!(titles.unwrap(), live.into_values().collect::<Vec<_>>());
    }
}

#[test]
fn the_opening_of_2013_and_crlf_are_read() {
    let file = "{'articles'=[\r\n{\"pmid\":\"1\",\"title\":\"a } \\\" b\",\"year\":\"98\",\"abstractText\":null},\r\n\
                {\"pmid\":2,\"title\":\"c\",\"year\":2001,\"meshMajor\":[\"Rats\"]}\r\n]}\r\n";
    let documents = Bench::new().import(&[file]).unwrap();
    let seen: Vec<_> = documents
        .iter()
        .map(|d| (d.title.as_deref().unwrap(), d.year, d.headings.is_some()))
        .collect();
    assert_eq!(seen, [("a } \" b", None, false), ("c", Some(2001), true)]);
}

#[test]
fn latin1_needs_its_encoding_named() {
    let file = b"{\"articles\":[{\"pmid\":\"1\"},\n{\"pmid\":\"77\",\"title\":\"caf\xe9\"}]}";
    let message = refusal(file);
    assert!(
        message.contains("record 2 (PMID 77)") && message.contains("--encoding"),
        "{message}"
    );
    let mut bench = Bench::new();
    bench.options.encoding = Some("latin1".parse().unwrap());
    assert_eq!(
        bench.import(&[file]).unwrap()[1].title.as_deref(),
        Some("café")
    );

    let xml: Vec<u8> = set(&titled(5, 1, "café"))
        .chars()
        .map(|c| c as u8)
        .collect();
    let message = refusal(xml);
    assert!(
        message.contains("record 1 (5)") && message.contains("--encoding"),
        "{message}"
    );
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compression_a_byte_order_mark_and_joined_replies_change_nothing() {
    let (first, second) = (set(&titled(1, 1, "one")), set(&titled(2, 1, "two")));
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [
        ("a.xml", first.as_bytes()),
        ("__MACOSX/._a.xml", b"\0\x05"),
        ("b.gz", &gzip(&second)),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    let joined = format!("\u{feff}{first}{second}");
    let utf16 = joined.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        [gzip(&first), gzip(&second)].concat(),
        zip.finish().unwrap().into_inner(),
        joined.into(),
        utf16,
    ] {
        assert_eq!(Bench::new().titles(&[file]), ["one", "two"]);
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let xml = set(&(titled(1, 1, "a &amp; b") + &deletion(2, 1)))
        .trim_end()
        .to_owned();
    let json = r#"{"articles":[{"pmid":"1","title":"a"},{"pmid":"2"}]}"#;
    let bench = Bench::new();
    for whole in [xml.as_bytes(), json.as_bytes(), &gzip(&xml)] {
        for length in 0..whole.len() {
            let message = bench.import(&[&whole[..length]]).unwrap_err().to_string();
            assert!(
                message.contains("file0") && message.contains("nothing was imported"),
                "{message}"
            );
        }
    }
}

#[test]
fn entities_are_never_expanded_and_nesting_is_bounded() {
    let defined = format!(
        "<!DOCTYPE a [<!ENTITY x \"y\">]><PubmedArticleSet>{}</PubmedArticleSet>",
        titled(1, 1, "&x;")
    );
    assert!(refusal(defined).contains("`&x;`"));
    assert!(refusal(set(&"<i>".repeat(600))).contains("nest more than"));
    assert!(refusal("<html><body>Please log in</body></html>").contains("web page"));
}

#[test]
fn passing_over_unused_elements_loses_nothing_beside_them() {
    let authors = "<AuthorList><Author>A</Author></AuthorList>";
    for unused in [
        "<AuthorList/>",
        "<AuthorList><!-- </AuthorList> --></AuthorList>",
        &format!("<AuthorList>{authors}</AuthorList>"),
    ] {
        let article =
            format!("{unused}<ArticleTitle><i>Peat</i>\n  <b>moss</b></ArticleTitle>{authors}");
        assert_eq!(
            read_one(set(&record(1, 1, &article, ""))).title.unwrap(),
            "Peat moss"
        );
    }
    let spliced = record(1, 1, "<AuthorList>", "") + &record(2, 1, "</AuthorList>", "");
    assert!(refusal(set(&spliced)).contains("broken"));
}
