//! Splits text into words that compare equal across case, number, spelling and accents.
//!
//! ```
//! let words = litlabel_core::words::Words::of("TNF-α in Crohn's tumours");
//! assert_eq!(words.forms().collect::<Vec<_>>(), ["tnf", "alpha", "in", "crohn", "tumor"]);
//! ```

mod forms;
mod split;

use std::{collections::HashSet, ops::Range, sync::LazyLock};

/// A text with its words.
#[derive(Clone, Debug)]
pub struct Words<'t> {
    text: &'t str,
    /// The base forms end to end, so that `health care` is `healthcare`. Only numbers have a space between them.
    joined: String,
    words: Vec<Word>,
}

/// One word of a text.
#[derive(Clone, Debug)]
pub struct Word {
    /// Where it stands in the text.
    pub span: Range<usize>,
    /// What parts it from the word before.
    pub gap: Gap,
    /// Where its base form stands among the joined ones.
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
    Stop,
}

impl<'t> Words<'t> {
    /// Greek letters and signs are spelled out, digits part from letters, and a possessive `'s` goes.
    pub fn of(text: &'t str) -> Self {
        split::split(text)
    }

    /// The text as it was given.
    pub fn text(&self) -> &'t str {
        self.text
    }

    /// The words, in order.
    pub fn all(&self) -> &[Word] {
        &self.words
    }

    /// The base form of the word at an index; empty past the last.
    pub fn form(&self, index: usize) -> &str {
        self.words
            .get(index)
            .map_or("", |word| &self.joined[word.form.clone()])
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

    /// What two spellings of one term have in common.
    pub fn normal_form(&self) -> &str {
        &self.joined
    }
}

/// `Brain Injuries, Traumatic` as `Traumatic Brain Injuries`.
pub fn uninverted(term: &str) -> String {
    term.rsplit(", ").collect::<Vec<_>>().join(" ")
}

/// Whether a word in lower case is too common to mean anything.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lines = include_str!("../../stop-words.txt")
            .lines()
            .filter(|line| !line.starts_with('#'));
        lines.flat_map(str::split_whitespace).collect()
    });
    WORDS.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(text: &str) -> String {
        Words::of(text).normal_form().into()
    }

    #[test]
    fn number_spelling_and_punctuation_do_not_matter() {
        for (one, other) in [
            (
                "Injuries Abscesses Viruses Diseases Reflexes",
                "injury abscess virus disease reflex",
            ),
            (
                "Neuroses Larvae Bacteria Fungi Headaches",
                "neurosis larva bacterium fungus headache",
            ),
            (
                "Lenses Shoes Toes Mosquitoes Calories Doses",
                "lens shoe toe mosquito calorie dose",
            ),
            (
                "Feet Mice Teeth Children Indices Streptococci",
                "foot mouse tooth child index streptococcus",
            ),
            (
                "Leukaemia oestrogen tumours fibres ageing",
                "leukemia estrogens tumor fiber aging",
            ),
            (
                "randomised immunisation sensitises counselling",
                "randomized immunization sensitize counseling",
            ),
            (
                "Sjögren's IL6 TNF-α ß-lactam",
                "Sjogren il-6 tnf alpha beta lactam",
            ),
            (
                "Na(+),K(+)-ATPase; CD4+ & CD8− cells",
                "Na+/K+ ATPase CD4-positive and CD8-negative cell",
            ),
            (
                "the 'vitamin A' group; primigravidae",
                "the vitamin A group; primigravida",
            ),
            (
                "cytochrome c′; 5'-nucleotidase",
                "Cytochromes c'; 5-nucleotidase",
            ),
            ("hyper\u{ad}tension Lokomat™", "hypertension Lokomat"),
        ] {
            assert_eq!(normal(one), normal(other));
        }
    }

    #[test]
    fn different_words_stay_different() {
        for (one, other) in [
            ("organ", "organization"),
            ("as", "a"),
            ("loss", "lose"),
            ("type ii", "type i"),
            ("Indium", "India"),
            ("Californium", "California"),
            ("Ammonium", "ammonia"),
            ("Mourning", "morning"),
            ("Poets", "pets"),
            ("Genetics", "genetic"),
            ("Rosaceae", "rosacea"),
            ("Eimeriidae", "Eimeriida"),
            ("cytochrome c'", "cytochrome c"),
            ("N,N′-dimethylurea", "N,N-dimethylurea"),
            ("IL-1,2", "IL-12"),
            ("HER2+ cancer", "HER2- cancer"),
        ] {
            assert_ne!(normal(one), normal(other));
        }
    }

    #[test]
    fn the_words_of_any_text_lie_in_order_within_it() {
        let pieces = [
            "a", "S", "'", "’s", "β", "ß", "é", "½", "ﬁ", "7", "+", "-", " ", ", ", "(", "\u{ad}",
            "™", "İ", "語",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..rng.usize(..12))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect();
            let words = Words::of(&text);
            assert!(
                words.all().is_sorted_by_key(|word| word.span.start),
                "{text}"
            );
            for index in 0..words.all().len() {
                assert!(
                    !words.spelling(index).is_empty() && !words.form(index).is_empty(),
                    "{text}"
                );
            }
        }
    }
}
