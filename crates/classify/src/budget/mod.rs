//! Embedding costs far more than all else, so each label has a budget of articles to embed.

pub mod cutoffs;
pub mod estimate;
pub mod limit;
pub mod paid;
pub mod quota;
