//! Reads pieces of a large file, and checks each against a checksum of its own. So one article can
//! be trusted without hashing the whole part.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use parquet::{
    errors::ParquetError,
    file::reader::{ChunkReader, Length},
};
use xxhash_rust::xxh3::xxh3_64;

const BLOCK_BYTES: usize = 256 << 10;
const DIGITS_PER_BLOCK: usize = 16;

/// The XXH3 hashes of a file's blocks, one after another in hexadecimal.
pub(crate) fn block_checksums(file: &[u8]) -> String {
    file.chunks(BLOCK_BYTES).map(checksum_of).collect()
}

fn checksum_of(block: &[u8]) -> String {
    format!("{:0DIGITS_PER_BLOCK$x}", xxh3_64(block))
}

/// A file from which no byte is returned before its block has been checked.
#[derive(Clone)]
pub(crate) struct CheckedFile {
    size: u64,
    checksums: Arc<str>,
    state: Arc<Mutex<OpenFile>>,
}

struct OpenFile {
    file: File,
    /// The blocks that have been checked, by their number.
    checked: HashMap<usize, Bytes>,
}

impl CheckedFile {
    pub fn open(path: &Path, size: u64, checksums: &str) -> io::Result<Self> {
        let state = OpenFile {
            file: File::open(path)?,
            checked: HashMap::new(),
        };
        Ok(Self {
            size,
            checksums: checksums.into(),
            state: Arc::new(Mutex::new(state)),
        })
    }

    fn block(&self, number: usize) -> io::Result<Bytes> {
        let mut state = self.state.lock().expect("no reader panicked");
        if let Some(block) = state.checked.get(&number) {
            return Ok(block.clone());
        }
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        state
            .file
            .seek(SeekFrom::Start((number * BLOCK_BYTES) as u64))?;
        (&state.file)
            .take(BLOCK_BYTES as u64)
            .read_to_end(&mut block)?;

        let start = number * DIGITS_PER_BLOCK;
        if self.checksums.get(start..start + DIGITS_PER_BLOCK) != Some(&checksum_of(&block)) {
            return Err(io::Error::other(
                "its checksum is not the one in its manifest",
            ));
        }
        let block = Bytes::from(block);
        state.checked.insert(number, block.clone());
        Ok(block)
    }
}

/// A position in a [`CheckedFile`].
pub(crate) struct Cursor {
    file: CheckedFile,
    position: usize,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position as u64 >= self.file.size {
            return Ok(0);
        }
        let block = self.file.block(self.position / BLOCK_BYTES)?;
        let mut rest = block.get(self.position % BLOCK_BYTES..).unwrap_or_default();
        let count = rest.read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for CheckedFile {
    type T = Cursor;

    fn get_read(&self, start: u64) -> Result<Cursor, ParquetError> {
        Ok(Cursor {
            file: self.clone(),
            position: start as usize,
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
