//! A command as words, which a run records so that it can be made again.

use std::ffi::OsStr;

use clap::{Arg, ArgMatches, CommandFactory, Parser, parser::ValueSource};

use crate::{Arguments, commands::Command};

/// The parameter of a run or a dataset that holds its command, as a JSON list of words.
pub const COMMAND: &str = "command";

/// The subcommand and what was typed or set in `litlabel.toml` for it, without the global options.
pub fn words(matches: &ArgMatches) -> Vec<String> {
    let program = Arguments::command();
    let Some((name, matches)) = matches.subcommand() else {
        return Vec::new();
    };
    let arguments = program
        .find_subcommand(name)
        .into_iter()
        .flat_map(clap::Command::get_arguments);
    let mut words = vec![name.to_owned()];
    let is_chosen = |argument: &&Arg| {
        let (id, is_flag) = (
            argument.get_id().as_str(),
            !argument.get_action().takes_values(),
        );
        match matches.value_source(id) {
            Some(ValueSource::DefaultValue) if is_flag => matches.get_flag(id),
            Some(ValueSource::DefaultValue) => {
                matches.get_raw(id).into_iter().flatten().ne(argument
                    .get_default_values()
                    .iter()
                    .map(AsRef::<OsStr>::as_ref))
            }
            source => source == Some(ValueSource::CommandLine),
        }
    };
    for argument in arguments.filter(is_chosen) {
        let values = matches
            .get_raw(argument.get_id().as_str())
            .into_iter()
            .flatten()
            .map(|value| value.to_string_lossy());
        words.extend(values.map(|value| match argument.get_long() {
            Some(flag) if argument.get_action().takes_values() => format!("--{flag}={value}"),
            Some(flag) => format!("--{flag}"),
            None => value.into_owned(),
        }));
    }
    words
}

/// A workspace may come from someone else, so only commands that do no more than make a run are accepted.
pub fn parse(words: &[String]) -> anyhow::Result<Command> {
    let makes_a_run = words
        .first()
        .is_some_and(|name| ["backfill", "classify", "backtest"].contains(&name.as_str()));
    anyhow::ensure!(
        makes_a_run && !words.iter().any(|word| word.starts_with("--save-weights")),
        "the run's recorded command does not make a run"
    );
    Ok(Arguments::try_parse_from(
        ["litlabel"]
            .into_iter()
            .chain(words.iter().map(String::as_str)),
    )?
    .command)
}
