use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use litlabel_core::{Advice, Document, Progress, Silent, Unit};
use litlabel_store::{Artifact, Corpus, Key, StoreError, Superseded, Table, Workspace};

use crate::{ArticleColumns, ArticleOptions, IngestError, import_articles};

const CORPUS: &str = "c";

/// A corpus in a temporary workspace, which takes its files as bytes.
struct TestCorpus {
    folder: tempfile::TempDir,
    workspace: Workspace,
    options: ArticleOptions,
}

impl TestCorpus {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            workspace: Workspace::create(folder.path()).unwrap(),
            folder,
            options: ArticleOptions::default(),
        }
    }

    fn save(&self, files: &[impl AsRef<[u8]>]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (number, bytes) in files.iter().enumerate() {
            let path = self.folder.path().join(format!("file{number}"));
            fs::write(&path, bytes).unwrap();
            paths.push(path);
        }
        paths
    }

    /// Imports the files, and returns all live articles in the order of their ids.
    fn import(&self, files: &[impl AsRef<[u8]>]) -> Result<Vec<Document>, IngestError> {
        import_articles(
            &self.workspace,
            CORPUS,
            &self.save(files),
            &self.options,
            &Silent,
        )?;
        let corpus = Corpus::open(&self.workspace, CORPUS)?;
        let mut live = Vec::new();
        for part in corpus.parts() {
            live.extend(corpus.documents(part)?);
        }
        assert_eq!(live.len() as u64, corpus.live());
        live.sort_by(|a, b| a.doc_id.cmp(&b.doc_id));
        Ok(live)
    }

    fn titles_after(&self, files: &[impl AsRef<[u8]>]) -> Vec<String> {
        self.import(files)
            .unwrap()
            .into_iter()
            .map(|document| document.title.unwrap())
            .collect()
    }

    fn artifact(&self) -> Artifact {
        self.workspace.get(&Key::Corpus(CORPUS.into())).unwrap()
    }

    /// The path of a table's part, counted from 0 across all shards.
    fn part_path(&self, table: &str, number: usize) -> PathBuf {
        let artifact = self.artifact();
        artifact.path(artifact.parts(table).nth(number).unwrap())
    }
}

fn read_one(file: impl AsRef<[u8]>) -> Document {
    let [document] = TestCorpus::new()
        .import(&[file])
        .unwrap()
        .try_into()
        .unwrap();
    document
}

fn refusal(file: impl AsRef<[u8]>) -> IngestError {
    TestCorpus::new().import(&[file]).unwrap_err()
}

#[track_caller]
fn assert_mentions(error: &IngestError, phrase: &str) {
    assert!(error.to_string().contains(phrase), "{error}");
}

fn article_set(records: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<PubmedArticleSet>{records}</PubmedArticleSet>\n")
}

fn citation(pmid: u32, version: u32, article: &str, rest: &str) -> String {
    format!(
        "<PubmedArticle><MedlineCitation><PMID Version=\"{version}\">{pmid}</PMID>\
         <Article>{article}</Article>{rest}</MedlineCitation></PubmedArticle>"
    )
}

fn titled(pmid: u32, version: u32, title: &str) -> String {
    citation(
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
        let document = read_one(article_set(&citation(1, 1, &article, "")));
        assert_eq!(document.title.as_deref(), Some(plain));
        assert_eq!(document.abstract_text.as_deref(), Some(plain));
    }
}

#[test]
fn sections_are_separate_sentences_and_other_text_stays_out() {
    let article = r#"<Abstract><AbstractText Label="AIM">We grew moss</AbstractText>
        <AbstractText Label="">It thrived.</AbstractText><CopyrightInformation>Ours.</CopyrightInformation></Abstract>"#;
    let document = read_one(article_set(&citation(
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
        assert_eq!(
            read_one(article_set(&citation(1, 1, &journal, ""))).year,
            year
        );
    }
}

#[test]
fn a_later_file_revises_deletes_and_restores() {
    let corpus = TestCorpus::new();
    assert_eq!(
        corpus.titles_after(&[article_set(
            &(titled(11, 1, "old") + &titled(12, 1, "twelve"))
        )]),
        ["old", "twelve"]
    );
    assert_eq!(
        corpus.titles_after(&[article_set(&(titled(11, 1, "revised") + &deletion(12, 1)))]),
        ["revised"]
    );
    assert_eq!(
        corpus.titles_after(&[article_set(&titled(12, 1, "back"))]),
        ["revised", "back"]
    );
}

#[test]
fn the_highest_version_wins_whatever_the_order() {
    let corpus = TestCorpus::new();
    assert_eq!(
        corpus.titles_after(&[article_set(
            &(titled(21, 2, "second") + &titled(21, 1, "first"))
        )]),
        ["second"]
    );
    assert_eq!(
        corpus.titles_after(&[article_set(&titled(21, 1, "first, revised"))]),
        ["second"]
    );
    assert_eq!(
        corpus.titles_after(&[article_set(&deletion(21, 2))]),
        ["first, revised"]
    );
}

#[test]
fn a_cited_pmid_is_not_an_article() {
    let comments = "<CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>";
    assert_eq!(
        read_one(article_set(&citation(31, 1, "", comments)))
            .doc_id
            .as_str(),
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
    assert_eq!(document.indexed_year, Some(2001));
    assert_eq!(document.indexing_method.as_deref(), Some("Automated"));
    assert_eq!(
        read_one(article_set(&titled(1, 1, "not indexed"))).headings,
        None
    );
}

#[test]
fn grouping_files_into_imports_changes_nothing() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..12 {
        // The latest title of each PMID and version, or none after a deletion.
        let mut latest = BTreeMap::new();
        let mut files = Vec::new();
        for file_number in 0..4 {
            let mut records = String::new();
            for record_number in 0..rng.usize(1..8) {
                let pmid = rng.u32(1..5);
                let version = rng.u32(1..3);
                let is_deletion = rng.u8(..4) == 0;
                if is_deletion {
                    records += &deletion(pmid, version);
                    latest.insert((pmid, version), None);
                } else {
                    let title = format!("{file_number}.{record_number}");
                    records += &titled(pmid, version, &title);
                    latest.insert((pmid, version), Some(title));
                }
            }
            files.push(article_set(&records));
        }
        // The versions come in rising order, so the highest that has a title stays.
        let mut expected = BTreeMap::new();
        for ((pmid, _), title) in latest {
            if let Some(title) = title {
                expected.insert(pmid, title);
            }
        }

        let corpus = TestCorpus::new();
        let mut titles = Vec::new();
        for group in files.chunks(rng.usize(1..5)) {
            titles = corpus.titles_after(group);
        }
        assert_eq!(titles, Vec::from_iter(expected.into_values()));
    }
}

#[test]
fn the_opening_of_2013_and_crlf_are_read() {
    let file = "{'articles'=[\r\n{\"pmid\":\"1\",\"title\":\"a } \\\" b\",\"year\":\"98\",\"abstractText\":null},\r\n\
                {\"pmid\":2,\"title\":\"c\",\"year\":2001,\"meshMajor\":[\"Rats\"]}\r\n]}\r\n";
    let [first, second] = TestCorpus::new()
        .import(&[file])
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!(first.title.unwrap(), "a } \" b");
    assert_eq!(first.year, None);
    assert_eq!(first.headings, None);
    assert_eq!(second.title.unwrap(), "c");
    assert_eq!(second.year, Some(2001));
    assert_eq!(second.headings.unwrap(), ["Rats"]);
}

#[test]
fn latin1_needs_its_encoding_named() {
    let file = b"{\"articles\":[{\"pmid\":\"1\"},\n{\"pmid\":\"77\",\"title\":\"caf\xe9\"}]}";
    let error = refusal(file);
    assert_mentions(&error, "record 2 (PMID 77)");
    assert_eq!(error.advice(), Some(Advice::NameEncoding));

    let mut corpus = TestCorpus::new();
    corpus.options.encoding = Some("latin1".parse().unwrap());
    assert_eq!(
        corpus.import(&[file]).unwrap()[1].title.as_deref(),
        Some("café")
    );

    let xml = article_set(&titled(5, 1, "café"));
    let (latin1_xml, _, _) = encoding_rs::WINDOWS_1252.encode(&xml);
    let error = refusal(latin1_xml);
    assert_mentions(&error, "record 1 (5)");
    assert_eq!(error.advice(), Some(Advice::NameEncoding));
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compression_a_byte_order_mark_and_joined_replies_change_nothing() {
    let first = article_set(&titled(1, 1, "one"));
    let second = article_set(&titled(2, 1, "two"));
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
        assert_eq!(TestCorpus::new().titles_after(&[file]), ["one", "two"]);
    }
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    let xml = article_set(&(titled(1, 1, "a &amp; b") + &deletion(2, 1)))
        .trim_end()
        .to_owned();
    let json = r#"{"articles":[{"pmid":"1","title":"a"},{"pmid":"2"}]}"#;
    let corpus = TestCorpus::new();
    for whole in [xml.as_bytes(), json.as_bytes(), &gzip(&xml)] {
        for length in 0..whole.len() {
            let error = corpus.import(&[&whole[..length]]).unwrap_err();
            assert_mentions(&error, "file0");
            assert_mentions(&error, "nothing was imported");
        }
    }
}

#[test]
fn entities_are_never_expanded_and_nesting_is_bounded() {
    let defined = format!(
        "<!DOCTYPE a [<!ENTITY x \"y\">]><PubmedArticleSet>{}</PubmedArticleSet>",
        titled(1, 1, "&x;")
    );
    assert_mentions(&refusal(defined), "`&x;`");
    assert_mentions(&refusal(article_set(&"<i>".repeat(600))), "nest more than");
    assert_mentions(
        &refusal("<html><body>Please log in</body></html>"),
        "web page",
    );
}

#[test]
fn passing_over_unused_elements_loses_nothing_beside_them() {
    let grants = "<GrantList><Grant>A</Grant></GrantList>";
    for unused in [
        "<GrantList/>",
        "<GrantList><!-- </GrantList> --></GrantList>",
        &format!("<GrantList>{grants}</GrantList>"),
    ] {
        let article =
            format!("{unused}<ArticleTitle><i>Peat</i>\n  <b>moss</b></ArticleTitle>{grants}");
        assert_eq!(
            read_one(article_set(&citation(1, 1, &article, "")))
                .title
                .unwrap(),
            "Peat moss"
        );
    }
    let spliced = citation(1, 1, "<GrantList>", "") + &citation(2, 1, "</GrantList>", "");
    assert_mentions(&refusal(article_set(&spliced)), "broken");
}

/// A baseline file, and an update that revises one of its two citations and deletes the other.
fn baseline_and_update() -> [String; 2] {
    [
        article_set(&(titled(11, 1, "old") + &titled(12, 1, "deleted"))),
        article_set(&(titled(11, 1, "revised") + &deletion(12, 1))),
    ]
}

#[test]
fn a_file_imported_again_into_a_sound_corpus_counts_as_the_later_one() {
    let [baseline, update] = baseline_and_update();
    let corpus = TestCorpus::new();
    assert_eq!(corpus.titles_after(&[&baseline, &update]), ["revised"]);
    assert_eq!(corpus.titles_after(&[&baseline]), ["old", "deleted"]);
}

#[test]
fn a_file_imported_again_to_repair_a_corpus_keeps_its_place() {
    let delete: fn(PathBuf) = |path| fs::remove_file(path).unwrap();
    let truncate: fn(PathBuf) = |path| fs::write(path, b"PAR1").unwrap();
    let flip_a_bit: fn(PathBuf) = |path| {
        let mut bytes = fs::read(&path).unwrap();
        bytes[10] ^= 1;
        fs::write(path, bytes).unwrap();
    };
    let [baseline, update] = baseline_and_update();
    for table in [Document::NAME, Superseded::NAME] {
        for damage in [delete, truncate, flip_a_bit] {
            let corpus = TestCorpus::new();
            corpus.import(&[&baseline, &update]).unwrap();
            let before = corpus.artifact();
            damage(corpus.part_path(table, 0));

            assert_eq!(corpus.titles_after(&[&baseline]), ["revised"], "{table}");
            assert_eq!(corpus.artifact().shards(), before.shards());
            // The repair is over, so the next import is an ordinary one.
            assert_eq!(corpus.titles_after(&[&baseline]), ["old", "deleted"]);
        }
    }
}

#[test]
fn a_repair_keeps_the_place_of_sound_files_and_appends_new_ones() {
    let [baseline, update] = baseline_and_update();
    let other = article_set(&titled(13, 1, "other"));
    let new = article_set(&titled(13, 1, "other, revised"));
    let corpus = TestCorpus::new();
    corpus.import(&[&baseline, &other, &update]).unwrap();
    fs::remove_file(corpus.part_path(Document::NAME, 1)).unwrap();
    assert_eq!(
        corpus.titles_after(&[&new, &baseline, &other]),
        ["revised", "other, revised"]
    );
}

#[test]
fn a_repair_that_was_killed_before_publishing_still_keeps_the_order() {
    let [baseline, update] = baseline_and_update();
    let corpus = TestCorpus::new();
    corpus.import(&[&baseline, &update]).unwrap();
    let lost_part = corpus.part_path(Document::NAME, 0);
    fs::remove_file(&lost_part).unwrap();

    let draft = corpus.workspace.draft(Key::Corpus(CORPUS.into())).unwrap();
    let files = corpus.save(&[&baseline]);
    super::read_files(&corpus.workspace, &draft, &files, &corpus.options, &Silent).unwrap();
    // A killed process drops nothing.
    std::mem::forget(draft);
    assert!(lost_part.exists());

    assert_eq!(corpus.titles_after(&[&baseline]), ["revised"]);
}

/// Cancels the job when the task of this name starts.
struct CancelAt {
    task: &'static str,
    cancelled: AtomicBool,
}

impl Progress for CancelAt {
    fn start(&self, task: &str, _: u64, _: Unit) {
        self.cancelled
            .fetch_or(task == self.task, Ordering::Relaxed);
    }

    fn advance(&self, _: u64) {}

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[test]
fn a_cancelled_import_says_so_and_publishes_nothing() {
    for task in ["Checking files", "Importing", "Applying revisions"] {
        let corpus = TestCorpus::new();
        let files = corpus.save(&baseline_and_update());
        let progress = CancelAt {
            task,
            cancelled: AtomicBool::new(false),
        };
        let error = import_articles(
            &corpus.workspace,
            CORPUS,
            &files,
            &corpus.options,
            &progress,
        )
        .unwrap_err();
        assert!(
            matches!(error, IngestError::Store(StoreError::Cancelled(_))),
            "{error}"
        );
        assert!(corpus.workspace.artifacts().unwrap().is_empty());
    }
}

/// Work that grew with the square of the length would take hours here.
#[test]
fn an_abstract_of_ten_megabytes_is_read_in_every_format() {
    let text = "wet  moss ".repeat(1_000_000);
    let expected = text.replace("  ", " ");
    let xml = format!("<Abstract><AbstractText>{text}</AbstractText></Abstract>");
    for file in [
        article_set(&citation(1, 1, &xml, "")),
        format!(r#"{{"articles": [{{"pmid": 1, "abstractText": "{text}"}}]}}"#),
        format!(r#"{{"pmid": 1, "abstract": "<p>{text}</p>"}}"#),
        format!("pmid,abstract\n1,{text}\n"),
        format!("PMID- 1\nAB  - {text}\n"),
        format!("TY  - JOUR\nAB  - {text}\nER  -\n"),
    ] {
        // `assert_eq!` would print both texts.
        assert!(read_one(file).abstract_text.unwrap() == expected.trim_end());
    }
}

#[test]
fn a_heading_with_a_million_qualifiers_is_read() {
    let qualifiers = "/a/b".repeat(500_000);
    let document = read_one(format!("PMID- 1\nMH  - Moss{qualifiers}\n"));
    assert_eq!(document.qualifiers[0].len(), 1_000_000);
    assert_eq!(document.qualifiers[0][..2], ["a", "b"]);
}

#[test]
fn columns_that_a_request_leaves_out_have_their_default() {
    let columns: ArticleColumns = serde_json::from_str(r#"{"title": "Name"}"#).unwrap();
    let expected = ArticleColumns {
        title: Some("Name".into()),
        ..ArticleColumns::default()
    };
    assert_eq!(columns, expected);
}
