//! Verdicts, and the precision that they show.

use comfy_table::Table;
use litlabel_engine::{ChangeSummary, Interval, KeptVerdicts, PrecisionReport, counted};

use super::text::table;

pub fn kept(kept: &KeptVerdicts) -> Vec<String> {
    let verdicts = counted(kept.yes + kept.no, "verdict");
    let history = match &kept.change {
        None => "  all were there already".into(),
        Some(change) if change.reversed == 0 => format!("  this is change {}", change.number),
        Some(change) => format!(
            "  this is change {}, and it reverses {}; `litlabel review undo` takes it back",
            change.number,
            counted(change.reversed, "earlier verdict"),
        ),
    };
    vec![
        format!("Kept {verdicts}: {} yes, {} no", kept.yes, kept.no),
        history,
        total_precision(&kept.precision),
    ]
}

pub fn undone(undo: &ChangeSummary) -> String {
    format!(
        "Took back change {}, with {}",
        undo.undoes.unwrap_or_default(),
        counted(undo.verdicts, "verdict")
    )
}

pub fn precision_by_label(report: &PrecisionReport) -> Table {
    let rows = report.labels.iter().map(|label| {
        vec![
            label.name.clone(),
            format!("{} of {}", label.right, label.drawn),
            with_interval(label.precision),
        ]
    });
    table(&["label", "right", "precision"], rows)
}

pub fn total_precision(report: &PrecisionReport) -> String {
    let Some(total) = report.total else {
        return "Precision cannot be estimated: no verdict is on a row that was chosen at random \
                from this run"
            .into();
    };
    format!(
        "Precision when the sheets were drawn: {}, from {} that stand for {}",
        with_interval(total),
        counted(report.random_rows, "random row"),
        counted(report.predictions, "prediction"),
    )
}

fn with_interval(Interval { value, low, high }: Interval) -> String {
    format!("{value:.2} (95% interval {low:.2} to {high:.2})")
}
