//! A release's searches, against a small PubMed on loopback that answers newest first.

use crate::{
    eutils,
    fetch::fetch,
    fixtures::{citation, descriptor, gzip, import_mosses, previously, release},
    harness::{Lab, assert_mentions, succeeds},
    pipelines::{nlm, year},
    server::{Server, reply},
};

#[derive(Clone, Copy)]
struct Heading {
    ui: &'static str,
    name: &'static str,
}

const MOSSES: Heading = Heading {
    ui: "D900001",
    name: "Mosses",
};
const RATS: Heading = Heading {
    ui: "D900002",
    name: "Rats",
};
const PEAT_MOSS: Heading = Heading {
    ui: "D900003",
    name: "Peat Moss",
};

struct Article {
    pmid: u32,
    year: i32,
    title: &'static str,
    heading: Heading,
}

impl Article {
    /// Understands the forms `A OR B`, `A AND B` and `(A OR B) AND (C OR D)`.
    fn matches(&self, query: &str) -> bool {
        query.split(" AND ").all(|group| {
            let mut conditions = group.trim_matches(['(', ')']).split(" OR ");
            conditions.any(|condition| self.meets(condition))
        })
    }

    fn meets(&self, condition: &str) -> bool {
        let (text, field) = condition.split_once('[').unwrap();
        let text = text.trim_matches('"');
        match field {
            "mh:noexp]" => self.heading.name == text,
            "tiab]" => self.title.to_lowercase().contains(&text.to_lowercase()),
            "dcom]" => {
                let (first, last) = text.split_once(':').unwrap();
                (first..=last).contains(&format!("{}/06/01", self.year).as_str())
            }
            // There is no background, so that each article is there for a descriptor's sake.
            "sb]" => false,
            _ => panic!("an unknown field in {condition}"),
        }
    }
}

/// Newest first. Most articles of each kind are from after the release of 2019.
fn articles() -> Vec<Article> {
    let mut articles = Vec::new();
    let mut add = |years: std::ops::Range<i32>, per_year: u32, title, heading| {
        for year in years {
            for _ in 0..per_year {
                let pmid = year as u32 * 1000 + articles.len() as u32;
                articles.push(Article {
                    pmid,
                    year,
                    title,
                    heading,
                });
            }
        }
    };
    add(1979..2019, 1, "Spores.", MOSSES);
    add(2019..2025, 20, "Spores.", MOSSES);
    add(1985..1986, 1, "Peat moss in bogs.", MOSSES);
    add(1990..1991, 1, "Peat moss as bedding.", RATS);
    add(2019..2025, 10, "Peat moss in gardens.", PEAT_MOSS);
    add(2001..2002, 1, "A maze rat learns.", RATS);
    add(2019..2025, 10, "A maze rat forgets.", RATS);
    articles.sort_by_key(|article| std::cmp::Reverse(article.pmid));
    articles
}

/// It has no hits for a query with the unknown phrase, and says so as PubMed does.
fn pubmed_without(unknown: &'static str) -> Server {
    let articles = articles();
    Server::start(move |request| {
        let query = request.parameters().remove("term").unwrap_or_default();
        if query.contains(unknown) {
            let warning = format!("<QuotedPhraseNotFound>{unknown}</QuotedPhraseNotFound>");
            let content = format!("<Count>0</Count><WarningList>{warning}</WarningList>");
            return reply(
                200,
                format!("<eSearchResult>{content}</eSearchResult>"),
                &[],
            );
        }
        let hits = articles.iter().filter(|article| article.matches(&query));
        let record = |pmid| {
            let article = articles
                .iter()
                .find(|article| article.pmid == pmid)
                .unwrap();
            citation(pmid, article.title, article.year, &[article.heading.ui])
        };
        eutils::answer(request, hits.map(|hit| (hit.pmid, hit.year)), record)
    })
}

#[test]
fn a_limited_year_gets_earlier_articles_for_every_descriptor() {
    let lab = Lab::new();
    let (mirror, server) = nlm();
    let with_two_new_descriptors = release(&[
        descriptor(MOSSES.ui, MOSSES.name, ""),
        descriptor(RATS.ui, RATS.name, ""),
        descriptor(
            PEAT_MOSS.ui,
            PEAT_MOSS.name,
            &previously("Mosses (1966-2018)"),
        ),
        descriptor("D900004", "Rat, Maze", ""),
    ]);
    mirror.put(
        "/mesh/MESH_FILES/xmlmesh/desc2019.gz",
        gzip(with_two_new_descriptors),
    );
    let ncbi = pubmed_without("\"Rat, Maze\"[mh:noexp]");

    let mut command = year(&lab, &server, &["SOURCE=search", "LIMIT=4", "METHOD=match"]);
    command
        .env("LITLABEL_EUTILS_URL", &ncbi.url)
        .env("NCBI_API_KEY", "key");
    assert_mentions(
        &succeeds(&mut command),
        &[
            "earlier under Mosses: took 4 of 41 hits",
            "under Mosses since: took 12 of 120 hits",
            "earlier with a term: took 2 of 2 hits",
            "indexed with it since: took 4 of 60 hits",
            "PubMed does not know 1 heading: Rat, Maze",
        ],
    );
    // The host's 41 articles are sampled at the ranks 5, 15, 25 and 35.
    assert_eq!(
        lab.rows("SELECT year, title FROM documents WHERE year < 2019 ORDER BY year"),
        [
            "1984|Spores.",
            "1985|Peat moss in bogs.",
            "1990|Peat moss as bedding.",
            "1993|Spores.",
            "2001|A maze rat learns.",
            "2003|Spores.",
            "2013|Spores.",
        ]
    );
}

#[test]
fn an_unknown_heading_is_reported_each_time_and_standard_output_has_only_paths() {
    let lab = Lab::new();
    import_mosses(&lab);
    let ncbi = pubmed_without("\"Peat Moss\"[mh:noexp]");
    for line in ["search --release 2019", "search --release 2019 --offline"] {
        let output = fetch(&lab, &ncbi, line).output().unwrap();
        let paths = String::from_utf8(output.stdout).unwrap();
        assert_eq!(paths.lines().count(), 1);
        assert!(lab.path(paths.trim()).is_file());
        assert_mentions(
            &String::from_utf8(output.stderr).unwrap(),
            &[
                "warning: PubMed does not know 1 heading: Peat Moss",
                "indexed with it since: PubMed does not know the heading",
                "earlier under Mosses: took 41 of 41 hits",
            ],
        );
    }
}

#[test]
fn a_query_says_how_many_hits_it_took_and_which_phrase_is_unknown() {
    let lab = Lab::new();
    let ncbi = pubmed_without("\"Moses\"[mh:noexp]");
    let search = |line| succeeds(&mut fetch(&lab, &ncbi, line));
    assert_mentions(
        &search("search spores[tiab] --limit 5"),
        &["took 5 of 160 hits"],
    );
    assert_mentions(
        &search("search \"Moses\"[mh:noexp]"),
        &["warning: PubMed does not know `\"Moses\"[mh:noexp]`"],
    );
}
