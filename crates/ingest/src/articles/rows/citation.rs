//! The rest of a row's citation: its authors, its place in the journal, its kind and its source.

use std::sync::LazyLock;

use litlabel_core::Document;
use regex::Regex;

use super::{authors::split_authors, database::Database};
use crate::{
    table::{ColumnNames, ListSyntax, Row, normalize_name, parse_bool, plain_number},
    text::{clean, pattern},
};

// The usual names of each column, the best first.
const AUTHORS: &[&str] = &[
    "authorfullnames",
    "authors",
    "author",
    "authornames",
    "authorsprimary",
    "authorstring",
    "authorlist",
    "authorshipsauthordisplayname",
    "authorshipsrawauthorname",
    "au",
];
const VOLUME: &[&str] = &["volume", "vol", "journalvolume", "bibliovolume"];
const ISSUE: &[&str] = &["issue", "issuenumber", "journalissue", "biblioissue"];
const PAGES: &[&str] = &["pages", "pageinfo", "pagination", "page"];
const FIRST_PAGE: &[&str] = &["startpage", "firstpage", "pagestart", "bibliofirstpage"];
const LAST_PAGE: &[&str] = &[
    "endpage",
    "lastpage",
    "pageend",
    "otherpages",
    "bibliolastpage",
];
const ARTICLE_NUMBER: &[&str] = &["articlenumber", "artno"];
const ISSN: &[&str] = &[
    "issn",
    "issns",
    "issnisbn",
    "isbnissn",
    "journalissn",
    "primarylocationsourceissnl",
    "eissn",
    "isbn",
];
const PUBLISHER: &[&str] = &[
    "publisher",
    "bookpublisher",
    "primarylocationsourcehostorganizationname",
];
const LANGUAGE: &[&str] = &["language", "articlelanguage", "languageoforiginaldocument"];
const URL: &[&str] = &[
    "url",
    "link",
    "plink",
    "embaselink",
    "externalurl",
    "primarylocationlandingpageurl",
    "fulltextlink",
];
const TYPE: &[&str] = &[
    "itemtype",
    "referencetype",
    "documenttype",
    "doctype",
    "publicationtype",
    "publicationtypes",
    "pubtype",
    "type",
    "typecrossref",
];
const RETRACTED: &[&str] = &["retracted", "isretracted"];
const DATABASE: &[&str] = &[
    "database",
    "databasename",
    "nameofdatabase",
    "db",
    "archive",
    "librarycatalog",
];

/// RIS's name for each kind of work, and the databases' names for it.
const WORK_TYPES: [(&str, &[&str]); 8] = [
    (
        "JOUR",
        &[
            "journalarticle",
            "article",
            "articleinpress",
            "researcharticle",
            "review",
            "letter",
            "editorial",
            "editorialmaterial",
            "note",
            "erratum",
            "correction",
            "shortsurvey",
        ],
    ),
    ("CHAP", &["booksection", "bookchapter", "chapter"]),
    ("BOOK", &["book", "bookwhole", "editedbook", "monograph"]),
    (
        "CONF",
        &[
            "conferencepaper",
            "conferenceabstract",
            "conferenceproceeding",
            "conferenceproceedings",
            "conferenceproceedingsarticle",
            "meetingabstract",
            "proceedingsarticle",
            "proceedingspaper",
        ],
    ),
    ("THES", &["thesis", "dissertation", "dissertationthesis"]),
    ("RPRT", &["report"]),
    ("UNPB", &["preprint", "postedcontent", "manuscript"]),
    ("DATA", &["dataset"]),
];

/// Where each part of the citation is in one header. A part takes the first of its cells that has text.
#[derive(Default)]
pub(super) struct CitationPositions {
    authors: Vec<usize>,
    volume: Vec<usize>,
    issue: Vec<usize>,
    pages: Vec<usize>,
    first_page: Vec<usize>,
    last_page: Vec<usize>,
    article_number: Vec<usize>,
    /// PubMed's `J Moss. 2020 Feb;63(2):11-19. doi: …`
    reference: Vec<usize>,
    issn: Vec<usize>,
    publisher: Vec<usize>,
    language: Vec<usize>,
    url: Vec<usize>,
    types: Vec<usize>,
    retracted: Vec<usize>,
    database: Vec<usize>,
    database_of_header: Option<&'static str>,
}

impl CitationPositions {
    /// A column at one of the `label_positions` is a label, even if it is called `Language`.
    pub fn locate(
        header: &[String],
        database: Option<Database>,
        label_positions: &[usize],
    ) -> Self {
        let find = |names: &[&str], web_of_science_tags: &[&str]| {
            let names = match database {
                Some(Database::WebOfScienceTags) => [web_of_science_tags, names].concat(),
                _ => names.to_vec(),
            };
            let mut positions = ColumnNames::usual(&names).positions(header);
            positions.retain(|position| !label_positions.contains(position));
            positions
        };
        let volume = find(VOLUME, &["vl"]);
        let mut issue = find(ISSUE, &["is"]);
        // Only beside a volume is a `number` the issue's, and not the row's.
        if issue.is_empty() && !volume.is_empty() {
            issue = find(&["number"], &[]);
        }
        Self {
            authors: find(AUTHORS, &["af"]),
            volume,
            issue,
            pages: find(PAGES, &[]),
            first_page: find(FIRST_PAGE, &["bp"]),
            last_page: find(LAST_PAGE, &["ep"]),
            article_number: find(ARTICLE_NUMBER, &["ar"]),
            reference: find(&["citation"], &[]),
            issn: find(ISSN, &["sn", "ei", "bn"]),
            publisher: find(PUBLISHER, &["pu"]),
            language: find(LANGUAGE, &["la"]),
            url: find(URL, &["dl"]),
            types: find(TYPE, &["dt"]),
            retracted: find(RETRACTED, &[]),
            database: find(DATABASE, &[]),
            database_of_header: database.and_then(Database::name),
        }
    }

    /// A document with nothing but the row's citation.
    pub fn read(&self, row: &Row) -> Document {
        let types: Vec<_> = self
            .types
            .iter()
            .filter_map(|&position| row.cells[position].text())
            .flat_map(|text| Vec::from_iter(text.split([';', '|']).map(normalize_name)))
            .collect();
        let has_retracted_type = types
            .iter()
            .any(|name| name == "retracted" || name == "retractedpublication");
        let retracted = row.first_text(&self.retracted);
        let is_flagged = retracted.as_deref().and_then(parse_bool) == Some(true);

        let mut document = Document {
            authors: self
                .authors
                .iter()
                .map(|&position| split_authors(&row.cells[position]))
                .find(|authors| !authors.is_empty()),
            volume: number_at(row, &self.volume),
            issue: number_at(row, &self.issue),
            pages: self.read_pages(row),
            issn: self.read_issn(row),
            publisher: row.first_text(&self.publisher),
            language: row.first_text(&self.language),
            url: row.first_text(&self.url).map(first_address),
            work_type: types.iter().find_map(|name| work_type(name)),
            retracted: Some(has_retracted_type || is_flagged),
            database: match self.database_of_header {
                Some(name) => Some(name.to_owned()),
                None => row.first_text(&self.database),
            },
            ..Document::new("")
        };
        if document.volume.is_none()
            && let Some(reference) = row.first_text(&self.reference)
        {
            fill_from_reference(&mut document, &reference);
        }
        document
    }

    /// A journal may have one for print and one for the web.
    fn read_issn(&self, row: &Row) -> Option<String> {
        self.issn.iter().find_map(|&position| {
            let items = ListSyntax::new(None).split(&row.cells[position])?;
            clean(&without_formula(items.join("; ")))
        })
    }

    fn read_pages(&self, row: &Row) -> Option<String> {
        if let Some(pages) = number_at(row, &self.pages) {
            // Cochrane writes a typographic hyphen, and Zotero a dash.
            return Some(pages.replace(['\u{2010}', '\u{2013}'], "-"));
        }
        let first = number_at(row, &self.first_page);
        let last = number_at(row, &self.last_page);
        match (first, last) {
            (Some(first), Some(last)) if first != last && !first.contains('-') => {
                Some(format!("{first}-{last}"))
            }
            (Some(page), _) | (None, Some(page)) => Some(page),
            (None, None) => number_at(row, &self.article_number),
        }
    }
}

/// A volume, an issue or a page, without a spreadsheet's formatting.
fn number_at(row: &Row, positions: &[usize]) -> Option<String> {
    let text = without_formula(row.first_text(positions)?);
    (!text.is_empty()).then(|| plain_number(&text))
}

/// EBSCOhost writes `="0123"` to keep a spreadsheet from changing the value.
fn without_formula(text: String) -> String {
    let inside = text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    match inside {
        Some(value) => value.to_owned(),
        None => text,
    }
}

fn work_type(normalized_name: &str) -> Option<String> {
    WORK_TYPES
        .iter()
        .find(|(code, names)| {
            names.contains(&normalized_name) || code.eq_ignore_ascii_case(normalized_name)
        })
        .map(|&(code, _)| code.to_owned())
}

fn fill_from_reference(document: &mut Document, reference: &str) {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\. \d{4}[^;.]*;(?<volume>[^(:.]+)?(?:\((?<issue>[^)]+)\))?(?::(?<pages>[^.]+))?")
    });
    let Some(place) = PLACE.captures(reference) else {
        return;
    };
    let part = |name| place.name(name).map(|part| part.as_str().trim().to_owned());
    document.volume = part("volume");
    document.issue = document.issue.take().or(part("issue"));
    document.pages = document.pages.take().or(part("pages"));
}

/// Lens lists several addresses in one cell.
fn first_address(mut addresses: String) -> String {
    if let Some(end) = addresses.find(" http") {
        addresses.truncate(end);
    }
    addresses.trim_end_matches([';', ',']).to_owned()
}
