//! Removes the HTML that databases leave in exported titles and abstracts.
//!
//! Only known tags are removed, since `p<0.05 and n>3` is no markup.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{clean, join_sections, pattern};

const INLINE_TAGS: &str =
    "a|b|i|u|em|strong|sub|sup|inf|span|font|small|italic|bold|underline|sc|scp|mml:[a-z]+";
const BLOCK_TAGS: &str = "p|br|div|h[1-6]|ul|ol|li|sec|title|abstract|abstracttext|list|list-item";

/// Matches an opening, closing or empty tag with one of these names.
fn tag_pattern(names: &str) -> Regex {
    let namespace = r"(?:jats:|ns\d:)?";
    let attributes = r#"(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*"#;
    pattern(&format!(r"(?i)</?{namespace}(?:{names}){attributes}\s*/?>"))
}

/// The text without tags, and with its entities decoded. A line break stands where a block began or ended.
pub(crate) fn plain_text(text: String) -> Option<String> {
    static INLINE: LazyLock<Regex> = LazyLock::new(|| tag_pattern(INLINE_TAGS));
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| tag_pattern(BLOCK_TAGS));
    if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return Some(text);
    }
    // Entities are decoded first, because some databases escape their tags.
    let decoded = html_escape::decode_html_entities(&text);
    let without_inline = INLINE.replace_all(&decoded, "");
    let sections = BLOCK
        .split(&without_inline)
        .flat_map(str::lines)
        .filter_map(clean);
    join_sections(sections)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_go_and_entities_are_decoded() {
        for (marked_up, plain) in [
            (
                "H<sub>2</sub>O and N<inf>2</inf> in <I>Sphagnum</I>",
                "H2O and N2 in Sphagnum",
            ),
            (
                "Paget&apos;s &amp; IL-1&beta; or &#946;&#x3b2;",
                "Paget's & IL-1β or ββ",
            ),
            (
                "&lt;i&gt;Rattus&lt;/i&gt; <span class=\"x\">rats</span>",
                "Rattus rats",
            ),
            (
                "<h4>Aim</h4>We dug.<br/>It rained.<jats:p> </jats:p>",
                "Aim\nWe dug.\nIt rained.",
            ),
        ] {
            assert_eq!(plain_text(marked_up.into()).as_deref(), Some(plain));
        }
        assert_eq!(plain_text("<p></p>".into()), None);
    }

    #[test]
    fn comparisons_and_ampersands_stay() {
        for text in [
            "p<0.05 and n>3",
            "if a<b and c>d",
            "R&D at AT&T; Q&A",
            "a <script> stays",
        ] {
            assert_eq!(plain_text(text.into()).as_deref(), Some(text));
        }
    }
}
