//! PyTorch's `.bin` checkpoints: a pickle that describes the tensors, and the storages that they are views of.
//!
//! Since 2020 these lie in a zip archive. Before, a magic number is followed by four pickles (a version, the
//! system, the tensors, and the keys of their storages), and then by each storage behind its length.

mod pickle;

use std::{
    borrow::Cow,
    collections::HashMap,
    io::{Cursor, Read},
};

use candle_core::{DType, Device, Tensor};

use self::pickle::{Id, Pickle};

pub(crate) const MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
/// Tied weights share a storage, so the tensors may be larger than the file, but not by more than this.
const MOST_GROWTH: usize = 4;
const MOST_TENSORS: usize = 20_000;
const LONGEST_NAME: usize = 1000;

type Storages<'a> = HashMap<Vec<u8>, Cow<'a, [u8]>>;

/// A tensor's place in a storage, in elements.
struct View<'a> {
    name: &'a [u8],
    storage: &'a [u8],
    dtype: DType,
    offset: usize,
    shape: Vec<usize>,
    strides: Vec<usize>,
}

/// Its vectors and matrices of floats, by name. None if it is cut off, or is no dictionary of tensors.
pub(crate) fn read(file: &[u8]) -> Option<Vec<(String, Tensor)>> {
    let mut room = MOST_GROWTH * file.len();
    let Some(mut rest) = file.strip_prefix(MAGIC) else {
        let storages = unzip(file)?;
        return tensors(
            &views(&mut &storages.get(&b"data.pkl"[..])?[..])?,
            &storages,
            &mut room,
        );
    };
    Pickle::read(&mut rest).and_then(|_| Pickle::read(&mut rest))?;
    let (views, (keys, list)) = (views(&mut rest)?, Pickle::read(&mut rest)?);
    let widths: HashMap<_, _> = views
        .iter()
        .map(|view| (view.storage, view.dtype.size_in_bytes()))
        .collect();
    let mut storages = Storages::new();
    for &key in keys.items(list)? {
        let (key, length) = (
            keys.text(key)?,
            u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?),
        );
        storages.insert(
            key.into(),
            rest.split_off(..(length as usize).checked_mul(*widths.get(key)?)?)?
                .into(),
        );
    }
    tensors(&views, &storages, &mut room)
}

/// The archive's files, by the last part of their names.
fn unzip(file: &[u8]) -> Option<Storages<'static>> {
    let (mut archive, mut room) = (
        zip::ZipArchive::new(Cursor::new(file)).ok()?,
        MOST_GROWTH * file.len(),
    );
    let files = (0..archive.len()).map(|index| {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        room = room.checked_sub(
            (&mut entry)
                .take(room as u64 + 1)
                .read_to_end(&mut bytes)
                .ok()?,
        )?;
        Some((entry.name().ok()?.rsplit('/').next()?.into(), bytes.into()))
    });
    files.collect()
}

fn views<'a>(bytes: &mut &'a [u8]) -> Option<Vec<View<'a>>> {
    let (pickle, dictionary) = Pickle::read(bytes)?;
    let entries = pickle.items(dictionary)?.as_chunks().0;
    (entries.len() <= MOST_TENSORS).then(|| {
        entries
            .iter()
            .filter_map(|&[name, value]| view(&pickle, name, value))
            .collect()
    })
}

fn view<'a>(pickle: &Pickle<'a>, name: Id, value: Id) -> Option<View<'a>> {
    let tensor = pickle
        .call(value, "_rebuild_parameter")
        .and_then(<[_]>::first)
        .map_or(value, |&tensor| tensor);
    let &[storage, offset, shape, strides, ..] = pickle.call(tensor, "_rebuild_tensor_v2")? else {
        return None;
    };
    let &[_, class, storage, ..] = pickle.items(storage)? else {
        return None;
    };
    let dtype = match pickle.text(class)? {
        b"FloatStorage" => DType::F32,
        b"DoubleStorage" => DType::F64,
        b"HalfStorage" => DType::F16,
        b"BFloat16Storage" => DType::BF16,
        b"LongStorage" => DType::I64,
        _ => return None,
    };
    let sizes = |id| {
        pickle
            .items(id)
            .filter(|items| items.len() <= 8)?
            .iter()
            .map(|&size| pickle.size(size))
            .collect::<Option<_>>()
    };
    let [name, storage] =
        [name, storage].map(|id| pickle.text(id).filter(|text| text.len() <= LONGEST_NAME));
    Some(View {
        name: name?,
        storage: storage?,
        dtype,
        offset: pickle.size(offset)?,
        shape: sizes(shape)?,
        strides: sizes(strides)?,
    })
}

fn tensors(
    views: &[View<'_>],
    storages: &Storages<'_>,
    room: &mut usize,
) -> Option<Vec<(String, Tensor)>> {
    let mut tensors = Vec::new();
    for view in views.iter().filter(|view| view.dtype.is_float()) {
        // Checkpoints converted from TensorFlow hold their matrices as transposed views.
        let (shape, transposed) = match (&view.shape[..], &view.strides[..]) {
            (&[length], &[1]) => (vec![length], false),
            (&[rows, columns], &[stride, 1]) if stride == columns => (vec![rows, columns], false),
            (&[rows, columns], &[1, stride]) if stride == rows => (vec![columns, rows], true),
            _ => continue,
        };
        let width = view.dtype.size_in_bytes();
        let size = shape
            .iter()
            .try_fold(width, |size, &length| size.checked_mul(length))
            .filter(|&size| size > 0)?;
        *room = room.checked_sub(size)?;
        let bytes = storages
            .get(view.storage)?
            .get(view.offset.checked_mul(width)?..)?
            .get(..size)?;
        let tensor = Tensor::from_raw_buffer(bytes, view.dtype, &shape, &Device::Cpu).ok()?;
        tensors.push((
            String::from_utf8_lossy(view.name).into(),
            if transposed { tensor.t().ok()? } else { tensor },
        ));
    }
    Some(tensors)
}
