//! A text that has been split into words.

use std::ops::Range;

use super::stop_words::is_stop_word;

/// A text with its words.
#[derive(Clone, Debug)]
pub struct Words<'t> {
    pub(super) text: &'t str,
    /// The base forms end to end, so that `health care` is `healthcare`. Only two numbers have a
    /// space between them.
    pub(super) normal_form: String,
    pub(super) words: Vec<Word>,
}

/// One word of a text.
#[derive(Clone, Debug)]
pub struct Word {
    /// Where it stands in the text.
    pub span: Range<usize>,
    /// What parts it from the word before.
    pub gap: Gap,
    /// Where its base form stands in the normal form.
    pub(crate) form: Range<usize>,
}

/// What stands between two words, from the closest tie to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing, as in `IL6` or `TNFα`.
    None,
    /// A hyphen.
    Hyphen,
    /// A space, a bracket or a slash.
    Space,
    /// A comma and a space.
    Comma,
    /// A colon or a semicolon, and a space.
    ClauseBreak,
}

impl<'t> Words<'t> {
    /// The text as it was given.
    pub fn text(&self) -> &'t str {
        self.text
    }

    /// The words, in order.
    pub fn all(&self) -> &[Word] {
        &self.words
    }

    /// The base form of the word at an index: lower case, singular and in American spelling. It is
    /// empty past the last word.
    pub fn form(&self, index: usize) -> &str {
        self.words
            .get(index)
            .map_or("", |word| &self.normal_form[word.form.clone()])
    }

    /// Each word's base form.
    pub fn forms(&self) -> impl Iterator<Item = &str> {
        (0..self.words.len()).map(|index| self.form(index))
    }

    /// The word at an index, as the text spells it.
    pub fn spelling(&self, index: usize) -> &'t str {
        &self.text[self.words[index].span.clone()]
    }

    /// Where a run of words stands in the text.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    /// The base forms that mean something. A capital on its own, as in `vitamin A`, is no stop word.
    pub fn content_forms(&self) -> impl Iterator<Item = &str> {
        let is_letter_name = |index: usize| index > 0 && matches!(self.spelling(index), "A" | "I");
        let kept = self
            .forms()
            .enumerate()
            .filter(move |&(index, form)| !is_stop_word(form) || is_letter_name(index));
        kept.map(|(_, form)| form)
    }

    /// The base forms end to end, which two spellings of one term have in common.
    pub fn normal_form(&self) -> &str {
        &self.normal_form
    }
}
