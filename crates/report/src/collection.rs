//! What one pass over the corpus tells of the labels: their years, their company, and the listed articles.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use litlabel_core::{DocId, Document, Progress, Unit};
use litlabel_store::{Corpus, HeadingLinks, StoreError, Workspace};

use crate::{Subject, findings::Finding, release::Background};

/// The articles of each pair of labels, by their indexes. A label's own are under the pair of it and itself.
pub(crate) type Together = HashMap<(usize, usize), u64>;

#[derive(Default)]
pub(crate) struct Collection {
    pub size: u64,
    /// How many were found for any label.
    pub found: u64,
    pub listed: HashMap<DocId, Document>,
    /// For each label and year, the articles that carry a host, that carry the label, and that were found.
    pub years: Vec<BTreeMap<i32, [u32; 3]>>,
    pub carried: Together,
    pub predicted: Together,
}

impl Collection {
    pub fn read(
        workspace: &Workspace,
        subject: &Subject<'_>,
        (findings, background): (&[Finding<'_>], &Background),
        progress: &dyn Progress,
    ) -> Result<Self, StoreError> {
        let corpus = Corpus::open(workspace, subject.corpus)?;
        let links = HeadingLinks::stored(workspace, subject.corpus)?;
        let [mut hosts, mut own, mut found] = [(); 3].map(|()| HashMap::<&str, Vec<usize>>::new());
        for (index, finding) in findings.iter().enumerate() {
            own.entry(&finding.cut.label).or_default().push(index);
            background
                .hosts(&finding.cut.label)
                .for_each(|(ui, _)| hosts.entry(ui.as_str()).or_default().push(index));
            finding
                .predicted
                .iter()
                .for_each(|doc_id| found.entry(doc_id.as_str()).or_default().push(index));
        }
        let listed: HashSet<_> = findings
            .iter()
            .flat_map(|finding| &finding.best)
            .map(|row| &row.doc_id)
            .collect();
        let mut all = Self {
            size: corpus.live(),
            found: found.len() as u64,
            years: vec![BTreeMap::new(); findings.len()],
            ..Self::default()
        };
        progress.start(
            "Reading the articles",
            corpus.records(),
            Unit::Items("articles"),
        );
        for part in corpus.parts() {
            for document in corpus.documents(part)? {
                let others = document
                    .own_labels
                    .iter()
                    .flatten()
                    .chain(&document.heading_names)
                    .map(String::as_str);
                let keys = Vec::from_iter(links.headings_of(&document).chain(others));
                let sets = [
                    (&hosts, &keys[..]),
                    (&own, &keys),
                    (&found, &[document.doc_id.as_str()]),
                ]
                .map(|(labels, keys)| {
                    BTreeSet::from_iter(
                        keys.iter()
                            .filter_map(|key| labels.get(key))
                            .flatten()
                            .copied(),
                    )
                });
                all.count(&sets, document.year);
                if listed.contains(&document.doc_id) {
                    all.listed.insert(document.doc_id.clone(), document);
                }
            }
            progress.advance(part.part.rows);
        }
        Ok(all)
    }

    fn count(&mut self, sets: &[BTreeSet<usize>; 3], year: Option<i32>) {
        for (kind, labels) in sets.iter().enumerate() {
            labels
                .iter()
                .zip(year.iter().cycle())
                .for_each(|(&label, &year)| self.years[label].entry(year).or_default()[kind] += 1);
        }
        for (together, labels) in [
            (&mut self.carried, &sets[1]),
            (&mut self.predicted, &sets[2]),
        ] {
            labels.iter().for_each(|&a| {
                labels
                    .iter()
                    .for_each(|&b| *together.entry((a, b)).or_default() += 1)
            });
        }
    }
}
