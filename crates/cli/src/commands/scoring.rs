//! Prints the report of any command that makes a run without training.

use std::io;

use litlabel_engine::{ScoringReport, ScoringResult};
use serde_json::json;

use crate::{show::scoring, terminal::console::Console};

pub fn print_scoring(console: &Console, report: &ScoringReport) -> io::Result<()> {
    if let Some(counts) = report.embedding {
        console.say(scoring::embedding(counts));
    }
    match &report.result {
        ScoringResult::Estimate(estimate) => {
            console.record_result(json!({"estimate": estimate}));
            console.show(scoring::estimate(estimate))?;
        }
        ScoringResult::Run(run) => {
            console.record_published(&run.published);
            for line in scoring::run(run) {
                console.say(line);
            }
        }
        ScoringResult::TaskDone => {}
    }
    Ok(())
}
