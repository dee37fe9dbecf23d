//! The `litlabel` program: arguments, progress and wiring. The work is done by the other crates.

mod commands;
mod console;
mod context;
mod failure;
mod gold;
mod hidden;
mod invocation;
mod measures;
mod model;
mod output;
mod precision;
mod process;
mod progress;
mod references;
mod rows;
mod samples;
mod scoring;
mod settings;
mod task;
mod trials;
mod wide;

use std::{num::NonZeroUsize, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser, error::ErrorKind, parser::ValueSource};

use crate::{commands::Command, console::Console, context::Context};

const EXAMPLES: &str = "\
Examples:
  litlabel demo
  litlabel -w ws import mesh --release 2018 desc2018.gz supp2018.gz
  litlabel -w ws import mesh --release 2019 desc2019.gz
  litlabel -w ws import articles pubmed19n0001.xml.gz
  litlabel -w ws backfill 2019
  litlabel -w ws report --out report.html";

/// Finds the articles that deserve MeSH's new descriptors, with evidence and without labelled data
#[derive(Parser)]
#[command(name = "litlabel", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    /// The folder that holds all tables [default: litlabel-workspace]
    #[arg(
        short,
        long,
        global = true,
        value_name = "DIR",
        env = "LITLABEL_WORKSPACE",
        help_heading = "Global options"
    )]
    workspace: Option<PathBuf>,

    /// How many threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options", value_parser = threads)]
    threads: Option<NonZeroUsize>,

    /// Wait while another command writes to the workspace, instead of failing
    #[arg(long, global = true, help_heading = "Global options")]
    wait: bool,

    /// Print no progress and no summary; results, warnings and errors remain
    #[arg(short, long, global = true, help_heading = "Global options")]
    quiet: bool,
    /// Print the summary, or the results of eval and sql, as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|count: &NonZeroUsize| count.get() <= 1024)
        .ok_or("give a number from 1 to 1024")
}

fn main() -> ExitCode {
    let (arguments, words) = match parse() {
        Ok(parsed) => parsed,
        Err(error) => {
            Console::new(false, false).finish(Some((describe(&error), failure::USAGE)));
            return failure::USAGE.into();
        }
    };
    let Arguments {
        workspace,
        threads,
        wait,
        quiet,
        json,
        command,
    } = arguments;
    let context = Context {
        named_workspace: workspace,
        words,
        wait,
        console: Console::new(quiet, json).into(),
    };
    let outcome = process::prepare(threads)
        .map_err(Into::into)
        .and_then(|()| command.run(&context));
    let error = outcome
        .err()
        .filter(|error| !failure::is_closed_pipe(error));
    let code = error.as_ref().map_or(0, failure::exit_code);
    context.finish(error.map(|error| (describe(&error), code)));
    code.into()
}

fn parse() -> anyhow::Result<(Arguments, Vec<String>)> {
    let (program, file) = settings::apply(Arguments::command())?;
    let matches = program.try_get_matches().unwrap_or_else(|error| {
        if let Some(file) = file.filter(|_| {
            matches!(
                error.kind(),
                ErrorKind::InvalidValue | ErrorKind::ValueValidation
            )
        }) {
            output::notice(format_args!(
                "note: some defaults are from {}",
                file.display()
            ));
        }
        error.exit()
    });
    let mut arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // The demo's sample must not land in the workspace of every day.
    if matches!(arguments.command, Command::Demo(_))
        && matches.value_source("workspace") == Some(ValueSource::DefaultValue)
    {
        arguments.workspace = None;
    }
    Ok((arguments, invocation::words(&matches)))
}

fn describe(error: &anyhow::Error) -> String {
    Vec::from_iter(error.chain().map(ToString::to_string)).join("\n  ")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_examples_in_its_help() {
        let mut commands = vec![super::Arguments::command()];
        commands[0].clone().debug_assert();
        while let Some(command) = commands.pop() {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            assert!(
                help.starts_with("Examples:\n  litlabel "),
                "{}",
                command.get_name()
            );
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
