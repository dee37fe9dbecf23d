//! BioASQ's files, whose addresses the user gets after logging in.

use std::path::PathBuf;

use crate::{Address, Credentials, FetchError, Fetcher, download::Download, files::short_hash};

const MAX_NAME_LENGTH: usize = 100;

impl Fetcher<'_> {
    /// One of BioASQ's files, which need a login.
    pub fn bioasq(
        &self,
        address: &Address,
        credentials: &Credentials,
    ) -> Result<PathBuf, FetchError> {
        // The query may choose the file, but it may be secret, so only a hash goes into the name.
        let url = address.url();
        let hash = short_hash(&format!("{address}?{}", url.query().unwrap_or_default()));
        let name = format!("bioasq/{hash}-{}", safe_file_name(url.path()));
        self.get(&Download {
            credentials: Some(credentials),
            ..Download::new(address.clone(), name)
        })
    }
}

/// The last part of a URL's path, without the characters that a file system might refuse.
fn safe_file_name(path: &str) -> String {
    let last_segment = path.rsplit('/').find(|segment| !segment.is_empty());
    last_segment
        .unwrap_or("data")
        .chars()
        .filter(|&character| character.is_ascii_alphanumeric() || "._-".contains(character))
        .take(MAX_NAME_LENGTH)
        .collect()
}
