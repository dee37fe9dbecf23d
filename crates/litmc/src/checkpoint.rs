//! All that training needs in order to go on, in one safetensors file that is replaced as a whole.

use std::{collections::HashMap, error::Error, fs, path::Path};

use candle_core::{Device, Tensor};
use litlabel_core::Advice;
use litlabel_encoder::training::{Parameters, update};
use litlabel_store::Epoch;
use serde::{Deserialize, Serialize};

use crate::{TrainError, optimizer::AdamW};

/// The tensor whose bytes are the [`TrainingState`] as JSON.
const STATE_TENSOR: &str = "position";
// A variable has up to four tensors in the file, under these prefixes.
const BEST: &str = "best/";
const CURRENT: &str = "now/";
const FIRST_MOMENT: &str = "0/";
const SECOND_MOMENT: &str = "1/";

/// How far training has come. Every random choice follows from this and the seed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TrainingState {
    /// Whether the labels' modules are trained alone by now.
    pub per_label: bool,
    /// The finished epochs of this stage.
    pub epoch: usize,
    /// The finished steps of this epoch.
    pub step: usize,
    /// The sum of their losses, each divided by the epoch's number of steps.
    pub loss_sum: f64,
    /// The time that they took.
    pub seconds: f64,
    /// Each label's dev loss with the best values so far.
    pub best_losses: Vec<f32>,
    /// For each label, the epochs since then.
    #[serde(rename = "stale")]
    pub epochs_since_best: Vec<usize>,
    pub curve: Vec<Epoch>,
}

/// Copies of some variables' values, by name.
pub(crate) type Snapshot = HashMap<String, Tensor>;

/// Overwrites a variable with saved values.
pub(crate) fn restore(variable: &Tensor, saved: &Tensor) -> candle_core::Result<()> {
    let saved = saved.flatten_all()?.to_vec1::<f32>()?;
    update(variable, |values| {
        for (value, saved) in values.iter_mut().zip(saved) {
            *value = saved;
        }
    })
}

pub(crate) struct Checkpoint {
    pub state: TrainingState,
    tensors: HashMap<String, Tensor>,
}

impl Checkpoint {
    pub fn save(
        path: &Path,
        state: &TrainingState,
        parameters: &Parameters,
        optimizer: &AdamW,
        best: &Snapshot,
    ) -> Result<(), TrainError> {
        let json = serde_json::to_vec(state).expect("the state is plain data");
        let mut tensors = HashMap::new();
        tensors.insert(STATE_TENSOR.to_owned(), Tensor::new(json, &Device::Cpu)?);
        for (name, tensor) in best {
            tensors.insert(format!("{BEST}{name}"), tensor.clone());
        }
        for (name, variable) in &optimizer.variables {
            let first_moment = Tensor::new(&variable.first_moment[..], &Device::Cpu)?;
            let second_moment = Tensor::new(&variable.second_moment[..], &Device::Cpu)?;
            tensors.insert(format!("{CURRENT}{name}"), parameters.get(name)?.clone());
            tensors.insert(format!("{FIRST_MOMENT}{name}"), first_moment);
            tensors.insert(format!("{SECOND_MOMENT}{name}"), second_moment);
        }
        let partial = path.with_extension("partial");
        candle_core::safetensors::save(&tensors, &partial)?;
        fs::File::open(&partial)?.sync_all()?;
        Ok(fs::rename(partial, path)?)
    }

    /// Gives `None` if there is no such file.
    pub fn load(path: &Path) -> Result<Option<Self>, TrainError> {
        if !path.exists() {
            return Ok(None);
        }
        Self::read(path)
            .map(Some)
            .map_err(|problem| TrainError::Damaged {
                path: path.into(),
                problem: problem.to_string(),
                advice: Some(Advice::General("remove it to train from the start")),
            })
    }

    fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut tensors = candle_core::safetensors::load(path, &Device::Cpu)?;
        let json = tensors.remove(STATE_TENSOR).ok_or("it has no position")?;
        let state = serde_json::from_slice(&json.to_vec1::<u8>()?)?;
        Ok(Self { state, tensors })
    }

    /// Sets the values and the moments, and returns the best values.
    pub fn resume(
        self,
        parameters: &Parameters,
        optimizer: &mut AdamW,
    ) -> candle_core::Result<Snapshot> {
        // A variable that is frozen by now has only its best values in the file.
        let best = self.with_prefix(BEST);
        for (name, saved) in best.iter().chain(&self.with_prefix(CURRENT)) {
            restore(parameters.get(name)?, saved)?;
        }
        for (name, variable) in &mut optimizer.variables {
            if let Some(saved) = self.tensors.get(&format!("{FIRST_MOMENT}{name}")) {
                variable.first_moment = saved.to_vec1()?;
            }
            if let Some(saved) = self.tensors.get(&format!("{SECOND_MOMENT}{name}")) {
                variable.second_moment = saved.to_vec1()?;
            }
        }
        Ok(best)
    }

    fn with_prefix(&self, prefix: &str) -> Snapshot {
        let mut snapshot = Snapshot::new();
        for (name, tensor) in &self.tensors {
            if let Some(variable) = name.strip_prefix(prefix) {
                snapshot.insert(variable.into(), tensor.clone());
            }
        }
        snapshot
    }
}
