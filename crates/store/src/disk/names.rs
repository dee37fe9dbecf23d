//! The names of the files in an artifact's folder. Only a file with such a name is ever deleted.

use std::{
    fs::{self, DirEntry},
    path::Path,
};

use crate::fingerprint::{DIGITS, Fingerprint};

pub(crate) const MANIFEST: &str = "manifest.json";
/// The start of the name of a file that is still being written.
pub(crate) const PARTIAL: &str = "partial-";
/// So many random letters and digits follow it.
pub(crate) const PARTIAL_LETTERS: usize = 6;
const RECEIPT: &str = "receipt-";

pub(crate) fn part_name(table: &str, checksum: &str) -> String {
    format!("{table}-{}.parquet", &checksum[..DIGITS])
}

pub(crate) fn receipt_name(shard: &Fingerprint) -> String {
    format!("{RECEIPT}{}.json", shard.as_str())
}

pub(crate) fn is_part_name(name: &str) -> bool {
    name.strip_suffix(".parquet")
        .and_then(|stem| stem.rsplit_once('-'))
        .is_some_and(|(_table, digits)| is_hash(digits))
}

pub(crate) fn is_receipt_name(name: &str) -> bool {
    name.strip_prefix(RECEIPT)
        .and_then(|rest| rest.strip_suffix(".json"))
        .is_some_and(is_hash)
}

pub(crate) fn is_partial_name(name: &str) -> bool {
    name.strip_prefix(PARTIAL).is_some_and(|letters| {
        letters.len() <= PARTIAL_LETTERS && letters.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

fn is_hash(digits: &str) -> bool {
    digits.len() == DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// What a folder holds; nothing if it cannot be listed.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

pub(crate) fn name_of(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into_owned()
}
