//! Tells from a table's header which database exported it.

use std::collections::HashSet;

use crate::table::normalize_name;

/// A source of tables whose columns need more than their names to be understood.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Database {
    Abstrackr,
    Cinahl,
    Cochrane,
    Embase,
    EuropePmc,
    Lens,
    OpenAlex,
    PubMed,
    Scopus,
    WebOfScience,
    /// Web of Science's tab-separated file, whose columns are named by tags of two letters.
    WebOfScienceTags,
}

/// Columns that only one database has together. The first match decides.
const SIGNATURES: &[(&[&str], Database)] = &[
    (&["internalid", "sourceid"], Database::Abstrackr),
    (&["centralid"], Database::Cochrane),
    (&["medlinepmid"], Database::Embase),
    (&["embaseaccessionid"], Database::Embase),
    (&["embaselink"], Database::Embase),
    (&["emtreemedicalindexterms"], Database::Embase),
    (&["plink", "accessionnumber"], Database::Cinahl),
    (&["inepmc"], Database::EuropePmc),
    (&["externalid", "isopenaccess"], Database::EuropePmc),
    (&["lensid"], Database::Lens),
    (&["idsopenalex"], Database::OpenAlex),
    (&["displayname", "publicationyear"], Database::OpenAlex),
    (&["openaccessisoa"], Database::OpenAlex),
    (&["nihmsid", "journalbook"], Database::PubMed),
    (&["eid", "sourcetitle"], Database::Scopus),
    (&["authorsid", "sourcetitle"], Database::Scopus),
    (&["utuniquewosid"], Database::WebOfScience),
    (&["keywordsplus"], Database::WebOfScience),
    (&["ti", "ut"], Database::WebOfScienceTags),
    (&["ti", "pt", "py"], Database::WebOfScienceTags),
    (&["ti", "de", "id"], Database::WebOfScienceTags),
];

impl Database {
    pub fn of(header: &[String]) -> Option<Self> {
        let columns: HashSet<_> = header.iter().map(|name| normalize_name(name)).collect();
        SIGNATURES
            .iter()
            .find(|(signature, _)| signature.iter().all(|&name| columns.contains(name)))
            .map(|&(_, database)| database)
    }

    /// None for a screening tool, whose records may come from anywhere.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Abstrackr => None,
            // CINAHL's layout is that of all EBSCOhost's databases.
            Self::Cinahl => Some("EBSCOhost"),
            Self::Cochrane => Some("Cochrane"),
            Self::Embase => Some("Embase"),
            Self::EuropePmc => Some("Europe PMC"),
            Self::Lens => Some("Lens"),
            Self::OpenAlex => Some("OpenAlex"),
            Self::PubMed => Some("PubMed"),
            Self::Scopus => Some("Scopus"),
            Self::WebOfScience | Self::WebOfScienceTags => Some("Web of Science"),
        }
    }

    /// Whether this is one of the database's own flags and counts, and not a label that a user has added.
    pub fn wrote_column(self, column: &str) -> bool {
        let name = normalize_name(column);
        let is_own = match self {
            Self::WebOfScienceTags => name.len() == 2,
            Self::WebOfScience => name.contains("timescited") || name.ends_with("status"),
            Self::OpenAlex => column.contains('.') || name.starts_with("has") || name == "fwci",
            Self::EuropePmc => name.starts_with("has") || name.ends_with("authman"),
            _ => false,
        };
        is_own || name.ends_with("count")
    }
}
