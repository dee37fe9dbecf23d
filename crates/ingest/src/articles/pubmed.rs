//! PubMed's XML: baseline and update files, E-utilities' replies, and the MEDLINE files before 2017.

use std::io::BufRead;

use litlabel_core::{Advice, DocId, Document, Heading};

use super::{
    citation::{PUBMED, joined, listed, page_range},
    writer::ArticleWriter,
};
use crate::{
    error::ReadError,
    text::{first_year, join_sections},
    xml::{Element, XmlRecords},
};

pub(super) fn read(text: impl BufRead, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
    let xml = XmlRecords::open(text)?;
    check_root(xml.root_name())?;
    xml.for_each(is_unused, |record| match record.name() {
        "PubmedArticle" => {
            let mut document = parse_citation(required(record, "MedlineCitation")?)?;
            document.doi = document
                .doi
                .or_else(|| listed_doi(record.find("PubmedData")?));
            writer.add(document)
        }
        "MedlineCitation" => writer.add(parse_citation(record)?),
        "PubmedBookArticle" => {
            let mut document = parse_book(required(record, "BookDocument")?)?;
            document.doi = document
                .doi
                .or_else(|| listed_doi(record.find("PubmedBookData")?));
            writer.add(document)
        }
        "DeleteCitation" | "DeleteDocument" => {
            for element in record.children("PMID") {
                let pmid = VersionedPmid::parse(Some(element))?;
                writer.delete(pmid.doc_id, pmid.version)?;
            }
            Ok(())
        }
        other => Err(ReadError::new(format!(
            "<{other}> is neither a citation nor a deletion"
        ))),
    })
}

fn check_root(name: &str) -> Result<(), ReadError> {
    match name {
        "PubmedArticleSet" | "MedlineCitationSet" | "PubmedBookArticleSet" => Ok(()),
        _ if name.eq_ignore_ascii_case("html") => Err(ReadError::with_advice(
            "it is a web page",
            Advice::General("a login or error page was saved: download the data again"),
        )),
        _ => Err(ReadError::with_advice(
            format!("its root element is <{name}>, which is not PubMed's"),
            Advice::ExpectedArticles,
        )),
    }
}

/// Whether an element is bulk that nothing here reads, or MathML's second copy of a formula.
fn is_unused(name: &str) -> bool {
    matches!(
        name,
        "AffiliationInfo"
            | "Affiliation"
            | "Identifier"
            | "History"
            | "ReferenceList"
            | "ObjectList"
            | "Sections"
            | "InvestigatorList"
            | "GrantList"
            | "RefSource"
            | "DateRevised"
            | "MedlineJournalInfo"
            | "mml:annotation"
            | "mml:annotation-xml"
    )
}

fn required<'a>(record: Element<'a>, name: &'static str) -> Result<Element<'a>, ReadError> {
    record
        .find(name)
        .ok_or_else(|| ReadError::new(format!("{name} is missing")))
}

struct VersionedPmid {
    doc_id: DocId,
    version: u32,
}

impl VersionedPmid {
    fn parse(element: Option<Element<'_>>) -> Result<Self, ReadError> {
        let pmid = element
            .and_then(Element::text)
            .ok_or_else(|| ReadError::new("the PMID is missing"))?;
        let version = match element.and_then(|element| element.attribute("Version")) {
            Some(version) => version
                .parse()
                .map_err(|_| ReadError::new("the PMID's Version is not a number"))?,
            None => 1,
        };
        Ok(Self {
            doc_id: pmid.into(),
            version,
        })
    }
}

/// Reads what journal citations and books share. `article` is the element around the title and the abstract.
fn parse_shared_fields(
    record: Element<'_>,
    article: Option<Element<'_>>,
) -> Result<Document, ReadError> {
    let pmid = VersionedPmid::parse(record.find("PMID"))?;
    let keywords = record.items("KeywordList", "Keyword");
    Ok(Document {
        pmid: Some(pmid.doc_id.to_string()),
        doc_id: pmid.doc_id,
        version: pmid.version,
        title: article.and_then(parse_title),
        abstract_text: article.and_then(parse_abstract),
        keywords: keywords.filter_map(Element::text).collect(),
        authors: article.and_then(parse_authors),
        pages: article.and_then(parse_pages),
        doi: article.and_then(located_doi),
        language: article.and_then(parse_languages),
        database: Some(PUBMED.into()),
        ..Document::default()
    })
}

/// A name or an id that is marked as not valid is a mistake that was corrected.
fn is_valid(element: &Element<'_>) -> bool {
    !element.has_attribute("ValidYN", "N")
}

fn parse_authors(work: Element<'_>) -> Option<Vec<String>> {
    let authors = work
        .children("AuthorList")
        .filter(|list| !list.has_attribute("Type", "editors"))
        .flat_map(|list| list.children("Author"));
    listed(authors.filter(is_valid).filter_map(parse_author))
}

/// `Family, Given, Jr`, or a group's name.
fn parse_author(author: Element<'_>) -> Option<String> {
    let Some(family) = author.find("LastName") else {
        return author.text_at("CollectiveName");
    };
    let given = author.find("ForeName").or_else(|| author.find("Initials"));
    let parts = [Some(family), given, author.find("Suffix")];
    // PubMed has hundreds of millions of names, so each is built in one allocation.
    let mut name = String::with_capacity(author.raw_text().len() + ", ".len());
    for part in parts.into_iter().flatten() {
        let mut separator = if name.is_empty() { "" } else { ", " };
        for word in part.raw_text().split_ascii_whitespace() {
            name.push_str(separator);
            name.push_str(word);
            separator = " ";
        }
    }
    (!name.is_empty()).then_some(name)
}

fn parse_pages(article: Element<'_>) -> Option<String> {
    let pages = article.find("Pagination")?;
    pages
        .text_at("MedlinePgn")
        .or_else(|| page_range(pages.text_at("StartPage"), pages.text_at("EndPage")))
}

fn parse_languages(article: Element<'_>) -> Option<String> {
    joined(article.children("Language").filter_map(Element::text))
}

fn located_doi(work: Element<'_>) -> Option<String> {
    work.children("ELocationID")
        .filter(|id| id.has_attribute("EIdType", "doi"))
        .find(is_valid)?
        .text()
}

/// The DOI in an element's own list of ids. Each reference has such a list too, deeper down.
fn listed_doi(owner: Element<'_>) -> Option<String> {
    owner
        .items("ArticleIdList", "ArticleId")
        .find(|id| id.has_attribute("IdType", "doi"))?
        .text()
}

/// An article in another language may have `[Not Available].` in place of an English title.
fn parse_title(article: Element<'_>) -> Option<String> {
    ["ArticleTitle", "VernacularTitle"]
        .into_iter()
        .filter_map(|name| article.text_at(name))
        .find(|title| !title.starts_with("[Not Available]"))
}

fn parse_abstract(article: Element<'_>) -> Option<String> {
    let sections = article.items("Abstract", "AbstractText");
    join_sections(sections.filter_map(Element::text))
}

fn parse_citation(record: Element<'_>) -> Result<Document, ReadError> {
    let mut document = parse_shared_fields(record, record.find("Article"))?;
    document.work_type = Some("JOUR".into());
    if let Some(journal) = record.find("Article/Journal") {
        document.journal = journal.text_at("Title");
        document.issn = journal.text_at("ISSN");
        document.volume = journal.text_at("JournalIssue/Volume");
        document.issue = journal.text_at("JournalIssue/Issue");
        document.year = year_at(journal, "JournalIssue/PubDate");
    }
    let mut notices = record.items("CommentsCorrectionsList", "CommentsCorrections");
    document.retracted =
        Some(notices.any(|notice| notice.has_attribute("RefType", "RetractionIn")));
    document.indexed_year = year_at(record, "DateCompleted");
    document.indexing_method = record.attribute("IndexingMethod");
    let types = record
        .children("Article")
        .flat_map(|article| article.items("PublicationTypeList", "PublicationType"));
    document.publication_types = Some(types.filter_map(Element::text).collect());

    for heading in record.items("MeshHeadingList", "MeshHeading") {
        document.push_heading(parse_mesh_heading(heading)?);
    }
    let substances = record
        .items("ChemicalList", "Chemical")
        .filter_map(|chemical| chemical.find("NameOfSubstance"));
    let other_supplementary = record.items("SupplMeshList", "SupplMeshName");
    for element in substances.chain(other_supplementary) {
        if let Some(name) = element.text() {
            document.push_supplementary(element.attribute("UI"), name);
        }
    }
    Ok(document)
}

fn parse_mesh_heading(heading: Element<'_>) -> Result<Heading, ReadError> {
    let descriptor = heading
        .find("DescriptorName")
        .ok_or_else(|| ReadError::new("a heading has no DescriptorName"))?;
    let ui = descriptor.attribute("UI");
    let name = descriptor
        .text()
        .or_else(|| ui.clone())
        .ok_or_else(|| ReadError::new("a heading is empty"))?;
    let qualifiers = || heading.children("QualifierName");
    let is_major = |element: Element<'_>| element.is_yes("MajorTopicYN");
    Ok(Heading {
        ui,
        name,
        qualifiers: qualifiers().filter_map(Element::text).collect(),
        major: is_major(descriptor) || qualifiers().any(is_major),
    })
}

fn parse_book(record: Element<'_>) -> Result<Document, ReadError> {
    let mut document = parse_shared_fields(record, Some(record))?;
    let book_title = record.text_at("Book/BookTitle");
    // A chapter has a title of its own, and a whole book does not.
    let is_chapter = document.title.is_some();
    document.work_type = Some(if is_chapter { "CHAP" } else { "BOOK" }.into());
    document.title = document.title.or_else(|| book_title.clone());
    document.doi = document.doi.or_else(|| listed_doi(record));
    if let Some(book) = record.find("Book") {
        document.authors = document.authors.or_else(|| parse_authors(book));
        document.publisher = book.text_at("Publisher/PublisherName");
        document.volume = book.text_at("Volume");
        document.issn = book.text_at("Isbn");
        if !is_chapter {
            document.doi = document.doi.or_else(|| located_doi(book));
        }
    }
    document.journal = book_title;
    document.year = year_at(record, "ContributionDate").or_else(|| year_at(record, "Book/PubDate"));
    let types = record.children("PublicationType");
    document.publication_types = Some(types.filter_map(Element::text).collect());
    Ok(document)
}

/// The year of the date at a path. A `MedlineDate` is free text, such as `Autumn 2014`.
fn year_at(record: Element<'_>, path: &'static str) -> Option<i32> {
    let date = record.find(path)?;
    let text = date
        .text_at("Year")
        .or_else(|| date.text_at("MedlineDate"))?;
    first_year(&text)
}
