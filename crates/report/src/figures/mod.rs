//! The figures, each from what the workspace has. One that lacks its data is left out.

mod density;
mod label;
mod precision_recall;
mod run;

pub(crate) use label::label_figures;
pub(crate) use run::run_figures;
