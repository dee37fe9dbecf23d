//! Searches, against E-utilities that send less than they were asked for.

use std::{fs::File, io, path::Path};

use flate2::read::GzDecoder;
use litlabel_core::{Label, LabelHost, Release};
use md5::{Digest, Md5};
use tempfile::tempdir;

use super::{
    CancelEarly, assert_mentions, fetcher, files_below,
    server::{Reply, Request, Server},
};
use crate::{
    Eutils, FetchError, Fetcher, Found, IfUnknown, Limit, NetworkSettings, Purpose, Search,
    release_searches,
};

const API_KEY: &str = "sesame";

/// ESearch finds the PMIDs from 1 to `hits`, and `efetch` answers for those that are then asked for.
fn ncbi(hits: u64, mut efetch: impl FnMut(&[u64]) -> Reply + Send + 'static) -> Server {
    Server::start(move |request| {
        if request.path == "/efetch.fcgi" {
            return efetch(&requested_pmids(request));
        }
        search_result(hits as usize, 1..=hits)
    })
}

fn search_result(count: usize, pmids: impl Iterator<Item = u64>) -> Reply {
    let ids: String = pmids.map(|pmid| format!("<Id>{pmid}</Id>")).collect();
    let content = format!("<Count>{count}</Count><IdList>{ids}</IdList>");
    Reply::new(200, format!("<eSearchResult>{content}</eSearchResult>"))
}

fn requested_pmids(request: &Request) -> Vec<u64> {
    let pmids = request.parameters["id"].split(',');
    pmids.map(|pmid| pmid.parse().unwrap()).collect()
}

/// Even PMIDs are books. Each record refers to the next PMID, which must not count as received.
fn citations(pmids: &[u64]) -> Reply {
    let mut xml = String::from("<PubmedArticleSet>");
    for pmid in pmids {
        let element = if pmid.is_multiple_of(2) {
            "PubmedBookArticle"
        } else {
            "PubmedArticle"
        };
        xml += &format!(
            "<{element}>\n<PMID Version=\"1\">{pmid}</PMID>\
             <CommentsCorrections><PMID>{}</PMID></CommentsCorrections></{element}>",
            pmid + 1
        );
    }
    Reply::new(200, xml + "</PubmedArticleSet>")
}

fn service(server: &Server) -> Eutils {
    Eutils {
        base: server.address(),
        api_key: Some(API_KEY.into()),
        email: None,
    }
}

fn moss() -> Search {
    Search {
        term: "moss".into(),
        years: None,
        limit: None,
        if_unknown: IfUnknown::Fail,
    }
}

fn search(folder: &Path, server: &Server, retries: u32) -> Result<Found, FetchError> {
    fetcher(folder, retries).search(&service(server), &[moss()])
}

fn stored_citations(found: &Found) -> usize {
    let mut count = 0;
    for path in &found.files {
        let xml = io::read_to_string(GzDecoder::new(File::open(path).unwrap())).unwrap();
        count += xml.matches("<PMID Version").count();
    }
    count
}

#[test]
fn efetch_is_asked_again_after_status_400() {
    let mut has_failed = false;
    let server = ncbi(3, move |pmids| {
        if has_failed {
            return citations(pmids);
        }
        has_failed = true;
        Reply::new(400, "")
    });
    let folder = tempdir().unwrap();
    assert_eq!(
        stored_citations(&search(folder.path(), &server, 1).unwrap()),
        3
    );
}

#[test]
fn efetchs_reason_for_status_400_is_shown_without_the_key() {
    let server = ncbi(3, |_| {
        let error = format!("<ERROR>Read failed:\n timeout for {API_KEY}</ERROR>");
        Reply::new(400, format!("<eFetchResult>{error}</eFetchResult>"))
    });
    let folder = tempdir().unwrap();
    let error = search(folder.path(), &server, 0).unwrap_err();
    assert_mentions(&error, "400 Bad Request: Read failed: timeout for …");
}

#[test]
fn citations_that_a_reply_leaves_out_are_asked_for_again() {
    let server = ncbi(250, |pmids| {
        if pmids.len() == 250 {
            citations(&pmids[..10])
        } else {
            citations(pmids)
        }
    });
    let folder = tempdir().unwrap();
    let found = search(folder.path(), &server, 1).unwrap();
    assert_eq!(stored_citations(&found), 250);
    let last_request = server.take_requests().pop().unwrap();
    assert_eq!(requested_pmids(&last_request), Vec::from_iter(11..=250));
}

#[test]
fn citations_that_never_come_are_named_and_the_rest_is_not_kept_as_whole() {
    let server = ncbi(12, |pmids| {
        let mut sent = pmids.to_vec();
        sent.retain(|&pmid| pmid <= 10);
        citations(&sent)
    });
    let folder = tempdir().unwrap();
    let error = search(folder.path(), &server, 1).unwrap_err();
    assert_mentions(&error, "these PMIDs: 11, 12");
    for path in files_below(folder.path()) {
        assert_ne!(path.extension(), Some("gz".as_ref()));
    }
}

#[test]
fn a_search_past_pubmeds_limit_on_a_single_day_is_split_by_pmid() {
    const DAY: &str = "2001/06/01";
    const STEP: usize = 100_000;
    let server = Server::start(|request| {
        let asked = &request.parameters;
        if request.path == "/efetch.fcgi" {
            return citations(&requested_pmids(request));
        }
        let mut hits = Vec::from_iter((1..1 << 30).step_by(STEP));
        if !(asked["mindate"].as_str()..=asked["maxdate"].as_str()).contains(&DAY) {
            hits.clear();
        }
        if let Some(bounds) = asked["term"].strip_prefix("(moss) AND ") {
            let (lowest, highest) = bounds.trim_end_matches("[uid]").split_once(':').unwrap();
            let bounds = lowest.parse().unwrap()..=highest.parse().unwrap();
            hits.retain(|pmid: &u64| bounds.contains(pmid));
        }
        let size = asked["retmax"].parse().unwrap();
        search_result(hits.len(), hits.into_iter().take(size))
    });
    let folder = tempdir().unwrap();
    let in_2001 = Search {
        years: Some(2001..=2001),
        ..moss()
    };
    let found = fetcher(folder.path(), 0).search(&service(&server), &[in_2001]);
    assert_eq!(stored_citations(&found.unwrap()), (1 << 30) / STEP + 1);
}

#[test]
fn a_cancelled_search_asks_for_no_citation() {
    let server = ncbi(3, citations);
    let folder = tempdir().unwrap();
    let progress = CancelEarly::default();
    let fetcher = Fetcher::new(folder.path(), NetworkSettings::default(), &progress).unwrap();
    let error = fetcher.search(&service(&server), &[moss()]).unwrap_err();
    assert!(error.is_cancelled());
    assert_eq!(server.take_requests().len(), 1);
}

#[test]
fn hits_are_kept_under_the_name_that_earlier_versions_gave_them() {
    let server = ncbi(0, citations);
    let folder = tempdir().unwrap();
    let limited = Search {
        years: Some(2001..=2002),
        limit: Some(Limit::Newest(5)),
        ..moss()
    };
    let fetcher = fetcher(folder.path(), 0);
    fetcher.search(&service(&server), &[limited]).unwrap();

    let request = format!("{}/ Some((2001, 2002)) Some(5) moss", server.url);
    let hash = format!("{:x}", Md5::digest(request));
    let name = format!("search/.ids-{}", &hash[..16]);
    assert_eq!(files_below(folder.path()), [folder.path().join(name)]);
}

#[test]
fn the_largest_limit_does_not_overflow() {
    let searches = release_searches(Release(2019), &[], Some(usize::MAX));
    let since_release = &searches.last().unwrap().search;
    assert_eq!(since_release.years, Some(2019..=2200));
    assert_eq!(since_release.limit, Some(Limit::Spread(usize::MAX)));
}

#[test]
fn terms_are_searched_as_authors_write_them_and_a_publication_type_in_its_own_field() {
    let label = Label {
        name: "Review, Rapid".into(),
        terms: vec!["Review, Rapid".into(), "RR".into(), "Quick\" Look*".into()],
        abbreviations: vec!["RR".into()],
        tree_numbers: vec!["V02.1".into()],
        hosts: vec![LabelHost {
            name: "Review".into(),
            ..LabelHost::default()
        }],
        ..Label::default()
    };
    let plan = release_searches(Release(2019), &[label], None);
    let terms_for = |purpose: Purpose| -> Vec<&str> {
        let searches = plan.iter().filter(|planned| planned.purpose == purpose);
        searches
            .map(|planned| planned.search.term.as_str())
            .collect()
    };
    assert_eq!(
        terms_for(Purpose::EarlierWithTerm),
        [r#""Rapid Review"[tiab] OR "Review, Rapid"[tiab] OR "Quick  Look "[tiab]"#]
    );
    assert_eq!(
        terms_for(Purpose::IndexedSince),
        [r#""Review, Rapid"[pt] AND 2019/01/01:2200/12/31[dcom]"#]
    );
    assert_eq!(
        terms_for(Purpose::EarlierUnderHost("Review".into())),
        [
            r#""Review"[mh:noexp] AND 1700/01/01:2018/12/31[dcom]"#,
            r#""Review"[pt] AND 1700/01/01:2018/12/31[dcom]"#
        ]
    );
}

#[test]
fn a_sample_of_a_huge_search_has_the_same_share_of_every_period() {
    const PER_YEAR: u64 = 4000;
    const FIRST_YEAR: u64 = 1970;
    let server = Server::start(|request| {
        let asked = &request.parameters;
        if request.path == "/efetch.fcgi" {
            return citations(&requested_pmids(request));
        }
        let mut newest_first = Vec::new();
        for age in (0..50).rev() {
            let day = format!("{}/06/01", FIRST_YEAR + age);
            let first_day = asked.get("mindate");
            if first_day.is_none_or(|first| *first <= day && day <= asked["maxdate"]) {
                newest_first.extend((age * PER_YEAR..(age + 1) * PER_YEAR).rev());
            }
        }
        let size = asked["retmax"].parse().unwrap();
        search_result(newest_first.len(), newest_first.into_iter().take(size))
    });
    let folder = tempdir().unwrap();
    let limited = Search {
        limit: Some(Limit::Spread(100)),
        ..moss()
    };
    let found = fetcher(folder.path(), 0).search(&service(&server), &[limited]);
    let hits = &found.unwrap().hits[0];

    assert_eq!(hits.count, Some(200_000));
    let mut per_decade = [0; 5];
    for pmid in &hits.pmids {
        per_decade[(pmid / PER_YEAR / 10) as usize] += 1;
    }
    assert_eq!(per_decade, [20; 5]);
    assert!(server.take_requests().len() < 60);
}
