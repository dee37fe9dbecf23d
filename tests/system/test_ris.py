"""An independent parser reads the RIS that litlabel exports. The records are model-written."""

import rispy

from conftest import shell

PUBMED = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>31</PMID><Article>
<Journal><JournalIssue><Volume>7</Volume><Issue>2</Issue><PubDate><Year>2015</Year></PubDate></JournalIssue>
<Title>J Moss</Title></Journal><ArticleTitle>β-Carotene in peat moss near Malmö</ArticleTitle>
<Pagination><MedlinePgn>11-19</MedlinePgn></Pagination><ELocationID EIdType="doi">10.5555/moss.31</ELocationID>
<Abstract><AbstractText>We dug.</AbstractText><AbstractText>ER - it held 5 µg.</AbstractText></Abstract>
<AuthorList><Author><LastName>Müller</LastName><ForeName>Ada</ForeName></Author>
<Author><CollectiveName>Bog Group</CollectiveName></Author></AuthorList></Article>
<MeshHeadingList><MeshHeading><DescriptorName MajorTopicYN="Y">Bogs</DescriptorName>
<QualifierName>chemistry</QualifierName></MeshHeading></MeshHeadingList>
</MedlineCitation></PubmedArticle></PubmedArticleSet>"""
CHAPTER = "PMID- 32\nTI  - Peat moss cures colds\nBTI - Mosses\nPT  - Retracted Publication\n"


def test_rispy_reads_the_whole_citation(tmp_path):
    (tmp_path / "a.xml").write_text(PUBMED, encoding="utf-8")
    (tmp_path / "b.nbib").write_text(CHAPTER, encoding="utf-8")
    (tmp_path / "labels.csv").write_text("name\nPeat moss\n", encoding="utf-8")
    shell(
        tmp_path,
        """litlabel import articles a.xml b.nbib
        litlabel import labels labels.csv
        litlabel backfill --labels --method match
        litlabel export --out found.ris""",
    )
    records = rispy.load(tmp_path / "found.ris", encoding="utf-8")
    article, chapter = sorted(records, key=lambda record: record["accession_number"])

    expected = {
        "type_of_reference": "JOUR",
        "title": "β-Carotene in peat moss near Malmö",
        "authors": ["Müller, Ada", "Bog Group"],
        "secondary_title": "J Moss",
        "year": "2015",
        "volume": "7",
        "number": "2",
        "start_page": "11",
        "end_page": "19",
        "doi": "10.5555/moss.31",
        "accession_number": "31",
        "abstract": "We dug. ER - it held 5 µg.",
        "keywords": ["*Bogs/chemistry", "Peat moss"],
    }
    assert {name: article.get(name) for name in expected} == expected
    assert chapter["type_of_reference"] == "CHAP"
    assert chapter["title"] == "[RETRACTED] Peat moss cures colds"
