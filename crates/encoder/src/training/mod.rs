//! A BERT that candle can train, and the operations that it is made of.
//!
//! candle's own fused layer norm and softmax have no backward pass, its dropout cannot be seeded, and
//! composing these from its small operations is four times slower. So each operation here computes its
//! value and its gradients on this crate's kernels, and candle keeps the graph.
//!
//! Texts lie end to end as the rows of one matrix. There is no padding, so there is no mask to get wrong.

mod attention;
mod bert;
mod gpu;
mod ops;
mod parameters;
mod product;

pub use attention::{attention, attention_shares, pool};
pub use bert::{Backbone, Lengths};
pub use ops::{Dropout, Gradients, gelu, layer_norm, linear, record, update, with_values};
pub use parameters::Parameters;

#[cfg(test)]
mod tests;
