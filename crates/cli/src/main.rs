//! The `litlabel` program: arguments, progress and wiring. The work is done by the other crates.

mod commands;
mod context;
mod gold;
mod invocation;
mod measures;
mod model;
mod output;
mod process;
mod progress;
mod rows;
mod samples;
mod scoring;
mod seeds;
mod wide;

use std::{io, num::NonZeroUsize, path::PathBuf, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::{commands::Command, context::Context};

const EXAMPLES: &str = "\
Examples:
  litlabel demo
  litlabel -w ws import mesh --release 2018 desc2018.gz supp2018.gz
  litlabel -w ws import mesh --release 2019 desc2019.gz
  litlabel -w ws import articles pubmed19n0001.xml.gz
  litlabel -w ws backfill 2019
  litlabel -w ws export --out articles.csv";

/// Finds the articles that deserve MeSH's new descriptors, with evidence and without labelled data
#[derive(Parser)]
#[command(name = "litlabel", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    /// The folder that holds all tables [default: litlabel-workspace]
    #[arg(short, long, global = true, value_name = "DIR", env = "LITLABEL_WORKSPACE", help_heading = "Global options")]
    workspace: Option<PathBuf>,

    /// How many threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options", value_parser = threads)]
    threads: Option<NonZeroUsize>,

    /// Wait while another command writes to the workspace, instead of failing
    #[arg(long, global = true, help_heading = "Global options")]
    wait: bool,

    #[command(subcommand)]
    command: Command,
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= 1024).ok_or("give a number from 1 to 1024")
}

fn main() -> ExitCode {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match run(arguments, invocation::words(&matches)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let lines: Vec<_> = error.chain().map(ToString::to_string).collect();
            output::notice(format_args!("error: {}", lines.join("\n  ")));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments, words: Vec<String>) -> anyhow::Result<()> {
    process::prepare(arguments.threads)?;
    arguments.command.run(&Context::new(arguments.workspace, arguments.wait, words))
}

/// A reader such as `head` has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let kind = match cause.downcast_ref::<csv::Error>().map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(error)) => Some(error.kind()),
            _ => cause.downcast_ref::<io::Error>().map(io::Error::kind),
        };
        kind == Some(io::ErrorKind::BrokenPipe)
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_has_examples_in_its_help() {
        let mut commands = vec![super::Arguments::command()];
        commands[0].clone().debug_assert();
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Examples:\n  litlabel "), "{}", command.get_name());
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
