//! `litlabel status`.

use comfy_table::Table;
use indicatif::DecimalBytes;
use litlabel_engine::{
    ArtifactState, ArtifactStatus, Key, ModelStatus, StatusReport, StatusSpec, counted,
};
use serde_json::json;

use crate::{
    context::Context,
    show::{next_step, text::table},
    terminal::{advice::with_help, console::Console},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  litlabel status\n  litlabel status --verify --json")]
pub struct Status {
    /// Read every file, and check it against its checksum
    #[arg(long)]
    verify: bool,
}

impl Status {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let console = &context.console;
        let spec = StatusSpec {
            verify: self.verify,
        };
        let mut report = context.project.status(&spec, console)?;
        console.record_report(&report);
        if console.is_json() {
            record_contents(console, &report);
        } else {
            console.show(contents_table(&report))?;
        }

        if let Some(last) = report.damage.pop() {
            for error in &report.damage {
                console.print_warning(with_help(&error.message, error.advice.as_ref()));
            }
            return Err(last.into());
        }
        if report.spare_bytes > 0 {
            console.show(format!(
                "{} are unfinished or replaced: repeat the interrupted command, or run `litlabel clean`",
                DecimalBytes(report.spare_bytes)
            ))?;
        }
        let mut next = Vec::new();
        for step in &report.next {
            next.push(context.command_line(&next_step::words(step, &context.program)));
        }
        console.record_result(json!({"next": next}));
        Ok(console.show(format!("Next:\n  {}", next.join("\n  ")))?)
    }
}

fn record_contents(console: &Console, report: &StatusReport) {
    for row in &report.artifacts {
        console.record_result(json!({
            "artifact": row.artifact,
            "counts": row.counts,
            "bytes": row.bytes,
            "state": artifact_state(row),
        }));
    }
    for model in &report.models {
        console.record_result(json!({"model": model.name, "state": model_state(model)}));
    }
}

fn contents_table(report: &StatusReport) -> Table {
    let mut rows = Vec::new();
    for row in &report.artifacts {
        // Every corpus has these, though most give no heading by its name.
        if row.bytes == 0 && matches!(row.artifact, Key::Headings(_)) {
            continue;
        }
        rows.push(vec![
            row.artifact.to_string(),
            content(row),
            DecimalBytes(row.bytes).to_string(),
            artifact_state(row),
        ]);
    }
    for model in &report.models {
        let labels = model.labels.map(|count| counted(count, "label"));
        rows.push(vec![
            format!("model {}", model.name),
            labels.unwrap_or_default(),
            String::new(),
            model_state(model).into(),
        ]);
    }
    table(&["what", "holds", "size", "state"], rows)
}

fn content(row: &ArtifactStatus) -> String {
    let mut text = counted(row.content.count, row.content.noun);
    if let Some(method) = &row.content.method {
        text += &format!(" by {method}");
    }
    if row.content.measured {
        text += ", measured";
    }
    text
}

fn artifact_state(row: &ArtifactStatus) -> String {
    match &row.state {
        ArtifactState::UpToDate => "up to date".into(),
        ArtifactState::Stale(source) => format!("stale, by a change in {source}"),
        ArtifactState::Damaged => "damaged".into(),
    }
}

fn model_state(model: &ModelStatus) -> &'static str {
    match model.labels {
        Some(_) => "kept",
        None => "damaged",
    }
}
