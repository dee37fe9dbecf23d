//! All that training needs in order to go on, in one file that is replaced as a whole.

use std::{collections::HashMap, fs, path::Path};

use candle_core::{Device, Tensor};
use litlabel_encoder::training::{Parameters, update};
use litlabel_store::Epoch;
use serde::{Deserialize, Serialize};

use crate::{TrainError, optimizer::Optimizer};

const POSITION: &str = "position";

/// How far training has come. Every random choice follows from this and the seed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    /// Whether the labels' modules are trained alone by now.
    pub per_label: bool,
    pub epoch: usize,
    /// Within the epoch.
    pub step: usize,
    pub loss_sum: f64,
    pub seconds: f64,
    /// Each label's dev loss with the best values so far.
    pub best_losses: Vec<f32>,
    /// For each label, the epochs since then.
    pub stale: Vec<usize>,
    pub curve: Vec<Epoch>,
}

/// Values by their tensor's name.
pub(crate) type Values = HashMap<String, Tensor>;

pub(crate) fn restore(parameters: &Parameters, values: &Values) -> candle_core::Result<()> {
    values.iter().try_for_each(|(name, tensor)| {
        let values = tensor.flatten_all()?.to_vec1::<f32>()?;
        update(parameters.get(name)?, |own| {
            own.iter_mut()
                .zip(values)
                .for_each(|(own, value)| *own = value)
        })
    })
}

pub(crate) fn save(
    path: &Path,
    position: &Position,
    parameters: &Parameters,
    optimizer: &Optimizer,
    best: &Values,
) -> Result<(), TrainError> {
    let json = serde_json::to_vec(position).expect("a position is plain data");
    let mut tensors = HashMap::from([(POSITION.to_owned(), Tensor::new(json, &Device::Cpu)?)]);
    tensors.extend(
        best.iter()
            .map(|(name, tensor)| (format!("best/{name}"), tensor.clone())),
    );
    for (name, slot) in &optimizer.slots {
        tensors.insert(format!("now/{name}"), parameters.get(name)?.clone());
        for (number, moment) in slot.moments.iter().enumerate() {
            tensors.insert(
                format!("{number}/{name}"),
                Tensor::new(&moment[..], &Device::Cpu)?,
            );
        }
    }
    let partial = path.with_extension("partial");
    candle_core::safetensors::save(&tensors, &partial)?;
    fs::File::open(&partial)?.sync_all()?;
    Ok(fs::rename(partial, path)?)
}

pub(crate) struct Checkpoint {
    pub position: Position,
    tensors: Values,
}

impl Checkpoint {
    /// None if there is none.
    pub fn load(path: &Path) -> Result<Option<Self>, TrainError> {
        if !path.exists() {
            return Ok(None);
        }
        let read = || -> Result<_, Box<dyn std::error::Error>> {
            let mut tensors = candle_core::safetensors::load(path, &Device::Cpu)?;
            let position = serde_json::from_slice(
                &tensors
                    .remove(POSITION)
                    .ok_or("it has no position")?
                    .to_vec1::<u8>()?,
            )?;
            Ok(Self { position, tensors })
        };
        read().map(Some).map_err(|problem| {
            TrainError::damaged(path)(format!(
                "{problem}\n  help: remove it to train from the start"
            ))
        })
    }

    fn under(&self, prefix: &str) -> Values {
        self.tensors
            .iter()
            .filter_map(|(name, tensor)| Some((name.strip_prefix(prefix)?.into(), tensor.clone())))
            .collect()
    }

    /// Sets the values and the moments, and returns the best values.
    pub fn resume(
        self,
        parameters: &Parameters,
        optimizer: &mut Optimizer,
    ) -> candle_core::Result<Values> {
        let best = self.under("best/");
        restore(parameters, &best)?;
        restore(parameters, &self.under("now/"))?;
        for (name, slot) in &mut optimizer.slots {
            for (number, moment) in slot.moments.iter_mut().enumerate() {
                if let Some(stored) = self.tensors.get(&format!("{number}/{name}")) {
                    *moment = stored.to_vec1()?;
                }
            }
        }
        Ok(best)
    }
}
