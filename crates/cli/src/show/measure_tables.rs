//! The tables that `eval` and `backtest` print.

use std::collections::BTreeSet;

use comfy_table::Table;
use litlabel_engine::{Method, Metric, rank_sum_p, run_family};

use super::{
    measures::{MeasureSet, Measures},
    text::table,
};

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

/// A row for each label.
pub fn by_label(set: MeasureSet<'_>) -> Table {
    let labels = set.metrics.iter().filter_map(|row| row.label.as_deref());
    let labels: BTreeSet<_> = labels.collect();
    let rows = labels.into_iter().map(|label| {
        let measures = set.of_label(label);
        let positives = measures.rounded("support", 0);
        vec![
            label.into(),
            format!("{positives} of {}", measures.rounded("articles", 0)),
            measures.cell("precision"),
            measures.cell("recall"),
            measures.with_interval("f1"),
            measures.with_interval("ap"),
            measures.cell("accept_all_f1"),
            measures.cell("term_occurs_f1"),
        ]
    });
    let header = [
        "label",
        "positives",
        "precision",
        "recall",
        "F1",
        "AP",
        "F1, accept all",
        "F1, a term occurs",
    ];
    table(&header, rows)
}

/// A row for each run. The runs on one set of articles are followed by its trivial baselines.
pub fn summary(sets: &[MeasureSet<'_>]) -> Table {
    let mut rows = Vec::new();
    let mut pending_baselines = Vec::new();
    for set in sets {
        let averages = set.averages();
        let baselines = baseline_rows(averages);
        if baselines != pending_baselines {
            rows.append(&mut pending_baselines);
            pending_baselines = baselines;
        }
        rows.push(vec![
            set.title(),
            set.method.into(),
            averages.cell("macro_precision"),
            averages.cell("macro_recall"),
            averages.with_interval("macro_f1"),
            averages.with_interval("macro_ap"),
            averages.cell("micro_f1"),
            averages.cell("calibration_error"),
            averages.rounded("seconds", 1),
        ]);
    }
    rows.append(&mut pending_baselines);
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
    table(&header, rows)
}

/// The rows of [`summary`] for the baselines that were measured.
fn baseline_rows(averages: Measures<'_>) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (baseline, in_words) in [
        ("accept_all", "accept all"),
        ("term_occurs", "a term occurs"),
    ] {
        let macro_f1 = averages.cell(&format!("macro_{baseline}_f1"));
        if macro_f1.is_empty() {
            continue;
        }
        rows.push(vec![
            "  baseline".into(),
            in_words.into(),
            String::new(),
            String::new(),
            macro_f1,
            averages.cell(&format!("macro_{baseline}_ap")),
            averages.cell(&format!("micro_{baseline}_f1")),
            String::new(),
            String::new(),
        ]);
    }
    rows
}

/// A backtest's result, over all its predictions, with what `match` gives on the same descriptors.
pub fn beside_match(method: Method, metrics: &[Metric]) -> Table {
    let averages = Measures::averages_of(metrics);
    // A baseline's measures have its name in the middle of theirs.
    let row = |method: Method, infix: &str| {
        vec![
            method.to_string(),
            averages.with_interval(&format!("micro_{infix}precision")),
            averages.cell(&format!("micro_{infix}recall")),
            averages.with_interval(&format!("micro_{infix}f1")),
            averages.cell(&format!("present_macro_{infix}f1")),
            averages.cell(&format!("absent_{infix}clean")),
            averages.cell(&format!("promised_{infix}precision")),
        ]
    };
    let mut rows = vec![row(method, "")];
    if method != Method::Match {
        rows.push(row(Method::Match, "term_occurs_"));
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

/// One run, or its repeats over seeds, on one set of articles.
struct Column<'a> {
    title: String,
    repeats: Vec<Measures<'a>>,
}

impl Column<'_> {
    fn values(&self, measure: &str) -> Vec<f64> {
        let rows = self
            .repeats
            .iter()
            .filter_map(|repeat| repeat.find(measure));
        rows.map(|row| row.value).collect()
    }
}

/// A column for each run. Repeats over seeds share one, and are tested against the first column's.
pub fn averages(sets: &[MeasureSet<'_>]) -> Table {
    let mut columns: Vec<Column<'_>> = Vec::new();
    for &set in sets {
        let run = run_family(set.run);
        let title = MeasureSet { run, ..set }.title();
        match columns.iter_mut().find(|column| column.title == title) {
            Some(column) => column.repeats.push(set.averages()),
            None => columns.push(Column {
                title,
                repeats: vec![set.averages()],
            }),
        }
    }
    let row = |measure: &str| {
        let mut cells = vec![measure.to_owned()];
        for (index, column) in columns.iter().enumerate() {
            let of_first = (index > 0).then(|| columns[0].values(measure));
            cells.push(over_repeats(&column.values(measure), of_first.as_deref()));
        }
        cells
    };
    let mut header = vec!["measure"];
    header.extend(columns.iter().map(|column| column.title.as_str()));
    table(&header, AVERAGES.map(row))
}

fn over_repeats(values: &[f64], of_first_column: Option<&[f64]>) -> String {
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    if count <= 1 {
        return format!("{mean:.4}");
    }
    let best = values.iter().copied().fold(0.0, f64::max);
    let mut cell = format!("mean {mean:.4}, max {best:.4} of {count}");
    if let Some(first) = of_first_column.filter(|first| first.len() > 1) {
        let p_value = rank_sum_p(first, values);
        cell += &format!("\np {p_value:.4} that the first is no better");
    }
    cell
}
