//! The columns of a table of articles: the names that they go by, and where they are in a header.

use std::sync::Arc;

use litlabel_core::Advice;

use super::database::Database;
use crate::{
    articles::options::ArticleColumns,
    error::ReadError,
    table::{ColumnNames, quote_names},
};

// The usual names of each column, the best first.
const PMID: &[&str] = &["pmid", "pubmedid", "medlinepmid", "idspmid", "pubmedpmid"];
const ID: &[&str] = &["docid", "documentid", "articleid", "id", "uid"];
const DOI: &[&str] = &["doi", "idsdoi", "doilink"];
const TITLE: &[&str] = &[
    "title",
    "articletitle",
    "documenttitle",
    "ti",
    "titleprimary",
    "primarytitle",
    "displayname",
];
const ABSTRACT: &[&str] = &["abstract", "abstracttext", "abstractnote", "ab", "text"];
const YEAR: &[&str] = &[
    "year",
    "publicationyear",
    "pubyear",
    "publishedyear",
    "py",
    "yr",
    "publicationdate",
    "pubdate",
    "date",
    "datepublished",
    "dateofpublication",
];
const MESH: &[&str] = &[
    "meshmajor",
    "meshheadings",
    "meshterms",
    "meshdescriptorname",
    "mesh",
    "headings",
];
const LABELS: &[&str] = &[
    "labels",
    "label",
    "topics",
    "categories",
    "category",
    "class",
];
const JOURNAL: &[&str] = &[
    "journal",
    "journalbook",
    "publicationtitle",
    "sourcetitle",
    "journaltitle",
    "journalname",
    "periodicalfull",
    "primarylocationsourcedisplayname",
    "secondarytitle",
    "publication",
    "periodicalabbrev",
];
/// All of these are read, and not only the best.
const KEYWORDS: &[&str] = &[
    "keywords",
    "authorkeywords",
    "indexkeywords",
    "keywordsplus",
    "keywordsdisplayname",
    "manualtags",
    "automatictags",
    "emtreedrugindextermsmajorfocus",
    "emtreedrugindexterms",
    "emtreemedicalindextermsmajorfocus",
    "emtreemedicalindexterms",
];
const PUBLICATION_TYPES: &[&str] = &["publicationtypes", "publicationtype", "pubtypes", "pubtype"];
const SPLIT: &[&str] = &["split"];

/// The names under which each field of an article is looked for.
pub(super) struct ArticleFields {
    pub id: ColumnNames,
    pmid: ColumnNames,
    doi: ColumnNames,
    title: ColumnNames,
    abstract_text: ColumnNames,
    year: ColumnNames,
    mesh: ColumnNames,
    pub labels: ColumnNames,
    journal: ColumnNames,
    keywords: ColumnNames,
    publication_types: ColumnNames,
    split: ColumnNames,
}

/// Where each field is in one header. A field with several columns takes the first of its cells that has text.
#[derive(Default)]
pub(super) struct ArticlePositions {
    pub header: Arc<[String]>,
    pub id: Vec<usize>,
    pub pmid: Vec<usize>,
    pub doi: Vec<usize>,
    /// Zotero's notes, which may give the PMID.
    pub extra: Option<usize>,
    pub title: Vec<usize>,
    pub abstract_text: Vec<usize>,
    pub year: Vec<usize>,
    pub journal: Vec<usize>,
    pub split: Vec<usize>,
    pub mesh: Option<usize>,
    pub keywords: Vec<usize>,
    pub publication_types: Option<usize>,
}

impl ArticleFields {
    pub fn new(given: &ArticleColumns, database: Option<Database>) -> Self {
        let mut fields = Self {
            pmid: ColumnNames::given_or_usual(given.pmid.as_slice(), PMID),
            doi: ColumnNames::usual(DOI),
            id: ColumnNames::given_or_usual(given.id.as_slice(), ID),
            title: ColumnNames::given_or_usual(given.title.as_slice(), TITLE),
            abstract_text: ColumnNames::given_or_usual(given.abstract_text.as_slice(), ABSTRACT),
            year: ColumnNames::given_or_usual(given.year.as_slice(), YEAR),
            mesh: ColumnNames::given_or_usual(given.mesh.as_slice(), MESH),
            labels: ColumnNames::given_or_usual(&given.labels, LABELS),
            journal: ColumnNames::usual(JOURNAL),
            keywords: ColumnNames::usual(KEYWORDS),
            publication_types: ColumnNames::usual(PUBLICATION_TYPES),
            split: ColumnNames::usual(SPLIT),
        };
        match database {
            Some(Database::Cinahl) => {
                fields.keywords = ColumnNames::usual(&["keywords", "subjects"])
            }
            Some(Database::Cochrane) => fields.journal = ColumnNames::usual(&["source", "journal"]),
            Some(Database::WebOfScience) => {
                fields.publication_types = ColumnNames::usual(&["documenttype"])
            }
            Some(Database::WebOfScienceTags) => {
                // `ID` is Keywords Plus.
                fields.id = ColumnNames::given_or_usual(given.id.as_slice(), &["docid"]);
                fields.keywords = ColumnNames::usual(&["de", "id"]);
                fields.pmid = ColumnNames::given_or_usual(given.pmid.as_slice(), &["pm", "pmid"]);
                fields.doi = ColumnNames::usual(&["di", "doi"]);
                fields.journal = ColumnNames::usual(&["so"]);
                fields.publication_types = ColumnNames::usual(&["dt"]);
            }
            _ => {}
        }
        fields
    }

    pub fn all(&self) -> [&ColumnNames; 12] {
        [
            &self.pmid,
            &self.doi,
            &self.id,
            &self.title,
            &self.abstract_text,
            &self.year,
            &self.mesh,
            &self.labels,
            &self.journal,
            &self.keywords,
            &self.publication_types,
            &self.split,
        ]
    }

    /// Whether a column of this name holds one of the fields.
    pub fn includes(&self, column: &str) -> bool {
        self.all().iter().any(|names| names.matches(column))
    }

    /// The positions of the titles and the abstracts.
    pub fn text_positions(&self, header: &[String]) -> Vec<usize> {
        let mut positions = self.title.positions(header);
        positions.extend(self.abstract_text.positions(header));
        positions
    }

    /// Fails if a named column is missing, a name is ambiguous, or no column holds text.
    pub fn check(&self, header: &[String]) -> Result<(), ReadError> {
        for names in self.all() {
            // Beside a column of PMIDs, those of other ids are only for the rows without one.
            let is_spare = [&self.id, &self.doi].contains(&names)
                && !names.from_user
                && self.pmid.best_position(header).is_some();
            if !is_spare {
                names.check(header)?;
            }
        }
        if self.text_positions(header).is_empty() {
            let problem = format!(
                "no column holds a title or an abstract among {}",
                quote_names(header)
            );
            return Err(ReadError::with_advice(problem, Advice::NameTextColumn));
        }
        Ok(())
    }

    pub fn locate(&self, header: &Arc<[String]>) -> ArticlePositions {
        ArticlePositions {
            header: header.clone(),
            id: self.id.positions(header),
            pmid: self.pmid.positions(header),
            doi: self.doi.positions(header),
            extra: ColumnNames::usual(&["extra"]).best_position(header),
            title: self.title.positions(header),
            abstract_text: self.abstract_text.positions(header),
            year: self.year.positions(header),
            journal: self.journal.positions(header),
            split: self.split.positions(header),
            mesh: self.mesh.best_position(header),
            keywords: self.keywords.positions(header),
            publication_types: self.publication_types.best_position(header),
        }
    }
}
