//! `pipelines/year.mk`, from an empty folder.

use std::{process::Command, sync::LazyLock};

use crate::{
    eutils,
    fetch::Mirror,
    fixtures::{citation, gzip, moss_releases, pubmed},
    harness::{Lab, MODEL, assert_mentions, fails, repository, succeeds},
    server::Server,
};

pub fn make(lab: &Lab, pipeline: &str, settings: &[&str]) -> Command {
    let mut command = Command::new("make");
    command
        .current_dir(lab.path(""))
        .env_remove("MAKEFLAGS")
        .env("NO_PROXY", "127.0.0.1")
        .env("LITLABEL_OFFLINE", "1");
    command
        .arg("-f")
        .arg(repository().join("pipelines").join(pipeline));
    command.args([
        "-j3",
        concat!("LITLABEL=", env!("CARGO_BIN_EXE_litlabel")),
        &format!("WORKSPACE={}", lab.workspace),
    ]);
    command.args(settings);
    command
}

pub fn nlm() -> (Mirror, Server) {
    let (mirror, [old, new]) = (Mirror::default(), moss_releases());
    mirror.put("/mesh/2018/xmlmesh/desc2018.gz", gzip(old));
    mirror.put("/mesh/2018/xmlmesh/supp2018.gz", gzip("<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C900001</SupplementalRecordUI>\
        <SupplementalRecordName><String>peatine</String></SupplementalRecordName></SupplementalRecord></SupplementalRecordSet>"));
    mirror.put("/mesh/MESH_FILES/xmlmesh/desc2019.gz", gzip(new));
    let server = mirror.serve();
    (mirror, server)
}

pub fn year(lab: &Lab, server: &Server, settings: &[&str]) -> Command {
    let mut command = make(lab, "year.mk", settings);
    command.arg("YEAR=2019").env_remove("LITLABEL_OFFLINE");
    command
        .env("LITLABEL_MESH_URL", format!("{}/mesh", server.url))
        .env("LITLABEL_PUBMED_URL", format!("{}/pubmed", server.url));
    command
}

fn article(pmid: u32) -> String {
    match pmid {
        1 => citation(1, "Peat moss holds water in bogs.", 2010, &["D900001"]),
        2 => citation(2, "Spores of a desert moss.", 2011, &["D900001"]),
        3 => citation(3, "Rats run in mazes.", 2012, &["D900002"]),
        _ => citation(pmid, "Harvesting peat moss in Ireland.", 2013, &["D900001"]),
    }
}

#[test]
fn a_year_is_made_once_and_an_update_redoes_only_what_it_touches() {
    LazyLock::force(&MODEL);
    let (lab, (mirror, server)) = (Lab::new(), nlm());
    mirror.put(
        "/pubmed/baseline/pubmed19n0001.xml.gz",
        gzip(pubmed(&[1, 2, 3].map(article))),
    );
    succeeds(&mut year(&lab, &server, &[]));
    assert_eq!(
        lab.rows("SELECT doc_id FROM predictions WHERE predicted"),
        ["1"]
    );
    assert_eq!(
        lab.rows("SELECT role FROM examples ORDER BY role"),
        ["background", "candidate"]
    );

    let files = || {
        Vec::from_iter(
            server
                .take_requests()
                .into_iter()
                .filter(|url| !url.ends_with('/')),
        )
    };
    let (before, _) = (lab.snapshot(), files());
    let again = succeeds(&mut year(&lab, &server, &[]));
    assert!(!again.contains("Embedded"), "{again}");
    assert!(
        again
            .lines()
            .filter(|line| line.starts_with(['C', 'D', 'M']))
            .all(|line| line.contains("(up to date)")),
        "{again}"
    );
    assert!(lab.snapshot() == before && files().is_empty());

    mirror.put(
        "/pubmed/updatefiles/pubmed19n0002.xml.gz",
        gzip(pubmed(&[article(4)])),
    );
    assert_mentions(
        &succeeds(&mut year(&lab, &server, &[])),
        &["Embedded 1 text,", "0 moved (up to date)"],
    );
    assert_eq!(
        files(),
        [
            "/pubmed/updatefiles/pubmed19n0002.xml.gz.md5",
            "/pubmed/updatefiles/pubmed19n0002.xml.gz"
        ]
    );
    assert_eq!(
        lab.rows("SELECT doc_id FROM predictions WHERE predicted ORDER BY 1"),
        ["1", "4"]
    );
    let kept = ["documents-", "candidates-", "sentences-"];
    let parts = before.keys().filter(|path| {
        kept.iter()
            .any(|table| path.to_string_lossy().contains(table))
    });
    assert_eq!(parts.filter(|path| path.exists()).count(), 3);
}

#[test]
fn a_laptop_needs_no_baseline() {
    let (lab, (_, server)) = (Lab::new(), nlm());
    let ncbi = Server::start(|request| {
        let hits: &[u32] = match request.parameters().get("term").map(String::as_str) {
            Some("\"Mosses\"[mh:noexp] AND 1700/01/01:2018/12/31[dcom]") => &[1, 2],
            Some("medline[sb]") => &[3],
            _ => &[],
        };
        eutils::answer(request, hits.iter().map(|&pmid| (pmid, 2010)), article)
    });
    let mut command = year(&lab, &server, &["SOURCE=search", "METHOD=match"]);
    succeeds(
        command
            .env("LITLABEL_EUTILS_URL", &ncbi.url)
            .env("NCBI_API_KEY", "key"),
    );
    assert_eq!(
        lab.rows("SELECT doc_id, predicted FROM documents LEFT JOIN predictions USING (doc_id) ORDER BY 1"),
        ["1|true", "2|false", "3|"]
    );
}

#[test]
fn local_files_replace_downloads_and_their_names_stay_text() {
    let (mut lab, [old, new]) = (Lab::new(), moss_releases());
    lab.workspace = "ann's work";
    lab.write("old; `x`.xml", old);
    lab.write("new.xml", new);
    lab.write("mine/a.xml", pubmed(&[article(1)]));
    lab.write("mine/b.xml", pubmed(&[article(2)]));
    let settings = [
        "YEAR=2019",
        "OLD_MESH=old; `x`.xml",
        "NEW_MESH=new.xml",
        "ARTICLES=mine/*.xml",
        "METHOD=match",
        "RUN=it's",
    ];
    succeeds(&mut make(&lab, "year.mk", &settings));
    assert_eq!(
        lab.rows("SELECT run, count(*) FROM predictions GROUP BY run"),
        ["it's|2"]
    );
    assert_mentions(&fails(&mut make(&lab, "year.mk", &[])), &["YEAR=2026"]);
    assert_mentions(
        &fails(&mut make(&lab, "year.mk", &["YEAR=2026"])),
        &["cannot fetch"],
    );
}
