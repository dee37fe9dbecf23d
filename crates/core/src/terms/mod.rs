//! Finds many terms in one pass over a sentence.
//!
//! ```
//! use litlabel_core::{terms::{Term, TermFinder}, words::Words};
//!
//! let finder = TermFinder::new([Term::new("Injuries, Brain", &[])])?;
//! let words = Words::of("Two brain-injury cases");
//! assert_eq!(words.span(&finder.find(&words)[0].words), 4..16);
//! # Ok::<(), litlabel_core::terms::TooManyTerms>(())
//! ```

mod context;
mod finder;
mod longer;
mod mention;
mod opposites;
mod pattern;
mod sentence;

pub use finder::{Term, TermFinder, TooManyTerms};
pub use longer::add_longer_terms;
pub use mention::{Denial, Mention};
pub use opposites::{Opposite, opposites};

#[cfg(test)]
mod tests;
