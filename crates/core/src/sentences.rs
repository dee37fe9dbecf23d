//! Splits abstracts into sentences.
//!
//! Biomedical prose defeats the usual rule in both directions: a full stop follows genus initials,
//! units and routes of administration, and a sentence may open in lower case (`mRNA levels fell`).
//! BioASQ also glues each section's heading to the sentence before it.

use std::sync::LazyLock;

use regex::Regex;

/// Raised whenever a text would be split differently, so that stored sentences are made again.
pub const SPLITTER_VERSION: u32 = 1;

/// Abbreviations that something always follows.
const NEVER_FINAL: &[&str] = &[
    "approx", "ca", "cf", "cv", "dr", "drs", "e.g", "eg", "eq", "eqs", "fig", "figs", "i.e", "ie",
    "incl", "mr", "mrs", "mt", "prof", "pv", "ref", "refs", "st", "subsp", "v", "var", "viz",
    "vol", "vs",
];

/// Abbreviations that may also end a sentence.
const SOMETIMES_FINAL: &[&str] = &[
    "al", "biochem", "biol", "biophys", "chem", "co", "corp", "etc", "inc", "jr", "ltd", "mol",
    "natl", "no", "nos", "nov", "pp", "proc", "resp", "sp", "spp", "ssp", "str", "wt",
];

/// Words that usually begin a sentence. They decide where a full stop may belong to an abbreviation.
const SENTENCE_OPENERS: &[&str] = &[
    "A",
    "After",
    "All",
    "Although",
    "Among",
    "An",
    "As",
    "At",
    "Both",
    "But",
    "By",
    "During",
    "For",
    "From",
    "Furthermore",
    "Here",
    "However",
    "If",
    "In",
    "It",
    "Its",
    "Moreover",
    "Most",
    "No",
    "Of",
    "On",
    "One",
    "Our",
    "Patients",
    "Results",
    "Since",
    "Some",
    "Such",
    "The",
    "Their",
    "There",
    "Therefore",
    "These",
    "They",
    "This",
    "Thus",
    "To",
    "Two",
    "Using",
    "We",
    "When",
    "While",
    "With",
];

/// Words after which a lone capital is an initial (`by J. Smith`), not a name's end (`vitamin K.`).
const BEFORE_INITIALS: &[&str] = &[
    "against", "and", "by", "for", "from", "in", "of", "on", "or", "that", "the", "to", "with",
];

/// A bracket that closes within this many bytes holds an aside; a longer one is likely a typo.
const LONGEST_ASIDE: usize = 160;

/// A name such as `mRNA` or `p53` has a capital or a digit within this many characters.
const NAME_PREFIX_LENGTH: usize = 6;

/// A sentence of up to this many characters says too little to embed.
const LONGEST_UNINFORMATIVE: usize = 10;

/// Brackets and quotation marks that may follow a sentence's last stop.
const CLOSERS: [char; 6] = [')', ']', '"', '\'', '”', '’'];

/// A section heading needs a section word, or `AIDS: a review` would lose its subject.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let word = "(?:ABSTRACT|AIM|ANALYSIS|APPROACH|BACKGROUND|CASE|CONCLUSION|CONTEXT|CRITERIA|DATA|DESIGN|DISCUSSION|\
                EVIDENCE|FINDING|FUNDING|GOAL|HYPOTHESIS|IMPLICATION|IMPORTANCE|INTERPRETATION|INTERVENTION|\
                INTRODUCTION|LIMITATION|MATERIAL|MEASURE|MEASUREMENT|METHOD|METHODOLOGY|MOTIVATION|OBJECTIVE|\
                OBSERVATION|OUTCOME|PARTICIPANT|PATIENT|POPULATION|PROCEDURE|PURPOSE|RATIONALE|REGISTRATION|\
                RELEVANCE|RESULT|SETTING|SIGNIFICANCE|SUBJECT|SUMMARY|UNLABELLED)";
    let capitals = format!(r"(?:[A-Z]+[ ,&/-]+){{0,5}}{word}(?:S|\(S\))?(?:[ ,&/-]+[A-Z]+){{0,5}}");
    let plain = "(?:Aim|Background|Conclusion|Introduction|Method|Objective|Purpose|Result)s?";
    Regex::new(&format!("(?:{capitals}|{plain}):")).expect("a valid pattern")
});

/// The sentences of `text`, in order. Only white space and section headings are left out.
/// A line break always ends a sentence.
pub fn split_sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for line in text.lines() {
        let mut start = 0;
        for heading in HEADING.find_iter(line) {
            let before = &line[start..heading.start()];
            if can_precede_heading(before) {
                split_section(before, &mut sentences);
                start = heading.end();
            }
        }
        split_section(&line[start..], &mut sentences);
    }
    sentences
}

/// Whether a sentence is long enough to embed: more than ten characters.
pub fn is_informative(sentence: &str) -> bool {
    sentence.chars().nth(LONGEST_UNINFORMATIVE).is_some()
}

/// A heading follows nothing or a whole sentence, or is glued to a word, as in `mossRESULTS:`.
fn can_precede_heading(before: &str) -> bool {
    let trimmed = before.trim_end().trim_end_matches(CLOSERS);
    let is_glued = before.ends_with(|c: char| c.is_lowercase() || c.is_numeric() || c == ')');
    trimmed.is_empty() || trimmed.ends_with(['.', '?', '!']) || is_glued
}

/// Appends the sentences of a text that has no heading and no line break.
fn split_section<'a>(section: &'a str, sentences: &mut Vec<&'a str>) {
    let mut start = 0;
    // No sentence ends before the open brackets have closed.
    let mut aside_end = 0;
    for (position, byte) in section.bytes().enumerate() {
        match byte {
            b'(' | b'[' => {
                let length = aside_length(&section.as_bytes()[position..]);
                aside_end = aside_end.max(position + length);
            }
            b'.' | b'?' | b'!' => {
                let rest = section[position + 1..].trim_start_matches(CLOSERS);
                let end = section.len() - rest.len();
                if end > aside_end
                    && rest.starts_with(char::is_whitespace)
                    && ends_sentence(&section[start..position], byte, rest)
                {
                    push_trimmed(&section[start..end], sentences);
                    start = end;
                }
            }
            _ => {}
        }
    }
    push_trimmed(&section[start..], sentences);
}

/// How far the bracket that opens `text` is from the one that closes it; 0 if none is near.
fn aside_length(text: &[u8]) -> usize {
    let closer = if text[0] == b'(' { b')' } else { b']' };
    let mut nearby = text.iter().take(LONGEST_ASIDE);
    nearby.position(|&byte| byte == closer).unwrap_or(0)
}

fn push_trimmed<'a>(sentence: &'a str, sentences: &mut Vec<&'a str>) {
    let sentence = sentence.trim();
    if !sentence.is_empty() {
        sentences.push(sentence);
    }
}

/// Whether `stop`, which is `.`, `?` or `!`, parts two sentences.
fn ends_sentence(before: &str, stop: u8, after: &str) -> bool {
    let Some(next_word) = after.split_whitespace().next() else {
        return false;
    };
    can_open_sentence(next_word) && (stop != b'.' || is_final_full_stop(before, next_word))
}

/// Whether a full stop does more than close an abbreviation, an initial or a list's number.
fn is_final_full_stop(before: &str, next_word: &str) -> bool {
    let mut earlier_words = before.split_whitespace().rev();
    let word = earlier_words
        .next()
        .unwrap_or_default()
        .trim_start_matches(['(', '[', '"', '“']);
    let previous_word = earlier_words.next();
    // `NO`, `CO` and `Ca` are chemistry and `V` is a numeral, not abbreviations.
    let is_symbol = word == "Ca" || !word.contains(char::is_lowercase);
    let is_among = |abbreviations: &[&str]| {
        !is_symbol
            && abbreviations
                .iter()
                .any(|entry| entry.eq_ignore_ascii_case(word))
    };
    let opener_follows = SENTENCE_OPENERS.contains(&next_word.trim_end_matches(','));

    if is_among(NEVER_FINAL) {
        false
    } else if is_among(SOMETIMES_FINAL) || is_dotted(word) {
        opener_follows
    } else if is_initial(word) {
        let begins_name = previous_word
            .is_none_or(|previous| BEFORE_INITIALS.contains(&previous) || previous.ends_with('.'));
        let initial_follows = next_word.strip_suffix('.').is_some_and(is_initial);
        opener_follows || !(begins_name || initial_follows)
    } else {
        // A bare number is an item of a list, and belongs to what follows.
        previous_word.is_some() || !word.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// Capitalised words, numbers, and names with a fixed lower-case start: `mRNA`, `p53`, `β-cells`.
fn can_open_sentence(word: &str) -> bool {
    let bare = word.trim_start_matches(['(', '[', '"', '\'', '“', '‘']);
    let Some(first) = bare.chars().next() else {
        return false;
    };
    if first.is_ascii_lowercase() {
        bare.chars()
            .take(NAME_PREFIX_LENGTH)
            .any(|c| c.is_uppercase() || c.is_ascii_digit())
    } else if first.is_ascii_digit() {
        // A bracketed year or reference continues the sentence; `(2)` numbers a new one.
        let is_item_number = word.starts_with('(') && bare.len() == "2)".len();
        bare.len() == word.len() || is_item_number
    } else {
        first.is_alphabetic()
    }
}

fn is_initial(word: &str) -> bool {
    matches!(word.as_bytes(), [letter] if letter.is_ascii_uppercase())
}

/// `i.v`, `U.S`, `b.i.d`, before their last stop.
fn is_dotted(word: &str) -> bool {
    word.contains('.')
        && word
            .split('.')
            .all(|part| part.len() <= 2 && part.bytes().all(|b| b.is_ascii_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` marks where the text is to be split.
    #[track_caller]
    fn assert_splits(marked: &str) {
        let text = marked.replace('|', " ");
        assert_eq!(
            split_sentences(&text),
            marked.split('|').collect::<Vec<_>>()
        );
    }

    #[test]
    fn abbreviations_do_not_end_a_sentence() {
        assert_splits(
            "Leaves carried X. campestris pv. vesicatoria (Fig. 2).|Group et al. [2011] gave 0.5 mg i.v. daily.",
        );
        assert_splits(
            "The U.S. Army tried drugs, e.g. Aspirin vs. Placebo, in no. 4 of St. Mary's wards.",
        );
        assert_splits("Work by J. R. Smith on E. Coli went on.");
    }

    #[test]
    fn a_letter_a_unit_or_a_symbol_can_end_a_sentence() {
        assert_splits("Mice lacked vitamin K.|Weight was 21.4 +/- 0.3 g.|mRNA levels fell.");
        assert_splits(
            "Cells released NO.|Plasma lacked factor V.|Bone took up Ca.|p53 rose.|β-cells died.",
        );
        assert_splits("It was given i.v.|The rats slept.|Why?|12 woke up.");
    }

    #[test]
    fn brackets_and_list_numbers_stay_with_their_sentence() {
        assert_splits("It binds (Smith, J. Cell Sci. 12, 3).|(It may not.)|So \"it holds.\"|Good.");
        assert_splits("1. Rats were fed.|2. They grew.");
        assert_splits("A bracket (never closes.|The text goes on.");
    }

    #[test]
    fn section_headings_are_boundaries_and_no_part_of_a_sentence() {
        let two = ["This was never done.", "We tried it twice."];
        assert_eq!(
            split_sentences("This was never done.METHODS: We tried it twice."),
            two
        );
        assert_eq!(
            split_sentences(
                "AIM OF THE STUDY: This was never done. MAIN RESULTS: We tried it twice."
            ),
            two
        );
        assert_eq!(
            split_sentences("Background: This was never done.Methods: We tried it twice."),
            two
        );
        assert_eq!(
            split_sentences("We grew mossRESULTS: It thrived"),
            ["We grew moss", "It thrived"]
        );
        assert_splits("AIDS: a review.|We asked two groups of PATIENTS: the young and the old.");
    }

    #[test]
    fn a_line_break_ends_a_sentence() {
        assert_eq!(
            split_sentences("We grew moss\nIt thrived."),
            ["We grew moss", "It thrived."]
        );
    }

    #[test]
    fn ten_characters_are_too_few_to_embed() {
        assert!(!is_informative("ββββββββββ"));
        assert!(is_informative("Moss grows."));
    }

    #[test]
    fn splitting_loses_nothing_but_white_space() {
        let pieces = [
            ".", ". ", "?", " ", "\n", "(", ")", "[", "”", "K", "al", "The", "β", "3", "i.v", "é",
            "\u{a0}",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..rng.usize(..30))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect();
            let squeezed = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(
                squeezed(&split_sentences(&text).concat()),
                squeezed(&text),
                "{text:?}"
            );
        }
    }
}
