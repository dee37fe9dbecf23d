//! Stretches of XML that are too plain to need the parser, whose events would take half of an import's time.
//!
//! Each shortcut looks only at the bytes that are buffered, and leaves whatever is unusual or cut off to the parser.

use memchr::{memchr, memchr3, memmem};

/// The length of the content of the element `name`, if that content can be passed over without parsing.
///
/// The next occurrence of the name must be an end tag. Before it there must be no comment or CDATA, in which a
/// tag means nothing, and no tag of a record, which would show that the element was never closed.
pub(super) fn skippable_length(ahead: &[u8], name: &[u8], record_name: &str) -> Option<usize> {
    let next_name = memmem::find(ahead, name)?;
    let content = ahead[..next_name].strip_suffix(b"</")?;
    let may_hold_comment = memchr(b'!', content).is_some();
    if may_hold_comment || memmem::find(content, record_name.as_bytes()).is_some() {
        return None;
    }
    Some(content.len())
}

/// An element that holds only text, without an entity.
pub(super) struct Leaf<'a> {
    /// Whether white space stands before it.
    pub follows_space: bool,
    pub name: &'a str,
    /// The name and the attributes.
    pub tag: &'a str,
    pub text: &'a str,
}

/// The leaves that follow one another from the start of a buffer.
pub(super) struct Leaves<'a> {
    buffer: &'a [u8],
    bytes_read: usize,
}

impl<'a> Leaves<'a> {
    pub fn new(buffer: &'a [u8]) -> Self {
        Self {
            buffer,
            bytes_read: 0,
        }
    }

    /// The length of the buffer up to the end of the last leaf.
    pub fn bytes_read(&self) -> usize {
        self.bytes_read
    }

    /// The length of the white space after the last leaf.
    pub fn space_ahead(&self) -> usize {
        self.buffer[self.bytes_read..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count()
    }
}

impl<'a> Iterator for Leaves<'a> {
    type Item = Leaf<'a>;

    fn next(&mut self) -> Option<Leaf<'a>> {
        let space = self.space_ahead();
        // All positions count from after the `<`.
        let rest = self.buffer[self.bytes_read + space..].strip_prefix(b"<")?;

        let name_end = rest.iter().position(|byte| !byte.is_ascii_alphanumeric())?;
        if name_end == 0 || !matches!(rest[name_end], b' ' | b'>') {
            return None;
        }
        let tag_end = name_end + memchr(b'>', &rest[name_end..])?;
        let is_empty_tag = rest[tag_end - 1] == b'/';
        if is_empty_tag {
            return None;
        }

        // The search stops at another `>` too, which could mean that the first was inside an attribute.
        let text_start = tag_end + 1;
        let text_end = text_start + memchr3(b'<', b'&', b'>', &rest[text_start..])?;
        let after_end_tag = rest[text_end..]
            .strip_prefix(b"</")?
            .strip_prefix(&rest[..name_end])?
            .strip_prefix(b">")?;

        let tag_and_text = str::from_utf8(&rest[..text_end]).ok()?;
        self.bytes_read = self.buffer.len() - after_end_tag.len();
        Some(Leaf {
            follows_space: space > 0,
            name: &tag_and_text[..name_end],
            tag: &tag_and_text[..tag_end],
            text: &tag_and_text[text_start..],
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use crate::xml::{Element, XmlRecords};

    const NAMES: [&str; 4] = ["a", "ab", "m:i", "skip"];
    const ATTRIBUTES: [&str; 5] = ["", "", " k=\"v\"", " k='>'", "\nk=\"/\""];
    const TEXTS: [&str; 7] = [
        "moss",
        "α > β",
        " ",
        "\n  ",
        "&lt;",
        "<!-- </skip> -->",
        "<![CDATA[<a>]]>",
    ];

    fn random_content(rng: &mut fastrand::Rng, depth: u32) -> String {
        let mut content = String::new();
        for _ in 0..rng.usize(..4) {
            let name = rng.choice(NAMES).unwrap();
            let attribute = rng.choice(ATTRIBUTES).unwrap();
            content += &match rng.u8(..6) {
                0 => format!("<{name}{attribute}/>"),
                1..4 if depth > 0 => {
                    let inner = random_content(rng, depth - 1);
                    format!("<{name}{attribute}>{inner}</{name}>")
                }
                _ => rng.choice(TEXTS).unwrap().to_owned(),
            };
        }
        content
    }

    /// Everything that a reader can see of an element.
    fn outline(element: Element<'_>) -> String {
        let children = NAMES.map(|name| {
            let outlines: Vec<_> = element.children(name).map(outline).collect();
            outlines.join(",")
        });
        format!(
            "{:?} {:?} {}",
            element.attribute("k"),
            element.text(),
            children.join(";")
        )
    }

    fn read_outlines(xml: &str, buffer_bytes: usize) -> Vec<String> {
        let text = BufReader::with_capacity(buffer_bytes, xml.as_bytes());
        let mut outlines = Vec::new();
        let keep = |record: Element<'_>| {
            outlines.push(outline(record));
            Ok(())
        };
        let records = XmlRecords::open(text).unwrap();
        records.for_each(|name| name == "skip", keep).unwrap();
        outlines
    }

    #[test]
    fn a_record_is_the_same_with_shortcuts_and_without() {
        const RECORDS: usize = 3000;
        let mut rng = fastrand::Rng::with_seed(6);
        let mut xml = String::from("<Set>");
        for _ in 0..RECORDS {
            xml += &format!("<Record>{}</Record>\n", random_content(&mut rng, 3));
        }
        xml += "</Set>";

        // No shortcut fits into a buffer of one byte.
        let without_shortcuts = read_outlines(&xml, 1);
        assert_eq!(without_shortcuts.len(), RECORDS);
        for buffer_bytes in [37, 65_536] {
            let with_shortcuts = read_outlines(&xml, buffer_bytes);
            assert_eq!(with_shortcuts.len(), RECORDS);
            for (with, without) in with_shortcuts.iter().zip(&without_shortcuts) {
                assert_eq!(with, without);
            }
        }
    }
}
