//! One model's files on the hub.
//!
//! A HEAD request tells a file's commit, ETag and size. For a large file, these are on the redirect to
//! the hub's storage, so that redirect must not be followed.

use std::{path::Path, time::Duration};

use litlabel_core::Progress;
use reqwest::{
    Url,
    blocking::Response,
    header::{CONTENT_LENGTH, ETAG, LOCATION},
};

use super::cache::is_plain_name;
use crate::{
    Address, Credentials, Fetcher, NetworkSettings,
    download::{Checksum, Download},
    error::Cause,
    http::{Http, MAX_REDIRECTS, check_status, endless_redirects, header},
};

const RETRIES: u32 = 3;
/// A mirror may have to fetch a large file itself before it sends the first byte.
const TIMEOUT: Duration = Duration::from_secs(300);
const SHA256_DIGITS: usize = 64;

const COMMIT: &str = "x-repo-commit";
/// On a redirect, these describe the file that it leads to.
const LINKED_ETAG: &str = "x-linked-etag";
const LINKED_SIZE: &str = "x-linked-size";

pub(super) struct RemoteModel<'a> {
    /// The address of the main branch's files. Some mirrors have no other revision.
    branch: Address,
    credentials: Credentials,
    /// Sends the HEAD requests.
    http: Http<'a>,
    /// Downloads into the model's folder of blobs.
    fetcher: Fetcher<'a>,
}

/// What the hub says of a file.
pub(super) struct RemoteFile {
    name: String,
    pub commit: String,
    /// Names its content. For a large file, this is its SHA-256.
    pub etag: String,
    size: Option<u64>,
}

impl<'a> RemoteModel<'a> {
    /// `address` is the model's page. Files are downloaded into `blobs`.
    pub fn new(
        address: &Address,
        token: Option<String>,
        blobs: &Path,
        progress: &'a dyn Progress,
    ) -> Result<Self, Cause> {
        let settings = NetworkSettings {
            retries: RETRIES,
            timeout: TIMEOUT,
            ..NetworkSettings::default()
        };
        Ok(Self {
            branch: address.below("resolve/main"),
            credentials: Credentials {
                token,
                ..Credentials::default()
            },
            http: Http::without_redirects(settings.clone(), progress)?,
            fetcher: Fetcher::new(blobs, settings, progress).map_err(|error| error.cause)?,
        })
    }

    /// Returns `None` if the model has no such file.
    pub fn describe(&self, name: &str) -> Result<Option<RemoteFile>, Cause> {
        let address = self.branch.below(name);
        match self.http.retry(|| self.head(address.url())) {
            Ok(response) => RemoteFile::from_headers(name, &response).map(Some),
            Err(Cause::NotFound) => Ok(None),
            Err(other) => Err(other),
        }
    }

    fn head(&self, mut url: Url) -> Result<Response, Cause> {
        for _ in 0..=MAX_REDIRECTS {
            let request = self.credentials.add_to(self.http.client.head(url));
            let response = self.http.send(request)?;
            if !response.status().is_redirection() {
                return check_status(response);
            }
            match redirect_to_follow(&response) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(endless_redirects())
    }

    /// Downloads the file as the blob of its ETag, unless that is there.
    pub fn download(&self, file: &RemoteFile) -> Result<(), Cause> {
        let download = Download {
            address: self.branch.below(&file.name),
            name: file.etag.clone(),
            title: file.name.clone(),
            size: file.size,
            checksum: file.checksum(),
            credentials: Some(&self.credentials),
        };
        self.fetcher.get(&download).map_err(|error| error.cause)?;
        Ok(())
    }
}

/// The hub redirects within itself for a renamed model, and for small files. The token must not go to
/// another server, and a redirect that gives a file's size has said all that is needed.
fn redirect_to_follow(redirect: &Response) -> Option<Url> {
    let next = redirect.url().join(header(redirect, LOCATION)?).ok()?;
    let is_same_server = next.origin() == redirect.url().origin();
    let describes_file = header(redirect, LINKED_SIZE).is_some();
    (is_same_server && !describes_file).then_some(next)
}

impl RemoteFile {
    fn from_headers(name: &str, response: &Response) -> Result<Self, Cause> {
        // Both become names in the cache.
        let commit = header(response, COMMIT).filter(|commit| is_plain_name(commit));
        let etag = header(response, LINKED_ETAG)
            .or(header(response, ETAG))
            .map(|etag| etag.trim_start_matches("W/").trim_matches('"'))
            .filter(|etag| is_plain_name(etag));
        let (Some(commit), Some(etag)) = (commit, etag) else {
            return Err(Cause::Permanent(
                "the server does not answer as the hub does".into(),
            ));
        };

        let mut size = header(response, LINKED_SIZE);
        if size.is_none() && response.status().is_success() {
            size = header(response, CONTENT_LENGTH);
        }
        let size = size.and_then(|size| size.parse().ok());
        Ok(Self {
            name: name.into(),
            commit: commit.into(),
            etag: etag.into(),
            // Some servers give every reply to HEAD a length of zero.
            size: size.filter(|&size| size > 0),
        })
    }

    fn checksum(&self) -> Option<Checksum> {
        let is_sha256 = self.etag.len() == SHA256_DIGITS
            && self.etag.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_sha256.then(|| Checksum::Sha256(self.etag.to_lowercase()))
    }
}
