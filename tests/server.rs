//! A web server on loopback that answers as a test tells it to, and can break off a reply.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

pub struct Request {
    method: String,
    /// The path and the query.
    url: String,
    /// By their names in lower case.
    headers: HashMap<String, String>,
    body: String,
}

impl Request {
    pub fn method(&self) -> &str {
        &self.method
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_lowercase()).map(String::as_str)
    }

    /// The parameters of the query or the form.
    pub fn parameters(&self) -> HashMap<String, String> {
        let query = self
            .url
            .split_once('?')
            .map_or(self.body.as_str(), |(_, query)| query);
        form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect()
    }
}

pub struct Reply {
    /// The status line and the headers.
    head: String,
    body: Vec<u8>,
}

pub fn reply(status: u16, body: impl Into<Vec<u8>>, headers: &[(&str, &str)]) -> Reply {
    let body = body.into();
    let headers: String = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let head = format!(
        "HTTP/1.1 {status} Status\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    Reply { head, body }
}

impl Reply {
    /// Announces the whole body, and closes the connection after this many bytes of it.
    pub fn cut_after(mut self, bytes: usize) -> Self {
        self.body.truncate(bytes);
        self
    }
}

/// It runs until the tests end.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let log = server.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(request) = read_request(&stream) else {
                    continue;
                };
                log.lock().unwrap().push(request.url.clone());
                // The client is free to hang up.
                let _ = write_reply(&stream, &request, &answer(&request));
            }
        });
        server
    }

    /// The URLs that were asked for since this was last called.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines();
    let request_line = lines.next()?.ok()?;
    let mut words = request_line.split(' ');
    let method = words.next()?;
    let url = words.next()?;

    // The headers end at an empty line.
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next()?.ok()?.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }

    let length = match headers.get("content-length") {
        Some(length) => length.parse().ok()?,
        None => 0,
    };
    let body = io::read_to_string(reader.take(length)).ok()?;
    Some(Request {
        method: method.into(),
        url: url.into(),
        headers,
        body,
    })
}

fn write_reply(mut stream: &TcpStream, request: &Request, reply: &Reply) -> io::Result<()> {
    stream.write_all(reply.head.as_bytes())?;
    if request.method() != "HEAD" {
        stream.write_all(&reply.body)?;
    }
    Ok(())
}
