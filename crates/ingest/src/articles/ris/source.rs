//! Which database a record of RIS is from, and its PMID.
//!
//! RIS has no tag for the PMID. Each database picks its own, and that tag holds other numbers elsewhere.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    articles::{
        citation::{is_medline, joined, without_remark},
        tagged::TaggedRecord,
    },
    identifiers::normal_pmid,
    text::{is_whole_number, pattern},
};

/// Part of a link or of an accession number, and the database that it gives away.
const SIGNS: [(&str, &str); 5] = [
    ("embase.com/", "Embase"),
    ("scopus.com/", "Scopus"),
    ("cochranelibrary.com/", "Cochrane"),
    ("CN-0", "Cochrane"),
    ("WOS:", "Web of Science"),
];

/// EBSCO's codes for its editions of MEDLINE.
const EBSCO_MEDLINE: [&str; 4] = ["cmedm", "mdc", "mdl", "mnh"];

pub(super) fn links(record: &TaggedRecord) -> impl Iterator<Item = &str> {
    record.raw(&["UR", "L2"]).flat_map(str::split_whitespace)
}

/// DB is the database and DP its provider.
pub(super) fn database(record: &TaggedRecord) -> Option<String> {
    let names = record.lines(&["DB"]);
    let named = joined(names.filter_map(|name| without_remark(&name)));
    let provider = record.first(&["DP"]);
    let is_from_ebsco = provider.as_ref().is_some_and(|name| name.contains("EBSCO"));
    let shown = record.raw(&["UR", "AN"]).find_map(|value| {
        let (_, name) = SIGNS.iter().find(|(sign, _)| value.contains(sign))?;
        Some(*name)
    });
    match named {
        // Embase's copies of MEDLINE's records have its own numbers and keywords.
        Some(name) if shown == Some("Embase") && name.eq_ignore_ascii_case("medline") => {
            Some("Embase".into())
        }
        Some(code) if is_from_ebsco && EBSCO_MEDLINE.contains(&code.as_str()) => {
            Some("MEDLINE".into())
        }
        Some(code) if is_from_ebsco && !is_medline(&code) => Some(format!("EBSCOhost {code}")),
        Some(name) => Some(name),
        None => shown.map(str::to_owned).or(provider),
    }
}

pub(super) fn pmid(record: &TaggedRecord, database: &str) -> Option<String> {
    let number_in = |tag: &str| {
        let tags = [tag];
        let mut numbers = record.all(&tags).filter(|value| is_whole_number(value));
        numbers.find_map(|number| normal_pmid(&number))
    };
    let name = database.to_lowercase();
    let usual_tag = if name.contains("embase") {
        Some("C5")
    } else if name.contains("scopus") {
        Some("C2")
    } else {
        is_medline(database).then_some("AN")
    };
    // A reference manager, which writes these tags, has put its own number in ID.
    let is_straight_from_ovid =
        name.starts_with("ovid medline") && !["AN", "DP", "ST"].iter().any(|tag| record.has(tag));

    number_in("PM")
        .or_else(|| usual_tag.and_then(number_in))
        .or_else(|| labelled_pmid(record))
        .or_else(|| linked_pmid(record))
        .or_else(|| noted_pmid(record))
        .or_else(|| number_in("ID").filter(|_| is_straight_from_ovid))
}

/// Cochrane's `PUBMED 17,EMBASE 18`, or Web of Science's `MEDLINE:17`.
fn labelled_pmid(record: &TaggedRecord) -> Option<String> {
    static LABELLED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^(?:pubmed|pmid|medline)[: ]+[0-9]+$"));
    record
        .raw(&["AN", "C2", "C3"])
        .flat_map(|value| value.split([',', ';']))
        .find(|item| LABELLED.is_match(item.trim()))
        .and_then(normal_pmid)
}

/// The article to which the links to PubMed or to Ovid's MEDLINE lead, if they agree.
fn linked_pmid(record: &TaggedRecord) -> Option<String> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        let pubmed = r"pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/";
        let ovid = r"ovidweb\.cgi.*[?&]D=(?:med|mes|prem|pmnm)[a-z0-9]*&(?:.*&)?AN=";
        pattern(&format!(r"(?:{pubmed}|{ovid})([0-9]+)(?:$|[/?&#])"))
    });
    let mut pmids = links(record).filter_map(|link| normal_pmid(&LINK.captures(link)?[1]));
    let first = pmids.next()?;
    pmids.all(|other| other == first).then_some(first)
}

/// A note's line that is only `PMID: 17`, as Zotero's are, or CINAHL's `PMID: NLM17`. A PMID that follows
/// `Comment on:` or the like is another article's.
fn noted_pmid(record: &TaggedRecord) -> Option<String> {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:<p>)?PMID:? *([0-9]+)\.?(?:</p>|<br ?/?>| PMCID.*)?$|[.;] PMID: NLM([0-9]+)")
    });
    static RELATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(?:comment|errat|retract|update|republish|correct|concern|cite|reference)")
    });
    for note in record.raw(&["N1"]) {
        for line in note.lines() {
            if let Some(found) = OWN.captures(line.trim()) {
                let (_, [pmid]) = found.extract();
                return normal_pmid(pmid);
            }
            if RELATION.is_match(line) {
                break;
            }
        }
    }
    None
}
