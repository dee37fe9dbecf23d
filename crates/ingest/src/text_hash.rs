//! The hash by which datasets know two articles for the same text.

use litlabel_core::Document;
use xxhash_rust::xxh3::xxh3_64;

/// Each byte in lower case, or 0 for ASCII's spaces and punctuation.
const FOLDED_BYTES: [u8; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() {
        let byte = index as u8;
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            table[index] = byte.to_ascii_lowercase();
        }
        index += 1;
    }
    table
};

/// See [`Document::text_hash`].
pub(crate) fn text_hash(document: &Document) -> Option<u64> {
    let text = document
        .abstract_text
        .as_ref()
        .or(document.title.as_ref())?;
    let mut kept = vec![0; text.len()];
    let mut length = 0;
    // Every byte is written, and the next overwrites one that is not kept. A branch would be mispredicted at every
    // space.
    for byte in text.bytes() {
        let folded = FOLDED_BYTES[usize::from(byte)];
        kept[length] = folded;
        length += usize::from(folded != 0);
    }
    Some(xxh3_64(&kept[..length]))
}
