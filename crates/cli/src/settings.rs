//! `litlabel.toml`: other defaults for the options. What is typed, or set in the environment, still wins.

use std::{env, fs, io, path::PathBuf};

use anyhow::{Context, bail};
use clap::Command;
use toml::de::{DeTable, DeValue};

/// These mean the same in every command that has them, so they may stand outside a command's table.
const SHARED: [&str; 8] = [
    "workspace",
    "threads",
    "wait",
    "quiet",
    "model",
    "device",
    "precision",
    "budget",
];

/// The program with the file's defaults, and the file if there is one.
pub fn apply(program: Command) -> anyhow::Result<(Command, Option<PathBuf>)> {
    let named = env::var_os("LITLABEL_CONFIG").map(PathBuf::from);
    let path = named.clone().unwrap_or("litlabel.toml".into());
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && named.is_none() => {
            return Ok((program, None));
        }
        other => other,
    };
    let configured = || configure(program, DeTable::parse(&text?)?.get_ref());
    Ok((
        configured().with_context(|| format!("cannot use {}", path.display()))?,
        Some(path),
    ))
}

/// Plain keys come first, so that a command's own table overrides them.
fn configure(mut command: Command, table: &DeTable<'_>) -> anyhow::Result<Command> {
    let is_program = command.get_name() == "litlabel";
    let mut entries = Vec::from_iter(table.iter().map(|(key, value)| {
        (
            key.get_ref().to_lowercase().replace('_', "-"),
            value.get_ref(),
        )
    }));
    entries.sort_by_key(|(_, value)| value.is_table());
    for (key, value) in entries {
        command = match (value, command.find_subcommand(&key).cloned()) {
            (DeValue::Table(table), Some(inner)) => {
                let inner = configure(inner, table)?;
                command.mut_subcommand(&key, |_| inner)
            }
            (DeValue::Table(_), None) => bail!("there is no command `{key}`"),
            _ if is_program && !SHARED.contains(&&*key) => {
                bail!(
                    "`{key}` is none of {}\n  help: put a command's own option under its name, such as [backfill]",
                    SHARED.join(", ")
                )
            }
            _ if !is_program
                && command
                    .get_arguments()
                    .all(|argument| argument.get_long() != Some(&key)) =>
            {
                bail!("`{}` has no option `{key}` of its own", command.get_name())
            }
            _ => with_default(
                command,
                &key,
                &words(value).with_context(|| format!("`{key}` has no plain value"))?,
            ),
        };
    }
    Ok(command)
}

fn words(value: &DeValue<'_>) -> Option<Vec<&'static str>> {
    let word = match value {
        DeValue::Array(items) => {
            return Some(
                items
                    .iter()
                    .map(|item| words(item.get_ref()))
                    .collect::<Option<Vec<_>>>()?
                    .concat(),
            );
        }
        DeValue::String(text) => text.to_string(),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(truth) => truth.to_string(),
        _ => return None,
    };
    Some(vec![word.leak()])
}

fn with_default(command: Command, option: &str, values: &[&'static str]) -> Command {
    command
        .mut_args(|argument| {
            if argument.get_long() == Some(option) {
                argument.default_values(values.to_vec())
            } else {
                argument
            }
        })
        .mut_subcommands(|inner| with_default(inner, option, values))
}
