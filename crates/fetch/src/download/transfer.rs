//! Fills a partial file from the server, asking only for the bytes that it lacks.

use std::io::Read;

use litlabel_core::{Progress, Unit};
use reqwest::{
    StatusCode,
    blocking::{RequestBuilder, Response},
    header::{CONTENT_RANGE, ETAG, IF_RANGE, LAST_MODIFIED, RANGE},
};

use super::partial::PartialFile;
use crate::{
    Address, Credentials,
    error::Cause,
    http::{Http, check_status, header},
};

const BUFFER_BYTES: usize = 64 * 1024;

/// One file on its way from the server to the disk.
pub(super) struct Transfer<'a> {
    pub http: &'a Http<'a>,
    pub progress: &'a dyn Progress,
    pub address: &'a Address,
    pub credentials: Option<&'a Credentials>,
    pub title: &'a str,
    pub partial: &'a PartialFile,
}

impl Transfer<'_> {
    /// Tries until the file is whole. A try that gets further than any before it starts the count
    /// of retries again, so a long file survives many broken connections.
    pub fn complete(&self) -> Result<(), Cause> {
        let mut backoff = self.http.backoff();
        let mut longest = self.partial.length()?;
        while let Err(failure) = self.try_once() {
            let length = self.partial.length()?;
            if length > longest {
                longest = length;
                backoff.reset();
            }
            backoff.wait_or_give_up(failure)?;
        }
        Ok(())
    }

    fn try_once(&self) -> Result<(), Cause> {
        let offset = self.partial.length()?;
        let response = self.http.send(self.request_from(offset))?;
        let range = header(&response, CONTENT_RANGE).unwrap_or_default();
        let starts_at_offset = range.starts_with(&format!("bytes {offset}-"));
        let total_length = total_length(range);

        match response.status() {
            StatusCode::PARTIAL_CONTENT if starts_at_offset => self.append_body(response)?,
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                self.partial.clear()?;
                return Err(Cause::transient(
                    "the server cannot go on from where the download stopped",
                ));
            }
            // The whole file comes. The server may ignore ranges, or the file may have changed.
            _ => {
                let response = check_status(response)?;
                self.partial.clear()?;
                if let Some(version) = version_of(&response) {
                    self.partial.set_version(version)?;
                }
                self.append_body(response)?;
            }
        }

        let length = self.partial.length()?;
        if total_length.is_some_and(|total| length < total) {
            return Err(Cause::transient("the server sent only a piece"));
        }
        Ok(())
    }

    fn request_from(&self, offset: u64) -> RequestBuilder {
        let mut request = self.http.client.get(self.address.url());
        if let Some(credentials) = self.credentials {
            request = credentials.add_to(request);
        }
        if offset > 0 {
            request = request.header(RANGE, format!("bytes={offset}-"));
            if let Some(version) = self.partial.version() {
                request = request.header(IF_RANGE, version);
            }
        }
        request
    }

    fn append_body(&self, mut response: Response) -> Result<(), Cause> {
        let task = format!("Downloading {}", self.title);
        let announced_length = response.content_length().unwrap_or(0);
        self.progress.start(&task, announced_length, Unit::Bytes);

        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let length = response
                .read(&mut buffer)
                .map_err(|error| Cause::connection(&error))?;
            if length == 0 {
                return Ok(());
            }
            self.partial.append(&buffer[..length])?;
            self.progress.advance(length as u64);
            self.progress.check()?;
        }
    }
}

/// The file's length, from a `Content-Range` such as `bytes 1000-4999/5000`.
fn total_length(content_range: &str) -> Option<u64> {
    content_range.rsplit('/').next()?.parse().ok()
}

/// What `If-Range` can later name this version by. HTTP does not allow a weak ETag there.
fn version_of(response: &Response) -> Option<&str> {
    let strong_etag = header(response, ETAG).filter(|etag| !etag.starts_with("W/"));
    strong_etag.or(header(response, LAST_MODIFIED))
}
