//! Who is told what: summaries on standard output, and progress and warnings on standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::{Mutex, MutexGuard, PoisonError},
};

use litlabel_store::Outcome;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    output::{has_written_data, notice},
    progress::Bars,
};

pub struct Console {
    pub progress: Bars,
    pub json: bool,
    quiet: bool,
    record: Mutex<Record>,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Record {
    results: Vec<Value>,
    messages: Vec<String>,
    warnings: Vec<String>,
    error: Option<String>,
    exit_code: u8,
}

impl Console {
    pub fn new(quiet: bool, json: bool) -> Self {
        Self {
            progress: Bars::new(quiet),
            json,
            quiet,
            record: Mutex::default(),
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Prints what was asked for. The work goes on if nobody is listening.
    pub fn show(&self, text: impl Display) {
        self.progress.clear();
        if self.json {
            self.record().messages.push(text.to_string());
        } else {
            let _ = writeln!(io::stdout(), "{text}");
        }
    }

    /// Prints a summary of what was done.
    pub fn say(&self, text: impl Display) {
        if self.json || !self.quiet {
            self.show(text);
        }
    }

    /// The same on standard error, for a command whose standard output may be data.
    pub fn note(&self, text: impl Display) {
        self.progress.clear();
        self.record().messages.push(text.to_string());
        if !self.quiet {
            notice(text);
        }
    }

    pub fn warn(&self, text: impl Display) {
        self.progress.clear();
        self.record().warnings.push(text.to_string());
        notice(format_args!("warning: {text}"));
    }

    /// Adds to the results of `--json`.
    pub fn result(&self, result: Value) {
        self.record().results.push(result);
    }

    /// Records a stage's result, and returns the end of its summary.
    pub fn outcome(
        &self,
        Outcome {
            artifact,
            unchanged,
        }: &Outcome,
    ) -> &'static str {
        self.result(json!({"artifact": artifact.key(), "unchanged": unchanged, "counts": artifact.counts()}));
        if *unchanged { " (up to date)" } else { "" }
    }

    /// Ends the command, with its error and exit code if it failed.
    pub fn finish(&self, failure: Option<(String, u8)>) {
        self.progress.clear();
        let mut record = self.record();
        if let Some((error, code)) = failure {
            notice(format_args!("error: {error}"));
            (record.error, record.exit_code) = (Some(error), code);
        }
        if self.json && !has_written_data() {
            let _ = writeln!(io::stdout(), "{}", json!(*record));
        }
    }
}
