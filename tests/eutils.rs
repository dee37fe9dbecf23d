//! Searches, against a model of NCBI's E-utilities on loopback.

use crate::{
    fetch::fetch,
    fixtures::{citation, pubmed},
    harness::{Lab, assert_mentions, fails, succeeds},
    server::{Reply, Request, Server, reply},
};

/// Answers as PubMed does if the query's hits are these, each with the year in which it entered.
pub fn answer(
    request: &Request,
    hits: impl Iterator<Item = (u32, i32)>,
    record: impl Fn(u32) -> String,
) -> Reply {
    let asked = request.parameters();
    if let Some(ids) = asked.get("id") {
        return reply(
            200,
            pubmed(
                &ids.split(',')
                    .map(|id| record(id.parse().unwrap()))
                    .collect::<Vec<_>>(),
            ),
            &[],
        );
    }
    let [start, size] = ["retstart", "retmax"].map(|name| asked[name].parse::<usize>().unwrap());
    if start > 9998 {
        return reply(
            200,
            "<eSearchResult><ERROR>retstart cannot be larger than 9998</ERROR></eSearchResult>",
            &[],
        );
    }
    let within = |day: String| {
        asked
            .get("mindate")
            .is_none_or(|first| (first..=&asked["maxdate"]).contains(&&day))
    };
    let hits: Vec<_> = hits
        .filter(|(_, year)| within(format!("{year}/06/01")))
        .collect();
    let ids: String = hits
        .iter()
        .take(9999)
        .skip(start)
        .take(size)
        .map(|(id, _)| format!("<Id>{id}</Id>"))
        .collect();
    reply(
        200,
        format!(
            "<eSearchResult><Count>{}</Count><IdList>{ids}</IdList></eSearchResult>",
            hits.len()
        ),
        &[],
    )
}

fn moss(pmid: u32) -> String {
    citation(pmid, "Moss.", 2001, &[])
}

fn imported(lab: &Lab, output: &str) -> Vec<String> {
    lab.write(
        "list",
        output
            .lines()
            .filter(|line| line.ends_with(".gz"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    lab.run("import articles --files-from list");
    lab.rows("SELECT count(DISTINCT doc_id) FROM documents")
}

#[test]
fn a_search_past_pubmeds_limit_gives_every_id_and_is_asked_once() {
    let server = Server::start(|request| {
        answer(
            request,
            (1..=12_000).map(|id| (id, 1900 + id as i32 % 120)),
            moss,
        )
    });
    let lab = Lab::new();
    let output = succeeds(fetch(&lab, &server, "search moss").env("NCBI_API_KEY", "sesame"));
    assert_eq!(imported(&lab, &output), ["12000"]);
    assert_mentions(
        &server.take_requests()[0],
        &["api_key=sesame", "tool=litlabel"],
    );
    assert!(!output.contains("sesame"));
    assert!(
        !lab.snapshot()
            .values()
            .any(|content| String::from_utf8_lossy(content).contains("sesame"))
    );
    assert_eq!(succeeds(&mut fetch(&lab, &server, "search moss")), output);
    assert_eq!(server.take_requests(), [""; 0]);
}

#[test]
fn an_error_inside_a_normal_reply_is_not_zero_hits() {
    for (body, cause) in [
        (
            "<eSearchResult><ERROR>try later, sesame</ERROR></eSearchResult>",
            "try later",
        ),
        ("<html><body>Busy</body></html>", "web page"),
        ("<eSearchResult><Count>3</Count><IdList><Id>1", "incomplete"),
        (
            "<eSearchResult><ErrorList><FieldNotFound>tiabb</FieldNotFound></ErrorList></eSearchResult>",
            "`tiabb`",
        ),
    ] {
        let server = Server::start(move |_| reply(200, body, &[]));
        let error = fails(
            fetch(&Lab::new(), &server, "search moss --retries 0").env("NCBI_API_KEY", "sesame"),
        );
        assert_mentions(&error, &[cause]);
        assert!(!error.contains("sesame"), "{error}");
    }
}

#[test]
fn too_many_requests_is_retried_and_a_bad_request_is_not() {
    let mut refusals = 0..2;
    let server = Server::start(move |request| match refusals.next() {
        Some(_) => reply(429, "", &[]),
        None if request.url().contains("term=bad") => reply(400, "", &[]),
        None => answer(request, [(17, 2001)].into_iter(), moss),
    });
    let lab = Lab::new();
    assert_eq!(
        imported(&lab, &succeeds(&mut fetch(&lab, &server, "search moss"))),
        ["1"]
    );
    assert_eq!(server.take_requests().len(), 4);
    assert_mentions(&fails(&mut fetch(&lab, &server, "search bad")), &["400"]);
    assert_eq!(server.take_requests().len(), 1);
}

#[test]
fn a_key_does_not_follow_a_redirect_to_another_host() {
    let elsewhere = Server::start(|_| reply(200, "", &[]));
    let target = elsewhere.url.clone();
    let server = Server::start(move |request| {
        reply(
            307,
            "",
            &[("Location", &format!("{target}{}", request.url()))],
        )
    });
    assert_mentions(
        &fails(fetch(&Lab::new(), &server, "search moss").env("NCBI_API_KEY", "sesame")),
        &["307"],
    );
    assert_eq!(elsewhere.take_requests(), [""; 0]);
}
