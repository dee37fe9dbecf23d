//! Measures as tables and as JSON.

use std::collections::{BTreeMap, BTreeSet};

use litlabel_classify::Method;
use litlabel_eval::rank_sum_p;
use litlabel_store::{Metric, seeds::family};
use serde_json::{Map, Value, json};

use crate::{commands::DEFAULT_NAME, output::table};

/// A run's name, and what is to be said of its method; and its measures.
pub type Judged = (String, String, Vec<Metric>);

/// One run's measures on one split of one corpus.
pub struct Group<'a> {
    run: &'a str,
    method: &'a str,
    metrics: &'a [Metric],
}

pub fn groups(judged: &[Judged]) -> impl Iterator<Item = Group<'_>> {
    judged.iter().flat_map(|(run, method, metrics)| {
        metrics
            .chunk_by(|a, b| (&a.corpus, &a.split) == (&b.corpus, &b.split))
            .map(move |metrics| Group {
                run,
                method,
                metrics,
            })
    })
}

impl Group<'_> {
    pub fn title(&self) -> String {
        let Metric { corpus, split, .. } = &self.metrics[0];
        let parts = [
            self.run,
            if corpus == DEFAULT_NAME { "" } else { corpus },
            split.as_deref().unwrap_or_default(),
        ];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn find(&self, label: Option<&str>, name: &str) -> Option<&Metric> {
        self.metrics
            .iter()
            .find(|metric| metric.label.as_deref() == label && metric.metric == name)
    }

    fn value(&self, label: Option<&str>, name: &str, digits: usize) -> String {
        self.find(label, name)
            .map_or(String::new(), |metric| format!("{:.digits$}", metric.value))
    }

    fn with_interval(&self, label: Option<&str>, name: &str) -> String {
        let interval = self
            .find(label, name)
            .and_then(|metric| metric.low.zip(metric.high));
        self.value(label, name, 3)
            + &interval.map_or(String::new(), |(low, high)| {
                format!(" [{low:.3}, {high:.3}]")
            })
    }

    /// The labels that no judged article deserves.
    pub fn unsupported(&self) -> Vec<&str> {
        self.metrics
            .iter()
            .filter(|row| row.metric == "support" && row.value == 0.0)
            .filter_map(|row| row.label.as_deref())
            .collect()
    }

    pub fn labels(&self) -> comfy_table::Table {
        let labels: BTreeSet<_> = self
            .metrics
            .iter()
            .filter_map(|metric| metric.label.as_deref())
            .collect();
        let rows = labels.into_iter().map(|label| {
            let (value, wide) = (
                |name, digits| self.value(Some(label), name, digits),
                |name| self.with_interval(Some(label), name),
            );
            let counts = format!("{} of {}", value("support", 0), value("articles", 0));
            vec![
                label.into(),
                counts,
                value("precision", 3),
                value("recall", 3),
                wide("f1"),
                wide("ap"),
                value("accept_all_f1", 3),
                value("term_occurs_f1", 3),
            ]
        });
        table(
            &[
                "label",
                "positives",
                "precision",
                "recall",
                "F1",
                "AP",
                "F1, accept all",
                "F1, a term occurs",
            ],
            rows,
        )
    }

    pub fn json(&self) -> Value {
        let (mut object, mut intervals, mut labels) =
            (Map::new(), Map::new(), BTreeMap::<_, Map<_, _>>::new());
        for Metric {
            label,
            metric,
            value,
            low,
            high,
            ..
        } in self.metrics
        {
            label
                .as_ref()
                .map_or(&mut object, |label| labels.entry(label).or_default())
                .insert(metric.clone(), json!(value));
            intervals.extend(
                low.filter(|_| label.is_none())
                    .map(|low| (metric.clone(), json!([low, high]))),
            );
        }
        let Metric { corpus, split, .. } = &self.metrics[0];
        let about = [
            ("run", json!(self.run)),
            ("method", json!(self.method)),
            ("corpus", json!(corpus)),
            ("split", json!(split)),
        ];
        object.extend(
            about
                .into_iter()
                .chain([("intervals", intervals.into()), ("labels", json!(labels))])
                .map(|(key, value)| (key.into(), value)),
        );
        object.into()
    }
}

/// The averages, each set of articles followed by its trivial baselines.
pub fn summary(judged: &[Judged]) -> comfy_table::Table {
    let (mut rows, mut baselines) = (Vec::new(), Vec::new());
    for group in groups(judged) {
        let (value, wide) = (
            |name| group.value(None, name, 3),
            |name| group.with_interval(None, name),
        );
        let baseline = |name: &str, f1, ap, micro| {
            let blank = String::new;
            vec![
                "  baseline".into(),
                name.into(),
                blank(),
                blank(),
                value(f1),
                value(ap),
                value(micro),
                blank(),
                blank(),
            ]
        };
        let mut own = vec![
            baseline(
                "accept all",
                "macro_accept_all_f1",
                "macro_accept_all_ap",
                "micro_accept_all_f1",
            ),
            baseline(
                "a term occurs",
                "macro_term_occurs_f1",
                "",
                "micro_term_occurs_f1",
            ),
        ];
        own.retain(|row| !row[4].is_empty());
        if own != baselines {
            rows.append(&mut baselines);
            baselines = own;
        }
        let quality = [
            value("macro_precision"),
            value("macro_recall"),
            wide("macro_f1"),
            wide("macro_ap"),
            value("micro_f1"),
            value("calibration_error"),
        ];
        rows.push(
            [
                &[group.title(), group.method.into()][..],
                &quality,
                &[group.value(None, "seconds", 1)],
            ]
            .concat(),
        );
    }
    let header = [
        "run",
        "method",
        "precision",
        "recall",
        "macro-F1",
        "mean AP",
        "micro-F1",
        "calibration error",
        "seconds",
    ];
    table(&header, rows.into_iter().chain(baselines))
}

/// A backtest's result, over all its predictions, with what `match` gives on the same descriptors.
pub fn beside_match(method: Method, metrics: &[Metric]) -> comfy_table::Table {
    let group = Group {
        run: "",
        method: "",
        metrics,
    };
    let row =
        |name: String, [precision, recall, f1, macro_f1, clean]: [&str; 5], promised: String| {
            let with_interval = |name| group.with_interval(None, name);
            let value = |name| group.value(None, name, 3);
            vec![
                name,
                with_interval(precision),
                value(recall),
                with_interval(f1),
                value(macro_f1),
                value(clean),
                promised,
            ]
        };
    let own = [
        "micro_precision",
        "micro_recall",
        "micro_f1",
        "present_macro_f1",
        "absent_clean",
    ];
    let of_match = [
        "micro_term_occurs_precision",
        "micro_term_occurs_recall",
        "micro_term_occurs_f1",
        "present_macro_term_occurs_f1",
        "absent_term_occurs_clean",
    ];
    let mut rows = vec![row(
        method.to_string(),
        own,
        group.value(None, "promised_precision", 3),
    )];
    if method != Method::Match {
        rows.push(row(Method::Match.to_string(), of_match, String::new()));
    }
    let header = [
        "method",
        "precision",
        "recall",
        "F1",
        "macro-F1 of those present",
        "absent ones left clean",
        "precision promised",
    ];
    table(&header, rows)
}

/// The twelve measures of the LitMC paper, its AP being that of the decisions; and the AP of the scores.
const AVERAGES: [&str; 14] = [
    "macro_precision",
    "macro_recall",
    "macro_f1",
    "macro_binary_ap",
    "macro_ap",
    "micro_precision",
    "micro_recall",
    "micro_f1",
    "micro_binary_ap",
    "micro_ap",
    "instance_precision",
    "instance_recall",
    "instance_f1",
    "accuracy",
];

/// A column for each run. Repeats over seeds share one, and are tested against the first column's.
pub fn averages(judged: &[Judged]) -> comfy_table::Table {
    let mut columns = Vec::<(String, Vec<Group<'_>>)>::new();
    for group in groups(judged) {
        let title = Group {
            run: family(group.run),
            ..group
        }
        .title();
        match columns.iter_mut().find(|column| column.0 == title) {
            Some(column) => column.1.push(group),
            None => columns.push((title, vec![group])),
        }
    }
    let row = |name: &str| {
        let values = |groups: &[Group<'_>]| {
            Vec::from_iter(
                groups
                    .iter()
                    .filter_map(|group| Some(group.find(None, name)?.value)),
            )
        };
        let cells = columns.iter().enumerate().map(|(place, (_, groups))| {
            let (first, own) = (values(&columns[0].1), values(groups));
            let (mean, most) = (
                own.iter().sum::<f64>() / own.len() as f64,
                own.iter().copied().fold(0.0, f64::max),
            );
            let test = if place > 0 && first.len() > 1 {
                format!(
                    "\np {:.4} that the first is no better",
                    rank_sum_p(&first, &own)
                )
            } else {
                String::new()
            };
            if own.len() > 1 {
                format!("mean {mean:.4}, max {most:.4} of {}{test}", own.len())
            } else {
                format!("{mean:.4}")
            }
        });
        [name.to_owned()].into_iter().chain(cells).collect()
    };
    let header: Vec<_> = ["measure"]
        .into_iter()
        .chain(columns.iter().map(|column| column.0.as_str()))
        .collect();
    table(&header, AVERAGES.map(row))
}
