//! Every method but `auto`: matching terms, and the zero-shot paper's ZSL, LWS and WSL.

pub mod candidate_scorer;
pub mod scorer;
pub mod weak;
mod weak_classifier;
mod weak_labels;
pub mod windows;
