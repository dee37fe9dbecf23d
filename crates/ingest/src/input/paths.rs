//! Finds the files that a user's path stands for.

use std::path::{Path, PathBuf};

use litlabel_core::{Advice, Progress};
use litlabel_store::Workspace;
use walkdir::{DirEntry, WalkDir};

use crate::{error::ReadError, hoc_path::HocPath};

/// Why such a file is skipped, as the user hears it.
pub(super) const PACKAGING: &str = "no data, to judge by the name";
/// Excel and Word keep such a file beside one that is open.
const OFFICE_LOCK_PREFIX: &str = "~$";
/// With any extension. A hidden file has the empty name before its first full stop.
const PACKAGING_NAMES: [&str; 5] = ["", "__macosx", "readme", "license", "licence"];
const PACKAGING_SUFFIXES: [&str; 6] = [
    "thumbs.db",
    "desktop.ini",
    ".dtd",
    ".md5",
    ".md",
    "_stats.html",
];

/// One file, or a folder whose files only make sense together.
pub(super) struct FileGroup {
    pub path: PathBuf,
    pub files: Vec<PathBuf>,
}

impl FileGroup {
    /// The path of one of its files within the folder. It is empty if the group is a single file.
    pub fn relative_path(&self, file: &Path) -> String {
        let relative = file.strip_prefix(&self.path).unwrap_or(file);
        relative.to_string_lossy().into_owned()
    }

    fn is_hoc_corpus(&self) -> bool {
        self.files
            .iter()
            .any(|file| HocPath::parse(&self.relative_path(file)).is_some())
    }
}

/// The groups of files under a path, in the order of their names.
pub(super) fn find_groups(
    path: &Path,
    progress: &dyn Progress,
) -> Result<Vec<FileGroup>, ReadError> {
    let whole = FileGroup {
        path: path.to_owned(),
        files: find_files(path, progress)?,
    };
    if whole.is_hoc_corpus() {
        return Ok(vec![whole]);
    }
    let single_files = whole.files.into_iter().map(|file| FileGroup {
        path: file.clone(),
        files: vec![file],
    });
    Ok(single_files.collect())
}

fn find_files(path: &Path, progress: &dyn Progress) -> Result<Vec<PathBuf>, ReadError> {
    let metadata = path.metadata()?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(ReadError::with_advice(
            "it is not a regular file",
            Advice::General("save a pipe's content to a file first"),
        ));
    }
    if Workspace::is_at(path) {
        return Err(ReadError::with_advice(
            "the folder is a workspace",
            Advice::General("name the files to import"),
        ));
    }
    let entries = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| {
            let reason = reason_to_skip(entry);
            if let Some(reason) = reason {
                progress.skip(&entry.path().to_string_lossy(), reason);
            }
            reason.is_none()
        });
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry.map_err(ReadError::new)?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(ReadError::new("the folder holds no data file"));
    }
    Ok(files)
}

fn reason_to_skip(entry: &DirEntry) -> Option<&'static str> {
    let is_named_by_user = entry.depth() == 0;
    if is_named_by_user {
        None
    } else if entry.file_type().is_dir() && Workspace::is_at(entry.path()) {
        Some("a workspace")
    } else if is_packaging(&entry.file_name().to_string_lossy()) {
        Some(PACKAGING)
    } else if !entry.file_type().is_file() && !entry.file_type().is_dir() {
        Some("not a regular file")
    } else {
        None
    }
}

/// Whether a file or folder of this name is one that archivers and publishers put beside the data.
pub(super) fn is_packaging(name: &str) -> bool {
    if matches!(name, "." | "..") {
        return false;
    }
    let name = name.to_ascii_lowercase();
    let stem = name.split('.').next().unwrap_or_default();
    PACKAGING_NAMES.contains(&stem)
        || name.starts_with(OFFICE_LOCK_PREFIX)
        || PACKAGING_SUFFIXES
            .iter()
            .any(|suffix| name.ends_with(suffix))
}
