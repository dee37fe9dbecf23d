//! Turns a file's bytes into streams of UTF-8 text, through zip, gzip, tar and the file's encoding.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use litlabel_core::{Advice, Progress};

use super::paths::{PACKAGING, is_packaging};
use crate::{encoding::Encoding, error::ReadError, limits::Inflation};

/// How much of a stream's start is looked at to tell its format.
const HEAD_BYTES: u64 = 16 * 1024;
const BUFFER_BYTES: usize = 128 * 1024;

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const PARQUET_MAGIC: &[u8] = b"PAR1";
const TAR_MAGIC: &[u8] = b"ustar";
const TAR_MAGIC_OFFSET: usize = 257;

/// Microsoft Office and OpenDocument files are zip archives that hold one of these.
const OFFICE_ENTRIES: [&str; 2] = ["[Content_Types].xml", "mimetype"];

/// A plain file, or one file of an archive or folder, ready to be read.
pub(crate) struct DataFile<'a> {
    /// Its path within the archive or folder; empty outside one.
    pub name: &'a str,
    /// The start of its text, from the first character that is not white space.
    pub head: String,
    /// Whether it starts like a binary file, or like UTF-16 that was not decoded.
    pub looks_binary: bool,
    /// All its text, or its bytes if it is Parquet or XLSX.
    pub text: BufReader<Box<dyn Read + 'a>>,
    /// Reading `text` fails once the job is cancelled. A reader that works on a copy must ask for itself.
    pub progress: &'a dyn Progress,
}

/// Hands each data file in an input's bytes to `read`.
pub(super) struct Unpacker<'a> {
    pub encoding: Option<Encoding>,
    pub inflation: &'a Inflation,
    pub progress: &'a dyn Progress,
    pub read: &'a mut dyn FnMut(DataFile<'_>) -> Result<(), ReadError>,
}

impl Unpacker<'_> {
    /// Unpacks a file on disk. `name` is its path within its folder, if the folder is one input.
    pub fn unpack_file(&mut self, name: &str, file: impl Read + Seek) -> Result<(), ReadError> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, file);
        if file.fill_buf()?.starts_with(ZIP_MAGIC) {
            self.unpack_zip(name, file)
        } else {
            self.unpack_stream(name, &mut file)
        }
    }

    fn unpack_zip(&mut self, name: &str, file: impl BufRead + Seek) -> Result<(), ReadError> {
        let broken =
            |error| ReadError::incomplete(format!("the zip archive cannot be opened ({error})"));
        let mut archive = zip::ZipArchive::new(file).map_err(broken)?;
        if is_workbook(&archive) {
            let mut file = archive.into_inner();
            file.rewind()?;
            return self.unpack_stream(name, &mut file);
        }
        let has_entry = |name: &&str| archive.index_for_name(name).is_some();
        if OFFICE_ENTRIES.iter().any(has_entry) {
            return Err(ReadError::with_advice(
                "it is an office document",
                Advice::General("save the sheet as XLSX or CSV"),
            ));
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(broken)?;
            let name = entry.name().map_err(broken)?.into_owned();
            if entry.is_file() && self.takes(&name) {
                let mut bytes = BufReader::with_capacity(BUFFER_BYTES, self.inflation.limit(entry));
                self.unpack_stream(&name, &mut bytes)?;
            }
        }
        Ok(())
    }

    fn unpack_tar(&mut self, bytes: impl Read) -> Result<(), ReadError> {
        let mut archive = tar::Archive::new(bytes);
        for entry in archive.entries()? {
            let entry = entry?;
            let path = entry.path()?.to_string_lossy().into_owned();
            let name = path.trim_start_matches("./");
            let is_file = entry.header().entry_type().is_file();
            if is_file && !name.is_empty() && self.takes(name) {
                self.unpack_stream(name, &mut BufReader::new(entry))?;
            }
        }
        // Gzip's checksum comes after the archive's end, and is only checked if it is read.
        io::copy(&mut archive.into_inner(), &mut io::sink())?;
        Ok(())
    }

    /// Whether a file in an archive is data. If not, the user is told.
    fn takes(&self, path_in_archive: &str) -> bool {
        let is_data = !path_in_archive.split('/').any(is_packaging);
        if !is_data {
            self.progress.skip(path_in_archive, PACKAGING);
        }
        is_data
    }

    /// Unpacks a stream, and adds its name to an error.
    fn unpack_stream(&mut self, name: &str, bytes: &mut dyn BufRead) -> Result<(), ReadError> {
        let result = self.decompress_and_read(name, bytes);
        if name.is_empty() {
            return result;
        }
        result.map_err(|error| error.at(format!("(in {name})")))
    }

    fn decompress_and_read(
        &mut self,
        name: &str,
        bytes: &mut dyn BufRead,
    ) -> Result<(), ReadError> {
        let bytes = if bytes.fill_buf()?.starts_with(GZIP_MAGIC) {
            Peeked::new(self.inflation.limit(MultiGzDecoder::new(bytes)))?
        } else {
            Peeked::new(bytes)?
        };
        // An archive inside another archive is not opened.
        if name.is_empty() && is_tar(&bytes.head) {
            return self.unpack_tar(bytes.whole);
        }
        let text = self.decode(bytes)?;
        (self.read)(DataFile {
            name,
            head: String::from_utf8_lossy(&text.head).trim_start().to_owned(),
            looks_binary: looks_binary(&text.head),
            text: BufReader::with_capacity(BUFFER_BYTES, text.whole),
            progress: self.progress,
        })
    }

    /// Converts text to UTF-8. Parquet and XLSX pass as they are. So does UTF-8, unchecked, so that the reader can name
    /// the record that holds a bad byte.
    fn decode<'s>(&self, bytes: Peeked<'s>) -> Result<Peeked<'s>, ReadError> {
        let is_binary = bytes.head.starts_with(PARQUET_MAGIC) || bytes.head.starts_with(ZIP_MAGIC);
        let encoding = self
            .encoding
            .map(|encoding| encoding.0)
            .filter(|&encoding| encoding != encoding_rs::UTF_8 && !is_binary);
        let text = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes.whole);
        Peeked::new(text)
    }
}

/// A stream whose start has been looked at.
struct Peeked<'a> {
    head: Vec<u8>,
    /// The stream from its first byte, with the head.
    whole: Box<dyn Read + 'a>,
}

impl<'a> Peeked<'a> {
    fn new(mut stream: impl Read + 'a) -> Result<Self, ReadError> {
        let mut head = Vec::new();
        (&mut stream)
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .map_err(|error| ReadError::from(error).at("near its start"))?;
        let whole = Box::new(Cursor::new(head.clone()).chain(stream));
        Ok(Self { head, whole })
    }
}

/// Whether the zip archive is an XLSX workbook.
pub(crate) fn is_workbook(archive: &zip::ZipArchive<impl Read + Seek>) -> bool {
    archive.index_for_name("xl/workbook.xml").is_some()
}

fn is_tar(head: &[u8]) -> bool {
    head.get(TAR_MAGIC_OFFSET..)
        .is_some_and(|rest| rest.starts_with(TAR_MAGIC))
}

/// A NUL is the sign of a binary file or of UTF-16, unless it comes after a whole line of UTF-8, such as a
/// table's header. There it is a stray character in a cell.
fn looks_binary(head: &[u8]) -> bool {
    let Some(first_nul) = memchr::memchr(0, head) else {
        return false;
    };
    // In UTF-16 a NUL may follow the first line break directly, so that break must not count.
    let before_nul = head[..first_nul].trim_ascii();
    let follows_a_line = str::from_utf8(before_nul).is_ok_and(|text| text.contains(['\n', '\r']));
    !follows_a_line
}
