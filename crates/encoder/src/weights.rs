//! A checkpoint's tensors, under today's names whichever it was saved with.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use candle_core::{DType, Device, Tensor};

use crate::{ModelError, torch};

pub(crate) const SAFETENSORS_FILE: &str = "model.safetensors";
const PYTORCH_FILE: &str = "pytorch_model.bin";

pub(crate) struct Weights {
    path: PathBuf,
    tensors: HashMap<String, Tensor>,
}

impl Weights {
    /// The file that holds a model's weights.
    pub fn file(folder: &Path) -> Result<PathBuf, ModelError> {
        for name in [SAFETENSORS_FILE, PYTORCH_FILE] {
            let path = folder.join(name);
            if path.exists() {
                return Ok(path);
            }
        }
        let problem = format!("it has neither {SAFETENSORS_FILE} nor {PYTORCH_FILE}");
        Err(ModelError::new(folder, problem))
    }

    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let path = Self::file(folder)?;
        let stored = if path.ends_with(SAFETENSORS_FILE) {
            candle_core::safetensors::load(&path, &Device::Cpu)
                .map_err(|error| ModelError::new(&path, error))?
        } else {
            let file = fs::read(&path).map_err(|error| ModelError::new(&path, error))?;
            let problem = "it is cut off, or is not a dictionary of tensors";
            torch::read(&file).ok_or_else(|| ModelError::new(&path, problem))?
        };
        let tensors = stored
            .into_iter()
            .map(|(name, tensor)| (modern_name(&name), tensor))
            .collect();
        Ok(Self { path, tensors })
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
        let fits = |found: &[usize]| found.len() == 2 && found[0] >= rows && found[1] == width;
        self.take_if(name, &[rows, width], fits)
    }

    fn take_if(
        &mut self,
        name: &str,
        shape: &[usize],
        fits: impl Fn(&[usize]) -> bool,
    ) -> Result<Vec<f32>, ModelError> {
        let error =
            |problem: &str| ModelError::new(&self.path, format!("the tensor {name} {problem}"));
        let Some(tensor) = self.tensors.remove(name) else {
            return Err(error("is missing"));
        };
        let found = tensor.dims();
        if !fits(found) {
            return Err(error(&format!(
                "has the shape {found:?}, where {shape:?} is needed"
            )));
        }
        let values =
            values_of(&tensor).map_err(|cause| error(&format!("cannot be read: {cause}")))?;
        // Unlike `all`, a fold never stops early, so it compiles to vector instructions.
        let finite = values
            .iter()
            .fold(true, |finite, value| finite & value.is_finite());
        if !finite {
            return Err(error("holds values that are not numbers"));
        }
        Ok(values)
    }
}

fn modern_name(name: &str) -> String {
    name.strip_prefix("bert.")
        .unwrap_or(name)
        .replace("LayerNorm.gamma", "LayerNorm.weight")
        .replace("LayerNorm.beta", "LayerNorm.bias")
}

fn values_of(tensor: &Tensor) -> candle_core::Result<Vec<f32>> {
    tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1()
}
