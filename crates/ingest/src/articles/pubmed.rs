//! PubMed's XML: baseline and update files, E-utilities' replies, and the MEDLINE files before 2017.

use std::io::BufRead;

use litlabel_core::{DocId, Document, Heading};

use super::{EXPECTED, Sink};
use crate::{
    error::Fault,
    text::first_year,
    xml::{Element, Records},
};

pub(super) fn read(text: impl BufRead, sink: &mut Sink<'_>) -> Result<(), Fault> {
    let xml = Records::open(text)?;
    match xml.root() {
        "PubmedArticleSet" | "MedlineCitationSet" | "PubmedBookArticleSet" => {}
        root if root.eq_ignore_ascii_case("html") => {
            return Err(Fault::with_help(
                "it is a web page",
                "a login or error page was saved: download the data again",
            ));
        }
        root => {
            return Err(Fault::with_help(
                format!("its root element is <{root}>, which is not PubMed's"),
                EXPECTED,
            ));
        }
    }
    xml.for_each(is_unused, |record| {
        let inner = |name| {
            record
                .find(name)
                .ok_or_else(|| Fault::new(format!("{name} is missing")))
        };
        match record.name() {
            "PubmedArticle" => sink.add(citation(inner("MedlineCitation")?)?),
            "MedlineCitation" => sink.add(citation(record)?),
            "PubmedBookArticle" => sink.add(book(inner("BookDocument")?)?),
            "DeleteCitation" | "DeleteDocument" => record.children("PMID").try_for_each(|pmid| {
                let (doc_id, version) = identity(Some(pmid))?;
                sink.delete(doc_id, version)
            }),
            other => Err(Fault::new(format!(
                "<{other}> is neither a citation nor a deletion"
            ))),
        }
    })
}

/// Bulk that nothing here reads, and MathML's second copy of a formula.
fn is_unused(name: &str) -> bool {
    matches!(
        name,
        "AuthorList"
            | "PubmedData"
            | "InvestigatorList"
            | "GrantList"
            | "CommentsCorrectionsList"
            | "DateRevised"
            | "MedlineJournalInfo"
            | "Pagination"
            | "mml:annotation"
            | "mml:annotation-xml"
    )
}

fn identity(pmid: Option<Element<'_>>) -> Result<(DocId, u32), Fault> {
    let id = pmid
        .and_then(Element::text)
        .ok_or_else(|| Fault::new("the PMID is missing"))?;
    let version = pmid
        .and_then(|pmid| pmid.attribute("Version"))
        .map_or(Ok(1), |version| version.parse());
    Ok((
        id.into(),
        version.map_err(|_| Fault::new("the PMID's Version is not a number"))?,
    ))
}

/// What journal citations and books share.
fn common(record: Element<'_>, article: Option<Element<'_>>) -> Result<Document, Fault> {
    let (doc_id, version) = identity(record.find("PMID"))?;
    let sections: Vec<_> = article
        .iter()
        .flat_map(|article| article.items("Abstract", "AbstractText"))
        .filter_map(Element::text)
        .collect();
    // An article in another language may have `[Not Available].` in place of an English title.
    let title = |name| {
        article?
            .text_at(name)
            .filter(|title| !title.starts_with("[Not Available]"))
    };
    Ok(Document {
        doc_id,
        version,
        title: title("ArticleTitle").or_else(|| title("VernacularTitle")),
        abstract_text: (!sections.is_empty()).then(|| sections.join("\n")),
        keywords: record
            .items("KeywordList", "Keyword")
            .filter_map(Element::text)
            .collect(),
        ..Document::default()
    })
}

fn citation(record: Element<'_>) -> Result<Document, Fault> {
    let mut document = common(record, record.find("Article"))?;
    document.journal = record.text_at("Article/Journal/Title");
    document.year = year(record.find("Article/Journal/JournalIssue/PubDate"));
    document.indexed_year = year(record.find("DateCompleted"));
    document.indexing_method = record.attribute("IndexingMethod");
    let types = record
        .children("Article")
        .flat_map(|article| article.items("PublicationTypeList", "PublicationType"));
    document.publication_types = Some(types.filter_map(Element::text).collect());

    for heading in record.items("MeshHeadingList", "MeshHeading") {
        let descriptor = heading
            .find("DescriptorName")
            .ok_or_else(|| Fault::new("a heading has no DescriptorName"))?;
        let ui = descriptor.attribute("UI");
        let name = descriptor
            .text()
            .or_else(|| ui.clone())
            .ok_or_else(|| Fault::new("a heading is empty"))?;
        let qualifiers = || heading.children("QualifierName");
        let major = qualifiers()
            .chain([descriptor])
            .any(|element| element.flag("MajorTopicYN"));
        document.push_heading(Heading {
            ui,
            name,
            qualifiers: qualifiers().filter_map(Element::text).collect(),
            major,
        });
    }
    let substances = record
        .items("ChemicalList", "Chemical")
        .filter_map(|chemical| chemical.find("NameOfSubstance"));
    for element in substances.chain(record.items("SupplMeshList", "SupplMeshName")) {
        if let Some(name) = element.text() {
            document.push_supplementary(element.attribute("UI"), name);
        }
    }
    Ok(document)
}

fn book(record: Element<'_>) -> Result<Document, Fault> {
    let mut document = common(record, Some(record))?;
    document.journal = record.text_at("Book/BookTitle");
    document.publication_types = Some(
        record
            .children("PublicationType")
            .filter_map(Element::text)
            .collect(),
    );
    document.title = document.title.or_else(|| document.journal.clone());
    document.year =
        year(record.find("ContributionDate")).or_else(|| year(record.find("Book/PubDate")));
    Ok(document)
}

fn year(date: Option<Element<'_>>) -> Option<i32> {
    first_year(
        &date?
            .text_at("Year")
            .or_else(|| date?.text_at("MedlineDate"))?,
    )
}
