//! Splits a batch into pieces, each of which one thread takes through the whole network.
//!
//! The split depends on the texts' lengths alone, so the number of threads changes no result.

use litlabel_encoder::Device;

/// Enough tokens to pay for packing the weights, and few enough for BERT-base's activations to fit in 2 GB.
const CPU_PIECE_TOKENS: usize = 1024;
/// More, since the weights are copied to a GPU for each piece.
const GPU_PIECE_TOKENS: usize = 8192;

/// Consecutive pieces of about equally many texts. Their number is even where it can be, for two cores.
pub(crate) fn pieces<'a, T>(
    texts: &'a [T],
    token_count: impl Fn(&T) -> usize,
    device: &Device,
) -> Vec<&'a [T]> {
    let piece_tokens = if device.is_gpu() {
        GPU_PIECE_TOKENS
    } else {
        CPU_PIECE_TOKENS
    };
    let tokens: usize = texts.iter().map(token_count).sum();
    let count = tokens
        .div_ceil(piece_tokens)
        .next_multiple_of(2)
        .min(texts.len());
    let start = |piece: usize| piece * texts.len() / count;
    (0..count)
        .map(|piece| &texts[start(piece)..start(piece + 1)])
        .collect()
}
