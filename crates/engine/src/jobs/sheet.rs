//! Writes the sheet that a curator fills in.

use std::collections::HashMap;

use litlabel_core::{Advice, DocId};
use litlabel_eval::{Chosen, ReviewRow, choose_for_review};
use litlabel_store::{Corpus, Run};
use serde::{Deserialize, Serialize};

use crate::{
    context::Context,
    error::{Error, Result},
    observer::Observer,
    output::{
        cells::guarded_for_return,
        destination::Destination,
        rows::{RowFormat, RowWriter},
    },
    project::Project,
    spec::names::default_name,
    steps::runs::{narrow_to_labels, only_corpus},
};

/// Choose the articles whose verdicts would tell most.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SheetSpec {
    /// The run under review.
    pub run: String,
    /// Its corpus, if it has several.
    pub corpus: Option<String>,
    /// Only these labels, by id or name. All if it is empty.
    pub labels: Vec<String>,
    /// How many articles to choose for each label.
    pub per_label: u32,
}

impl Default for SheetSpec {
    fn default() -> Self {
        Self {
            run: default_name(),
            corpus: None,
            labels: Vec::new(),
            per_label: 20,
        }
    }
}

/// A sheet that has been written.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SheetReport {
    /// The number of its rows.
    pub rows: u64,
}

/// The score is left out, so that it sways nobody.
#[derive(Serialize, Deserialize)]
struct SheetRow {
    label: String,
    name: String,
    doc_id: String,
    verdict: Option<String>,
    title: Option<String>,
    evidence: Option<String>,
    #[serde(rename = "abstract")]
    abstract_text: Option<String>,
    chosen: String,
}

impl Project {
    /// Writes CSV, for [`Self::import_verdicts`] to read when it is filled in. It never replaces a file.
    pub fn write_sheet(
        &self,
        spec: &SheetSpec,
        destination: Destination<'_>,
        observer: &dyn Observer,
    ) -> Result<SheetReport> {
        if let Some(path) = destination.path()
            && let Ok(file) = path.metadata()
            && file.is_file()
            && file.len() > 0
        {
            let problem = format!("{} exists, and may hold verdicts", path.display());
            let advice = Advice::General("name another file, or remove it");
            return Err(Error::refused(problem).advising(advice));
        }
        self.run(observer, |context| {
            let rows = sheet_rows(context, spec)?;
            destination.write(|out| {
                let mut writer = RowWriter::new(RowFormat::Csv, out)?;
                writer.write(&rows)?;
                let rows = writer.finish()?;
                Ok(SheetReport { rows })
            })
        })
    }
}

fn sheet_rows(context: Context<'_>, spec: &SheetSpec) -> Result<Vec<SheetRow>> {
    let workspace = context.read()?;
    let mut run = Run::open(&workspace, &spec.run)?;
    let corpus = only_corpus(&run, spec.corpus.as_deref())?;
    narrow_to_labels(&mut run, &spec.labels)?;

    let mut sheet = Vec::new();
    let mut rows_by_article = HashMap::<DocId, Vec<usize>>::new();
    for predictions in run.predictions(Some(&corpus)) {
        context.progress().check()?;
        for of_label in predictions?.chunk_by(|a, b| a.label == b.label) {
            for row in choose_for_review(of_label, spec.per_label as usize) {
                let rows = rows_by_article.entry(row.prediction.doc_id.clone());
                rows.or_default().push(sheet.len());
                sheet.push(SheetRow::without_text(&row));
            }
        }
    }

    let doc_ids = rows_by_article.keys().cloned().collect();
    for document in Corpus::open(&workspace, &corpus)?.articles(&doc_ids)? {
        for &index in &rows_by_article[&document.doc_id] {
            sheet[index].title = document.title.clone();
            sheet[index].abstract_text = document.abstract_text.clone();
        }
    }
    Ok(sheet)
}

impl SheetRow {
    fn without_text(row: &ReviewRow<'_>) -> Self {
        let chosen = match row.chosen {
            Chosen::Random => "random",
            Chosen::Uncertain => "uncertain",
        };
        Self {
            label: guarded_for_return(&row.prediction.label),
            name: row.prediction.name.clone(),
            doc_id: guarded_for_return(row.prediction.doc_id.as_str()),
            verdict: None,
            title: None,
            evidence: row.prediction.evidence.clone(),
            abstract_text: None,
            chosen: chosen.into(),
        }
    }
}
