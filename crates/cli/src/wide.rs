//! The formats of BioCreative and BioASQ, which have one record per article.

use std::{
    collections::{BTreeSet, HashMap},
    io::Write,
};

use litlabel_core::DocId;
use litlabel_store::{Corpus, Run};
use serde::Deserialize;
use serde_json::json;

use crate::output::as_text;

/// The official scorer reads these columns in this order.
const BIOCREATIVE: [&str; 7] = [
    "Treatment",
    "Diagnosis",
    "Prevention",
    "Mechanism",
    "Transmission",
    "Epidemic Forecasting",
    "Case Report",
];

/// The articles that were judged, in the corpus's order, with their predicted labels as indexes into `labels`.
fn articles(
    run: &Run,
    corpus: &Corpus,
    labels: &[&str],
) -> anyhow::Result<Vec<(DocId, Vec<usize>)>> {
    #[derive(Deserialize)]
    struct Row {
        doc_id: DocId,
        record: u32,
    }
    let (index, mut judged) = (
        labels.iter().copied().zip(0..).collect::<HashMap<_, _>>(),
        HashMap::<DocId, Vec<usize>>::new(),
    );
    for predictions in run.predictions(Some(corpus.name())) {
        predictions?.into_iter().for_each(|row| {
            judged
                .entry(row.doc_id)
                .or_default()
                .extend(index.get(row.label.as_str()).filter(|_| row.predicted))
        });
    }
    let mut articles = Vec::new();
    for part in corpus.parts() {
        let live = corpus
            .artifact()
            .read::<Row>(&part.part)?
            .into_iter()
            .filter(|row| part.superseded.binary_search(&row.record).is_err());
        articles.extend(live.filter_map(|row| judged.remove_entry(&row.doc_id)));
    }
    Ok(articles)
}

fn labels<'a>(run: &'a Run, corpus: &Corpus, chosen: &BTreeSet<&str>) -> Vec<&'a str> {
    run.thresholds()
        .iter()
        .filter(|row| row.corpus == corpus.name() && chosen.contains(&*row.label))
        .map(|row| row.label.as_str())
        .collect()
}

/// Decisions as 0 and 1, since the scorer would cut a score at 0.5 whatever the threshold.
pub fn biocreative(
    (run, chosen): (&Run, &BTreeSet<&str>),
    corpus: &Corpus,
    out: &mut dyn Write,
) -> anyhow::Result<u64> {
    let mut labels = labels(run, corpus, chosen);
    labels.sort_by_key(|label| {
        BIOCREATIVE
            .iter()
            .position(|known| known == label)
            .unwrap_or(usize::MAX)
    });
    let (articles, mut csv) = (
        articles(run, corpus, &labels)?,
        csv::Writer::from_writer(out),
    );
    csv.write_record(
        ["PMID"]
            .iter()
            .chain(&labels)
            .map(|name| as_text(name).into_owned()),
    )?;
    for (doc_id, predicted) in &articles {
        csv.write_field(&*as_text(doc_id.as_str()))?;
        csv.write_record(
            (0..labels.len()).map(|label| if predicted.contains(&label) { "1" } else { "0" }),
        )?;
    }
    csv.flush()?;
    Ok(articles.len() as u64)
}

pub fn bioasq(
    (run, chosen): (&Run, &BTreeSet<&str>),
    corpus: &Corpus,
    out: &mut dyn Write,
) -> anyhow::Result<u64> {
    let labels = labels(run, corpus, chosen);
    let articles = articles(run, corpus, &labels)?;
    write!(out, "{{\"documents\":[")?;
    for (place, (doc_id, predicted)) in articles.iter().enumerate() {
        let pmid = doc_id.pmid().map_or(json!(doc_id), |number| json!(number));
        write!(
            out,
            "{}\n{}",
            if place > 0 { "," } else { "" },
            json!({"pmid": pmid, "labels": Vec::from_iter(predicted.iter().map(|&label| labels[label]))})
        )?;
    }
    writeln!(out, "\n]}}")?;
    Ok(articles.len() as u64)
}
