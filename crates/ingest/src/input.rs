//! Opens a user's file as one or more streams of text, through gzip and zip.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    str::FromStr,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use litlabel_core::{Progress, Unit};
use litlabel_store::{Counts, Outcome};
use rayon::prelude::*;

use crate::{IngestError, error::Fault};

/// No record comes near this; the largest citations, with thousands of authors, have a few megabytes.
pub(crate) const MAX_RECORD_BYTES: u64 = 64 << 20;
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
        encoding.map(Self).ok_or("not a known encoding; try latin1, windows-1252 or utf-16le")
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

/// A file to import.
pub(crate) struct Input<'a> {
    pub path: &'a Path,
    /// The hash of its bytes: the same file under another name is the same input.
    pub checksum: String,
    pub bytes: u64,
}

/// A plain file, or one file of an archive.
pub(crate) struct Member<'a> {
    /// Its name within the archive; empty outside one.
    pub name: &'a str,
    /// The start of its text.
    pub head: String,
    /// All its text.
    pub text: Box<dyn BufRead + 'a>,
}

/// Hashes the files, then runs `read` on each, in parallel. The results are in the files' order.
pub(crate) fn read_each<T: Send>(
    paths: &[PathBuf],
    progress: &dyn Progress,
    read: impl Fn(&Input<'_>, &dyn Progress) -> Result<T, Fault> + Sync,
) -> Result<Vec<T>, IngestError> {
    let sizes = paths.iter().map(|path| size(path).map_err(|fault| fault.in_file(path.display())));
    let sizes = sizes.collect::<Result<Vec<_>, _>>()?;
    progress.start("Checking files", sizes.iter().sum(), Unit::Bytes);
    let inputs = paths.par_iter().zip(&sizes).map(|(path, &bytes)| {
        let checksum = checksum(path, progress).map_err(|error| Fault::from(error).in_file(path.display()))?;
        Ok(Input { path, checksum, bytes })
    });
    let inputs = inputs.collect::<Result<Vec<_>, IngestError>>()?;
    progress.start("Importing", sizes.iter().sum(), Unit::Bytes);
    let files = inputs.par_iter().with_max_len(1);
    files.map(|input| read(input, progress).map_err(|fault| fault.in_file(input.path.display()))).collect()
}

fn size(path: &Path) -> Result<u64, Fault> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(Fault::with_help("it is not a regular file", "name the files in a folder; save a pipe to a file"));
    }
    Ok(metadata.len())
}

fn checksum(path: &Path, progress: &dyn Progress) -> io::Result<String> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(Counted { file: File::open(path)?, progress })?;
    Ok(hasher.finalize().to_hex().to_string())
}

impl Input<'_> {
    /// The file's name without its folder, for manifests.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Calls `read` for the file, or for each file in it if it is an archive.
    pub fn for_each_member(
        &self,
        encoding: Option<Encoding>,
        progress: &dyn Progress,
        mut read: impl FnMut(Member<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, Counted { file: File::open(self.path)?, progress });
        if !file.fill_buf()?.starts_with(b"PK\x03\x04") {
            return read(Member::open("", file, encoding)?);
        }
        let broken = |error| Fault::cut_off(format!("the zip archive cannot be opened ({error})"));
        let mut archive = zip::ZipArchive::new(file).map_err(broken)?;
        let mut members = 0;
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(broken)?;
            let name = entry.name().map_err(broken)?.into_owned();
            if entry.is_file() && !is_packaging(&name) {
                members += 1;
                let member = Member::open(&name, BufReader::with_capacity(BUFFER_BYTES, entry), encoding);
                member.and_then(&mut read).map_err(|fault| fault.at(format!("(in {name})")))?;
            }
        }
        if members == 0 { Err(Fault::new("the zip archive holds no data file")) } else { Ok(()) }
    }
}

/// What archivers and publishers put beside the data.
fn is_packaging(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    name.starts_with("__MACOSX/")
        || [".", "readme", "license", "licence"].iter().any(|start| file.starts_with(start))
        || [".dtd", ".md5"].iter().any(|end| file.ends_with(end))
}

impl<'a> Member<'a> {
    fn open(name: &'a str, mut bytes: impl BufRead + 'a, encoding: Option<Encoding>) -> Result<Self, Fault> {
        let bytes: Box<dyn Read + 'a> = match bytes.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(bytes)),
            _ => Box::new(bytes),
        };
        // UTF-8 passes unchecked, so that the reader can name the record that holds a bad byte.
        let mut decoder = DecodeReaderBytesBuilder::new();
        let encoding = encoding.map(|encoding| encoding.0).filter(|&encoding| encoding != encoding_rs::UTF_8);
        let mut text = decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes);
        let mut head = Vec::new();
        (&mut text).take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| Fault::from(error).at("near its start"))?;
        Ok(Self {
            name,
            head: String::from_utf8_lossy(&head).trim_start().to_owned(),
            text: Box::new(BufReader::with_capacity(BUFFER_BYTES, Cursor::new(head).chain(text))),
        })
    }
}

/// Reports the bytes that are read.
struct Counted<'a> {
    file: File,
    progress: &'a dyn Progress,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer).inspect(|&bytes| self.progress.advance(bytes as u64))
    }
}

impl Seek for Counted<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
