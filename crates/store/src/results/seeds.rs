//! Repeats over seeds. Training `a` with three seeds makes the runs `a/seed-0` to `a/seed-2`, and the
//! name `a` then stands for all of them.

use crate::{error::StoreError, key::Kind, workspace::lookup::Workspace};

const SEPARATOR: &str = "/seed-";

/// The name of one repeat.
pub fn name(run: &str, seed: u64) -> String {
    format!("{run}{SEPARATOR}{seed}")
}

/// The name without its seed.
pub fn family(run: &str) -> &str {
    match run.rsplit_once(SEPARATOR) {
        Some((family, seed)) if seed.parse::<u64>().is_ok() => family,
        _ => run,
    }
}

/// Each name or, where no run has it, its repeats in the order of their seeds.
pub fn expand(workspace: &Workspace, names: &[String]) -> Result<Vec<String>, StoreError> {
    let artifacts = workspace.list(Kind::Run)?;
    let runs: Vec<&str> = artifacts
        .iter()
        .filter_map(|run| run.key().name())
        .collect();
    let mut expanded = Vec::new();
    for name in names {
        let mut repeats = runs.clone();
        repeats.retain(|run| family(run) == name);
        repeats.sort_by_key(|run| (run.len(), *run));
        if repeats.is_empty() || runs.contains(&name.as_str()) {
            expanded.push(name.clone());
        } else {
            expanded.extend(repeats.into_iter().map(str::to_owned));
        }
    }
    Ok(expanded)
}
