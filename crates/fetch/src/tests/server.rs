//! A web server on loopback that answers as a test tells it to.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use reqwest::Url;

use crate::Address;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// Of the query or the form.
    pub parameters: HashMap<String, String>,
}

pub struct Reply {
    status: u16,
    header_lines: String,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            header_lines: String::new(),
            body: body.into(),
        }
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.header_lines += &format!("{name}: {}\r\n", value.to_string());
        self
    }
}

/// It runs until the tests end.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let log = server.requests.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else {
                    continue;
                };
                log.lock().unwrap().push(request.clone());
                // The client is free to hang up.
                let _ = write_reply(&stream, &request, &answer(&request));
            }
        });
        server
    }

    pub fn address(&self) -> Address {
        self.url.parse().unwrap()
    }

    /// The requests since this was last called.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines();
    let request_line = lines.next()?.ok()?;
    let mut words = request_line.split(' ');
    let method = words.next()?;
    let target = words.next()?;

    // The headers end at an empty line.
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next()?.ok()?.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }

    let mut url = Url::parse(&format!("http://127.0.0.1{target}")).ok()?;
    if let Some(length) = headers.get("content-length") {
        let form = io::read_to_string(reader.take(length.parse().ok()?)).ok()?;
        url.set_query(Some(&form));
    }
    Some(Request {
        method: method.into(),
        path: url.path().into(),
        headers,
        parameters: url.query_pairs().into_owned().collect(),
    })
}

fn write_reply(mut stream: &TcpStream, request: &Request, reply: &Reply) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n",
        reply.status,
        reply.body.len(),
        reply.header_lines
    );
    stream.write_all(head.as_bytes())?;
    if request.method != "HEAD" {
        stream.write_all(&reply.body)?;
    }
    Ok(())
}
