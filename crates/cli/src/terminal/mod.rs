//! Who is told what: results on standard output, and progress, warnings and errors on standard error.

pub mod advice;
pub mod console;
pub mod failure;
mod progress;
pub mod streams;
