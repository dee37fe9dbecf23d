//! BioASQ's login form, on a server on loopback that checks what Django does.

use std::process::Command;

use crate::{
    harness::{Lab, assert_mentions, fails, succeeds},
    server::{Reply, Request, Server, reply},
};

const ARTICLES: &str = r#"{"articles": [{"pmid": "1", "title": "Moss grows on stone."}]}"#;
const PASSWORD: &str = "open sesame & co";

fn login_page(action: &str) -> Reply {
    let page = format!(
        "<!DOCTYPE html><html><form action=\"/search\"><input name=\"q\"></form>
         <form method=\"post\" action=\"{action}\">
         <input value='t0ken' type='hidden' name='csrfmiddlewaretoken' />
         <input type=\"text\" name=\"username\"><input type=\"password\" name=\"password\">
         </form></html>"
    );
    reply(200, page, &[("Set-Cookie", "csrftoken=c00kie; Path=/")])
}

fn has_cookie(request: &Request, cookie: &str) -> bool {
    let cookies = request.header("Cookie").unwrap_or_default();
    cookies.split("; ").any(|sent| sent == cookie)
}

fn check_login(request: &Request) -> Reply {
    let form = request.parameters();
    let has_token = form
        .get("csrfmiddlewaretoken")
        .is_some_and(|token| token == "t0ken");
    if !has_token || !has_cookie(request, "csrftoken=c00kie") || request.header("Referer").is_none()
    {
        return reply(403, "", &[]);
    }
    if form["username"] != "ann" || form["password"] != PASSWORD {
        return login_page("");
    }
    let session = ("Set-Cookie", "sessionid=s3ssion; HttpOnly");
    reply(302, "", &[("Location", "/"), session])
}

/// A stranger who asks for the file gets `status`. The first download is cut after ten bytes.
fn participants_area(status: u16) -> Server {
    let mut was_cut = false;
    Server::start(move |request| match (request.method(), request.url()) {
        ("GET", "/accounts/login/") => login_page(""),
        ("POST", "/accounts/login/") => check_login(request),
        _ if !has_cookie(request, "sessionid=s3ssion") => {
            reply(status, "", &[("Location", "/accounts/login/")])
        }
        _ if !was_cut => {
            was_cut = true;
            reply(200, ARTICLES, &[]).cut_after(10)
        }
        _ if request.header("Range") == Some("bytes=10-") => {
            let range = format!("bytes 10-{}/{}", ARTICLES.len() - 1, ARTICLES.len());
            reply(206, &ARTICLES[10..], &[("Content-Range", &range)])
        }
        _ => reply(400, "", &[]),
    })
}

fn fetch(lab: &Lab, server: &Server, password: &str) -> Command {
    let url = format!("{}/Tasks/allMeSH/", server.url);
    let mut command = lab.command(&["fetch", "bioasq", &url, "--retries", "0"]);
    command
        .env("BIOASQ_USER", "ann")
        .env("BIOASQ_PASSWORD", password);
    command
}

#[test]
fn the_login_form_is_filled_in_and_a_cut_download_goes_on_after_the_next_login() {
    for status in [302, 403] {
        let lab = Lab::new();
        let server = participants_area(status);
        let refused = fails(&mut fetch(&lab, &server, "wrong sesame"));
        assert_mentions(&refused, &["did not accept the name and password"]);
        assert!(!refused.contains("sesame"));

        let mut command = fetch(&lab, &server, PASSWORD);
        assert_mentions(&fails(&mut command), &["connection failed"]);
        let path = succeeds(&mut command);
        assert_eq!(lab.read(path.trim()), ARTICLES);

        server.take_requests();
        assert_eq!(succeeds(&mut command), path);
        assert_eq!(server.take_requests(), [""; 0]);
    }
}

#[test]
fn a_form_cannot_send_the_password_to_another_server() {
    let elsewhere = Server::start(|_| reply(200, "", &[]));
    let action = elsewhere.url.clone();
    let server = Server::start(move |_| login_page(&action));
    let error = fails(&mut fetch(&Lab::new(), &server, PASSWORD));
    assert_mentions(&error, &["another server"]);
    assert_eq!(elsewhere.take_requests(), [""; 0]);
}
