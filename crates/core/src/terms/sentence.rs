//! What the checks of a mention need to know about its whole sentence.
//!
//! Each fact takes a pass over the sentence. It is worked out when first needed and then kept, or a
//! long text with many mentions would take quadratic time.

use std::cell::OnceCell;

use crate::words::{Gap, Words};

/// These may stand between a negation and the term: `without any evidence of`.
const FILLERS: [&str; 8] = [
    "of", "any", "sign", "evidence", "history", "known", "prior", "previous",
];

pub(super) struct SentenceContext<'a> {
    pub words: &'a Words<'a>,
    is_all_capitals: OnceCell<bool>,
    has_capitals: OnceCell<bool>,
    /// For each word, what [`Self::cue_before`] gives.
    cues: OnceCell<Vec<Option<usize>>>,
}

impl<'a> SentenceContext<'a> {
    pub fn new(words: &'a Words<'a>) -> Self {
        Self {
            words,
            is_all_capitals: OnceCell::new(),
            has_capitals: OnceCell::new(),
            cues: OnceCell::new(),
        }
    }

    /// Whether it has several words and no small letter.
    pub fn is_all_capitals(&self) -> bool {
        let text = self.words.text();
        *self
            .is_all_capitals
            .get_or_init(|| !text.contains(char::is_lowercase) && text.contains(' '))
    }

    pub fn has_capitals(&self) -> bool {
        let text = self.words.text();
        *self
            .has_capitals
            .get_or_init(|| text.contains(char::is_uppercase))
    }

    /// The word that could negate the one at `index`: the nearest before it in its clause that is
    /// not one of the [`FILLERS`].
    pub fn cue_before(&self, index: usize) -> Option<usize> {
        if self.opens_clause(index) {
            None
        } else if self.is_filler(index - 1) {
            self.cues.get_or_init(|| self.find_cues())[index]
        } else {
            Some(index - 1)
        }
    }

    fn find_cues(&self) -> Vec<Option<usize>> {
        let count = self.words.all().len();
        let mut cues = Vec::with_capacity(count);
        let mut cue = None;
        for index in 0..count {
            if self.opens_clause(index) {
                cue = None;
            }
            cues.push(cue);
            if !self.is_filler(index) {
                cue = Some(index);
            }
        }
        cues
    }

    fn opens_clause(&self, index: usize) -> bool {
        index == 0 || self.words.all()[index].gap >= Gap::Comma
    }

    fn is_filler(&self, index: usize) -> bool {
        FILLERS.contains(&self.words.form(index))
    }
}
