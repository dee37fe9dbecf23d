//! Takes old descriptors off their articles, so that a corpus looks as it would before they existed.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_core::{DocId, Document, Heading, Label};
use serde::Serialize;

use super::heading_links::HeadingLinks;

/// One in so many of a hidden descriptor's articles gets no host in its place. Indexers did not always use the
/// heading that MeSH names as the previous indexing; how often is an assumption.
const ONE_OUTSIDE_IN: u64 = 5;

/// The descriptors to hide.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Hiding {
    #[serde(skip)]
    links: HeadingLinks,
    /// By UI.
    hidden: BTreeMap<String, Label>,
    /// These go with nothing in their place.
    removed: BTreeSet<String>,
}

impl Hiding {
    /// Each label gives way to its first host. An article that was indexed since its introduction keeps it.
    pub fn new(labels: &[Label], links: &HeadingLinks) -> Self {
        let hidden = labels
            .iter()
            .map(|label| (label.id.clone(), label.clone()))
            .collect();
        Self {
            links: links.clone(),
            hidden,
            removed: BTreeSet::new(),
        }
    }

    /// Also takes these UIs off every article.
    pub fn removing(self, removed: BTreeSet<String>) -> Self {
        Self { removed, ..self }
    }

    /// The labels that [`Self::apply`] takes off an article: its gold.
    pub fn hidden_from(&self, document: &Document) -> Vec<&Label> {
        let carried = self
            .links
            .headings_of(document)
            .filter_map(|ui| self.hidden.get(ui));
        carried
            .filter(|label| !label.was_known_for(document))
            .collect()
    }

    /// Leaves no trace of the hidden descriptors among the article's headings and substances.
    pub fn apply(&self, document: &mut Document) {
        let hidden = self.hidden_from(document);
        let goes =
            |ui: &str| self.removed.contains(ui) || hidden.iter().any(|label| label.id == ui);
        let stays: Vec<bool> = self
            .links
            .headings_of(document)
            .map(|ui| !goes(ui))
            .collect();
        if let Some(headings) = &mut document.headings {
            keep(headings, &stays);
        }
        keep(&mut document.heading_names, &stays);
        keep(&mut document.qualifiers, &stays);
        keep(&mut document.major, &stays);

        let substance = |key: &String| {
            self.links
                .supplementary
                .get(key)
                .map_or(key.clone(), ToString::to_string)
        };
        let stays: Vec<bool> = document
            .supplementary
            .iter()
            .map(|key| !goes(&substance(key)))
            .collect();
        keep(&mut document.supplementary, &stays);
        keep(&mut document.supplementary_names, &stays);

        for label in hidden {
            let seed = DocId::from(label.id.as_str()).rank(0);
            let Some(host) = label.hosts.first() else {
                continue;
            };
            let has_host = self
                .links
                .headings_of(document)
                .any(|ui| ui == host.ui.as_str());
            if !has_host && !document.doc_id.rank(seed).is_multiple_of(ONE_OUTSIDE_IN) {
                let ui = Some(host.ui.to_string());
                document.push_heading(Heading {
                    ui,
                    name: host.name.clone(),
                    ..Heading::default()
                });
            }
        }
    }
}

fn keep<T>(items: &mut Vec<T>, stays: &[bool]) {
    let mut stays = stays.iter();
    items.retain(|_| stays.next() == Some(&true));
}

#[cfg(test)]
mod tests {
    use litlabel_core::LabelHost;

    use super::*;

    fn article(id: usize, year: i32) -> Document {
        let mut document = Document {
            year: Some(year),
            ..Document::new(id.to_string())
        };
        for name in ["Peat Moss", "Bogs"] {
            document.push_heading(Heading {
                name: name.into(),
                ..Heading::default()
            });
        }
        document.push_supplementary(Some("D900003".into()), "Peat Moss".into());
        document
    }

    #[test]
    fn four_in_five_earlier_articles_get_the_host_and_later_ones_stay_as_they_are() {
        let host = LabelHost {
            ui: "D900001".into(),
            name: "Mosses".into(),
            ..LabelHost::default()
        };
        let label = Label {
            id: "D900003".into(),
            hosts: vec![host],
            introduced: Some(2019),
            ..Label::default()
        };
        let links = HeadingLinks {
            headings: [("Peat Moss".into(), "D900003".into())].into(),
            ..Default::default()
        };
        let hiding = Hiding::new(&[label], &links);

        let mut hosted = 0;
        for id in 0..1000 {
            let mut document = article(id, 2018);
            assert_eq!(hiding.hidden_from(&document).len(), 1);
            hiding.apply(&mut document);
            let whole = format!("{document:?}");
            assert!(
                !whole.contains("Peat") && !whole.contains("D900003"),
                "{whole}"
            );
            hosted += usize::from(document.heading_names == ["Bogs", "Mosses"]);
        }
        assert!((760..=840).contains(&hosted), "{hosted}");

        let mut later = article(1, 2019);
        hiding.apply(&mut later);
        assert_eq!(later, article(1, 2019));
    }
}
