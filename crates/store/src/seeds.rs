//! Repeats over seeds. `train --seeds 3 --run a` makes the runs `a/seed-0` to `a/seed-2`, and `a` stands for all.

use crate::{Key, Kind, StoreError, Workspace};

const MARK: &str = "/seed-";

/// The name of one repeat.
pub fn name(run: &str, seed: u64) -> String {
    format!("{run}{MARK}{seed}")
}

/// The name without its seed.
pub fn family(run: &str) -> &str {
    run.rsplit_once(MARK)
        .filter(|(_, seed)| seed.parse::<u64>().is_ok())
        .map_or(run, |(family, _)| family)
}

/// Each name or, where no run has it, its repeats.
pub fn expand(workspace: &Workspace, names: &[String]) -> Result<Vec<String>, StoreError> {
    let runs = workspace.list(Kind::Run)?;
    let runs: Vec<_> = runs
        .iter()
        .filter_map(|run| {
            if let Key::Run(name) = run.key() {
                Some(name)
            } else {
                None
            }
        })
        .collect();
    let expanded = names.iter().flat_map(|name| {
        let mut repeats: Vec<_> = runs
            .iter()
            .filter(|run| family(run) == name)
            .map(|run| run.to_string())
            .collect();
        repeats.sort_by_key(|run| (run.len(), run.clone()));
        if repeats.is_empty() || runs.contains(&name) {
            vec![name.clone()]
        } else {
            repeats
        }
    });
    Ok(expanded.collect())
}
