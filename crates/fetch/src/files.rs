//! Naming and writing the small files of a cache.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use md5::{Digest, Md5};

const SHORT_HASH_DIGITS: usize = 16;

/// Stands for a request in a file's name, where its text would be too long, or secret.
pub(crate) fn short_hash(text: &str) -> String {
    let mut digits = format!("{:x}", Md5::digest(text));
    digits.truncate(SHORT_HASH_DIGITS);
    digits
}

/// Writes a file that appears whole or not at all, and makes its folder if need be.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = create_parent(path)?;
    // An ordinary temporary file is for its owner alone, but a cache may be shared.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Makes the folder that a file goes into, and returns it.
pub(crate) fn create_parent(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    Ok(folder)
}
