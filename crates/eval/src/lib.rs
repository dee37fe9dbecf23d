//! Judges predictions. [`Gold`] says what is right, [`evaluate`] measures a run against it, and
//! [`choose_for_review`] picks the articles whose verdicts tell most.
//!
//! ```
//! use litlabel_eval::{Cell, Grid};
//!
//! let cell = |article, gold| Cell { label: 0, article, score: 0.9, predicted: true, gold, term: false };
//! let grid = Grid::new(vec![cell(0, true), cell(1, false)]);
//! assert_eq!(grid.measures().averages["macro_precision"], 0.5);
//! ```

mod bootstrap;
mod confusion;
mod error;
mod gold;
mod marks;
mod measures;
mod precision;
mod ranking;
mod review;
mod stage;
mod statistics;

pub use bootstrap::Resampling;
pub use error::EvalError;
pub use gold::{Gold, GoldPair, LabelName};
pub use marks::{Decision, JudgedPair, evaluate_marks};
pub use measures::{Grid, GridMeasures, Measures};
pub use precision::{Precision, Stratum};
pub use ranking::Cell;
pub use review::{Chosen, ReviewRow, choose_for_review};
pub use stage::{Evaluation, evaluate};
pub use statistics::rank_sum_p;
