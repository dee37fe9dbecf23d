//! A network's tensors, by name.

use std::collections::BTreeMap;

use candle_core::{Device, Error, Result, Shape, Tensor, Var};

use super::{layer_norm, linear};

/// Named tensors. A clone shares their values.
#[derive(Clone, Debug, Default)]
pub struct Parameters(pub BTreeMap<String, Tensor>);

impl Parameters {
    /// Adds a variable.
    pub fn add(&mut self, name: String, values: Vec<f32>, shape: impl Into<Shape>) -> Result<()> {
        self.0.insert(
            name,
            Var::from_vec(values, shape, &Device::Cpu)?.into_inner(),
        );
        Ok(())
    }

    /// The same values, of which only those with these names get gradients.
    pub fn training_only(&self, trained: impl Fn(&str) -> bool) -> Self {
        Self(
            self.0
                .iter()
                .map(|(name, tensor)| {
                    (
                        name.clone(),
                        if trained(name) {
                            tensor.clone()
                        } else {
                            tensor.detach()
                        },
                    )
                })
                .collect(),
        )
    }

    /// The tensor of that name.
    pub fn get(&self, name: &str) -> Result<&Tensor> {
        self.0
            .get(name)
            .ok_or_else(|| Error::msg(format!("the tensor {name} is missing")))
    }

    fn layer(&self, name: &str) -> Result<(&Tensor, &Tensor)> {
        Ok((
            self.get(&format!("{name}.weight"))?,
            self.get(&format!("{name}.bias"))?,
        ))
    }

    /// Applies the layer that has `name.weight` and `name.bias`.
    pub fn linear(&self, name: &str, x: &Tensor) -> Result<Tensor> {
        let (weight, bias) = self.layer(name)?;
        linear(x, weight, bias)
    }

    pub(super) fn layer_norm(&self, owner: &str, x: &Tensor, epsilon: f32) -> Result<Tensor> {
        let (weight, bias) = self.layer(&format!("{owner}.LayerNorm"))?;
        layer_norm(x, weight, bias, epsilon)
    }
}
