//! BERT over tensors that have the names of Hugging Face's checkpoints.

use std::{fs, path::Path};

use candle_core::{DType, Device, Result, Tensor};

use super::{Dropout, Parameters, attention, gelu, gpu::Layers, pool};
use crate::{BertEncoder, ModelError, Precision, weights::Weights};

/// How many tokens each text of a batch has.
#[derive(Clone, Debug)]
pub struct Lengths(pub Vec<usize>);

impl Lengths {
    /// Of these texts.
    pub fn of(texts: &[Vec<u32>]) -> Self {
        Self(texts.iter().map(Vec::len).collect())
    }

    /// Each text's first row, and its number of rows.
    pub fn spans(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().scan(0, |next, &length| {
            Some((std::mem::replace(next, *next + length), length))
        })
    }

    /// The mean of each text's rows.
    pub fn mean(&self, x: &Tensor) -> Result<Tensor> {
        self.pooled(x, |_, length| 1.0 / length as f32)
    }

    /// Each text's first row.
    pub fn first(&self, x: &Tensor) -> Result<Tensor> {
        self.pooled(x, |place, _| f32::from(place == 0))
    }

    fn pooled(&self, x: &Tensor, share: fn(usize, usize) -> f32) -> Result<Tensor> {
        let shares: Vec<_> = self
            .0
            .iter()
            .flat_map(|&length| (0..length).map(move |place| share(place, length)))
            .collect();
        pool(
            &Tensor::from_vec(shares, (x.dim(0)?, 1), &Device::Cpu)?,
            x,
            self,
        )
    }
}

/// A checkpoint as something to train.
#[derive(Clone, Copy)]
pub struct Backbone<'a>(pub &'a BertEncoder);

impl<'a> Backbone<'a> {
    /// Whether a tensor of this name is part of a backbone.
    pub fn owns(name: &str) -> bool {
        name.starts_with("embeddings.") || name.starts_with("encoder.")
    }

    /// The checkpoint's tensors, as variables.
    pub fn parameters(self) -> std::result::Result<Parameters, ModelError> {
        let (sizes, folder) = (&self.0.settings.dimensions, &self.0.folder);
        let (width, inner, mut weights) = (
            sizes.hidden_size,
            sizes.intermediate_size,
            Weights::load(folder)?,
        );
        let mut parameters = Parameters::default();
        let mut add = |name: String, values: Vec<f32>, shape: Vec<usize>| {
            parameters
                .add(name, values, shape)
                .map_err(|error| ModelError::new(folder, error))
        };
        for (table, rows) in [
            ("word", self.0.tokens()?.vocabulary_size()),
            ("position", sizes.max_position_embeddings),
            ("token_type", 1),
        ] {
            let name = format!("embeddings.{table}_embeddings.weight");
            let values = weights.take_table(&name, rows, width)?;
            let shape = vec![values.len() / width, width];
            add(name, values, shape)?;
        }
        let mut layers = vec![("embeddings.LayerNorm".to_owned(), vec![width])];
        for layer in 0..sizes.num_hidden_layers {
            let squares = [
                "attention.self.query",
                "attention.self.key",
                "attention.self.value",
                "attention.output.dense",
            ]
            .map(|part| (part, vec![width, width]));
            let norms =
                ["attention.output.LayerNorm", "output.LayerNorm"].map(|part| (part, vec![width]));
            let parts = squares.into_iter().chain(norms).chain([
                ("intermediate.dense", vec![inner, width]),
                ("output.dense", vec![width, inner]),
            ]);
            layers.extend(
                parts.map(|(part, shape)| (format!("encoder.layer.{layer}.{part}"), shape)),
            );
        }
        for (layer, shape) in layers {
            for (name, shape) in [
                (format!("{layer}.weight"), &shape[..]),
                (format!("{layer}.bias"), &shape[..1]),
            ] {
                let values = weights.take(&name, shape)?;
                add(name, values, shape.into())?;
            }
        }
        Ok(parameters)
    }

    /// Writes a checkpoint with these values, which any reader of Hugging Face's layout can open.
    pub fn save(self, parameters: &Parameters, folder: &Path) -> Result<()> {
        for name in [
            "config.json",
            "tokenizer.json",
            "tokenizer_config.json",
            "vocab.txt",
            "sentence_bert_config.json",
        ] {
            if self.0.folder.join(name).exists() {
                fs::write(folder.join(name), fs::read(self.0.folder.join(name))?)?;
            }
        }
        let own = parameters
            .0
            .iter()
            .filter(|(name, _)| Self::owns(name))
            .map(|(name, tensor)| (name.as_str(), tensor.clone()));
        candle_core::safetensors::save(&own.collect(), folder.join("model.safetensors"))
    }

    fn on_gpu(self, parameters: &Parameters) -> Result<Option<Layers<'a>>> {
        let dtype = if self.0.precision == Precision::F16 {
            DType::F16
        } else {
            DType::F32
        };
        let place = |device| Layers::new(&self.0.settings.dimensions, (device, dtype), parameters);
        self.0.device.0.as_ref().map(place).transpose()
    }

    /// The same values, frozen, with the layers' moved to the GPU once and for all.
    pub(crate) fn place(self, parameters: Parameters) -> Result<Parameters> {
        let mut frozen = parameters.training_only(|_| false);
        frozen.0.extend(
            self.on_gpu(&frozen)?
                .into_iter()
                .flat_map(|layers| layers.into_parameters().0),
        );
        Ok(frozen)
    }

    /// The last layer's vector of every token.
    pub fn forward(
        self,
        parameters: &Parameters,
        texts: &[Vec<u32>],
        dropout: &mut Dropout,
    ) -> Result<Tensor> {
        let (sizes, lengths) = (&self.0.settings.dimensions, Lengths::of(texts));
        let look_up = |table: &str, ids: Vec<u32>| {
            parameters
                .get(&format!("embeddings.{table}_embeddings.weight"))?
                .index_select(&Tensor::new(ids, &Device::Cpu)?, 0)
        };
        let positions: Vec<_> = lengths
            .0
            .iter()
            .flat_map(|&length| 0..length as u32)
            .collect();
        let x = (look_up("word", texts.concat())?
            + look_up("token_type", vec![0; positions.len()])?
            + look_up("position", positions)?)?;
        let mut x =
            dropout.apply(&parameters.layer_norm("embeddings", &x, sizes.layer_norm_eps)?)?;
        if let Some(layers) = self.on_gpu(parameters)? {
            return layers.forward(&x, &lengths, dropout);
        }
        for layer in 0..sizes.num_hidden_layers {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let residual = |owner: &str, inner: &Tensor, x: &Tensor, dropout: &mut Dropout| {
                let change =
                    dropout.apply(&parameters.linear(&name(&format!("{owner}.dense")), inner)?)?;
                parameters.layer_norm(&name(owner), &(change + x)?, sizes.layer_norm_eps)
            };
            let [queries, keys, values] = ["query", "key", "value"]
                .map(|part| parameters.linear(&name(&format!("attention.self.{part}")), &x));
            let context = attention(
                [&queries?, &keys?, &values?],
                &lengths,
                sizes.num_attention_heads,
                dropout,
            )?;
            x = residual("attention.output", &context, &x, dropout)?;
            x = residual(
                "output",
                &gelu(&parameters.linear(&name("intermediate.dense"), &x)?)?,
                &x,
                dropout,
            )?;
        }
        Ok(x)
    }
}
