//! What an import read.

use litlabel_engine::{
    CorpusSummary, ImportArticlesReport, ImportLabelsReport, ImportMeshReport, ImportedFile,
    RecordCounts, counted, with_separators,
};

use super::text::{if_up_to_date, table};

const LISTED_FILES: usize = 30;

pub fn mesh(report: &ImportMeshReport) -> String {
    let mut held = Vec::new();
    for (count, noun) in [
        (report.descriptors, "descriptor"),
        (report.supplementary_records, "supplementary record"),
        (report.qualifiers, "qualifier"),
    ] {
        if count > 0 {
            held.push(counted(count, noun));
        }
    }
    let ending = if_up_to_date(&report.published);
    format!("MeSH {}: {}{ending}", report.release, held.join(", "))
}

pub fn labels(report: &ImportLabelsReport) -> String {
    format!(
        "Labels `{}`: {}{}",
        report.vocabulary,
        counted(report.labels, "label"),
        if_up_to_date(&report.published)
    )
}

pub fn articles(report: &ImportArticlesReport) -> Vec<String> {
    let read = &report.read;
    let records = counted(read.records, "record");
    let Some(corpus) = &report.corpus else {
        return vec![format!("Read {records}")];
    };
    let mut lines = vec![format!(
        "Read {records}: {} with an abstract, {} indexed with {}; {}",
        with_separators(read.with_abstract),
        with_separators(read.indexed),
        counted(read.headings, "heading"),
        counted(read.deletions, "deletion"),
    )];
    if read.labelled > 0 {
        lines.push(own_labels(read));
    }
    lines.push(files_table(&report.files));
    lines.extend(self::corpus(corpus));
    lines
}

/// Of a long list, only the first files.
fn files_table(files: &[ImportedFile]) -> String {
    let header = [
        "file",
        "read",
        "new",
        "merged",
        "revised",
        "skipped",
        "with abstract",
        "with headings",
    ];
    let row = |file: &ImportedFile| {
        let counts = [
            file.read,
            file.new,
            file.merged,
            file.revised,
            file.skipped,
            file.with_abstract,
            file.with_headings,
        ];
        let mut cells = vec![file.file.clone()];
        cells.extend(counts.map(with_separators));
        cells
    };
    let mut text = table(&header, files.iter().take(LISTED_FILES).map(row)).to_string();
    if files.len() > LISTED_FILES {
        text += "\n`litlabel sql 'FROM imports'` lists the other files too";
    }
    text
}

pub fn corpus(corpus: &CorpusSummary) -> Vec<String> {
    let articles = counted(corpus.articles, "article");
    let mut held = format!("Corpus `{}`: {articles}", corpus.name);
    if corpus.replaced_records > 0 {
        let replaced = with_separators(corpus.replaced_records);
        held += &format!(", after {replaced} repeated, revised or deleted");
    }
    let mut lines = vec![held + if_up_to_date(&corpus.published)];
    if corpus.doubtful_pairs > 0 {
        lines.push(format!(
            "  {} may be duplicates, and were left apart: see `litlabel sql doubtful-pairs`",
            counted(corpus.doubtful_pairs, "pair")
        ));
    }
    lines
}

fn own_labels(read: &RecordCounts) -> String {
    let mut line = format!("Your own labels: on {}", counted(read.labelled, "record"));
    if !read.label_columns.is_empty() {
        line += &format!(", from the columns {}", read.label_columns.join(", "));
    }
    line
}
