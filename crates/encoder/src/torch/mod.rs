//! PyTorch's `.bin` checkpoints: a pickle that describes the tensors, and the storages that they are views of.
//!
//! Since 2020 these lie in a zip archive. Before, a magic number is followed by four pickles (a version, the
//! system, the tensors, and the keys of their storages), and then by each storage behind its length.
//!
//! Every function here gives `None` for a file that is cut off or malformed.

mod opcode;
mod pickle;

use std::{
    borrow::Cow,
    collections::HashMap,
    io::{Cursor, Read},
};

use candle_core::{DType, Device, Tensor};

use self::pickle::{ObjectId, Pickle};

/// The start of a file in the legacy format: a pickle of PyTorch's magic number.
pub(crate) const LEGACY_MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
/// Tied weights share a storage, so the tensors may be larger than the file, but only by this factor.
const MOST_GROWTH: usize = 4;
const MOST_TENSORS: usize = 20_000;
const MOST_DIMENSIONS: usize = 8;
const LONGEST_NAME: usize = 1000;

/// The bytes of each storage, by its key.
type Storages<'a> = HashMap<Vec<u8>, Cow<'a, [u8]>>;

/// A tensor's place in a storage. The offset and the strides count elements.
struct TensorView<'a> {
    name: &'a [u8],
    storage_key: &'a [u8],
    dtype: DType,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

/// A checkpoint's vectors and matrices of floats, by name.
pub(crate) fn read(file: &[u8]) -> Option<HashMap<String, Tensor>> {
    let byte_limit = file.len().saturating_mul(MOST_GROWTH);
    match file.strip_prefix(LEGACY_MAGIC) {
        Some(rest) => read_legacy(rest, byte_limit),
        None => read_zip(file, byte_limit),
    }
}

fn read_legacy(mut bytes: &[u8], byte_limit: usize) -> Option<HashMap<String, Tensor>> {
    let _version = Pickle::read(&mut bytes)?;
    let _system = Pickle::read(&mut bytes)?;
    let views = read_views(&mut bytes)?;
    let keys = Pickle::read(&mut bytes)?;

    let element_sizes: HashMap<_, _> = views
        .iter()
        .map(|view| (view.storage_key, view.dtype.size_in_bytes()))
        .collect();
    let mut storages = Storages::new();
    for &key in keys.items(keys.root)? {
        let key = keys.text(key)?;
        let elements = u64::from_le_bytes(bytes.split_off(..size_of::<u64>())?.try_into().ok()?);
        let length = (elements as usize).checked_mul(*element_sizes.get(key)?)?;
        storages.insert(key.into(), bytes.split_off(..length)?.into());
    }
    copy_tensors(&views, &storages, byte_limit)
}

fn read_zip(file: &[u8], byte_limit: usize) -> Option<HashMap<String, Tensor>> {
    let storages = unzip(file, byte_limit)?;
    let mut pickle: &[u8] = storages.get(b"data.pkl".as_slice())?;
    copy_tensors(&read_views(&mut pickle)?, &storages, byte_limit)
}

/// The archive's files, by the last part of their names.
fn unzip(file: &[u8], mut bytes_left: usize) -> Option<Storages<'static>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(file)).ok()?;
    let mut files = Storages::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).ok()?;
        let mut bytes = Vec::new();
        // Reading one byte too many shows that the limit is passed.
        (&mut entry)
            .take(bytes_left as u64 + 1)
            .read_to_end(&mut bytes)
            .ok()?;
        bytes_left = bytes_left.checked_sub(bytes.len())?;
        files.insert(entry.name().ok()?.rsplit('/').next()?.into(), bytes.into());
    }
    Some(files)
}

/// Takes the pickle of a dictionary from `bytes`. Entries that are not tensors are skipped.
fn read_views<'a>(bytes: &mut &'a [u8]) -> Option<Vec<TensorView<'a>>> {
    let pickle = Pickle::read(bytes)?;
    let (entries, _) = pickle.items(pickle.root)?.as_chunks();
    if entries.len() > MOST_TENSORS {
        return None;
    }
    let views = entries
        .iter()
        .filter_map(|&[name, value]| view_of(&pickle, name, value));
    Some(views.collect())
}

fn view_of<'a>(pickle: &Pickle<'a>, name: ObjectId, value: ObjectId) -> Option<TensorView<'a>> {
    let tensor = match pickle.call(value, "_rebuild_parameter") {
        Some(&[wrapped, ..]) => wrapped,
        _ => value,
    };
    let &[storage, offset, shape, strides, ..] = pickle.call(tensor, "_rebuild_tensor_v2")? else {
        return None;
    };
    let &[_, storage_class, storage_key, ..] = pickle.items(storage)? else {
        return None;
    };
    let dtype = match pickle.text(storage_class)? {
        b"FloatStorage" => DType::F32,
        b"DoubleStorage" => DType::F64,
        b"HalfStorage" => DType::F16,
        b"BFloat16Storage" => DType::BF16,
        b"LongStorage" => DType::I64,
        _ => return None,
    };
    let short_text = |id| pickle.text(id).filter(|text| text.len() <= LONGEST_NAME);
    let sizes = |id| -> Option<Vec<usize>> {
        let items = pickle
            .items(id)
            .filter(|items| items.len() <= MOST_DIMENSIONS)?;
        items.iter().map(|&item| pickle.size(item)).collect()
    };
    Some(TensorView {
        name: short_text(name)?,
        storage_key: short_text(storage_key)?,
        dtype,
        offset: pickle.size(offset)?,
        shape: sizes(shape)?,
        strides: sizes(strides)?,
    })
}

fn copy_tensors(
    views: &[TensorView<'_>],
    storages: &Storages<'_>,
    mut bytes_left: usize,
) -> Option<HashMap<String, Tensor>> {
    let mut tensors = HashMap::new();
    for view in views.iter().filter(|view| view.dtype.is_float()) {
        // Checkpoints converted from TensorFlow hold their matrices as transposed views.
        let (stored_shape, transposed) = match (&view.shape[..], &view.strides[..]) {
            (&[length], &[1]) => (vec![length], false),
            (&[rows, columns], &[stride, 1]) if stride == columns => (vec![rows, columns], false),
            (&[rows, columns], &[1, stride]) if stride == rows => (vec![columns, rows], true),
            _ => continue,
        };
        let element_size = view.dtype.size_in_bytes();
        let mut length = element_size;
        for &size in &stored_shape {
            length = length.checked_mul(size)?;
        }
        if length == 0 {
            return None;
        }
        bytes_left = bytes_left.checked_sub(length)?;

        let start = view.offset.checked_mul(element_size)?;
        let bytes = storages
            .get(view.storage_key)?
            .get(start..start.checked_add(length)?)?;
        let mut tensor =
            Tensor::from_raw_buffer(bytes, view.dtype, &stored_shape, &Device::Cpu).ok()?;
        if transposed {
            tensor = tensor.t().ok()?;
        }
        tensors.insert(String::from_utf8_lossy(view.name).into(), tensor);
    }
    Some(tensors)
}
