//! PyTorch's checkpoints from before 2020, which are no zip archives.
//!
//! After a magic number come four pickles (a version, the system, the tensors, and the keys of their
//! storages), and then each storage behind its length. candle's parser builds plain data from a pickle
//! and never calls what it names, so a checkpoint cannot run code.

use std::{collections::HashMap, path::Path};

use candle_core::{
    Device, Error, Result, Tensor,
    pickle::{Object, Stack, TensorInfo},
};

/// The pickle of the magic number, which is too long for the parser.
pub(crate) const MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

pub(crate) fn read(file: &[u8]) -> Result<Vec<(String, Tensor)>> {
    let damaged = || Error::msg("it is cut off, or is not a dictionary of tensors");
    let mut rest = file.strip_prefix(MAGIC).ok_or_else(damaged)?;
    let mut next = || {
        let mut stack = Stack::empty();
        stack.read_loop(&mut rest)?;
        stack.finalize()
    };
    let [_, _, Object::Dict(entries), Object::List(keys)] = [next()?, next()?, next()?, next()?] else {
        return Err(damaged());
    };
    let tensors =
        entries.into_iter().filter_map(|(name, value)| value.into_tensor_info(name, Path::new("")).transpose());
    let tensors = tensors.collect::<Result<Vec<_>>>()?;

    let mut storages = HashMap::new();
    for key in keys {
        let path = format!("/{}", key.unicode().map_err(|_| damaged())?);
        let dtype = tensors.iter().find(|tensor| tensor.path == path).ok_or_else(damaged)?.dtype;
        let (length, after) = rest.split_first_chunk().ok_or_else(damaged)?;
        rest = after;
        let bytes = (u64::from_le_bytes(*length) as usize).saturating_mul(dtype.size_in_bytes());
        storages.insert(path, rest.split_off(..bytes).ok_or_else(damaged)?);
    }

    let tensor = |TensorInfo { name, dtype, layout, path, .. }: TensorInfo| {
        // Checkpoints converted from TensorFlow hold their matrices as transposed views.
        let transposed = !layout.is_contiguous();
        let stored = if transposed { layout.transpose(0, 1)? } else { layout };
        let size = stored.dims().iter().try_fold(dtype.size_in_bytes(), |size, &dim| size.checked_mul(dim));
        let bytes = storages.get(&path).and_then(|bytes| bytes.get(stored.start_offset()..)?.get(..size?));
        let tensor = Tensor::from_raw_buffer(
            bytes.filter(|_| stored.is_contiguous()).ok_or_else(damaged)?,
            dtype,
            stored.dims(),
            &Device::Cpu,
        )?;
        Ok((name, if transposed { tensor.transpose(0, 1)? } else { tensor }))
    };
    // The buffer of position ids is an expanded view, and no weight.
    tensors.into_iter().filter(|tensor| tensor.dtype.is_float()).map(tensor).collect()
}
