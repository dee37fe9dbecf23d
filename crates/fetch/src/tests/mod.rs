//! The library against servers on loopback that misbehave as the real ones do.

mod download;
mod eutils;
mod hub;
mod pubmed;
mod server;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use litlabel_core::{Progress, Silent, Unit};

use crate::{Fetcher, NetworkSettings};

const MAINTENANCE_PAGE: &str = "<!DOCTYPE html><html><body>Down for maintenance</body></html>";

fn fetcher(folder: &Path, retries: u32) -> Fetcher<'static> {
    let settings = NetworkSettings {
        retries,
        ..NetworkSettings::default()
    };
    Fetcher::new(folder, settings, &Silent).unwrap()
}

/// Every file and link below a folder, hidden ones too.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_below(&path));
        } else {
            files.push(path);
        }
    }
    files
}

#[track_caller]
fn assert_mentions(error: &impl ToString, phrase: &str) {
    let message = error.to_string();
    assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}");
}

/// Cancels the job when told to, or as soon as it has done anything.
#[derive(Default)]
struct CancelEarly(AtomicBool);

impl CancelEarly {
    fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Progress for CancelEarly {
    fn start(&self, _: &str, _: u64, _: Unit) {}

    fn advance(&self, _: u64) {
        self.cancel();
    }

    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
