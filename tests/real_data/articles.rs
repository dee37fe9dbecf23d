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
        assert_mentions(&output, &[&format!("Read {records} records"), &format!("; {deletions} deletions")]);
        assert_eq!(
            lab.rows("SELECT count(*), count(abstract), count(labels), sum(len(labels)) FROM documents"),
            [live],
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs real data"]
fn efetch_replies_and_the_bioasq_sample_give_their_counts() {
    let lab = lab();
    let mut files: Vec<_> =
        lab.path("data/pubmed/efetch").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.push(lab.path("data/bioasq/sampleData1a.json"));
    for (number, file) in files.iter().enumerate() {
        lab.run(&format!("import articles {} --corpus {number}", file.display()));
    }
    let titled = lab.rows("SELECT count(title) FROM documents GROUP BY corpus ORDER BY corpus");
    assert_eq!(titled, ["2", "2", "1", "1", "1", "1", "5"]);
}
