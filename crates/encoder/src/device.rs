//! Where the forward pass runs, and in which arithmetic.

use std::{fmt, str::FromStr};

use litlabel_core::Advice;

/// The arithmetic of the linear layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Single precision.
    #[default]
    F32,
    /// Half precision, on a GPU.
    F16,
    /// Integers, on the CPU.
    Int8,
}

impl FromStr for Precision {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        [Self::F32, Self::F16, Self::Int8]
            .into_iter()
            .find(|known| known.to_string().eq_ignore_ascii_case(name))
            .ok_or("the precisions are int8, f32 and f16")
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::Int8 => "int8",
        })
    }
}

/// Why a device cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum DeviceError {
    #[error("there is no device `{0}`")]
    Unknown(String),

    #[error("this litlabel was built without cuda")]
    BuiltWithoutCuda,

    #[error("this litlabel was built without metal")]
    BuiltWithoutMetal,

    #[error("cannot open {name}\n  {problem}")]
    Unavailable { name: String, problem: String },
}

impl DeviceError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<Advice> {
        let words = match self {
            Self::Unknown(_) => "the devices are cpu, cuda, cuda:N and metal",
            Self::BuiltWithoutCuda => "build it with `make build GPU=cuda`",
            Self::BuiltWithoutMetal => "build it with `make build GPU=metal`",
            Self::Unavailable { .. } => return None,
        };
        Some(Advice::General(words))
    }
}

/// The CPU with this crate's kernels, which is the default, or one of candle's devices.
#[derive(Clone, Debug, Default)]
pub struct Device {
    pub(crate) gpu: Option<candle_core::Device>,
}

impl Device {
    /// Opens `cpu`, `cuda`, `metal`, or one of several GPUs, such as `cuda:1`.
    pub fn open(name: &str) -> Result<Self, DeviceError> {
        let name = name.to_lowercase();
        let (kind, number) = name.split_once(':').unwrap_or((&name, "0"));
        let opened = match (kind, number.parse()) {
            ("cpu", Ok(0)) => return Ok(Self::default()),
            ("cuda", Ok(number)) if cfg!(feature = "cuda") => candle_core::Device::new_cuda(number),
            ("cuda", Ok(_)) => return Err(DeviceError::BuiltWithoutCuda),
            ("metal", Ok(number)) if cfg!(feature = "metal") => {
                candle_core::Device::new_metal(number)
            }
            ("metal", Ok(_)) => return Err(DeviceError::BuiltWithoutMetal),
            _ => return Err(DeviceError::Unknown(name)),
        };
        match opened {
            Ok(gpu) => Ok(Self { gpu: Some(gpu) }),
            Err(error) => Err(DeviceError::Unavailable {
                name,
                problem: error.to_string(),
            }),
        }
    }

    /// Runs the code for GPUs on the CPU, slowly, so that it can be tested anywhere.
    pub fn simulated() -> Self {
        Self {
            gpu: Some(candle_core::Device::Cpu),
        }
    }

    /// Whether it is one of candle's devices.
    pub fn is_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    /// The precision that it has beside [`Precision::F32`].
    pub fn fastest_precision(&self) -> Precision {
        if self.is_gpu() {
            Precision::F16
        } else {
            Precision::Int8
        }
    }
}
