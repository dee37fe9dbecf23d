//! How litlabel's own RIS says what RIS has no tag for.
//!
//! Other programs show only keywords, so headings and predicted labels are written as keywords. Notes say which
//! keywords those are, and the reader takes them out again.

use std::{collections::HashMap, sync::LazyLock};

use litlabel_core::Document;
use regex::Regex;

use crate::{
    articles::{
        citation::listed,
        heading::{parse_heading_with_ui, split_ui},
        tagged::TaggedRecord,
    },
    markup::plain_text,
    text::pattern,
};

/// Opens the note that lists the headings, each as in `D003315:*Cornea/injuries`, or without a UI.
pub const HEADINGS_NOTE: &str = "MeSH headings: ";
/// Opens the note that lists the substances and supplementary records.
pub const SUBSTANCES_NOTE: &str = "MeSH substances: ";
/// Stands between the items of those lists.
pub const LIST_SEPARATOR: &str = "; ";
/// The note of a retracted article.
pub const RETRACTED_NOTE: &str = "This article has been retracted.";
/// Stands before a retracted article's title, where whoever screens it will see it.
pub const RETRACTED_TITLE: &str = "[RETRACTED] ";
/// Begins each further section of an abstract, on a line of its own, as in Web of Science's RIS.
pub const SECTION_INDENT: &str = "   ";

/// The note of a predicted label, such as `Peat Moss (auto, 0.93): It grows.`
static PREDICTION_NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?<label>.+?) \((?:a curator's verdict|[^(),]+, -?[0-9]+\.[0-9]{2})\)(?::|$)")
});

/// Puts what the marks say into the article's own fields.
pub(super) fn read(record: &TaggedRecord, document: &mut Document) {
    let mut added_keywords = Vec::new();
    let mut predicted_labels = Vec::new();
    // Zotero wraps a note in HTML.
    for note in record.all(&["N1"]).filter_map(plain_text) {
        if let Some(list) = note.strip_prefix(HEADINGS_NOTE) {
            for item in list.split(LIST_SEPARATOR) {
                document.push_heading(parse_heading_with_ui(item));
                let (_, keyword) = split_ui(item);
                added_keywords.push(keyword.to_owned());
            }
        } else if let Some(list) = note.strip_prefix(SUBSTANCES_NOTE) {
            for item in list.split(LIST_SEPARATOR) {
                let (ui, name) = split_ui(item);
                document.push_supplementary(ui, name.into());
            }
        } else if note == RETRACTED_NOTE {
            document.retracted = Some(true);
        } else if let Some(found) = PREDICTION_NOTE.captures(&note) {
            predicted_labels.push(found["label"].to_owned());
        }
    }
    remove_last_of_each(&mut document.keywords, &predicted_labels);
    remove_last_of_each(&mut document.keywords, &added_keywords);
    // A predicted publication type is in M3, which is read only where there is no PT.
    if !record.has("PT") {
        let mut types = document.publication_types.take().unwrap_or_default();
        remove_last_of_each(&mut types, &predicted_labels);
        document.publication_types = listed(types);
    }

    let title = document.title.as_deref().unwrap_or_default();
    if let Some(title) = title.strip_prefix(RETRACTED_TITLE) {
        document.title = Some(title.into());
        document.retracted = Some(true);
    }
}

/// An author's keyword may be the same as one that was added after it, and must stay.
fn remove_last_of_each(items: &mut Vec<String>, added: &[String]) {
    let mut to_remove = HashMap::<&str, usize>::new();
    for item in added {
        *to_remove.entry(item).or_default() += 1;
    }
    items.reverse();
    items.retain(|item| match to_remove.get_mut(item.as_str()) {
        Some(count) if *count > 0 => {
            *count -= 1;
            false
        }
        _ => true,
    });
    items.reverse();
}
