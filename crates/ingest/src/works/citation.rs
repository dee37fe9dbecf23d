//! A citation in the form in which it is compared: without case, accents, spaces or punctuation.

use std::sync::LazyLock;

use litlabel_core::Document;
use regex::Regex;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

use crate::{identifiers::normal_doi, text::pattern};

/// So much of a title and of an abstract is compared.
const COMPARED_BYTES: usize = 5000;
/// `Eur J Med Genet` and `European journal of medical genetics` begin alike.
const JOURNAL_LETTERS: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Citation {
    /// Its letters and digits.
    pub title: String,
    /// Its distinct runs of three bytes, in order.
    title_trigrams: Vec<u32>,
    /// The numbers in the title, which tell `Part I` from `Part II`.
    pub title_numbers: Vec<String>,
    /// The words of the first author's name, without initials.
    pub first_author: Vec<String>,
    /// The start of the journal's name.
    pub journal: Option<String>,
    pub year: Option<i32>,
    pub volume: Option<String>,
    pub first_page: Option<String>,
    pub doi: Option<String>,
    /// The hashes of the abstract's distinct words, in order.
    pub abstract_words: Vec<u32>,
}

impl Citation {
    pub fn of(document: &Document) -> Self {
        let title = title_words(document.title.as_deref().unwrap_or_default());
        let first_author = document.authors.iter().flatten().next();
        let mut first_author = words(first_author.map_or("", String::as_str));
        first_author.retain(|word| word.chars().count() > 1);
        Self {
            title_numbers: title
                .iter()
                .filter_map(|word| number_in_title(word))
                .collect(),
            title_trigrams: trigrams(&title.concat()),
            title: title.concat(),
            first_author,
            journal: document.journal.as_deref().and_then(journal_start),
            year: document.year,
            volume: document.volume.as_deref().and_then(first_number),
            first_page: document.pages.as_deref().and_then(first_number),
            doi: document.doi.clone().or_else(|| doi_of_format_1(document)),
            abstract_words: word_hashes(document.abstract_text.as_deref().unwrap_or_default()),
        }
    }

    /// From 0 to 1: Dice's coefficient of the titles' runs of three letters.
    pub fn title_similarity(&self, other: &Self) -> f32 {
        if self.title == other.title {
            return if self.title.is_empty() { 0.0 } else { 1.0 };
        }
        dice(&self.title_trigrams, &other.title_trigrams)
    }

    /// The same for the abstracts' words. None unless both have one.
    pub fn abstract_similarity(&self, other: &Self) -> Option<f32> {
        let own = &self.abstract_words;
        let others = &other.abstract_words;
        if own.is_empty() || others.is_empty() {
            return None;
        }
        Some(dice(own, others))
    }
}

/// Format 1 made a DOI the article's id, and had no column for it.
fn doi_of_format_1(document: &Document) -> Option<String> {
    match document.id_kind {
        None => normal_doi(document.doc_id.as_str()),
        Some(_) => None,
    }
}

/// Dice's coefficient of two sorted sets.
fn dice(one: &[u32], other: &[u32]) -> f32 {
    let mut shared = 0;
    let mut rest = other.iter().peekable();
    for item in one {
        while rest.next_if(|&next| next < item).is_some() {}
        shared += usize::from(rest.peek() == Some(&item));
    }
    2.0 * shared as f32 / (one.len() + other.len()).max(1) as f32
}

fn trigrams(text: &str) -> Vec<u32> {
    let as_number = |run: &[u8]| u32::from_le_bytes([run[0], run[1], run[2], 0]);
    sorted_set(text.as_bytes().windows(3).map(as_number).collect())
}

fn sorted_set(mut items: Vec<u32>) -> Vec<u32> {
    items.sort_unstable();
    items.dedup();
    items.shrink_to_fit();
    items
}

fn words(text: &str) -> Vec<String> {
    let start = &text[..text.floor_char_boundary(COMPARED_BYTES)];
    let plain: String = start.nfkd().filter(|&c| !is_combining_mark(c)).collect();
    let lowercase = plain.to_lowercase();
    let words = lowercase.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Without what databases add: `[Review] [55 refs]` at the end, or `RETRACTED:` at the start.
fn title_words(title: &str) -> Vec<String> {
    static NOTES: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?i:retracted(?: article)?:)?(?<title>.{20,}?)(?:\s*\[[^\[\]]*\]\.?)*$")
    });
    // Finding a group is slow, and few titles have a note.
    let may_have_note = title.contains('[') || title.starts_with(['R', 'r']);
    if may_have_note && let Some(found) = NOTES.captures(title) {
        return words(&found["title"]);
    }
    words(title)
}

fn number_in_title(word: &str) -> Option<String> {
    if word.chars().all(|letter| "ivx".contains(letter)) {
        return Some(word.into());
    }
    let digits: String = word.chars().filter(char::is_ascii_digit).collect();
    (!digits.is_empty()).then_some(digits)
}

/// The digits of the first word, as in `S353-S354` and `59 (Suppl 1)`, or all of a word such as `xi`.
fn first_number(text: &str) -> Option<String> {
    let word = words(text).into_iter().next()?;
    let digits: String = word.chars().filter(char::is_ascii_digit).collect();
    match digits.trim_start_matches('0') {
        "" => number_in_title(&word).filter(|_| digits.is_empty()),
        number => Some(number.into()),
    }
}

fn journal_start(journal: &str) -> Option<String> {
    let first = words(journal).into_iter().find(|word| word != "the")?;
    Some(first.chars().take(JOURNAL_LETTERS).collect())
}

fn word_hashes(text: &str) -> Vec<u32> {
    let hash = |word: &String| xxh3_64(word.as_bytes()) as u32;
    sorted_set(words(text).iter().map(hash).collect())
}
