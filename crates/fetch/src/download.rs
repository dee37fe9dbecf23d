//! Brings one file into the folder of downloads.
//!
//! It grows under a hidden name, so a later run can go on from its end, and is renamed once checked.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use litlabel_core::{Progress, Unit};
use md5::{Digest, Md5};
use reqwest::{
    blocking::Response,
    header::{AsHeaderName, CONTENT_RANGE, ETAG, IF_RANGE, LAST_MODIFIED, RANGE},
};
use sha2::Sha256;

use crate::{
    Address, Credentials, FetchError, Settings,
    error::Cause,
    http::{Http, is_web_page},
};

/// A folder of downloads, and the means to fill it.
pub struct Fetcher<'a> {
    pub(crate) folder: PathBuf,
    pub(crate) http: Http,
    pub(crate) progress: &'a dyn Progress,
}

/// One file to fetch.
pub(crate) struct Download<'a> {
    pub from: Address,
    /// Its place in the folder of downloads.
    pub to: String,
    /// What progress calls it.
    pub title: String,
    /// Its length, if that is known beforehand.
    pub size: Option<u64>,
    /// Its hash in hexadecimal, if that is known beforehand.
    pub sha256: Option<String>,
    /// Whether the server publishes `<name>.md5`.
    pub has_md5: bool,
    pub credentials: Option<&'a Credentials>,
}

impl Download<'_> {
    pub fn new(from: Address, to: String) -> Self {
        Self {
            from,
            title: to.clone(),
            to,
            size: None,
            sha256: None,
            has_md5: false,
            credentials: None,
        }
    }
}

impl<'a> Fetcher<'a> {
    /// The folder is made when the first file comes.
    pub fn new(
        folder: &Path,
        settings: Settings,
        progress: &'a dyn Progress,
    ) -> Result<Self, FetchError> {
        let http = Http::for_files(settings).map_err(|cause| cause.fetching("anything"))?;
        Ok(Self {
            folder: folder.into(),
            http,
            progress,
        })
    }

    /// The file's path, if it is there and may be used.
    pub(crate) fn cached(&self, name: &str) -> Option<PathBuf> {
        Some(self.folder.join(name)).filter(|path| !self.http.settings.refresh && path.is_file())
    }

    pub(crate) fn get(&self, download: &Download<'_>) -> Result<PathBuf, FetchError> {
        self.cached(&download.to)
            .map_or_else(|| self.fetch(download), Ok)
            .map_err(|cause| cause.fetching(&download.from))
    }

    fn fetch(&self, download: &Download<'_>) -> Result<PathBuf, Cause> {
        if self.http.settings.offline {
            return Err(Cause::Offline);
        }
        let md5 = download
            .has_md5
            .then(|| self.published_md5(&download.from))
            .transpose()?;
        let target = self.folder.join(&download.to);
        let mut partial = Partial::lock(&target).map_err(Cause::disk(&target))?;
        // Another process may have fetched it while this one waited for the lock.
        if let Some(path) = self.cached(&download.to) {
            return Ok(path);
        }
        let mut attempt = || {
            let mut furthest = partial.length()?;
            self.http.retry(|advanced| {
                let result = self.transfer(download, &mut partial);
                *advanced = partial.length()? > furthest;
                furthest = furthest.max(partial.length()?);
                result
            })?;
            partial
                .check(download, md5.as_deref())
                .or_else(|cause| partial.clear().and(Err(cause)))
        };
        // What an earlier run left may be the start of an older file, so a bad result gets a fresh try.
        attempt().or_else(|cause| {
            if matches!(cause, Cause::Corrupt(_)) {
                attempt()
            } else {
                Err(cause)
            }
        })?;
        partial
            .file
            .sync_all()
            .and_then(|()| fs::rename(&partial.path, &target))
            .map_err(Cause::disk(&target))?;
        Ok(target)
    }

    fn published_md5(&self, file: &Address) -> Result<String, Cause> {
        let mut url = file.0.clone();
        url.set_path(&format!("{}.md5", file.0.path()));
        let text = match self
            .http
            .retry(|_| self.http.text(self.http.client.get(url.clone())))
        {
            Err(Cause::NotFound) => String::new(),
            other => other?,
        };
        let sum = text
            .split(|c: char| !c.is_ascii_hexdigit())
            .find(|word| word.len() == 32 && !is_web_page(text.as_bytes()));
        sum.map(str::to_lowercase)
            .ok_or_else(|| Cause::Corrupt("its .md5 file is missing or holds no checksum".into()))
    }

    /// One try at the rest of the file.
    fn transfer(&self, download: &Download<'_>, partial: &mut Partial) -> Result<(), Cause> {
        let mut request = self.http.client.get(download.from.0.clone());
        request = download
            .credentials
            .iter()
            .fold(request, |request, credentials| credentials.sign(request));
        let have = partial.length()?;
        if have > 0 {
            request = request.header(RANGE, format!("bytes={have}-"));
            request = fs::read_to_string(&partial.version)
                .iter()
                .fold(request, |request, version| {
                    request.header(IF_RANGE, version)
                });
        }
        let mut response = self.http.send(request)?;
        let range = header(&response, CONTENT_RANGE)
            .unwrap_or_default()
            .to_owned();
        match response.status().as_u16() {
            206 if range.starts_with(&format!("bytes {have}-")) => {}
            206 | 416 => {
                partial.clear()?;
                return Err(Cause::Passing(
                    "the server cannot go on from where the download stopped".into(),
                    None,
                ));
            }
            // The server ignores ranges, or the file has changed.
            _ => {
                partial.clear()?;
                let strong_tag = header(&response, ETAG).filter(|tag| !tag.starts_with("W/"));
                if let Some(version) = strong_tag.or(header(&response, LAST_MODIFIED)) {
                    fs::write(&partial.version, version).map_err(Cause::disk(&partial.version))?;
                }
            }
        }

        self.progress.start(
            &format!("Downloading {}", download.title),
            response.content_length().unwrap_or(0),
            Unit::Bytes,
        );
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = response
            .read(&mut buffer)
            .map_err(|error| Cause::connection(&error))?
        {
            partial
                .file
                .write_all(&buffer[..length])
                .map_err(Cause::disk(&partial.path))?;
            self.progress.advance(length as u64);
            self.progress.check()?;
        }
        match range
            .rsplit('/')
            .next()
            .and_then(|total| total.parse::<u64>().ok())
        {
            Some(total) if partial.length()? < total => {
                Err(Cause::Passing("the server sent only a piece".into(), None))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn header(response: &Response, name: impl AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// A download in progress, locked against other processes.
struct Partial {
    file: File,
    path: PathBuf,
    /// Holds the server's name for the version of the file that this is the start of.
    version: PathBuf,
    extension: String,
}

impl Partial {
    fn lock(target: &Path) -> io::Result<Self> {
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let [path, version] =
            ["part", "version"].map(|ending| target.with_file_name(format!(".{name}.{ending}")));
        fs::create_dir_all(target.parent().unwrap_or(target))?;
        loop {
            let file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(&path)?;
            file.lock()?;
            // The last holder of the lock may have renamed or removed the file that was opened here.
            if same_file::Handle::from_path(&path).ok()
                == Some(same_file::Handle::from_file(file.try_clone()?)?)
            {
                return Ok(Self {
                    file,
                    path,
                    version,
                    extension: name.rsplit('.').next().unwrap_or_default().into(),
                });
            }
        }
    }

    fn length(&self) -> Result<u64, Cause> {
        Ok(self.file.metadata().map_err(Cause::disk(&self.path))?.len())
    }

    fn clear(&self) -> Result<(), Cause> {
        let _ = fs::remove_file(&self.version);
        self.file.set_len(0).map_err(Cause::disk(&self.path))
    }

    fn check(&self, download: &Download<'_>, md5: Option<&str>) -> Result<(), Cause> {
        let whole = || {
            (&self.file)
                .rewind()
                .map(|()| &self.file)
                .map_err(Cause::disk(&self.path))
        };
        let mut start = Vec::new();
        whole()?
            .take(1024)
            .read_to_end(&mut start)
            .map_err(Cause::disk(&self.path))?;
        if is_web_page(&start) {
            return Err(Cause::WebPage);
        }
        let length = self.length()?;
        if let Some(size) = download.size.filter(|&size| size != length) {
            return Err(Cause::Corrupt(format!("{length} of its {size} bytes came")));
        }
        if let Some(expected) = &download.sha256 {
            let mut hasher = Sha256::new();
            io::copy(&mut whole()?, &mut hasher).map_err(Cause::disk(&self.path))?;
            if format!("{:x}", hasher.finalize()) != *expected {
                return Err(Cause::Corrupt(
                    "its SHA-256 is not the published one".into(),
                ));
            }
        }
        let problem = match (md5, self.extension.as_str()) {
            _ if start.is_empty() => Some("the file is empty".into()),
            (Some(expected), _) => {
                let mut hasher = Md5::new();
                io::copy(&mut whole()?, &mut hasher).map_err(Cause::disk(&self.path))?;
                let found = format!("{:x}", hasher.finalize());
                (found != expected).then(|| {
                    format!("its MD5 checksum is {found}, and the published one is {expected}")
                })
            }
            // Where no checksum is published, gzip's own shows a file that was cut or changed.
            (None, "gz") => io::copy(
                &mut flate2::read::MultiGzDecoder::new(whole()?),
                &mut io::sink(),
            )
            .err()
            .map(|error| format!("it is not a whole gzip file ({error})")),
            (None, "zip") => (!start.starts_with(b"PK")).then(|| "it is not a zip archive".into()),
            (None, _) => None,
        };
        problem.map_or(Ok(()), |problem| Err(Cause::Corrupt(problem)))
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        if !self.path.exists() {
            let _ = fs::remove_file(&self.version);
        } else if self.length().is_ok_and(|length| length == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
