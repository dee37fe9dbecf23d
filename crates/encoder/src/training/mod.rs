//! A BERT that candle can train, and the operations that it is made of.
//!
//! candle's own fused layer norm and softmax have no backward pass, its dropout cannot be seeded, and
//! composing these from its small operations is four times slower. So each operation here computes its
//! value and its gradients on this crate's kernels, and candle keeps the graph.
//!
//! On the CPU, texts lie end to end as the rows of one matrix, without padding or a mask. Only `gpu` pads.

mod attention;
mod autograd;
mod backbone;
mod dropout;
mod gpu;
mod layers;
mod lengths;
mod parameters;
mod pooling;
mod product;

pub use attention::{attention, mean_attention};
pub use autograd::{Gradients, record, update, with_values};
pub use backbone::Backbone;
pub use dropout::Dropout;
pub use layers::{gelu, layer_norm, linear};
pub use lengths::TextLengths;
pub use parameters::Parameters;
pub use pooling::{pool, pool_first, pool_mean};

#[cfg(test)]
mod tests;
