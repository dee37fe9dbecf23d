//! Stretches of XML that are too plain to need the parser, whose events would take half of an import's time.
//!
//! Each looks only at the bytes that are buffered, and leaves whatever is unusual or cut off to the parser.

use memchr::{memchr, memchr3, memmem};

/// The length of an element's content, if it can be passed over without parsing: its end is at hand, and nothing
/// before that could make it another's end.
pub(super) fn plain_content(ahead: &[u8], name: &[u8], record: &str) -> Option<usize> {
    let content = ahead[..memmem::find(ahead, name)?].strip_suffix(b"</")?;
    (memchr(b'!', content).is_none() && memmem::find(content, record.as_bytes()).is_none())
        .then_some(content.len())
}

/// An element that holds only text, without an entity.
pub(super) struct Leaf<'a> {
    /// Whether white space stands before it.
    pub indented: bool,
    pub name: &'a str,
    /// The name and the attributes.
    pub tag: &'a str,
    pub text: &'a str,
}

/// The leaves that follow one another from the start of a buffer.
pub(super) struct Leaves<'a> {
    ahead: &'a [u8],
    taken: usize,
}

impl<'a> Leaves<'a> {
    pub fn new(ahead: &'a [u8]) -> Self {
        Self { ahead, taken: 0 }
    }

    fn indentation(&self) -> usize {
        self.ahead[self.taken..]
            .iter()
            .take_while(|byte| byte.is_ascii_whitespace())
            .count()
    }

    /// Whether white space follows the last leaf, and the length of all with that.
    pub fn finish(self) -> (bool, usize) {
        let indentation = self.indentation();
        (indentation > 0, self.taken + indentation)
    }
}

impl<'a> Iterator for Leaves<'a> {
    type Item = Leaf<'a>;

    fn next(&mut self) -> Option<Leaf<'a>> {
        let indentation = self.indentation();
        let rest = self.ahead[self.taken + indentation..].strip_prefix(b"<")?;
        let name = &rest[..rest.iter().position(|byte| !byte.is_ascii_alphanumeric())?];
        if name.is_empty() || !matches!(rest[name.len()], b' ' | b'>') {
            return None;
        }
        let tag_end = name.len() + memchr(b'>', &rest[name.len()..])?;
        // Another `>` could mean that the first was inside an attribute.
        let text_end = tag_end + 1 + memchr3(b'<', b'&', b'>', &rest[tag_end + 1..])?;
        rest[text_end..]
            .strip_prefix(b"</")?
            .strip_prefix(name)?
            .strip_prefix(b">")?;
        let both = str::from_utf8(&rest[..text_end])
            .ok()
            .filter(|_| rest[tag_end - 1] != b'/')?;
        self.taken += indentation + text_end + name.len() + "<</>".len();
        Some(Leaf {
            indented: indentation > 0,
            name: &both[..name.len()],
            tag: &both[..tag_end],
            text: &both[tag_end + 1..],
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::BufReader;

    use crate::xml::{Element, Records};

    fn random_content(rng: &mut fastrand::Rng, depth: u32) -> String {
        let piece = |rng: &mut fastrand::Rng| {
            let name = rng.choice(["a", "ab", "m:i", "skip"]).unwrap();
            let attribute = rng
                .choice(["", "", " k=\"v\"", " k='>'", "\nk=\"/\""])
                .unwrap();
            let others = [
                "moss",
                "α > β",
                " ",
                "\n  ",
                "&lt;",
                "<!-- </skip> -->",
                "<![CDATA[<a>]]>",
            ];
            match rng.u8(..6) {
                0 => format!("<{name}{attribute}/>"),
                1..4 if depth > 0 => format!(
                    "<{name}{attribute}>{}</{name}>",
                    random_content(rng, depth - 1)
                ),
                _ => rng.choice(others).unwrap().to_owned(),
            }
        };
        (0..rng.usize(..4)).map(|_| piece(rng)).collect()
    }

    fn outline(element: Element<'_>) -> String {
        let children = ["a", "ab", "m:i", "skip"]
            .map(|name| Vec::from_iter(element.children(name).map(outline)));
        format!(
            "{:?} {:?} {}",
            element.attribute("k"),
            element.text(),
            children.map(|all| all.join(",")).join(";")
        )
    }

    /// No shortcut fits into a buffer of one byte.
    #[test]
    fn a_record_is_the_same_with_shortcuts_and_without() {
        let mut rng = fastrand::Rng::with_seed(6);
        let records = String::from_iter(
            (0..3000).map(|_| format!("<Record>{}</Record>\n", random_content(&mut rng, 3))),
        );
        let xml = format!("<Set>{records}</Set>");
        let [parsed, some, most] = [1, 37, 1 << 16].map(|capacity| {
            let (mut outlines, records) = (
                Vec::new(),
                Records::open(BufReader::with_capacity(capacity, xml.as_bytes())),
            );
            let keep = |record: Element<'_>| {
                outlines.push(outline(record));
                Ok(())
            };
            assert!(
                records
                    .and_then(|records| records.for_each(|name| name == "skip", keep))
                    .is_ok()
            );
            outlines
        });
        assert_eq!(parsed.len(), 3000);
        for ((parsed, some), most) in parsed.iter().zip(&some).zip(&most) {
            assert_eq!((some, most), (parsed, parsed));
        }
    }
}
