//! The limits on users' files. `docs/limits.md` states them.

use std::{
    cell::Cell,
    io::{self, Read},
};

use crate::error::Fault;

/// No record comes near this; the largest citations, with thousands of authors, have a few megabytes.
pub(crate) const MAX_RECORD_BYTES: u64 = 64 << 20;
/// An element, field, cell or value takes far more memory than the byte or two that it needs in a file.
const MAX_RECORD_ITEMS: usize = 1_000_000;
/// MeSH's XML, the most repetitive of real files, inflates some twenty times.
const MAX_INFLATION: u64 = 200;

pub(crate) fn check_bytes(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_RECORD_BYTES {
        Err(too_long())
    } else {
        Ok(())
    }
}

pub(crate) fn too_long() -> Fault {
    Fault::new(format!(
        "the limit of {} MB for one record is passed",
        MAX_RECORD_BYTES >> 20
    ))
}

pub(crate) fn check_items(items: usize) -> Result<(), Fault> {
    if items > MAX_RECORD_ITEMS {
        Err(Fault::new(format!(
            "the limit of {MAX_RECORD_ITEMS} items in one record is passed"
        )))
    } else {
        Ok(())
    }
}

/// The bytes that have been read from a file, and those that have come of them.
#[derive(Default)]
pub(crate) struct Inflation {
    pub read: Cell<u64>,
    pub inflated: Cell<u64>,
}

impl Inflation {
    pub fn check(&self) -> io::Result<()> {
        if self.inflated.get()
            <= MAX_RECORD_BYTES.max(self.read.get().saturating_mul(MAX_INFLATION))
        {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "the limit on inflation, of {MAX_INFLATION} times the file's size, is passed"
        )))
    }

    /// Counts what an inflating stream gives, and fails once that is too much.
    pub fn watch<R: Read>(&self, stream: R) -> Watched<'_, R> {
        Watched(stream, self)
    }
}

pub(crate) struct Watched<'a, R>(R, &'a Inflation);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.inflated.update(|total| total + length as u64);
        self.1.check().map(|()| length)
    }
}
