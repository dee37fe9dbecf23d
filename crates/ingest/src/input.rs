//! Opens a user's file as one or more streams of text, through folders, gzip, zip and tar.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    str::FromStr,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use litlabel_core::{Progress, Unit};
use litlabel_store::{Counts, Outcome};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::{IngestError, articles::is_hoc_member, error::Fault, limits::Inflation};

/// How much of a stream's start is looked at to tell its format.
const HEAD_BYTES: u64 = 16 << 10;
const BUFFER_BYTES: usize = 128 << 10;

/// A text encoding other than UTF-8, by its usual name, such as `latin1` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub(crate) fn name(self) -> &'static str {
        self.0.name()
    }
}

impl FromStr for Encoding {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let known = |name: &str| encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        let encoding = known(name).or_else(|| known(&name.replace(['-', '_'], "")));
        encoding
            .map(Self)
            .ok_or("not a known encoding; try latin1, windows-1252 or utf-16le")
    }
}

/// The result of an import.
#[derive(Clone, Debug)]
pub struct Import {
    /// The release or corpus, with everything imported so far.
    pub outcome: Outcome,
    /// What this import's files held.
    pub read: Counts,
}

/// A file to import, or a folder whose files only make sense together.
pub(crate) struct Input<'a> {
    pub path: &'a Path,
    files: Vec<PathBuf>,
    /// The hash of its bytes: the same file under another name is the same input.
    pub checksum: String,
    pub bytes: u64,
}

/// A plain file, or one file of an archive or folder.
pub(crate) struct Member<'a> {
    /// Its path within the archive or folder; empty outside one.
    pub name: &'a str,
    /// The start of its text.
    pub head: String,
    /// All its text, or its bytes if it is Parquet.
    pub text: BufReader<Box<dyn Read + 'a>>,
}

type Reader<'r> = dyn FnMut(Member<'_>) -> Result<(), Fault> + 'r;

/// Hashes the files, then runs `read` on each, in parallel. The results are in the files' order.
/// A folder stands for its files, in the order of their names.
pub(crate) fn read_each<T: Send>(
    paths: &[PathBuf],
    progress: &dyn Progress,
    read: impl Fn(&Input<'_>, &dyn Progress) -> Result<T, Fault> + Sync,
) -> Result<Vec<T>, IngestError> {
    read_some(paths, |_| true, progress, read)
}

/// The same, for the files at the wanted indexes.
pub(crate) fn read_some<T: Send>(
    paths: &[PathBuf],
    wanted: impl Fn(usize) -> bool,
    progress: &dyn Progress,
    read: impl Fn(&Input<'_>, &dyn Progress) -> Result<T, Fault> + Sync,
) -> Result<Vec<T>, IngestError> {
    let mut groups = Vec::new();
    for path in paths {
        groups.extend(expand(path).map_err(|fault| fault.in_file(path.display()))?);
    }
    let groups: Vec<_> = (0..)
        .zip(groups)
        .filter_map(|(index, group)| wanted(index).then_some(group))
        .collect();
    let total = groups
        .iter()
        .flat_map(|(_, files)| files)
        .flat_map(fs::metadata)
        .map(|found| found.len())
        .sum();
    progress.start("Checking files", total, Unit::Bytes);
    let inputs = groups.par_iter().map(|(path, files)| {
        Input::open(path, files, progress)
            .map_err(|error| Fault::from(error).in_file(path.display()))
    });
    let inputs = inputs.collect::<Result<Vec<_>, _>>()?;
    progress.start("Importing", total, Unit::Bytes);
    let inputs = inputs.par_iter().with_max_len(1);
    inputs
        .map(|input| read(input, progress).map_err(|fault| fault.in_file(input.path.display())))
        .collect()
}

/// The inputs under a path, each with its files.
fn expand(path: &Path) -> Result<Vec<(PathBuf, Vec<PathBuf>)>, Fault> {
    let metadata = path.metadata()?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(Fault::with_help(
            "it is not a regular file",
            "save a pipe's content to a file first",
        ));
    }
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| {
        entry.depth() == 0 || !is_packaging(&entry.file_name().to_string_lossy())
    }) {
        let entry = entry.map_err(Fault::new)?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    if files.is_empty() {
        return Err(Fault::new("the folder holds no data file"));
    }
    let within = |file: &PathBuf| {
        file.strip_prefix(path)
            .unwrap_or(file)
            .to_string_lossy()
            .into_owned()
    };
    if files.iter().any(|file| is_hoc_member(&within(file))) {
        return Ok(vec![(path.to_owned(), files)]);
    }
    Ok(files
        .into_iter()
        .map(|file| (file.clone(), vec![file]))
        .collect())
}

impl<'a> Input<'a> {
    fn open(path: &'a Path, files: &[PathBuf], progress: &dyn Progress) -> io::Result<Self> {
        let mut input = Self {
            path,
            files: files.to_vec(),
            checksum: String::new(),
            bytes: 0,
        };
        let mut hasher = blake3::Hasher::new();
        for file in files {
            hasher
                .update(input.within(file).as_bytes())
                .update_reader(Counted {
                    file: File::open(file)?,
                    progress,
                    inflation: &Inflation::default(),
                })?;
        }
        (input.checksum, input.bytes) = (hasher.finalize().to_hex().to_string(), hasher.count());
        Ok(input)
    }

    fn within(&self, file: &Path) -> String {
        file.strip_prefix(self.path)
            .unwrap_or(file)
            .to_string_lossy()
            .into_owned()
    }

    /// Its name without its folder, for manifests.
    pub fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or(self.path.as_os_str())
            .to_string_lossy()
            .into_owned()
    }

    /// Calls `read` for the file, or for each file in it if it is an archive or a folder.
    pub fn for_each_member(
        &self,
        encoding: Option<Encoding>,
        progress: &dyn Progress,
        mut read: impl FnMut(Member<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut members = 0;
        let mut read = |member: Member<'_>| {
            members += 1;
            read(member)
        };
        let inflation = &Inflation::default();
        for path in &self.files {
            let mut file = BufReader::with_capacity(
                BUFFER_BYTES,
                Counted {
                    file: File::open(path)?,
                    progress,
                    inflation,
                },
            );
            if file.fill_buf()?.starts_with(b"PK\x03\x04") {
                unzip(file, (encoding, inflation), &mut read)?;
            } else {
                unpack(
                    &self.within(path),
                    &mut file,
                    (encoding, inflation),
                    &mut read,
                )?;
            }
        }
        if members == 0 {
            Err(Fault::new("the archive holds no data file"))
        } else {
            Ok(())
        }
    }
}

fn unzip(
    file: impl Read + Seek,
    (encoding, inflation): (Option<Encoding>, &Inflation),
    read: &mut Reader<'_>,
) -> Result<(), Fault> {
    let broken = |error| Fault::cut_off(format!("the zip archive cannot be opened ({error})"));
    let mut archive = zip::ZipArchive::new(file).map_err(broken)?;
    if ["[Content_Types].xml", "mimetype"]
        .iter()
        .any(|name| archive.index_for_name(name).is_some())
    {
        return Err(Fault::with_help(
            "it is an office document",
            "save the sheet as CSV",
        ));
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(broken)?;
        let name = entry.name().map_err(broken)?.into_owned();
        if entry.is_file() && !name.split('/').any(is_packaging) {
            unpack(
                &name,
                &mut BufReader::with_capacity(BUFFER_BYTES, inflation.watch(entry)),
                (encoding, inflation),
                read,
            )?;
        }
    }
    Ok(())
}

/// Inflates a stream, and reads it as one member or, if it is a file of its own, as a tar archive.
fn unpack(
    name: &str,
    bytes: &mut dyn BufRead,
    (encoding, inflation): (Option<Encoding>, &Inflation),
    read: &mut Reader<'_>,
) -> Result<(), Fault> {
    let mut unpack_inner = || {
        let (head, bytes) = match bytes.fill_buf()? {
            [0x1f, 0x8b, ..] => peek(Box::new(inflation.watch(MultiGzDecoder::new(&mut *bytes))))?,
            _ => peek(Box::new(&mut *bytes))?,
        };
        if name.is_empty() && head.get(257..262) == Some(b"ustar") {
            let mut archive = tar::Archive::new(bytes);
            for entry in archive.entries()? {
                let entry = entry?;
                let name = entry
                    .path()?
                    .to_string_lossy()
                    .trim_start_matches("./")
                    .to_owned();
                if entry.header().entry_type().is_file()
                    && !name.is_empty()
                    && !name.split('/').any(is_packaging)
                {
                    unpack(
                        &name,
                        &mut BufReader::new(entry),
                        (encoding, inflation),
                        read,
                    )?;
                }
            }
            // Gzip's checksum comes after the archive's end.
            return Ok(io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)?);
        }
        // UTF-8 passes unchecked, so that the reader can name the record that holds a bad byte.
        let encoding = encoding.map(|encoding| encoding.0);
        let encoding = encoding
            .filter(|&encoding| encoding != encoding_rs::UTF_8 && !head.starts_with(b"PAR1"));
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        let (head, text) = peek(Box::new(text))?;
        let head = String::from_utf8_lossy(&head).trim_start().to_owned();
        read(Member {
            name,
            head,
            text: BufReader::with_capacity(BUFFER_BYTES, text),
        })
    };
    unpack_inner().map_err(|fault| {
        if name.is_empty() {
            fault
        } else {
            fault.at(format!("(in {name})"))
        }
    })
}

/// A stream's start, and the whole stream.
fn peek<'a>(mut stream: Box<dyn Read + 'a>) -> Result<(Vec<u8>, Box<dyn Read + 'a>), Fault> {
    let mut head = Vec::new();
    (&mut stream)
        .take(HEAD_BYTES)
        .read_to_end(&mut head)
        .map_err(|error| Fault::from(error).at("near its start"))?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// What archivers and publishers put beside the data.
fn is_packaging(name: &str) -> bool {
    if matches!(name, "." | "..") {
        return false;
    }
    let name = name.to_ascii_lowercase();
    [
        ".",
        "__macosx",
        "readme",
        "license",
        "licence",
        "thumbs.db",
        "desktop.ini",
    ]
    .iter()
    .any(|start| name.starts_with(start))
        || [".dtd", ".md5", ".md", "_stats.html"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// Reports the bytes that are read.
struct Counted<'a> {
    file: File,
    progress: &'a dyn Progress,
    inflation: &'a Inflation,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.progress.advance(length as u64);
        self.inflation.read.update(|total| total + length as u64);
        Ok(length)
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
