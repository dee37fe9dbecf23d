//! The interface between a model and its users, over plain vectors: no caller sees a tensor.

use crate::Progress;

/// Turns texts into vectors. A text's vector does not depend on the texts beside it.
pub trait Encoder: Sync {
    /// The model as the user named it.
    fn name(&self) -> &str;

    /// Differs whenever a vector could: weights, tokenizer, pooling, truncation, precision.
    fn fingerprint(&self) -> &str;

    /// The length of a vector.
    fn width(&self) -> usize;

    /// One vector per text. `progress` advances by the texts of each finished batch.
    fn encode(&self, texts: &[&str], progress: &dyn Progress) -> Result<Vectors, EncodeError>;

    /// A label's vector, if the model's recipe makes it in another way than a sentence's.
    fn encode_label(&self, _name: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        Ok(None)
    }

    /// An article's vector, if the model's recipe has another one than the mean of its sentences'.
    fn encode_article(&self, _text: &str) -> Result<Option<Vec<f32>>, EncodeError> {
        Ok(None)
    }
}

/// The vectors of some texts, one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vectors {
    /// [`Encoder::width`] values for each text.
    pub values: Vec<f32>,
    /// How many texts were cut at the model's length limit.
    pub truncated: usize,
}

/// A model's failure, as its own error type describes it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct EncodeError(pub Box<dyn std::error::Error + Send + Sync>);

/// The dot product, which for unit vectors is their cosine.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler use vector instructions without reordering additions.
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = [0.0; 16];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales to unit length. A vector of zeros stays as it is.
pub fn normalize(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}
