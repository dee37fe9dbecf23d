//! Where a job's output goes.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use crate::error::{Error, Result};

/// Where a job's output goes.
pub enum Destination<'a> {
    /// A file, which appears only once it is complete. Some formats also take a folder.
    Path(&'a Path),
    /// A stream of the caller's, such as standard output.
    Stream(&'a mut (dyn Write + Send)),
}

impl<'a> Destination<'a> {
    /// Lets `write` fill it.
    pub fn write<T>(self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
        match self {
            Self::Stream(stream) => buffered(stream, write),
            Self::Path(path) => write_file(path, write)
                .map_err(|error| error.under(format!("cannot write {}", path.display()))),
        }
    }

    /// Writes a text that is at hand.
    pub fn write_text(self, text: &str) -> Result<()> {
        self.write(|out| Ok(out.write_all(text.as_bytes())?))
    }

    pub(crate) fn path(&self) -> Option<&'a Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Stream(_) => None,
        }
    }

    /// A path stands for a folder if it is one, or is new and has no extension or a closing slash.
    pub(crate) fn folder(&self) -> Option<&'a Path> {
        let path = self.path()?;
        let reads_as_folder = path.extension().is_none() || path.to_string_lossy().ends_with('/');
        (path.is_dir() || (!path.exists() && reads_as_folder)).then_some(path)
    }
}

fn write_file<T>(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    // A device or a pipe must not be replaced.
    if path.exists() && !path.is_file() {
        return buffered(&mut File::create(path)?, write);
    }
    // A link leads to the file to replace.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(Error::refused("it has no folder"))?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let result = buffered(file.as_file_mut(), write)?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(result)
}

fn buffered<T>(
    out: &mut (dyn Write + Send),
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let mut out = BufWriter::new(out);
    let result = write(&mut out)?;
    out.flush()?;
    Ok(result)
}
