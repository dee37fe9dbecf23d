//! A web server on loopback that answers as a test tells it to.

use std::{
    io::Cursor,
    sync::{Arc, Mutex},
    thread::JoinHandle,
};

use tiny_http::{Header, Request, Response};

pub type Reply = Response<Cursor<Vec<u8>>>;

pub struct Server {
    pub url: String,
    server: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<String>>>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(mut answer: impl FnMut(&mut Request) -> Reply + Send + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (listener, log) = (server.clone(), requests.clone());
        let thread = std::thread::spawn(move || {
            for mut request in listener.incoming_requests() {
                log.lock().unwrap().push(format!("{} {}", request.method(), request.url()));
                let reply = answer(&mut request).with_chunked_threshold(usize::MAX);
                let _ = request.respond(reply);
            }
        });
        Self { url: format!("http://{}", server.server_addr()), server, requests, thread: Some(thread) }
    }

    /// The requests since this was last called, as `GET /path`.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.server.unblock();
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

pub fn reply(status: u16, body: impl Into<Vec<u8>>, headers: &[(&str, &str)]) -> Reply {
    let headers = headers.iter().map(|(name, value)| Header::from_bytes(*name, *value).unwrap());
    headers.fold(Response::from_data(body).with_status_code(status), Response::with_header)
}

pub fn header(request: &Request, name: &'static str) -> Option<String> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.to_string())
}
