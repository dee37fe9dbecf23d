//! Links to NLM's sites. Each opens in a new tab.

use litlabel_core::{DocId, Ui};
use maud::{Markup, html};

const MESH_BROWSER: &str = "https://meshb.nlm.nih.gov/record/ui";
const PUBMED: &str = "https://pubmed.ncbi.nlm.nih.gov/";
/// PubMed's search box takes a URL of about this many ids.
const MAX_PMIDS_IN_LINK: usize = 200;

/// A link to the MeSH browser if the id is MeSH's, and else the text alone.
pub(super) fn mesh_link(id: &str, text: &str) -> Markup {
    let content = html! { (text) };
    if Ui::is_well_formed(id) {
        external_link(&format!("{MESH_BROWSER}?ui={id}"), content)
    } else {
        content
    }
}

/// A link to PubMed if the id is a PMID, and else the content alone.
pub(super) fn article_link(doc_id: &DocId, content: Markup) -> Markup {
    match doc_id.pmid() {
        Some(pmid) => external_link(&format!("{PUBMED}{pmid}/"), content),
        None => content,
    }
}

/// A link that opens the first of these articles in PubMed together. None if no id is a PMID.
pub(super) fn search_link(doc_ids: &[DocId]) -> Option<Markup> {
    let pmids: Vec<_> = doc_ids
        .iter()
        .filter_map(DocId::pmid)
        .take(MAX_PMIDS_IN_LINK)
        .map(|pmid| pmid.to_string())
        .collect();
    if pmids.is_empty() {
        return None;
    }
    let address = format!("{PUBMED}?term={}", pmids.join(","));
    Some(external_link(
        &address,
        html! { "Open " (pmids.len()) " in PubMed" },
    ))
}

fn external_link(address: &str, content: Markup) -> Markup {
    html! { a href=(address) target="_blank" rel="noopener noreferrer" { (content) } }
}
