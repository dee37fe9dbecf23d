//! A run's predicted articles for other people's tools: RIS for reference managers, and lists of PMIDs.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, ensure};
use litlabel_core::{DocId, Document};
use litlabel_store::{Corpus, LabelKind, Prediction, Run};

use crate::{
    context::Context,
    output::{counted, write_to},
};

/// The predicted articles, best first, by their label's name and id.
pub struct Found(BTreeMap<(String, String), Vec<Prediction>>);

/// A path without an extension, or with a closing slash, stands for a folder.
fn folder(out: Option<&Path>) -> Option<&Path> {
    let is_new_folder = |path: &Path| {
        !path.exists() && (path.extension().is_none() || path.to_string_lossy().ends_with('/'))
    };
    out.filter(|&path| path != "-" && (path.is_dir() || is_new_folder(path)))
}

impl Found {
    pub fn read(run: &Run, labels: &BTreeSet<&str>, corpus: &Corpus) -> anyhow::Result<Self> {
        let own = run
            .thresholds()
            .iter()
            .filter(|row| row.corpus == corpus.name() && labels.contains(&*row.label));
        let mut found: BTreeMap<_, _> = own
            .map(|row| ((row.name.clone(), row.label.clone()), Vec::new()))
            .collect();
        for rows in run.predictions(Some(corpus.name())) {
            for row in rows?
                .into_iter()
                .filter(|row| row.predicted && labels.contains(&*row.label))
            {
                found
                    .entry((row.name.clone(), row.label.clone()))
                    .or_default()
                    .push(row);
            }
        }
        Ok(Self(found))
    }

    /// A file for each label that has articles, named so that no two collide, whatever the file system.
    fn files(
        &self,
        folder: &Path,
        extension: &str,
    ) -> anyhow::Result<Vec<(PathBuf, &[Prediction])>> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let mut taken = HashSet::new();
        let files = self
            .0
            .iter()
            .filter(|(_, rows)| !rows.is_empty())
            .map(|((name, _), rows)| {
                let words = Vec::from_iter(
                    name.split(|c: char| !c.is_alphanumeric())
                        .filter(|word| !word.is_empty()),
                )
                .join("-");
                let mut stem = words[..words.floor_char_boundary(120)].to_owned();
                while stem.is_empty() || !taken.insert(stem.to_lowercase()) {
                    stem.push('_');
                }
                (folder.join(format!("{stem}.{extension}")), &rows[..])
            });
        Ok(files.collect())
    }

    /// Returns the number of lines.
    pub fn pmids(&self, context: &Context, out: Option<&Path>) -> anyhow::Result<u64> {
        let write = |path: Option<&Path>, rows: &[Prediction]| {
            write_to(path, |out| {
                rows.iter()
                    .filter_map(|row| row.doc_id.pmid())
                    .try_for_each(|pmid| Ok(writeln!(out, "{pmid}")?))
            })
        };
        if let Some(folder) = folder(out) {
            self.files(folder, "txt")?
                .into_iter()
                .try_for_each(|(path, rows)| write(Some(&path), rows))?;
        } else {
            ensure!(
                self.0.len() == 1,
                "a list of PMIDs is for one label\n  help: choose it with `--label`, or name a folder with `--out`"
            );
            self.0.values().try_for_each(|rows| write(out, rows))?;
        }
        let (listed, others): (Vec<_>, Vec<_>) = self
            .0
            .values()
            .flatten()
            .partition(|row| row.doc_id.pmid().is_some());
        if !others.is_empty() {
            context.warn(format_args!(
                "left out {} without a PMID",
                counted(others.len() as u64, "article")
            ));
        }
        Ok(listed.len() as u64)
    }

    /// In a single file, an article stands once with all its labels. Returns the number of records.
    pub fn ris(&self, corpus: &Corpus, out: Option<&Path>) -> anyhow::Result<u64> {
        let mut wanted = HashMap::<&DocId, Vec<&Prediction>>::new();
        self.0
            .values()
            .flatten()
            .for_each(|row| wanted.entry(&row.doc_id).or_default().push(row));
        let each = |take: &mut dyn FnMut(Document, &[&Prediction]) -> anyhow::Result<()>| {
            let mut count = 0;
            for part in corpus.parts() {
                for document in corpus.documents(part)? {
                    let Some(rows) = wanted.get(&document.doc_id) else {
                        continue;
                    };
                    take(document, rows)?;
                    count += 1;
                }
            }
            Ok(count)
        };
        let Some(folder) = folder(out) else {
            return write_to(out, |out| {
                each(&mut |document, rows| record(&document, rows, out))
            });
        };
        // Only the records' text is held, which is a small part of a corpus.
        let mut texts = HashMap::<String, Vec<u8>>::new();
        let count = each(&mut |document, rows| {
            rows.iter().try_for_each(|row| {
                record(
                    &document,
                    &[row],
                    texts.entry(row.label.clone()).or_default(),
                )
            })
        })?;
        for (path, rows) in self.files(folder, "ris")? {
            write_to(Some(&path), |out| {
                Ok(out.write_all(&texts.remove(&rows[0].label).unwrap_or_default())?)
            })?;
        }
        Ok(count)
    }
}

fn record(document: &Document, rows: &[&Prediction], out: &mut dyn Write) -> anyhow::Result<()> {
    let (pmid, id) = (document.doc_id.pmid(), document.doc_id.to_string());
    let mut fields = vec![
        ("TY", Some("JOUR".into())),
        ("TI", document.title.clone()),
        ("T2", document.journal.clone()),
        ("PY", document.year.map(|year| year.to_string())),
        ("AB", document.abstract_text.clone()),
        (
            "UR",
            pmid.map(|pmid| format!("https://pubmed.ncbi.nlm.nih.gov/{pmid}/")),
        ),
        ("DB", pmid.map(|_| "PubMed".into())),
        (
            if id.starts_with("10.") {
                "DO"
            } else if pmid.is_some() {
                "AN"
            } else {
                "ID"
            },
            Some(id),
        ),
    ];
    for row in rows {
        let evidence = row
            .evidence
            .as_ref()
            .map_or(String::new(), |text| format!(": {text}"));
        // RIS's "type of work", and its keywords.
        let tag = if row.label_kind == Some(LabelKind::PublicationType) {
            "M3"
        } else {
            "KW"
        };
        fields.extend([
            (tag, Some(row.name.clone())),
            (
                "N1",
                Some(format!(
                    "{} ({}, {:.2}){evidence}",
                    row.name, row.method, row.score
                )),
            ),
        ]);
    }
    // A line break in a value would begin a field of its own.
    for (tag, value) in fields
        .into_iter()
        .filter_map(|(tag, value)| Some((tag, value?)))
    {
        write!(
            out,
            "{tag}  - {}\r\n",
            value.replace(
                |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'),
                " "
            )
        )?;
    }
    Ok(write!(out, "ER  - \r\n\r\n")?)
}
