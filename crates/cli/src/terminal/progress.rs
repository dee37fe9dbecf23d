//! Progress on standard error: a bar on a terminal, and otherwise a line now and then, for logs.

use std::{
    io::{IsTerminal, stderr},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use litlabel_engine::Unit;

use super::streams::print_to_stderr;

const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Shows one task at a time.
#[derive(Default)]
pub struct ProgressDisplay {
    shown: Mutex<Option<ShownTask>>,
}

struct ShownTask {
    /// indicatif draws it only on a terminal.
    bar: ProgressBar,
    /// When a line was last logged. None on a terminal.
    logged_at: Option<Instant>,
}

impl ProgressDisplay {
    pub fn start(&self, task: &str, total: u64, unit: Unit) {
        self.clear();
        let amount = match unit {
            Unit::Bytes => "{bytes}/{total_bytes}".to_owned(),
            Unit::Items(name) => format!("{{human_pos}}/{{human_len}} {name}"),
        };
        let template = format!("{{msg}} [{{bar:24}}] {amount}, {{eta}} left");
        let style = ProgressStyle::with_template(&template)
            .expect("a valid template")
            .progress_chars("=> ");
        let bar = ProgressBar::new(total)
            .with_style(style)
            .with_message(task.to_owned())
            .with_finish(ProgressFinish::AndClear);
        let logged_at = (!stderr().is_terminal()).then(Instant::now);
        *self.shown() = Some(ShownTask { bar, logged_at });
    }

    pub fn advance(&self, units: u64) {
        let Some(ShownTask { bar, logged_at }) = &mut *self.shown() else {
            return;
        };
        bar.inc(units);
        if logged_at.is_some_and(|time| time.elapsed() >= LOG_INTERVAL) {
            *logged_at = Some(Instant::now());
            let total = bar.length().unwrap_or(0).max(1);
            let percent = (100 * bar.position() / total).min(100);
            let left = HumanDuration(bar.eta());
            print_to_stderr(format!("{}: {percent}%, about {left} left", bar.message()));
        }
    }

    pub fn clear(&self) {
        *self.shown() = None;
    }

    fn shown(&self) -> MutexGuard<'_, Option<ShownTask>> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
