//! The Hallmarks of Cancer corpus in its original layout.
//!
//! `text/<pmid>.txt` has a sentence a line. In `labels/<pmid>.txt`, `<` opens each sentence's entry,
//! `AND` joins its labels and `--` their levels. An article gets the top levels, in lower case as in
//! the corpus's later, split version.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{Advice, Document};

use super::writer::ArticleWriter;
use crate::{
    error::ReadError,
    hoc_path::{HocFolder, HocPath},
    input::DataFile,
    lines::for_each_line,
    text::{clean, join_sections},
};

/// Holds the articles until all files are read, since an article's text and labels are in two files.
#[derive(Default)]
pub(super) struct HocArticles {
    by_pmid: BTreeMap<String, Document>,
}

impl HocArticles {
    pub fn read(&mut self, file: DataFile<'_>) -> Result<(), ReadError> {
        let Some(path) = HocPath::parse(file.name) else {
            return Err(ReadError::with_advice(
                "it is not text/<pmid>.txt or labels/<pmid>.txt",
                Advice::General("give the folder or archive that holds both"),
            ));
        };
        let mut lines = Vec::new();
        for_each_line(file.text, |line| {
            lines.extend(clean(line));
            Ok(())
        })?;
        let content = join_sections(lines);

        let document = self
            .by_pmid
            .entry(path.pmid.into())
            .or_insert_with(|| Document {
                pmid: Some(path.pmid.into()),
                ..Document::new(path.pmid)
            });
        match path.folder {
            HocFolder::Text => document.abstract_text = content,
            HocFolder::Labels => {
                document.own_labels = Some(top_level_labels(&content.unwrap_or_default()));
            }
        }
        Ok(())
    }

    pub fn write(self, writer: &mut ArticleWriter<'_>) -> Result<(), ReadError> {
        for (pmid, document) in self.by_pmid {
            if document.abstract_text.is_none() {
                return Err(ReadError::incomplete(format!(
                    "text/{pmid}.txt is missing or empty"
                )));
            }
            writer.add(document)?;
        }
        Ok(())
    }
}

/// The distinct top levels of the labels in a file, sorted.
fn top_level_labels(content: &str) -> Vec<String> {
    let mut labels = BTreeSet::new();
    for label in content.split('<').flat_map(|entry| entry.split("AND")) {
        if let Some(top_level) = label.split("--").next().and_then(clean)
            && top_level != "NULL"
        {
            labels.insert(top_level.to_lowercase());
        }
    }
    labels.into_iter().collect()
}
