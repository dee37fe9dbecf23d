//! The Hallmarks of Cancer corpus in its original layout.
//!
//! `text/<pmid>.txt` has a sentence a line. In `labels/<pmid>.txt`, `<` opens each sentence's entry,
//! `AND` joins its labels and `--` their levels. An article gets the top levels, in lower case as in
//! the corpus's later, split version.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::Document;

use super::Sink;
use crate::{error::Fault, input::Member, lines::for_each_line, text::clean};

/// A path's folder and PMID, if it is one of this layout's.
fn parse_path(path: &str) -> Option<(&str, &str)> {
    let mut parts = path.strip_suffix(".txt")?.rsplit('/');
    let (pmid, folder) = (parts.next()?, parts.next()?);
    (matches!(folder, "text" | "labels") && pmid.parse::<u64>().is_ok()).then_some((folder, pmid))
}

pub(crate) fn is_hoc_member(path: &str) -> bool {
    parse_path(path).is_some()
}

/// Holds texts and labels until both halves of each article have come.
#[derive(Default)]
pub(super) struct Collector(BTreeMap<String, Document>);

impl Collector {
    pub fn add(&mut self, member: Member<'_>) -> Result<(), Fault> {
        let wrong = || {
            Fault::with_help(
                "it is not text/<pmid>.txt or labels/<pmid>.txt",
                "give the folder or archive that holds both",
            )
        };
        let (folder, pmid) = parse_path(member.name).ok_or_else(wrong)?;
        let document = self
            .0
            .entry(pmid.into())
            .or_insert_with(|| Document::new(pmid));
        let mut lines = Vec::new();
        for_each_line(member.text, |line| {
            lines.extend(clean(line));
            Ok(())
        })?;
        let content = lines.join("\n");
        if folder == "text" {
            document.abstract_text = Some(content).filter(|text| !text.is_empty());
        } else {
            let entries = content.split('<').flat_map(|entry| entry.split("AND"));
            let tops = entries
                .filter_map(|label| clean(label.split("--").next()?))
                .filter(|top| top != "NULL");
            document.own_labels = Some(
                tops.map(|top| top.to_lowercase())
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect(),
            );
        }
        Ok(())
    }

    pub fn finish(self, sink: &mut Sink<'_>) -> Result<(), Fault> {
        self.0
            .into_values()
            .try_for_each(|document| match document.abstract_text {
                Some(_) => sink.add(document),
                None => Err(Fault::cut_off(format!(
                    "text/{}.txt is missing or empty",
                    document.doc_id
                ))),
            })
    }
}
