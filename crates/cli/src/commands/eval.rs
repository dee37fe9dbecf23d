//! `litlabel eval`.

use std::path::PathBuf;

use litlabel_engine::{DEFAULT_NAME, EvalFilesSpec, EvalSpec, counted};

use crate::{
    context::Context,
    options::name,
    show::{
        measure_tables::{averages, by_label, summary},
        measures::{MeasureSet, measure_sets},
    },
    terminal::console::Console,
};

/// A warning names at most so many.
const LABELS_TO_NAME: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  litlabel eval --run zsl --run lws
  litlabel eval --gold gold.csv --per-label
  litlabel eval --gold gold.csv --predictions theirs.csv --format json

A file has the columns label, doc_id and gold (or score and predicted), or an id and a column per label.")]
pub struct Eval {
    /// The runs to judge
    #[arg(long, value_name = "NAME", default_value = DEFAULT_NAME, value_parser = name)]
    run: Vec<String>,

    /// Only this corpus's articles
    #[arg(long, value_name = "NAME")]
    corpus: Option<String>,

    /// The right answers [default: the run's dataset, or the labels that its articles carry]
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,

    /// Judge this file instead of a run; no workspace is needed
    #[arg(long, value_name = "FILE", requires = "gold", conflicts_with_all = ["run", "corpus"])]
    predictions: Option<PathBuf>,

    /// Show each label's measures too
    #[arg(long)]
    per_label: bool,

    /// json prints one object for each run, corpus and split
    #[arg(long, default_value = "table", value_parser = ["table", "json"], ignore_case = true)]
    format: String,
}

impl Eval {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let console = &context.console;
        let report = match (self.gold, self.predictions) {
            (Some(gold), Some(predictions)) => {
                let spec = EvalFilesSpec { gold, predictions };
                context.project.eval_files(&spec, console)?
            }
            (gold, _) => {
                let spec = EvalSpec {
                    runs: self.run,
                    corpus: self.corpus,
                    gold,
                };
                context.project.eval(&spec, console)?
            }
        };
        let sets = measure_sets(&report.runs);
        for &set in &sets {
            warn_of_labels_without_support(console, set);
        }

        if console.is_json() || self.format.eq_ignore_ascii_case("json") {
            let mut lines = String::new();
            for set in sets {
                lines += &serde_json::to_string(&set.json())?;
                lines.push('\n');
            }
            return console.write_text(None, &lines);
        }
        if self.per_label {
            for &set in &sets {
                console.show(format!("{}\n{}", set.title(), by_label(set)))?;
            }
        }
        Ok(console.show(format!("{}\n{}", averages(&sets), summary(&sets)))?)
    }
}

fn warn_of_labels_without_support(console: &Console, set: MeasureSet<'_>) {
    let labels: Vec<_> = set
        .metrics
        .iter()
        .filter(|row| row.metric == "support" && row.value == 0.0)
        .filter_map(|row| row.label.as_deref())
        .collect();
    if !labels.is_empty() {
        console.print_warning(format!(
            "{}: no support (no positive article) for {}, counted as 0 in macro averages: {}",
            set.title(),
            counted(labels.len() as u64, "label"),
            labels[..labels.len().min(LABELS_TO_NAME)].join(", "),
        ));
    }
}
