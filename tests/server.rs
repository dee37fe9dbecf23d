//! A web server on loopback that answers as a test tells it to, and can break off a reply.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
};

pub struct Request {
    /// The path and the query.
    url: String,
    headers: HashMap<String, String>,
    body: String,
}

impl Request {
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
            for mut stream in listener.incoming().flatten() {
                let Ok((method, request)) = read(&stream) else {
                    continue;
                };
                log.lock().unwrap().push(request.url.clone());
                let Reply { head, body } = answer(&request);
                let _ = stream.write_all(
                    &[head.as_bytes(), if method == "HEAD" { &[] } else { &body }].concat(),
                );
            }
        });
        server
    }

    /// The URLs that were asked for since this was last called.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read(stream: &TcpStream) -> io::Result<(String, Request)> {
    let mut reader = BufReader::new(stream);
    let mut lines = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    let [method, url, _] = first.split(' ').collect::<Vec<_>>()[..] else {
        return Err(io::ErrorKind::InvalidData.into());
    };
    let header = |line: String| {
        line.split_once(": ")
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    let body = io::read_to_string(reader.take(length))?;
    Ok((
        method.into(),
        Request {
            url: url.into(),
            headers,
            body,
        },
    ))
}
