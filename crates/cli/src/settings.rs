//! `litlabel.toml`: other defaults for the options. What is typed, or set in the environment, still wins.

use std::{env, fs, io, path::PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Command;
use toml::de::{DeTable, DeValue};

/// These mean the same in every command that has them, so they may stand outside a command's table.
const SHARED_OPTIONS: [&str; 9] = [
    "workspace",
    "threads",
    "wait",
    "quiet",
    "model",
    "device",
    "precision",
    "budget",
    "reviewer",
];

pub struct ConfiguredProgram {
    pub program: Command,
    /// Where its defaults are from. None if there is no such file.
    pub file: Option<PathBuf>,
}

/// Gives the program the file's defaults.
pub fn apply(program: Command) -> anyhow::Result<ConfiguredProgram> {
    let named = env::var_os("LITLABEL_CONFIG").map(PathBuf::from);
    let path = named.clone().unwrap_or("litlabel.toml".into());
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => {
            return Ok(ConfiguredProgram {
                program,
                file: None,
            });
        }
        other => other,
    };
    let configured = || configure(program, DeTable::parse(&text?)?.get_ref());
    Ok(ConfiguredProgram {
        program: configured().with_context(|| format!("cannot use {}", path.display()))?,
        file: Some(path),
    })
}

fn configure(mut command: Command, table: &DeTable<'_>) -> anyhow::Result<Command> {
    let mut entries: Vec<_> = table.iter().collect();
    // Plain keys come first, so that a command's own table overrides them.
    entries.sort_by_key(|(_, value)| value.get_ref().is_table());
    for (key, value) in entries {
        let key = key.get_ref().to_lowercase().replace('_', "-");
        if let DeValue::Table(table) = value.get_ref() {
            let Some(subcommand) = command.find_subcommand(&key) else {
                bail!("there is no command `{key}`");
            };
            let configured = configure(subcommand.clone(), table)?;
            command = command.mut_subcommand(&key, |_| configured);
        } else {
            check_option(&command, &key)?;
            let values =
                as_words(value.get_ref()).with_context(|| format!("`{key}` has no plain value"))?;
            command = with_default(command, &key, &values);
        }
    }
    Ok(command)
}

fn check_option(command: &Command, option: &str) -> anyhow::Result<()> {
    let name = command.get_name();
    if name == "litlabel" {
        ensure!(
            SHARED_OPTIONS.contains(&option),
            "`{option}` is none of {}\n  help: put a command's own option under its name, such as \
             [backfill]",
            SHARED_OPTIONS.join(", ")
        );
        return Ok(());
    }
    let mut arguments = command.get_arguments();
    ensure!(
        arguments.any(|argument| argument.get_long() == Some(option)),
        "`{name}` has no option `{option}` of its own"
    );
    Ok(())
}

/// The value as it would be typed. clap keeps its defaults for as long as the program runs.
fn as_words(value: &DeValue<'_>) -> Option<Vec<&'static str>> {
    let word = match value {
        DeValue::Array(items) => {
            let mut words = Vec::new();
            for item in items.iter() {
                words.extend(as_words(item.get_ref())?);
            }
            return Some(words);
        }
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(truth) => truth.to_string(),
        _ => return None,
    };
    Some(vec![word.leak()])
}

/// Sets the default in this command, and in all below it.
fn with_default(command: Command, option: &str, values: &[&'static str]) -> Command {
    command
        .mut_args(|argument| {
            if argument.get_long() == Some(option) {
                argument.default_values(values.to_vec())
            } else {
                argument
            }
        })
        .mut_subcommands(|subcommand| with_default(subcommand, option, values))
}
