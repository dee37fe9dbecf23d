//! The folder of downloads, and the steps by which a file gets there.

use std::path::{Path, PathBuf};

use litlabel_core::Progress;

use super::{
    partial::PartialFile,
    transfer::Transfer,
    verify::{Checksum, Expected, verify},
};
use crate::{Address, Credentials, FetchError, NetworkSettings, error::Cause, http::Http};

/// A folder of downloads, and the means to fill it.
pub struct Fetcher<'a> {
    pub(crate) folder: PathBuf,
    pub(crate) http: Http<'a>,
    pub(crate) progress: &'a dyn Progress,
}

/// One file to fetch.
pub(crate) struct Download<'a> {
    pub address: Address,
    /// Its path within the folder of downloads.
    pub name: String,
    /// What the report of progress calls it.
    pub title: String,
    /// Its length in bytes, if that is known beforehand.
    pub size: Option<u64>,
    pub checksum: Option<Checksum>,
    pub credentials: Option<&'a Credentials>,
}

impl Download<'_> {
    pub fn new(address: Address, name: String) -> Self {
        Self {
            address,
            title: name.clone(),
            name,
            size: None,
            checksum: None,
            credentials: None,
        }
    }
}

impl<'a> Fetcher<'a> {
    /// The folder is made when the first file comes.
    pub fn new(
        folder: &Path,
        settings: NetworkSettings,
        progress: &'a dyn Progress,
    ) -> Result<Self, FetchError> {
        let http = Http::for_files(settings, progress)
            .map_err(|cause| cause.while_fetching("anything"))?;
        Ok(Self {
            folder: folder.into(),
            http,
            progress,
        })
    }

    /// The file's path, if it is there and may be used.
    pub(crate) fn cached(&self, name: &str) -> Option<PathBuf> {
        let path = self.folder.join(name);
        let is_usable = !self.http.settings.refresh && path.is_file();
        is_usable.then_some(path)
    }

    /// The file's path, after downloading it if it is not there.
    pub(crate) fn get(&self, download: &Download<'_>) -> Result<PathBuf, FetchError> {
        if let Some(path) = self.cached(&download.name) {
            return Ok(path);
        }
        self.fetch(download)
            .map_err(|cause| cause.while_fetching(&download.address))
    }

    fn fetch(&self, download: &Download<'_>) -> Result<PathBuf, Cause> {
        if self.http.settings.offline {
            return Err(Cause::Offline);
        }
        let target = self.folder.join(&download.name);
        let partial = PartialFile::lock(&target, self.progress)?;
        // Another process may have fetched the file while this one waited for the lock.
        if let Some(path) = self.cached(&download.name) {
            return Ok(path);
        }
        match self.fill_and_verify(download, &partial) {
            // What an earlier run left may be the start of an older file, so try once from nothing.
            Err(Cause::Corrupt(_)) => self.fill_and_verify(download, &partial)?,
            other => other?,
        }
        partial.rename_to(&target)?;
        Ok(target)
    }

    /// Empties the partial file if it fails a check.
    fn fill_and_verify(&self, download: &Download<'_>, partial: &PartialFile) -> Result<(), Cause> {
        let transfer = Transfer {
            http: &self.http,
            progress: self.progress,
            address: &download.address,
            credentials: download.credentials,
            title: &download.title,
            partial,
        };
        transfer.complete()?;

        let expected = Expected {
            name: &download.name,
            size: download.size,
            checksum: download.checksum.as_ref(),
        };
        let verdict = verify(partial, &expected);
        if verdict.is_err() {
            partial.clear()?;
        }
        verdict
    }
}
