//! Tells the user what an import has passed over in their folders, archives and workbooks.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
};

use litlabel_core::{Progress, Unit};

use crate::observer::{Observer, Warning};

/// PubMed's baseline has a checksum beside each of its thousand files.
const MAX_NAMES_SHOWN: usize = 50;

/// Runs an import, and then gives one warning for each reason to skip something.
pub(crate) fn naming_skipped<T>(
    observer: &dyn Observer,
    import: impl FnOnce(&dyn Progress) -> T,
) -> T {
    let collector = Collector {
        observer,
        names_by_reason: Mutex::default(),
    };
    let result = import(&collector);
    let names_by_reason = collector.names_by_reason.into_inner();
    for (reason, names) in names_by_reason.expect("no thread has panicked") {
        let mut shown: Vec<_> = names.iter().take(MAX_NAMES_SHOWN).cloned().collect();
        if names.len() > shown.len() {
            shown.push(format!("and {} more", names.len() - shown.len()));
        }
        let message = format!("skipped {} ({reason})", shown.join(", "));
        observer.warn(Warning::new(message));
    }
    result
}

struct Collector<'a> {
    observer: &'a dyn Observer,
    names_by_reason: Mutex<BTreeMap<String, BTreeSet<String>>>,
}

impl Progress for Collector<'_> {
    fn start(&self, task: &str, total: u64, unit: Unit) {
        self.observer.start(task, total, unit);
    }

    fn advance(&self, units: u64) {
        self.observer.advance(units);
    }

    fn skip(&self, name: &str, reason: &str) {
        let mut names_by_reason = self.names_by_reason.lock().expect("no thread has panicked");
        let names = names_by_reason.entry(reason.to_owned()).or_default();
        // A name in an archive may hold any character.
        names.insert(name.replace(char::is_control, " "));
    }

    fn is_cancelled(&self) -> bool {
        self.observer.is_cancelled()
    }
}
