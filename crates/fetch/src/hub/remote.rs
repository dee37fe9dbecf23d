//! One model's files on the hub.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use litlabel_core::Progress;
use reqwest::blocking::Response;

use crate::{
    Address, Credentials, Fetcher, Settings,
    download::{Download, header},
    error::Cause,
    http::{Http, check_status},
};

const RETRIES: u32 = 3;
/// A mirror may have to fetch a large file itself before it sends the first byte.
const TIMEOUT: Duration = Duration::from_secs(300);
const SHA256_DIGITS: usize = 64;

pub(super) struct RemoteModel<'a> {
    /// The address of the main branch's files.
    branch: Address,
    credentials: Credentials,
    /// Stops at the redirect to the hub's storage, since that redirect describes the file.
    describer: Http,
    fetcher: Fetcher<'a>,
}

/// What the hub says of a file.
pub(super) struct RemoteFile {
    name: String,
    pub commit: String,
    /// Names its content. For a large file, this is its SHA-256.
    etag: String,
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
        let settings = Settings {
            retries: RETRIES,
            timeout: TIMEOUT,
            ..Settings::default()
        };
        Ok(Self {
            branch: address.below("resolve/main"),
            credentials: Credentials {
                token,
                ..Credentials::default()
            },
            describer: Http::for_api(settings.clone(), Duration::ZERO)?,
            fetcher: Fetcher::new(blobs, settings, progress).map_err(|error| error.cause)?,
        })
    }

    /// None if the model has no such file.
    pub fn describe(&self, name: &str) -> Result<Option<RemoteFile>, Cause> {
        let address = self.branch.below(name);
        let response = self.describer.retry(|_| {
            let request = self.describer.client.head(address.0.clone());
            let response = self.describer.dispatch(self.credentials.sign(request))?;
            if response.status().is_redirection() {
                return Ok(response);
            }
            check_status(response)
        });
        match response {
            Err(Cause::NotFound) => Ok(None),
            other => RemoteFile::read(name, &other?).map(Some),
        }
    }

    /// The path of the file's blob.
    pub fn download(&self, file: &RemoteFile) -> Result<PathBuf, Cause> {
        let is_sha256 = file.etag.len() == SHA256_DIGITS
            && file.etag.bytes().all(|digit| digit.is_ascii_hexdigit());
        let download = Download {
            title: file.name.clone(),
            size: file.size,
            sha256: is_sha256.then(|| file.etag.to_lowercase()),
            credentials: Some(&self.credentials),
            ..Download::new(self.branch.below(&file.name), file.etag.clone())
        };
        self.fetcher.get(&download).map_err(|error| error.cause)
    }
}

impl RemoteFile {
    fn read(name: &str, response: &Response) -> Result<Self, Cause> {
        let commit = header(response, "x-repo-commit").filter(|commit| is_plain_name(commit));
        let etag = header(response, "x-linked-etag")
            .or(header(response, "etag"))
            .map(|etag| etag.trim_start_matches("W/").trim_matches('"'))
            .filter(|etag| is_plain_name(etag));
        let (Some(commit), Some(etag)) = (commit, etag) else {
            return Err(Cause::Final(
                "the server does not answer as the hub does".into(),
            ));
        };
        let mut size = header(response, "x-linked-size");
        if size.is_none() && response.status().is_success() {
            size = header(response, "content-length");
        }
        Ok(Self {
            name: name.into(),
            commit: commit.into(),
            etag: etag.into(),
            size: size
                .and_then(|size| size.parse().ok())
                .filter(|&size| size > 0),
        })
    }
}

/// Whether it is safe as the name of a file or a folder.
pub(super) fn is_plain_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    name.starts_with(|first: char| first.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
}
