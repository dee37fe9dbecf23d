//! Progress on standard error: a bar on a terminal, and otherwise a line now and then, for logs.

use std::{
    io::{IsTerminal, stderr},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use litlabel_core::{Progress, Unit};

use crate::output::notice;

const LOG_INTERVAL: Duration = Duration::from_secs(30);

/// Shows one task at a time.
pub struct Bars {
    task: Mutex<Option<Task>>,
    hidden: bool,
}

struct Task {
    bar: ProgressBar,
    /// When a line was last logged; none on a terminal.
    logged: Option<Instant>,
}

impl Bars {
    pub fn new(hidden: bool) -> Self {
        Self {
            task: Mutex::default(),
            hidden,
        }
    }

    pub fn clear(&self) {
        *self.task() = None;
    }

    fn task(&self) -> MutexGuard<'_, Option<Task>> {
        self.task.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Bars {
    fn start(&self, task: &str, total: u64, unit: Unit) {
        self.clear();
        if self.hidden {
            return;
        }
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
            .with_message(task.to_owned());
        let logged = (!stderr().is_terminal()).then(Instant::now);
        *self.task() = Some(Task {
            bar: bar.with_finish(ProgressFinish::AndClear),
            logged,
        });
    }

    fn advance(&self, units: u64) {
        let Some(Task { bar, logged }) = &mut *self.task() else {
            return;
        };
        bar.inc(units);
        if logged.is_some_and(|at| at.elapsed() >= LOG_INTERVAL) {
            *logged = Some(Instant::now());
            let percent = (100 * bar.position() / bar.length().unwrap_or(0).max(1)).min(100);
            notice(format_args!(
                "{}: {percent}%, about {} left",
                bar.message(),
                HumanDuration(bar.eta())
            ));
        }
    }
}
