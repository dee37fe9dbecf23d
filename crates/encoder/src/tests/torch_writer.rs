//! Writes checkpoints as `torch.save` does, in both its formats.
//!
//! The opcodes are spelled out as bytes here, so that a wrong constant in the reader fails a test.

use std::io::{Cursor, Write};

use candle_core::Tensor;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::torch::LEGACY_MAGIC;

const PROTOCOL_2: &[u8] = b"\x80\x02";
const EMPTY_ORDERED_DICT: &[u8] = b"ccollections\nOrderedDict\n)R";

#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// It gets its matrices as transposed views, which is how checkpoints from TensorFlow have them.
    Legacy,
    Zip,
}

/// BINUNICODE.
fn text(text: &str) -> Vec<u8> {
    let length = (text.len() as u32).to_le_bytes();
    [b"X", &length[..], text.as_bytes()].concat()
}

/// BININT.
fn number(number: usize) -> Vec<u8> {
    [b"J", &(number as u32).to_le_bytes()[..]].concat()
}

/// MARK, the items, and TUPLE.
fn tuple(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let items: Vec<_> = items.into_iter().flatten().collect();
    [b"(", &items[..], b"t"].concat()
}

/// The call that rebuilds a tensor from the storage with this key.
fn rebuild_call(tensor: &Tensor, key: usize, format: Format) -> Vec<u8> {
    let strides = match *tensor.dims() {
        [rows, _] if format == Format::Legacy => vec![1, rows],
        [_, columns] => vec![columns, 1],
        _ => vec![1],
    };
    let mut storage_id = vec![
        text("storage"),
        b"ctorch\nFloatStorage\n".into(),
        text(&key.to_string()),
        text("cpu"),
        number(tensor.elem_count()),
    ];
    if format == Format::Legacy {
        storage_id.push(b"N".into()); // NONE
    }
    let arguments = tuple([
        [&tuple(storage_id)[..], b"Q"].concat(), // BINPERSID
        number(0),
        tuple(tensor.dims().iter().copied().map(number)),
        tuple(strides.into_iter().map(number)),
        b"\x89".into(), // NEWFALSE
        EMPTY_ORDERED_DICT.into(),
    ]);
    [b"ctorch._utils\n_rebuild_tensor_v2\n", &arguments[..], b"R"].concat()
}

fn dictionary(tensors: &[(String, Tensor)], format: Format) -> Vec<u8> {
    let mut pickle = [PROTOCOL_2, EMPTY_ORDERED_DICT, b"("].concat();
    for (key, (name, tensor)) in tensors.iter().enumerate() {
        pickle.extend(text(name));
        pickle.extend(rebuild_call(tensor, key, format));
    }
    pickle.extend(b"u."); // SETITEMS and STOP
    pickle
}

fn storage(tensor: &Tensor, format: Format) -> Vec<u8> {
    let stored = if format == Format::Legacy && tensor.rank() == 2 {
        tensor.t().unwrap()
    } else {
        tensor.clone()
    };
    let values = stored.flatten_all().unwrap().to_vec1::<f32>().unwrap();
    values.into_iter().flat_map(f32::to_le_bytes).collect()
}

pub fn legacy_format(tensors: &[(String, Tensor)]) -> Vec<u8> {
    let version = [PROTOCOL_2, b"M\xe9\x03."].concat();
    let system = [PROTOCOL_2, b"}."].concat();
    let keys: Vec<_> = (0..tensors.len())
        .flat_map(|key| text(&key.to_string()))
        .collect();
    let key_list = [PROTOCOL_2, b"](", &keys, b"e."].concat();
    let dictionary = dictionary(tensors, Format::Legacy);

    let mut file = [LEGACY_MAGIC, &version, &system, &dictionary, &key_list].concat();
    for (_, tensor) in tensors {
        file.extend((tensor.elem_count() as u64).to_le_bytes());
        file.extend(storage(tensor, Format::Legacy));
    }
    file
}

pub fn zip_format(tensors: &[(String, Tensor)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, content: &[u8]| {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(format!("archive/{name}"), options).unwrap();
        zip.write_all(content).unwrap();
    };
    for (key, (_, tensor)) in tensors.iter().enumerate() {
        add(&format!("data/{key}"), &storage(tensor, Format::Zip));
    }
    add("data.pkl", &dictionary(tensors, Format::Zip));
    zip.finish().unwrap().into_inner()
}
