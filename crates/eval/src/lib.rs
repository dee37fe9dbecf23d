//! Judges predictions. [`Gold`] says what is right, [`evaluate`] stores a run's measures with it, and
//! [`choose_for_review`] picks the articles whose verdicts tell most.
//!
//! ```
//! use litlabel_eval::{Cell, Grid};
//!
//! let cell = |article, gold| Cell { label: 0, article, score: 0.9, predicted: true, gold, term: false };
//! let grid = Grid::new(vec![cell(0, true), cell(1, false)]);
//! assert_eq!(grid.average("macro_precision"), 0.5);
//! ```

mod gold;
mod measures;
mod precision;
mod review;
mod stage;
mod statistics;

pub use gold::Gold;
pub use measures::{Cell, Grid};
pub use precision::{Precision, Stratum};
pub use review::{Chosen, choose_for_review};
pub use stage::{Evaluation, Resampling, evaluate, evaluate_marks};
pub use statistics::rank_sum_p;

/// A failure to evaluate.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant is")]
pub enum EvalError {
    #[error(transparent)]
    Store(#[from] litlabel_store::StoreError),

    #[error(
        "none of the run's articles is known to deserve its label, so there is nothing to measure\n  \
         help: give `--gold FILE`, or estimate the quality with `litlabel backtest` or `litlabel review`"
    )]
    NoGold,
}
