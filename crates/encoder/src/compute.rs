//! Where the forward pass runs, and in which arithmetic.

use std::{fmt, str::FromStr};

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
        let mut all = [Self::F32, Self::F16, Self::Int8].into_iter();
        all.find(|known| known.to_string().eq_ignore_ascii_case(name))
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

/// The CPU with this crate's kernels, which is the default, or one of candle's devices.
#[derive(Clone, Debug, Default)]
pub struct Device(pub(crate) Option<candle_core::Device>);

impl Device {
    /// Opens `cpu`, `cuda`, `metal`, or one of several GPUs, such as `cuda:1`.
    pub fn open(name: &str) -> Result<Self, String> {
        let name = name.to_lowercase();
        let (kind, number) = name.split_once(':').unwrap_or((&name, "0"));
        let opened = match (kind, number.parse()) {
            ("cpu", Ok(0)) => return Ok(Self(None)),
            ("cuda", Ok(number)) => {
                cfg!(feature = "cuda").then(|| candle_core::Device::new_cuda(number))
            }
            ("metal", Ok(number)) => {
                cfg!(feature = "metal").then(|| candle_core::Device::new_metal(number))
            }
            _ => {
                return Err(format!(
                    "there is no device `{name}`\n  help: the devices are cpu, cuda, cuda:N and metal"
                ));
            }
        };
        let missing = || {
            format!(
                "this litlabel was built without {kind}\n  help: build it with `make build GPU={kind}`"
            )
        };
        let device = opened
            .ok_or_else(missing)?
            .map_err(|error| format!("cannot open {name}\n  {error}"))?;
        Ok(Self(Some(device)))
    }

    /// Runs the code for GPUs on the CPU, slowly, so that it can be tested anywhere.
    pub fn simulated() -> Self {
        Self(Some(candle_core::Device::Cpu))
    }

    /// The precisions that it has, the fastest first.
    pub fn precisions(&self) -> [Precision; 2] {
        [
            if self.0.is_some() {
                Precision::F16
            } else {
                Precision::Int8
            },
            Precision::F32,
        ]
    }
}
