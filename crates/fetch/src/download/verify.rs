//! Checks that a downloaded file is whole, and is data.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use md5::{Digest, Md5};
use sha2::Sha256;

use super::partial::PartialFile;
use crate::{
    error::Cause,
    http::{SNIFFED_BYTES, is_web_page},
};

const ZIP_SIGNATURE: &[u8] = b"PK";

/// A hash that the provider has published, in lower-case hexadecimal.
pub(crate) enum Checksum {
    Md5(String),
    Sha256(String),
}

/// What is known of a file beforehand.
pub(super) struct Expected<'a> {
    pub name: &'a str,
    pub size: Option<u64>,
    pub checksum: Option<&'a Checksum>,
}

pub(super) fn verify(partial: &PartialFile, expected: &Expected<'_>) -> Result<(), Cause> {
    let mut start = Vec::new();
    partial.read_with(|file| file.take(SNIFFED_BYTES as u64).read_to_end(&mut start))?;
    if is_web_page(&start) {
        return Err(Cause::WebPage);
    }

    let length = partial.length()?;
    if let Some(size) = expected.size
        && size != length
    {
        return Err(Cause::Corrupt(format!("{length} of its {size} bytes came")));
    }
    if length == 0 {
        return Err(Cause::Corrupt("the file is empty".into()));
    }

    match expected.checksum {
        Some(Checksum::Md5(published)) => verify_md5(partial, published),
        Some(Checksum::Sha256(published)) => verify_sha256(partial, published),
        None if expected.name.ends_with(".gz") => verify_gzip(partial),
        None if expected.name.ends_with(".zip") && !start.starts_with(ZIP_SIGNATURE) => {
            Err(Cause::Corrupt("it is not a zip archive".into()))
        }
        None => Ok(()),
    }
}

fn verify_md5(partial: &PartialFile, published: &str) -> Result<(), Cause> {
    let mut hasher = Md5::new();
    partial.read_with(|mut file| io::copy(&mut file, &mut hasher))?;
    let found = format!("{:x}", hasher.finalize());
    if found != published {
        return Err(Cause::Corrupt(format!(
            "its MD5 checksum is {found}, and the published one is {published}"
        )));
    }
    Ok(())
}

fn verify_sha256(partial: &PartialFile, published: &str) -> Result<(), Cause> {
    let mut hasher = Sha256::new();
    partial.read_with(|mut file| io::copy(&mut file, &mut hasher))?;
    let found = format!("{:x}", hasher.finalize());
    if found != published {
        return Err(Cause::Corrupt(
            "its SHA-256 is not the published one".into(),
        ));
    }
    Ok(())
}

/// Where no checksum is published, gzip's own shows a file that was cut or changed.
fn verify_gzip(partial: &PartialFile) -> Result<(), Cause> {
    let decompressed =
        partial.read_with(|file| io::copy(&mut MultiGzDecoder::new(file), &mut io::sink()));
    match decompressed {
        Ok(_) => Ok(()),
        Err(Cause::Disk { error, .. }) => Err(Cause::Corrupt(format!(
            "it is not a whole gzip file ({error})"
        ))),
        Err(other) => Err(other),
    }
}
