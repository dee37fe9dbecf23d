//! A checkpoint's tensors, under today's names whichever it was saved with.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use candle_core::{DType, Device, Tensor};

use crate::{ModelError, torch};

pub(crate) struct Weights {
    path: PathBuf,
    tensors: HashMap<String, Tensor>,
}

impl Weights {
    pub fn file(folder: &Path) -> Result<PathBuf, ModelError> {
        let mut paths = ["model.safetensors", "pytorch_model.bin"]
            .into_iter()
            .map(|name| folder.join(name));
        let missing = || {
            ModelError::new(
                folder,
                "it has neither model.safetensors nor pytorch_model.bin",
            )
        };
        paths.find(|path| path.exists()).ok_or_else(missing)
    }

    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let path = Self::file(folder)?;
        let tensors = if path.ends_with("model.safetensors") {
            candle_core::safetensors::load(&path, &Device::Cpu)
                .map(Vec::from_iter)
                .map_err(|error| error.to_string())
        } else {
            let file = std::fs::read(&path).map_err(|error| error.to_string());
            file.and_then(|file| {
                torch::read(&file).ok_or("it is cut off, or is not a dictionary of tensors".into())
            })
        };
        let modern = |name: &str| {
            let name = name.strip_prefix("bert.").unwrap_or(name);
            name.replace("LayerNorm.gamma", "LayerNorm.weight")
                .replace("LayerNorm.beta", "LayerNorm.bias")
        };
        let tensors = tensors.map_err(|error| ModelError::new(&path, error))?;
        Ok(Self {
            tensors: tensors
                .into_iter()
                .map(|(name, tensor)| (modern(&name), tensor))
                .collect(),
            path,
        })
    }

    /// Removes a tensor of exactly this shape, and returns its values in row-major order.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        self.take_if(name, shape, |found| found == shape)
    }

    /// Removes a table of `width` columns and at least `rows` rows.
    pub fn take_table(
        &mut self,
        name: &str,
        rows: usize,
        width: usize,
    ) -> Result<Vec<f32>, ModelError> {
        self.take_if(
            name,
            &[rows, width],
            |found| matches!(*found, [height, columns] if height >= rows && columns == width),
        )
    }

    fn take_if(
        &mut self,
        name: &str,
        shape: &[usize],
        fits: impl Fn(&[usize]) -> bool,
    ) -> Result<Vec<f32>, ModelError> {
        let problem =
            |problem: String| ModelError::new(&self.path, format!("the tensor {name} {problem}"));
        let tensor = self
            .tensors
            .remove(name)
            .ok_or_else(|| problem("is missing".into()))?;
        if !fits(tensor.dims()) {
            return Err(problem(format!(
                "has the shape {:?}, where {shape:?} is needed",
                tensor.dims()
            )));
        }
        let values = tensor
            .to_dtype(DType::F32)
            .and_then(|tensor| tensor.flatten_all()?.to_vec1::<f32>());
        let values = values.map_err(|error| problem(format!("cannot be read: {error}")))?;
        if values
            .iter()
            .fold(true, |finite, value| finite & value.is_finite())
        {
            Ok(values)
        } else {
            Err(problem("holds values that are not numbers".into()))
        }
    }
}
