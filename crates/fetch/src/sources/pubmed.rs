//! PubMed's yearly baseline and daily updates, from NCBI.
//!
//! Each baseline replaces everything before it, and the numbers of the files start again. So one
//! year's updates must never go on another year's baseline.

use std::{collections::BTreeSet, fs, ops::RangeInclusive, path::PathBuf, sync::LazyLock};

use regex::Regex;

use crate::{
    Address, FetchError, Fetcher,
    download::{Checksum, Download},
    error::Cause,
    files::write_atomically,
    http::is_web_page,
};

/// NCBI's folder with `baseline/` and `updatefiles/`.
pub const PUBMED_URL: &str = "https://ftp.ncbi.nlm.nih.gov/pubmed/";

const BASELINE: &str = "baseline";
const UPDATES: &str = "updatefiles";
/// A file's name has only the last two digits of its year.
const CENTURY: u32 = 2000;
const MD5_DIGITS: usize = 32;

static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"pubmed(?<year>[0-9]{2})n(?<number>[0-9]{4,6})\.xml\.gz").expect("a valid pattern")
});

/// Which of PubMed's files to fetch.
#[derive(Clone, Debug)]
pub struct PubmedFiles {
    /// The yearly baseline.
    pub baseline: bool,
    /// The daily updates, whose numbers continue the baseline's.
    pub updates: bool,
    /// The files' numbers.
    pub numbers: RangeInclusive<u32>,
    /// Leave out the files that were downloaded before.
    pub only_new: bool,
}

/// A file that a folder's listing names. Files sort in the order in which they are to be imported.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ListedFile {
    /// The year of the baseline that it belongs to.
    year: u32,
    number: u32,
    /// For example, `baseline/pubmed26n0001.xml.gz`.
    path: String,
}

impl ListedFile {
    /// An empty file of this name says that no caller has been given its path yet.
    fn unreported_name(&self) -> String {
        format!("pubmed/unreported/{}", self.path)
    }

    /// Its path within the folder of downloads.
    fn download_name(&self) -> String {
        format!("pubmed/{}", self.path)
    }
}

impl Fetcher<'_> {
    /// PubMed's files in the order of their numbers, each checked against its published MD5.
    pub fn pubmed(&self, base: &Address, wanted: &PubmedFiles) -> Result<Vec<PathBuf>, FetchError> {
        let mut files = self.list_one_year(base, wanted)?;
        files.retain(|file| wanted.numbers.contains(&file.number));
        if files.is_empty() && wanted.baseline {
            let what = format!("files with those numbers from {base}");
            return Err(Cause::NotFound.while_fetching(what));
        }

        // A file stays new until a job that downloaded it, or a later one, has ended well.
        let mut paths = Vec::new();
        for file in &files {
            let marker = self.folder.join(file.unreported_name());
            match self.cached(&file.download_name()) {
                Some(_) if wanted.only_new && !marker.exists() => {}
                Some(path) => paths.push(path),
                None => {
                    write_atomically(&marker, &[])
                        .map_err(|cause| Cause::disk(&marker)(cause).while_fetching(&file.path))?;
                    paths.push(self.download_with_md5(base, file)?);
                }
            }
        }
        for file in &files {
            let _ = fs::remove_file(self.folder.join(file.unreported_name()));
        }
        Ok(paths)
    }

    /// The year of the latest baseline among the downloads. If its files have been deleted to save
    /// space, the updates still tell it.
    pub fn downloaded_pubmed_year(&self) -> Option<u32> {
        latest_year(&self.list_downloaded(BASELINE))
            .or_else(|| latest_year(&self.list_downloaded(UPDATES)))
    }

    /// The files of the wanted folders that belong to the latest baseline. If only updates are
    /// wanted, that is the latest baseline among the downloads.
    fn list_one_year(
        &self,
        base: &Address,
        wanted: &PubmedFiles,
    ) -> Result<BTreeSet<ListedFile>, FetchError> {
        let mut files = BTreeSet::new();
        let baseline_year = if wanted.baseline {
            files = self.list(base, BASELINE)?;
            latest_year(&files)
        } else {
            self.downloaded_pubmed_year()
        };
        if wanted.updates {
            files.extend(self.list(base, UPDATES)?);
        }

        let Some(latest) = latest_year(&files) else {
            return Ok(files);
        };
        let year = baseline_year.unwrap_or(latest);
        if latest > year {
            let cause = Cause::NewerUpdates {
                baseline_year: year,
                updates_year: latest,
            };
            return Err(cause.while_fetching(folder_address(base, UPDATES)));
        }
        files.retain(|file| file.year == year);
        Ok(files)
    }

    /// The files in one of the server's folders or, offline, those that were downloaded from it.
    fn list(&self, base: &Address, folder: &str) -> Result<BTreeSet<ListedFile>, FetchError> {
        let address = folder_address(base, folder);
        // A new year has no update at first, but there is always a baseline.
        let may_be_empty = folder == UPDATES;

        if self.http.settings.offline {
            let files = self.list_downloaded(folder);
            if files.is_empty() && !may_be_empty {
                return Err(Cause::Offline.while_fetching(address));
            }
            return Ok(files);
        }

        let listing = self
            .http
            .get_text(&address)
            .map_err(|cause| cause.while_fetching(&address))?;
        let files = files_named_in(&listing, folder);
        if files.is_empty() && !looks_like_listing(&listing) {
            return Err(Cause::NotAListing.while_fetching(address));
        }
        if files.is_empty() && !may_be_empty {
            let cause = Cause::Permanent("it lists no PubMed file".into());
            return Err(cause.while_fetching(address));
        }
        Ok(files)
    }

    fn list_downloaded(&self, folder: &str) -> BTreeSet<ListedFile> {
        let mut files = BTreeSet::new();
        let Ok(entries) = fs::read_dir(self.folder.join("pubmed").join(folder)) else {
            return files;
        };
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_partial = name.starts_with('.');
            if !is_partial {
                files.extend(files_named_in(&name, folder));
            }
        }
        files
    }

    fn download_with_md5(&self, base: &Address, file: &ListedFile) -> Result<PathBuf, FetchError> {
        let address = base.below(&file.path);
        let checksum = self
            .published_md5(&address)
            .map_err(|cause| cause.while_fetching(&address))?;
        self.get(&Download {
            checksum: Some(checksum),
            ..Download::new(address, file.download_name())
        })
    }

    /// Reads the file's `.md5`, which has the form `MD5(<name>)= <digits>`.
    fn published_md5(&self, file: &Address) -> Result<Checksum, Cause> {
        let text = match self.http.get_text(&file.with_suffix(".md5")) {
            Err(Cause::NotFound) => String::new(),
            other => other?,
        };
        let digits = text
            .split(|character: char| !character.is_ascii_hexdigit())
            .find(|word| word.len() == MD5_DIGITS);
        match digits {
            Some(digits) if !is_web_page(text.as_bytes()) => {
                Ok(Checksum::Md5(digits.to_lowercase()))
            }
            _ => Err(Cause::Corrupt(
                "its .md5 file is missing or holds no checksum".into(),
            )),
        }
    }
}

fn folder_address(base: &Address, folder: &str) -> Address {
    base.below(&format!("{folder}/"))
}

fn latest_year(files: &BTreeSet<ListedFile>) -> Option<u32> {
    files.last().map(|file| file.year)
}

fn files_named_in(text: &str, folder: &str) -> BTreeSet<ListedFile> {
    let number = |digits: &str| -> u32 { digits.parse().expect("at most six digits") };
    FILE_NAME
        .captures_iter(text)
        .map(|name| ListedFile {
            year: CENTURY + number(&name["year"]),
            number: number(&name["number"]),
            path: format!("{folder}/{}", &name[0]),
        })
        .collect()
}

/// Tells the listing of a folder without PubMed files from another page, such as a notice of
/// maintenance. Both come as HTML with status 200.
fn looks_like_listing(page: &str) -> bool {
    /// What common servers write into a listing, and the file that NCBI keeps in each folder.
    const SIGNS: [&str; 5] = [
        "index of /",
        "parent directory",
        "directory listing for",
        "href=\"../\"",
        "readme.txt",
    ];
    let page = page.to_lowercase();
    page.trim().is_empty() || SIGNS.iter().any(|sign| page.contains(sign))
}
