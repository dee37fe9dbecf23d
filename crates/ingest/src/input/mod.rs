//! Opens a user's paths as inputs, and each input as one or more streams of text.

mod paths;
mod unpack;

use std::{
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use litlabel_core::{Progress, Unit};
use rayon::prelude::*;

pub(crate) use self::unpack::{DataFile, is_workbook};
use self::{
    paths::{FileGroup, find_groups},
    unpack::Unpacker,
};
use crate::{
    encoding::Encoding,
    error::{IngestError, ReadError},
    limits::Inflation,
};

/// A file to import, or a folder whose files only make sense together.
pub(crate) struct Input<'a> {
    group: &'a FileGroup,
    progress: &'a dyn Progress,
    /// The hash of its bytes: the same file under another name is the same input.
    pub checksum: String,
    /// Its size.
    pub bytes: u64,
}

/// Hashes the inputs, then runs `read` on each, in parallel. The results are in the order of the paths.
/// A folder stands for its files, in the order of their names.
pub(crate) fn read_inputs<T: Send>(
    paths: &[PathBuf],
    progress: &dyn Progress,
    read: impl Fn(&Input<'_>) -> Result<T, ReadError> + Sync,
) -> Result<Vec<T>, IngestError> {
    read_some_inputs(paths, |_| true, progress, read)
}

/// Does what [`read_inputs`] does, for the inputs whose index is wanted.
pub(crate) fn read_some_inputs<T: Send>(
    paths: &[PathBuf],
    is_wanted: impl Fn(usize) -> bool,
    progress: &dyn Progress,
    read: impl Fn(&Input<'_>) -> Result<T, ReadError> + Sync,
) -> Result<Vec<T>, IngestError> {
    let mut groups = Vec::new();
    for path in paths {
        groups.extend(find_groups(path, progress).map_err(|error| error.in_file(path.display()))?);
    }
    let groups: Vec<_> = groups
        .into_iter()
        .enumerate()
        .filter(|(index, _)| is_wanted(*index))
        .map(|(_, group)| group)
        .collect();
    let total_bytes = total_size(&groups);

    // A cancelled job fails to read its file, and each parser words that in its own way.
    let explain = |error: ReadError, group: &FileGroup| match progress.check() {
        Ok(()) => error.in_file(group.path.display()),
        Err(cancelled) => cancelled.into(),
    };

    progress.start("Checking files", total_bytes, Unit::Bytes);
    let inputs = groups
        .par_iter()
        .map(|group| Input::hash(group, progress).map_err(|error| explain(error, group)))
        .collect::<Result<Vec<_>, _>>()?;

    progress.start("Importing", total_bytes, Unit::Bytes);
    inputs
        .par_iter()
        .with_max_len(1)
        .map(|input| read(input).map_err(|error| explain(error, input.group)))
        .collect()
}

fn total_size(groups: &[FileGroup]) -> u64 {
    groups
        .iter()
        .flat_map(|group| &group.files)
        .filter_map(|file| fs::metadata(file).ok())
        .map(|metadata| metadata.len())
        .fold(0, u64::saturating_add)
}

impl<'a> Input<'a> {
    fn hash(group: &'a FileGroup, progress: &'a dyn Progress) -> Result<Self, ReadError> {
        let mut hasher = blake3::Hasher::new();
        for path in &group.files {
            hasher.update(group.relative_path(path).as_bytes());
            hasher.update_reader(TrackedFile::open(path, progress, &Inflation::default())?)?;
        }
        Ok(Self {
            group,
            progress,
            checksum: hasher.finalize().to_hex().to_string(),
            bytes: hasher.count(),
        })
    }

    /// Its name without its folder, for manifests.
    pub fn name(&self) -> String {
        let path = &self.group.path;
        let name = path.file_name().unwrap_or(path.as_os_str());
        name.to_string_lossy().into_owned()
    }

    /// Calls `read` for the file, or for each file in it if it is an archive or a folder.
    pub fn for_each_file(
        &self,
        encoding: Option<Encoding>,
        mut read: impl FnMut(DataFile<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let mut found_data = false;
        let inflation = Inflation::default();
        let mut unpacker = Unpacker {
            encoding,
            inflation: &inflation,
            progress: self.progress,
            read: &mut |file| {
                found_data = true;
                read(file)
            },
        };
        for path in &self.group.files {
            let file = TrackedFile::open(path, self.progress, &inflation)?;
            unpacker.unpack_file(&self.group.relative_path(path), file)?;
        }
        if !found_data {
            return Err(ReadError::new("the archive holds no data file"));
        }
        Ok(())
    }
}

/// A file that reports the bytes that are read from it, and fails once the job is cancelled.
struct TrackedFile<'a> {
    file: File,
    progress: &'a dyn Progress,
    inflation: &'a Inflation,
}

impl<'a> TrackedFile<'a> {
    fn open(path: &Path, progress: &'a dyn Progress, inflation: &'a Inflation) -> io::Result<Self> {
        Ok(Self {
            file: File::open(path)?,
            progress,
            inflation,
        })
    }
}

impl Read for TrackedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.progress.check().map_err(io::Error::other)?;
        let length = self.file.read(buffer)?;
        self.progress.advance(length as u64);
        self.inflation.count_file_bytes(length as u64);
        Ok(length)
    }
}

impl Seek for TrackedFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
