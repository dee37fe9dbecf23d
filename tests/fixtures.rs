//! Small model-written inputs, with invented identifiers.

use std::io::Write;

use serde_json::json;

use crate::harness::Lab;

/// `extra` is more of the record's XML.
pub fn descriptor(ui: &str, name: &str, extra: &str) -> String {
    format!(
        "<DescriptorRecord><DescriptorUI>{ui}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>{extra}</DescriptorRecord>"
    )
}

pub fn previously(entry: &str) -> String {
    format!(
        "<PreviousIndexingList><PreviousIndexing>{entry}</PreviousIndexing></PreviousIndexingList>"
    )
}

pub fn placed(tree_number: &str) -> String {
    format!("<TreeNumberList><TreeNumber>{tree_number}</TreeNumber></TreeNumberList>")
}

pub fn release(records: &[String]) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<DescriptorRecordSet>\n{}\n</DescriptorRecordSet>\n",
        records.join("\n")
    )
}

/// Each article is an id, a title and its headings' names.
pub fn bioasq(articles: &[(&str, &str, &[&str])]) -> String {
    let records: Vec<_> = articles
        .iter()
        .map(|(id, title, names)| json!({"pmid": id, "title": title, "meshMajor": names}))
        .collect();
    json!({"articles": records}).to_string()
}

/// A PubMed citation. Headings are UIs, each perhaps with `/qualifier`; a `C` number is a substance.
pub fn citation(pmid: u32, title: &str, year: i32, headings: &[&str]) -> String {
    let (mut listed, mut substances) = (String::new(), String::new());
    for heading in headings {
        let (ui, qualifier) = heading.split_once('/').unwrap_or((heading, ""));
        if ui.starts_with('C') {
            substances += &format!(
                "<Chemical><NameOfSubstance UI=\"{ui}\">substance</NameOfSubstance></Chemical>"
            );
        } else {
            listed += &format!(
                "<MeshHeading><DescriptorName UI=\"{ui}\">heading</DescriptorName><QualifierName>{qualifier}</QualifierName></MeshHeading>"
            );
        }
    }
    format!(
        "<PubmedArticle><MedlineCitation><PMID Version=\"1\">{pmid}</PMID><Article><Journal><JournalIssue><PubDate>\
         <Year>{year}</Year></PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle></Article>\
         <ChemicalList>{substances}</ChemicalList><MeshHeadingList>{listed}</MeshHeadingList></MedlineCitation></PubmedArticle>"
    )
}

pub fn pubmed(records: &[String]) -> String {
    format!(
        "<PubmedArticleSet>\n{}\n</PubmedArticleSet>\n",
        records.join("\n")
    )
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Two releases. The later adds Peat Moss (D900003), which used to be indexed as Mosses (D900001).
pub fn moss_releases() -> [String; 2] {
    let old = [
        descriptor("D900001", "Mosses", ""),
        descriptor("D900002", "Rats", ""),
    ];
    let new = descriptor("D900003", "Peat Moss", &previously("Mosses (1966-2018)"));
    [release(&old), release(&[&old[..], &[new]].concat())]
}

pub fn import_mosses(lab: &Lab) {
    import_releases(lab, moss_releases());
}

pub fn import_releases(lab: &Lab, releases: [String; 2]) {
    for (year, content) in [2018, 2019].into_iter().zip(releases) {
        lab.write("release.xml", content);
        lab.run(&format!("import mesh --release {year} release.xml"));
    }
}

/// An XLSX file with the sheets `Sheet1`, `Sheet2` and so on, from the XML of their rows.
pub fn workbook(sheets: &[&str]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut list = String::new();
    let mut links = String::new();
    let mut parts = Vec::new();
    for (rows, number) in sheets.iter().zip(1..) {
        let path = format!("worksheets/sheet{number}.xml");
        list += &format!(r#"<sheet name="Sheet{number}" sheetId="{number}" r:id="r{number}"/>"#);
        links +=
            &format!(r#"<Relationship Id="r{number}" Type="{TYPES}/worksheet" Target="{path}"/>"#);
        parts.push((
            format!("xl/{path}"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let root = format!(
        r#"<Relationships><Relationship Id="r1" Type="{TYPES}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
    );
    let list = format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{list}</sheets></workbook>"#);
    let links = format!("<Relationships>{links}</Relationships>");
    let mut files = vec![
        ("[Content_Types].xml", "<Types/>"),
        ("_rels/.rels", &root),
        ("xl/workbook.xml", &list),
        ("xl/_rels/workbook.xml.rels", &links),
    ];
    files.extend(
        parts
            .iter()
            .map(|(name, xml)| (name.as_str(), xml.as_str())),
    );
    zip(&files)
}
